"""Grades what happens on the runway: the touchdown, and keeping straight."""

import numpy as np

from assessors.base import Evidence
from assessors.flying import elements
from assessors.flying.bands import Band, amount, within
from assessors.flying.elements import Element
from assessors.flying.scorecard import FAILED_GRADE, Scorecard, times_of
from assessors.flying.visits import Visit
from assessors.results import Finding
from recordings.units import FPS_PER_KT, FT_PER_NM, signed_deg
from scenarios import standards
from scenarios.legs import Leg

TABLE_ERROR_FT = 50  # between the runway table and the paving, or a simulator's scenery
FLOAT_ERROR_S = 3  # with no wheel sensor, a float looks like a roll
SLOWEST_TOUCHDOWN_STEP_S = 0.25
GENTLE_SINK_FPM = 120


def runway_error_ft(evidence: Evidence) -> float:
    # JSBSim has no scenery: its runway is the table's, exactly.
    return 0.0 if evidence.source == "jsbsim" else TABLE_ERROR_FT


def hold_centreline(card: Scorecard, element: Element, phase: Leg, evidence: Evidence, visit: Visit) -> None:
    track, error_ft = visit.track, runway_error_ft(evidence)
    if error_ft >= standards.RUNWAY_CENTRELINE.above or not visit.surveyed:
        reason = f"The centreline's position is known only to {TABLE_ERROR_FT} ft."
        return card.unmeasured(element, phase, times_of(track, visit.roll), reason)
    band = within(standards.RUNWAY_CENTRELINE, ("{} left of the centreline", "{} right of the centreline"))
    right_ft = visit.offsets_ft[1][visit.roll]
    return card.hold(element, phase, track, visit.roll, right_ft, band, error=error_ft, needs="position")


def grade_landing(card: Scorecard, evidence: Evidence, visit: Visit) -> None:
    track, index = visit.track, visit.index
    time_s = float(track.time_s[index])
    wheels = track.is_exact
    timing_s = track.step_s / 2 if wheels else FLOAT_ERROR_S
    error_ft = runway_error_ft(evidence) + timing_s * track.ground_speed_kt[index] * FPS_PER_KT
    if visit.surveyed:
        along_ft = float(visit.offsets_ft[0][index])
        doubt = f"Its place is known only to {amount(error_ft, 'ft')}, which spans the limit."
        card.spot(
            elements.TOUCHDOWN_POINT,
            Leg.LANDING,
            track,
            index,
            along_ft,
            _touchdown_band(evidence, visit),
            error_ft,
            doubt,
        )
        _check_on_paving(card, evidence, visit, error_ft)
    else:
        card.unmeasured(
            elements.TOUCHDOWN_POINT, Leg.LANDING, (time_s, time_s), "The runway's ends are not in the table."
        )
        if evidence.briefing and evidence.briefing.task != "free":
            away_nm = np.hypot(*evidence.briefing.runway.offsets(*track.position(index))) / FT_PER_NM
            _fail_off_runway(
                card, visit, (time_s, time_s), f"touched down {away_nm:.1f} NM from the threshold, on no runway."
            )

    # The sample before contact, since the gear has already slowed the one after.
    sharp = wheels and track.step_s <= SLOWEST_TOUCHDOWN_STEP_S
    doubt = "The instant of touchdown needs a wheel sensor and at least four samples a second."
    sink_fpm = -track["vertical_speed_fpm"][index - 1] if sharp else np.nan
    band = within(standards.TOUCHDOWN_SINK, ("touched down at {}",) * 2, GENTLE_SINK_FPM)
    card.spot(elements.TOUCHDOWN_SINK, Leg.LANDING, track, index, float(sink_fpm), band, 0, doubt)
    crab_deg = signed_deg(float(track["heading_deg"][index - 1] - track.course_deg[index - 1])) if sharp else np.nan
    band = within(
        standards.TOUCHDOWN_ALIGNMENT,
        ("nose {} left of the track at touchdown", "nose {} right of the track at touchdown"),
    )
    card.spot(elements.TOUCHDOWN_ALIGNMENT, Leg.LANDING, track, index, crab_deg, band, 0, doubt)
    hold_centreline(card, elements.LANDING_CENTRELINE, Leg.LANDING, evidence, visit)


