"""Grades the final approach, visual or on instruments."""

import numpy as np

from assessors.base import Evidence
from assessors.flying import elements
from assessors.flying.bands import Band, amount, within
from assessors.flying.legs import Arrival
from assessors.flying.runway_checks import runway_error_ft
from assessors.flying.scorecard import FAILED_GRADE, Scorecard, times_of
from assessors.flying.targets import hold_speed, speed_target
from assessors.flying.visits import Visit
from assessors.results import Finding
from assessors.series import after_last, first, median
from recordings.units import FT_PER_NM
from scenarios import standards
from scenarios.glide_path import DECISION_HEIGHT_FT, GLIDE_PATH_DEG, path_height_ft
from scenarios.legs import SCREEN_HEIGHT_FT, Leg

ROLLED_OUT_DEG = 15
GO_AROUND_BEGINS_S = 6  # before its lowest point
GO_AROUND_SINK_FT = 60  # an aircraft sinks this much more after the decision; the figure is ours
CAPTURED_FSD = 0.5
SHORTEST_INSTRUMENT_FINAL_FT = 2.5 * FT_PER_NM
LOWEST_PATH_CHECK_FT = 90  # below this, a few feet are whole degrees
STEEPEST_NORMAL_DEG = 6
NORMAL_SINK_FPM = 700
LOGGED_SINK_ERROR_FPM = 100
FLARE_DISTANCE_FT = 400


def instrument_part(evidence: Evidence, visit: Visit, arrival: Arrival) -> slice | None:
    """Down to decision height. Needles that merely happen to be alive do not make an instrument approach."""
    track, final = visit.track, flown_part(visit, arrival)
    briefing = evidence.briefing
    decision_ft = briefing.decision_height_ft if briefing else DECISION_HEIGHT_FT
    stop = after_last(visit.height_ft > decision_ft, final.start, final.stop)
    if briefing:
        return slice(final.start, stop) if briefing.task == "ils" and Leg.DOWNWIND not in arrival.legs else None
    needles = np.maximum(np.abs(track["localizer_fsd"]), np.abs(track["glide_slope_fsd"]))
    start = first(needles < CAPTURED_FSD, final.start, stop)
    far_out = start < stop and visit.offsets_ft[0][start] < -SHORTEST_INSTRUMENT_FINAL_FT
    return slice(start, stop) if far_out and median(needles[start:stop]) < 0.9 else None


def flown_part(visit: Visit, arrival: Arrival) -> slice:
    """The final, without the flare or the start of a go-around."""
    final = arrival.legs[Leg.FINAL]
    stop = visit.track.index_at(visit.index, -GO_AROUND_BEGINS_S) if visit.outcome == "go-around" else final.stop
    return slice(final.start, after_last(visit.height_ft > SCREEN_HEIGHT_FT, final.start, stop))


def grade_instrument_approach(
    card: Scorecard, evidence: Evidence, visit: Visit, arrival: Arrival, window: slice
) -> None:
    track, (along_ft, right_ft) = visit.track, visit.offsets_ft
    # Sources disagree on which way a needle's sign points, so the side is taken from the position.
    sides = (right_ft[window], visit.height_ft[window] - path_height_ft(visit.runway, along_ft[window]))
    needles = (
        (
            elements.LOCALIZER,
            "localizer_fsd",
            ("{} left of the localizer", "{} right of the localizer"),
        ),
        (
            elements.GLIDE_SLOPE,
            "glide_slope_fsd",
            ("{} below the glide slope", "{} above the glide slope"),
        ),
    )
    for (element, channel, words), side in zip(needles, sides, strict=True):
        deflection = np.copysign(np.minimum(np.abs(track[channel][window]), 1), side)
        band = within(standards.ILS_NEEDLE, words)
        card.hold(element, Leg.FINAL, track, window, deflection, band, error=0, needs="needle", channel=channel)

    target, up_to_kt = speed_target(evidence, "ils_kt"), None
    slowest = speed_target(evidence, "approach_kt")
    if slowest and not evidence.briefing:
        # With no briefing, any speed from the landing's to the procedure's may have been the plan.
        target, up_to_kt = slowest, max(slowest.value, target.value) if target else None
    hold_speed(card, elements.ILS_SPEED, Leg.FINAL, track, window, target, standards.ILS_SPEED, up_to_kt)
    _hold_sink(card, visit, _below(visit, flown_part(visit, arrival), standards.INSTRUMENT_GATE_FT))
    if evidence.briefing:
        _check_decision(card, visit, evidence.briefing.decision_height_ft, window.stop)


def _check_decision(card: Scorecard, visit: Visit, decision_ft: float, reached: int) -> None:
    """Only a simulator knows whether the runway could be seen."""
    track = visit.track
    blind = reached + np.flatnonzero(track["visibility_sm"][reached : visit.index + 1] == 0)
    if len(blind) and (below_ft := decision_ft - float(visit.height_ft[blind].min())) > GO_AROUND_SINK_FT:
        limit = f"a go-around at once, {standards.INSTRUMENT}"
        start_s, end_s = times_of(track, slice(int(blind[0]), int(blind[-1])))
        finding = Finding(
            start_s=start_s,
            end_s=end_s,
            phase=Leg.FINAL,
            topic="decision height",
            evidence=f"{amount(below_ft, 'ft')} below decision height, still in cloud (limit {limit}).",
            advice="Call the height 100 ft before. With no runway in sight at decision height, go around.",
            severity=100,
            channel=track.altimeter_channel,
        )
        card.fail(finding, FAILED_GRADE)


