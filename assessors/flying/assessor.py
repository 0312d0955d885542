"""The flying assessor: from the aircraft stream to a timeline, a grade and findings."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

from assessors.base import Assessor, Evidence, NotApplicableError
from assessors.flying import approach, circuit
from assessors.flying.airwork import grade_airwork
from assessors.flying.elements import EXPECTED
from assessors.flying.results import Flying, Landing, Maneuver, TakeOff
from assessors.flying.runway_checks import grade_landing
from assessors.flying.safety import check_safety
from assessors.flying.scorecard import Scorecard, mean_score
from assessors.flying.targets import circuit_height
from assessors.flying.timeline import Approach, timeline
from assessors.flying.track import Track, tracks_of
from assessors.flying.upsets import grade_glides, grade_shear_response
from assessors.flying.visits import Visit, visits_of
from assessors.results import Result
from assessors.series import median
from recordings.kinds import AIRCRAFT
from recordings.units import clock_text
from scenarios.legs import Leg
from scenarios.runway import Runway


def assess_flying(evidence: Evidence, _: Mapping[str, Result]) -> Flying:
    if evidence.briefing and evidence.briefing.task == "rest":
        raise NotApplicableError("This is a rest baseline, with no flying in it.")
    tracks = tracks_of(evidence.streams[AIRCRAFT], evidence.interruptions, evidence.upsets)
    if not tracks:
        raise NotApplicableError("The flight data has no stretch of moving position and altitude to follow.")
    card = Scorecard()
    visits: list[Visit] = []
    legs: list[tuple[str, float, float]] = []
    remarks = []
    approaches: list[Approach] = []
    for track in tracks:
        here = visits_of(track, evidence.briefing.runway if evidence.briefing else None)
        found, spans = timeline(evidence, here)
        legs += sorted([*spans, *grade_airwork(card, evidence, track, spans)], key=lambda span: span[1])
        grade_glides(card, evidence, track)
        approaches += found
        visits += here
        check_safety(card, track, here)
        remarks += _remarks(evidence, track, here)

    for visit in visits:
        if visit.outcome == "take-off":
            circuit.grade_take_off(card, evidence, visit)
    _grade_approaches(card, evidence, approaches)
    _add_what_was_not_flown(card, evidence, legs, float(tracks[-1].time_s[-1]))

    checks = sorted(card.checks, key=lambda check: check.start_s)
    maneuvers = (
        Maneuver(
            name=leg,
            start_s=start_s,
            end_s=end_s,
            score=mean_score([c for c in checks if c.phase == leg and start_s <= c.start_s < end_s]),
        )
        for leg, start_s, end_s in legs
    )
    return Flying(
        findings=card.worth_saying(),
        grade=card.grade(),
        coverage=card.coverage(),
        takeoffs=tuple(TakeOff.model_validate(_where(visit)) for visit in visits if visit.outcome == "take-off"),
        landings=tuple(Landing.model_validate(_where(v) | {"kind": v.outcome}) for v in visits if v.landed),
        maneuvers=tuple(maneuvers),
        checks=tuple(checks),
        targets=tuple(card.targets),
        remarks=tuple(remarks),
        runways=tuple({visit.runway.title: _drawable(visit) for visit in visits if visit.surveyed}.values()),
    )


def _grade_approaches(card: Scorecard, evidence: Evidence, approaches: list[Approach]) -> None:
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
        if arrival.direction:
            circuit.grade_turns(card, evidence, visit, arrival, next(iter(arrival.legs.values())).start)
        if each.instrument:
            approach.grade_instrument_approach(card, evidence, visit, arrival, each.instrument)
        else:
            approach.grade_visual_approach(card, evidence, visit, arrival)
        grade_shear_response(card, evidence, visit)
        if visit.landed:
            grade_landing(card, evidence, visit)


def _add_what_was_not_flown(
    card: Scorecard, evidence: Evidence, legs: list[tuple[str, float, float]], end_s: float
) -> None:
    """So that a lesson which was cut short can't pass for a whole one."""
    for call in evidence.calls:
        name = "slow flight" if call.value == "slow-flight" else "steep turn"
        if not any(leg == name and start_s < call.end_s and stop_s > call.start_s for leg, start_s, stop_s in legs):
            for element in EXPECTED[name]:
                card.unmeasured(element, name, (call.start_s, call.end_s), "Nothing like the exercise was flown.")
    if any(label.value == "engine failure" and label.end_s >= end_s - 1 for label in evidence.upsets):
        return  # the failure took the place of the rest
    checked = {check.element for check in card.checks}
    for element in EXPECTED.get(evidence.briefing.task, ()) if evidence.briefing else ():
        if element.name not in checked:
            card.unmeasured(element, "lesson", (end_s, end_s), "This part of the lesson was not flown.")


def _remarks(evidence: Evidence, track: Track, visits: list[Visit]) -> list[str]:
    flying = track.ground_speed_kt > 40
    start, end = (clock_text(time_s) for time_s in track.time_s[[0, -1]])
    remarks = []
    if flying[0] and not evidence.briefing and (not visits or visits[0].outcome != "take-off"):
        remarks.append(f"The data starts in the air, at {start}.")
    if flying[-1] and not track["crashed"][-1] > 0.5 and not (visits and visits[-1].landed):
        remarks.append(f"The data ends in the air, at {end}.")
    automatic_s = float(track.weight_s[flying & ~track.hand_flown].sum())
    if automatic_s >= 30:
        share = automatic_s / track.weight_s[flying].sum()
        remarks.append(
            f"The autopilot flew for {clock_text(automatic_s)} ({share:.0%} of the flying), which is not graded."
        )
    return remarks


def _where(visit: Visit) -> dict[str, object]:
    return {"time_s": visit.track.time_s[visit.index], "airport": visit.runway.airport, "runway": visit.runway.name}


def _drawable(visit: Visit) -> Runway:
    """With the measured elevation, since the table's may be blank."""
    return replace(visit.runway, elevation_ft=visit.ground_ft)


FLYING = Assessor("flying", assess_flying, streams=(AIRCRAFT,))