def _touchdown_band(evidence: Evidence, visit: Visit) -> Band:
    """The standard counts from a point that the pilot chose, which only a briefing tells us."""
    runway = visit.runway
    if evidence.briefing and evidence.briefing.task == "circuit" and not visit.track.upset[visit.index - 1]:
        aim_ft, allowed_ft = runway.aiming_point_ft, evidence.standard.touchdown_point.above
        middle_ft = aim_ft + allowed_ft / 2
        return Band(
            aim_ft,
            middle_ft,
            middle_ft,
            aim_ft + allowed_ft,
            lambda at: f"touched down {_past(at - aim_ft)} the aiming point",
            lambda _: f"limit 0 to {allowed_ft:.0f} ft past",
            evidence.standard.source,
        )
    zone_ft = min(standards.TOUCHDOWN_ZONE_FT, standards.TOUCHDOWN_ZONE_SHARE * runway.length_ft)
    # The table is least reliable about displaced thresholds, so only the start of the paving is a limit.
    return Band(
        -runway.displaced_ft,
        zone_ft / 8 - runway.displaced_ft,
        zone_ft * 2 / 3,
        zone_ft,
        lambda at: f"touched down about {_past(at)} the threshold",
        lambda _: f"limit: on the paving and within {amount(zone_ft, 'ft')}",
        standards.OURS,
    )


def _past(distance_ft: float) -> str:
    return f"{amount(abs(distance_ft), 'ft')} {'short of' if distance_ft < 0 else 'past'}"


def _check_on_paving(card: Scorecard, evidence: Evidence, visit: Visit, error_ft: float) -> None:
    """Only in a lesson. Elsewhere a landing beside a runway may be on a grass strip that the table lacks."""
    runway, (along_ft, right_ft) = visit.runway, visit.offsets_ft
    margin_ft = 2 * runway_error_ft(evidence)
    # Below flying speed, leaving the paving may be taking an exit.
    fast = [
        i for i in range(visit.roll.start, visit.roll.stop) if i == visit.index or visit.track.ground_speed_kt[i] > 45
    ]
    off = [
        i for i in fast if not runway.covers(along_ft[i], right_ft[i], margin_ft + (error_ft if along_ft[i] < 0 else 0))
    ]
    if evidence.briefing and off:
        start_s, end_s = times_of(visit.track, slice(off[0], off[-1]))
        worst = max(off, key=lambda index: abs(right_ft[index]))
        where = f"{_past(along_ft[off[0]])} the threshold"
        evidence_text = (
            f"{'touched down off' if off[0] == visit.index else 'ran off'} the runway, {where} and up to "
            f"{amount(abs(right_ft[worst]), 'ft')} {'right' if right_ft[worst] > 0 else 'left'} of the centreline "
            f"(the paving is {runway.length_ft:.0f} by {runway.width_ft:.0f} ft)."
        )
        _fail_off_runway(card, visit, (start_s, end_s), evidence_text)


def _fail_off_runway(card: Scorecard, visit: Visit, times_s: tuple[float, float], evidence: str) -> None:
    finding = Finding(
        start_s=times_s[0],
        end_s=times_s[1],
        phase=Leg.LANDING,
        topic="staying on the runway",
        evidence=evidence,
        advice="If you are not over the centreline and straight at the flare, go around.",
        severity=100,
    )
    # With no engine, a field may be the best that there is.
    excused = visit.track.gliding[visit.index - 1] or not visit.track.hand_flown[visit.index]
    card.fail(finding, 100 if excused else FAILED_GRADE)
