"""The flying assessor: from the aircraft stream to a timeline, a grade and findings."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from assessors.base import Assessor, Evidence, NotApplicableError
from assessors.flying import approach, circuit
from assessors.flying.airwork import Span, grade_airwork
from assessors.flying.gates import report_approach
from assessors.flying.ground import TAXI_KT, ground_runs
from assessors.flying.lesson_checks import check_lesson
from assessors.flying.results import Check, Flying, Maneuver, TakeOff
from assessors.flying.runway_checks import grade_landing
from assessors.flying.safety import check_safety, check_stall_margin, is_light
from assessors.flying.scorecard import Scorecard, mean_score
from assessors.flying.targets import circuit_height
from assessors.flying.timeline import Approach, timeline
from assessors.flying.touchdown import describe_landing
from assessors.flying.track import Track, tracks_of
from assessors.flying.upsets import grade_glides, grade_shear_response
from assessors.flying.visits import Visit, visits_of
from assessors.results import Result
from assessors.series import median
from recordings.kinds import AIRCRAFT
from recordings.streams import Flags
from recordings.units import clock_text
from scenarios.briefing import PARKED_TASKS
from scenarios.legs import Leg
from scenarios.runway import Runway


def assess_flying(evidence: Evidence, _earlier: Mapping[str, Result]) -> Flying:
    if evidence.briefing and evidence.briefing.task in PARKED_TASKS:
        raise NotApplicableError(f"This is a {evidence.briefing.task}, with no flying in it.")
    tracks = tracks_of(evidence)
    if not tracks:
        raise NotApplicableError("The flight data has no stretch of moving position and altitude to follow.")
    card = Scorecard()
    visits: list[Visit] = []
    legs: list[Span] = []
    remarks = []
    approaches: list[Approach] = []
    light = True
    for track in tracks:
        on_ground, airborne, stalling = ground_runs(track), np.ones(len(track), bool), np.zeros(len(track), bool)
        for run in on_ground:
            airborne[run.start : run.stop] = False
        here = visits_of(track, on_ground, evidence.briefing)
        found, spans = timeline(evidence, here)
        exercises = grade_airwork(card, evidence, track, airborne, spans)
        for _, start_s, end_s in (span for span in exercises if span[0] == "stall"):
            stalling[slice(*np.searchsorted(track.time_s, (start_s, end_s)))] = True
        grade_glides(card, evidence, track)
        light = is_light(evidence, track, airborne)
        check_safety(card, evidence, track, here, stalling, light=light)
        legs += sorted([*spans, *exercises], key=lambda span: span[1])
        approaches += found
        visits += here
        remarks += _remarks(evidence, track, airborne)

    for visit in visits:
        if visit.outcome == "take-off":
            circuit.grade_take_off(card, evidence, visit)
    _grade_approaches(card, evidence, approaches, light=light)
    check_lesson(card, evidence, tracks, legs)
    landings = tuple(describe_landing(card, visit) for visit in visits if visit.landed)
    reports = tuple(report_approach(card, evidence, each) for each in approaches)

    checks = sorted(card.checks, key=lambda check: check.start_s)
    return Flying(
        findings=card.worth_saying(),
        standard=evidence.standard.name,
        grade=card.grade(),
        coverage=card.coverage(),
        takeoffs=tuple(_take_off(visit) for visit in visits if visit.outcome == "take-off"),
        landings=landings,
        approaches=reports,
        maneuvers=tuple(_maneuver(leg, checks) for leg in legs),
        checks=tuple(checks),
        targets=tuple(card.targets),
        remarks=tuple(remarks),
        runways=tuple({visit.runway.title: _drawable(visit) for visit in visits if visit.surveyed}.values()),
    )


def _maneuver(span: Span, checks: list[Check]) -> Maneuver:
    name, start_s, end_s = span
    during = checks[bisect_left(checks, start_s, key=_start) : bisect_left(checks, end_s, key=_start)]
    return Maneuver(name=name, start_s=start_s, end_s=end_s, score=mean_score([x for x in during if x.phase == name]))


def _start(check: Check) -> float:
    return check.start_s


def _grade_approaches(card: Scorecard, evidence: Evidence, approaches: list[Approach], *, light: bool) -> None:
    flown_ft = defaultdict(list)
    for each in approaches:
        if downwind := each.arrival.legs.get(Leg.DOWNWIND):
            level = circuit.level_part(each.visit, downwind)
            flown_ft[each.visit.runway.airport].append(
                median(each.visit.height_ft[level if level.stop > level.start else downwind])
            )
    for each in approaches:
        visit, arrival = each.visit, each.arrival
        if downwind := arrival.legs.get(Leg.DOWNWIND):
            height = circuit_height(evidence, flown_ft[visit.runway.airport])
            circuit.grade_downwind(card, evidence, visit, downwind, height)
        check_stall_margin(card, evidence, visit, slice(next(iter(arrival.legs.values())).start, visit.index))
        if arrival.direction and light:
            circuit.grade_turns(card, evidence, visit, arrival, next(iter(arrival.legs.values())).start)
        if each.instrument:
            approach.grade_instrument_approach(card, evidence, visit, arrival, each.instrument)
        else:
            approach.grade_visual_approach(card, evidence, visit, arrival)
        grade_shear_response(card, evidence, visit)
        if visit.landed:
            grade_landing(card, evidence, visit)


def _remarks(evidence: Evidence, track: Track, airborne: Flags) -> list[str]:
    flying = airborne & (track.flying_speed_kt > TAXI_KT)
    start, end = (clock_text(time_s) for time_s in track.time_s[[0, -1]])
    remarks = []
    if flying[0] and not evidence.briefing:
        remarks.append(f"The data starts in the air, at {start}.")
    if flying[-1] and not track["crashed"][-1] > 0.5:
        remarks.append(f"The data ends in the air, at {end}.")
    for other in ("autopilot", "instructor"):
        if (flown_s := float(track.weight_s[flying & (track[other] > 0.5)].sum())) >= 10:
            share = flown_s / track.weight_s[flying].sum()
            remarks.append(
                f"The {other} flew for {clock_text(flown_s)} ({share:.0%} of the flying), which is not graded."
            )
    return remarks


def _take_off(visit: Visit) -> TakeOff:
    return TakeOff(
        time_s=float(visit.track.time_s[visit.index]), airport=visit.runway.airport, runway=visit.runway.name
    )


def _drawable(visit: Visit) -> Runway:
    """With the measured elevation, since the table's may be blank."""
    return replace(visit.runway, elevation_ft=visit.ground_ft)


FLYING = Assessor("flying", assess_flying, streams=(AIRCRAFT,))
