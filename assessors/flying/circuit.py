"""Grades the take-off, the climb and the circuit."""

import numpy as np

from assessors.base import Evidence
from assessors.flying import elements
from assessors.flying.bands import around, within
from assessors.flying.legs import Arrival
from assessors.flying.results import Target
from assessors.flying.runway_checks import hold_centreline
from assessors.flying.scorecard import Scorecard, times_of
from assessors.flying.targets import hold_speed, speed_target
from assessors.flying.visits import Visit
from assessors.results import Finding
from assessors.series import after_last, first
from recordings.units import signed_deg
from scenarios import standards
from scenarios.legs import Leg

SETTLED_CLIMB_FT = 300  # by here the climb speed should be set
CLIMB_TOP_FT = 700  # above this a pilot may level off, or choose a cruise climb
LEVEL_FPM = 200
SPEED_SETTLING_S = 15  # after the level-off
ROLLED_OUT_DEG = 30
NORMAL_BANK_DEG = 27


def grade_take_off(card: Scorecard, evidence: Evidence, visit: Visit) -> None:
    track = visit.track
    if track.ground_speed_kt[visit.roll.start] < 35:  # the roll of a touch-and-go is graded with its landing
        hold_centreline(card, elements.TAKE_OFF_CENTRELINE, Leg.TAKE_OFF, evidence, visit)
    stop = len(track)
    top_ft = min(CLIMB_TOP_FT, float(visit.height_ft[visit.index : stop].max()) - 150)
    if visit.height_ft[-1] > top_ft and track.climb_fpm[-1] > LEVEL_FPM:  # the data ends in the climb
        top_ft = CLIMB_TOP_FT
    target = speed_target(evidence, "climb_kt")
    on_speed = (track.airspeed_kt >= target.value) & (visit.height_ft > 100) if target else False
    start = first((visit.height_ft > SETTLED_CLIMB_FT) | on_speed, visit.index, stop)
    window = slice(start, first(visit.height_ft > top_ft, start, stop))
    hold_speed(card, elements.CLIMB_SPEED, Leg.DEPARTURE, track, window, target, evidence.standard.climb_speed)


def level_part(visit: Visit, downwind: slice) -> slice:
    """From the roll-out, or the level-off if that is later, to abeam the aiming point, where a descent may begin."""
    along_ft, _ = visit.offsets_ft
    stop = after_last(along_ft > visit.runway.aiming_point_ft + 500, downwind.start, downwind.stop)
    rolled_out = first(np.abs(signed_deg(visit.off_course_deg - 180)) < ROLLED_OUT_DEG, downwind.start, stop)
    return slice(rolled_out, stop)


def grade_downwind(card: Scorecard, evidence: Evidence, visit: Visit, downwind: slice, height: Target) -> None:
    track, part = visit.track, level_part(visit, downwind)
    # Someone still on the way to circuit height is not failing to hold it.
    to_go_ft = height.value - visit.height_ft
    arriving = (np.abs(to_go_ft) > standards.CIRCUIT_HEIGHT.below / 2) & (
        np.sign(to_go_ft) * track.climb_fpm > LEVEL_FPM
    )
    level = first(~arriving, part.start, part.stop)
    window = slice(level, part.stop)
    band = around(card.use(height), evidence.standard.cited(standards.CIRCUIT_HEIGHT), ("low", "high"))
    card.hold(
        elements.CIRCUIT_HEIGHT,
        Leg.DOWNWIND,
        track,
        window,
        visit.height_ft[window],
        band,
        error=visit.height_error_ft,
        needs="altitude",
        channel=track.altimeter_channel,
        corridor=(visit.ground_ft + band.low, visit.ground_ft + band.high),
    )
    climbed_until = after_last(arriving, 0, level)
    settled = slice(min(max(level, track.index_at(climbed_until, SPEED_SETTLING_S)), part.stop), part.stop)
    target = speed_target(evidence, "downwind_kt")
    hold_speed(
        card,
        elements.CIRCUIT_SPEED,
        Leg.DOWNWIND,
        track,
        settled,
        target,
        evidence.standard.cited(standards.CIRCUIT_SPEED),
    )


def grade_turns(card: Scorecard, evidence: Evidence, visit: Visit, arrival: Arrival, start: int) -> None:
    """From the first leg of the circuit that was flown, to the roll-out on final."""
    track, final = visit.track, arrival.legs[Leg.FINAL]
    window = slice(start, first(np.abs(visit.off_course_deg) < 10, final.start, final.stop))
    band = within(standards.CIRCUIT_BANK, ("{} of left bank", "{} of right bank"), NORMAL_BANK_DEG)
    card.hold(
        elements.CIRCUIT_BANK, "circuit", track, window, track["roll_deg"][window], band, error=1, needs="bank angle"
    )
    briefing = evidence.briefing
    if briefing and briefing.task == "circuit" and arrival.direction != briefing.circuit.direction:
        start_s, end_s = times_of(track, window)
        card.findings.append(
            Finding(
                start_s=start_s,
                end_s=end_s,
                phase="circuit",
                topic="circuit direction",
                evidence=f"flown with {arrival.direction} turns (briefed: {briefing.circuit.direction}).",
                advice="Say the circuit's direction aloud before you line up.",
                severity=5,
            )
        )