def grade_visual_approach(card: Scorecard, evidence: Evidence, visit: Visit, arrival: Arrival) -> None:
    track, final = visit.track, flown_part(visit, arrival)
    _hold_sink(card, visit, _below(visit, final, standards.VISUAL_GATE_FT))
    lined_up = slice(first(np.abs(visit.off_course_deg) < ROLLED_OUT_DEG, final.start, final.stop), final.stop)
    gated = _below(visit, lined_up, standards.VISUAL_GATE_FT)
    target = speed_target(evidence, "approach_kt")
    hold_speed(card, elements.APPROACH_SPEED, Leg.FINAL, track, gated, target, evidence.standard.approach_speed)
    _hold_path(card, evidence, visit, gated)

    low = _below(visit, final, standards.WINGS_LEVEL_BY_FT)
    band = within(standards.BANK_ON_SHORT_FINAL, ("{} of left bank below 300 ft", "{} of right bank below 300 ft"), 3)
    card.hold(elements.WINGS_LEVEL, Leg.FINAL, track, low, track["roll_deg"][low], band, error=1, needs="bank angle")

    if not visit.surveyed:
        return card.unmeasured(
            elements.FINAL_CENTRELINE, Leg.FINAL, times_of(track, low), "The runway's ends are not in the table."
        )
    # As an angle from the far end, like a localizer, so that the allowance narrows toward the runway.
    along_ft, right_ft = (offsets[low] for offsets in visit.offsets_ft)
    range_ft = np.maximum(FT_PER_NM - along_ft, FT_PER_NM / 2)
    band = within(standards.FINAL_CENTRELINE, ("{} left of the centreline", "{} right of the centreline"))
    error_deg = np.degrees(runway_error_ft(evidence) / range_ft)
    angle_deg = np.degrees(np.arctan2(right_ft, range_ft))
    return card.hold(
        elements.FINAL_CENTRELINE, Leg.FINAL, track, low, angle_deg, band, error=error_deg, needs="position"
    )


def _below(visit: Visit, window: slice, gate_ft: float) -> slice:
    return slice(after_last(visit.height_ft > gate_ft, window.start, window.stop), window.stop)


def _hold_sink(card: Scorecard, visit: Visit, window: slice) -> None:
    track = visit.track
    band = within(standards.SINK_ON_FINAL, ("climbing at {}", "sinking at {}"), NORMAL_SINK_FPM)
    error_fpm = 0 if track.is_exact else LOGGED_SINK_ERROR_FPM
    sink_fpm = -track.climb_fpm[window]
    card.hold(elements.SINK_RATE, Leg.FINAL, track, window, sink_fpm, band, error=error_fpm, needs="altitude")


def _hold_path(card: Scorecard, evidence: Evidence, visit: Visit, gated: slice) -> None:
    """Any path from a normal one to a glide is allowed. Where the pilot aimed is unknown unless it was briefed,
    so "low" is measured to the nearest place that they could have aimed at, and "high" to the farthest."""
    track, along_ft = visit.track, visit.offsets_ft[0]
    measurable = (visit.height_ft > LOWEST_PATH_CHECK_FT) & (along_ft < 0)
    window = slice(gated.start, after_last(measurable, gated.start, gated.stop))
    nearest_ft = farthest_ft = visit.runway.aiming_point_ft
    if not evidence.briefing:
        nearest_ft = 0.0 if visit.surveyed else -3 * FLARE_DISTANCE_FT
        farthest_ft = max(farthest_ft, along_ft[visit.index] if visit.landed else visit.runway.length_ft / 2)
    height_ft = visit.height_ft[window]
    near_ft, far_ft = (np.maximum(aim_ft - along_ft[window], 1) for aim_ft in (nearest_ft, farthest_ft))
    to_near_deg, to_far_deg = (np.degrees(np.arctan2(height_ft, distance_ft)) for distance_ft in (near_ft, far_ft))
    angle_deg = np.where(to_near_deg < GLIDE_PATH_DEG, to_near_deg, np.maximum(to_far_deg, GLIDE_PATH_DEG))
    lowest_deg, highest_deg = standards.VISUAL_PATH_DEG
    band = Band(
        lowest_deg,
        GLIDE_PATH_DEG,
        STEEPEST_NORMAL_DEG,
        highest_deg,
        lambda value: f"{'low, ' if value < GLIDE_PATH_DEG else ''}on a {amount(value, '°')} path",
        lambda _: f"limits {lowest_deg:g}° and {highest_deg:g}°",
        standards.OURS,
    )
    card.hold(
        elements.GLIDE_PATH,
        Leg.FINAL,
        track,
        window,
        angle_deg,
        band,
        error=np.degrees(visit.height_error_ft / np.where(to_near_deg < GLIDE_PATH_DEG, near_ft, far_ft)),
        needs="altitude",
        channel=track.altimeter_channel,
        corridor=(
            visit.ground_ft + near_ft * np.tan(np.radians(lowest_deg)),
            visit.ground_ft + far_ft * np.tan(np.radians(highest_deg)),
        ),
    )
