"""Finds steep turns and slow flight away from the circuit, and grades each as the exercise that it is."""

from collections.abc import Sequence

import numpy as np

from assessors.base import Evidence
from assessors.flying import elements
from assessors.flying.bands import around, within
from assessors.flying.elements import Element
from assessors.flying.results import Target
from assessors.flying.scorecard import Scorecard, times_of
from assessors.flying.stalls import find_stalls, grade_stall
from assessors.flying.targets import hold_speed
from assessors.flying.track import Track
from assessors.series import after_last, filled, first, median, runs, smoothed
from recordings.streams import Flags, Floats
from recordings.units import signed_deg
from scenarios import standards
from scenarios.protocols import slow_flight_kt
from scenarios.standards import Tolerance

Span = tuple[str, float, float]

WINGS_LEVEL_DEG = 8
STEEP_DEG, ATTEMPTED_STEEP_DEG, AEROBATIC_DEG = 38, 25, 75
LEAST_TURN_DEG = 300
ROLLING_S = 5  # in or out
LEVEL_ENOUGH_FT = 900  # outside a lesson, a turn or a slow stretch that changes height by more was meant to
SLOW_OVER_STALL = 1.45
SHORTEST_SLOW_FLIGHT_S = 25


def grade_airwork(
    card: Scorecard, evidence: Evidence, track: Track, airborne: Flags, legs: Sequence[Span]
) -> list[Span]:
    free = airborne & ~track.gliding
    for _, start_s, end_s in legs:
        free[slice(*np.searchsorted(track.time_s, (start_s, end_s)))] = False
    briefed = evidence.briefing is not None and evidence.briefing.task == "airwork"
    heading_deg = _heading_deg(track)
    spans = []
    for stall in find_stalls(evidence, track, free):
        grade_stall(card, track, stall, heading_deg)
        spans.append(("stall", *times_of(track, stall)))
        free[stall] = False
    roll_deg = smoothed(track.flown_s, track["roll_deg"], 1)
    for side in (-1, 1):
        for start, stop in runs(free & (side * roll_deg > WINGS_LEVEL_DEG)):
            turn = slice(start, stop)
            bank_deg = side * roll_deg[turn]
            steep = (
                median(bank_deg) >= (ATTEMPTED_STEEP_DEG if briefed else STEEP_DEG) and bank_deg.max() < AEROBATIC_DEG
            )
            if (
                steep
                and np.ptp(heading_deg[turn]) >= LEAST_TURN_DEG
                and (briefed or np.ptp(track.altimeter_ft[turn]) < LEVEL_ENOUGH_FT)
            ):
                _grade_steep_turn(card, evidence, track, turn, side, heading_deg)
                spans.append(("steep turn", *times_of(track, turn)))
    for stretch in _slow_stretches(evidence, track, free, briefed=briefed):
        _grade_slow_flight(card, evidence, track, stretch, heading_deg, briefed=briefed)
        spans.append(("slow flight", *times_of(track, stretch)))
    return spans


def _heading_deg(track: Track) -> Floats:
    """Unwrapped. The ground track stands in where no heading was logged."""
    known = np.isfinite(track["heading_deg"])
    if known.mean() < 0.5:
        return track.course_deg
    unwrapped = np.full(len(track), np.nan)
    unwrapped[known] = np.unwrap(track["heading_deg"][known], period=360)
    return filled(track.flown_s, unwrapped)


def _hold_altitude(
    card: Scorecard, element: Element, phase: str, track: Track, window: slice, tolerance: Tolerance
) -> None:
    entry = Target(
        name="entry altitude", value=round(track.altimeter_ft[window.start], -1), unit="ft", basis="as flown"
    )
    band = around(entry, tolerance, ("low", "high"))
    channel = track.altimeter_channel
    corridor = (band.low, band.high)
    altitude_ft = track.altimeter_ft[window]
    card.hold(
        element, phase, track, window, altitude_ft, band, error=5, needs="altitude", channel=channel, corridor=corridor
    )


def _grade_steep_turn(
    card: Scorecard, evidence: Evidence, track: Track, turn: slice, side: int, heading_deg: Floats
) -> None:
    phase, standard = "steep turn", evidence.standard
    _hold_altitude(
        card, elements.STEEP_TURN_ALTITUDE, phase, track, turn, standard.cited(standards.STEEP_TURN_ALTITUDE)
    )
    entry_kt = float(track.airspeed_kt[turn.start])
    entry = Target(name="entry speed", value=round(entry_kt), unit="kt", basis="as flown") if entry_kt > 0 else None
    hold_speed(
        card,
        elements.STEEP_TURN_SPEED,
        phase,
        track,
        turn,
        entry,
        standard.cited(standards.STEEP_TURN_SPEED),
        listed=False,
    )
    held = slice(track.index_at(turn.start, ROLLING_S), track.index_at(turn.stop - 1, -ROLLING_S))
    bank = Target(name="bank", value=standard.steep_turn_deg, unit="°", basis="as the standard has it")
    band = around(bank, standard.cited(standards.STEEP_TURN_BANK), ("too shallow", "too steep"))
    card.hold(
        elements.STEEP_TURN_BANK,
        phase,
        track,
        held,
        side * track["roll_deg"][held],
        band,
        error=0.5,
        needs="bank angle",
    )

    # The bank takes a moment to die away, and the nose swings on with it.
    entered, left = track.index_at(turn.start, -1), track.index_at(turn.stop - 1, 2)
    past_deg = signed_deg(side * float(heading_deg[left] - heading_deg[entered]))
    band = within(
        standard.cited(standards.ROLL_OUT),
        ("rolled out {} short of the entry heading", "rolled out {} past the entry heading"),
    )
    # Further out than this, the pilot was turning onto some other heading.
    value_deg = past_deg if abs(past_deg) <= 45 and turn.stop < len(track) else np.nan
    doubt = "The turn did not end near its entry heading, or too near the limit to tell."
    card.spot(elements.ROLL_OUT, phase, track, turn.stop - 1, value_deg, band, 1, doubt)


def _slow_stretches(evidence: Evidence, track: Track, free: Flags, *, briefed: bool) -> list[slice]:
    profile = evidence.briefing.aircraft if evidence.briefing else evidence.profile
    if profile is None:
        return []
    limit_kt = max(SLOW_OVER_STALL * profile.speeds.stall_kt, slow_flight_kt(profile.speeds.stall_kt) + 12)
    slow = free & (smoothed(track.flown_s, track.airspeed_kt, 10) < limit_kt)
    return [
        slice(start, stop)
        for start, stop in runs(slow)
        if track.seconds(start, stop) >= SHORTEST_SLOW_FLIGHT_S
        and (
            briefed
            or (
                np.ptp(track.altimeter_ft[start:stop]) < LEVEL_ENOUGH_FT
                and abs(median(track.climb_fpm[start:stop])) < 250
            )
        )
    ]


def _grade_slow_flight(
    card: Scorecard, evidence: Evidence, track: Track, stretch: slice, heading_deg: Floats, *, briefed: bool
) -> None:
    phase, target = "slow flight", None
    _hold_altitude(card, elements.SLOW_FLIGHT_ALTITUDE, phase, track, stretch, evidence.standard.slow_flight_altitude)
    if briefed and evidence.briefing:
        target = Target(
            name="slow flight at",
            value=slow_flight_kt(evidence.briefing.aircraft.speeds.stall_kt),
            unit="kt",
            basis="as called",
        )
    # Without the slowing down and the speeding up at either end.
    settled = track.airspeed_kt <= median(track.airspeed_kt[stretch]) + 2
    held = slice(first(settled, stretch.start, stretch.stop), after_last(settled, stretch.start, stretch.stop))
    hold_speed(card, elements.SLOW_FLIGHT_SPEED, phase, track, held, target, evidence.standard.slow_flight_speed)
    # Outside a lesson, slow flight often has turns in it.
    if briefed or np.ptp(heading_deg[stretch]) < 30:
        band = within(
            evidence.standard.cited(standards.AIRWORK_HEADING),
            ("{} left of the entry heading", "{} right of the entry heading"),
        )
        off_deg = heading_deg[stretch] - heading_deg[stretch.start]
        card.hold(elements.SLOW_FLIGHT_HEADING, phase, track, stretch, off_deg, band, error=1, needs="heading")
