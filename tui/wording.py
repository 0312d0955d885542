"""Phrases that the screens and the text summary share."""

from collections.abc import Mapping
from datetime import datetime
from typing import TYPE_CHECKING, Any

from recordings.units import clock_text
from tui.landings import approach_lines

if TYPE_CHECKING:
    from assessors.assessment import Assessment

SIMULATED = "SIMULATED: virtual pilot"
WENT_WELL_SCORE = 88
VERDICT_MARKS = {"within": "✓", "outside": "✗", "not measured": "–"}
FLIGHT_COLUMNS = ("Flight", "When", "Pilot", "What", "Aircraft", "Length")


def when(flight: Mapping[str, Any]) -> str:
    started_at = flight["started_at"]
    return f"{datetime.fromisoformat(started_at):%Y-%m-%d %H:%M}Z" if started_at else "undated"


def what(flight: Mapping[str, Any]) -> str:
    if flight["scenario"]:
        return f"{flight['scenario']}" + (f", level {flight['level']}" if flight["level"] is not None else "")
    source = flight["source"]
    if source == "xplane":
        return "free flight"
    return "Garmin log" if source == "garmin" else f"{source} recording"


def flight_row(flight: Mapping[str, Any]) -> tuple[str, ...]:
    pilot = (flight["pilot"] or "–") + (" (simulated)" if flight["simulated"] else "")
    return flight["id"], when(flight), pilot, what(flight), flight["aircraft"] or "–", clock_text(flight["duration_s"])


def capital(text: str) -> str:
    """Unlike `str.capitalize`, this leaves ILS and Cuban as they are."""
    return text[:1].upper() + text[1:]


def flight_line(flight: Mapping[str, Any]) -> str:
    parts = (flight["pilot"], what(flight), flight["aircraft"], when(flight), clock_text(flight["duration_s"]))
    return " · ".join(part for part in parts if part)


def grade_line(assessment: "Assessment") -> str:
    flying = assessment.flying
    if flying is None:
        return f"Not graded. {assessment.assessors['flying'].reason}"
    if flying.grade is None and (scores := [x.score for x in assessment.qualities if x.score is not None]):
        return f"No circuit to grade. The figures average {sum(scores) / len(scores):.0f} for quality (60 to 100)."
    if flying.grade is None:
        found = flying.checks or flying.takeoffs
        return f"Not graded: {'nothing could be measured' if found else 'no take-off or approach was found'}."
    outside = len({check.element for check in flying.checks if check.verdict == "outside"})
    verdict = f"{outside} element{'s' * (outside != 1)} outside limits" if outside else "no element outside limits"
    return f"Grade {flying.grade:.0f}, covering {flying.coverage:.0%} of the {flying.standard} standard; {verdict}."


def movements(assessment: "Assessment") -> list[str]:
    """Take-offs and landings in order. A touch-and-go is one line, not two."""
    flying = assessment.flying
    if flying is None:
        return []
    moments = [(x.time_s, "take-off", x.airport, x.runway) for x in flying.takeoffs]
    moments += [
        (x.time_s, x.kind.replace("full-stop", "full-stop landing"), x.airport, x.runway) for x in flying.landings
    ]
    moments += [(x.start_s, x.name, None, None) for x in flying.maneuvers if x.name == "go-around"]
    lines, previous = [], ""
    for time_s, kind, airport, runway in sorted(moments, key=lambda moment: moment[0]):
        place = f", {airport} {runway or '(runway unknown)'}" if airport else ", place unknown" * (kind != "go-around")
        if not (kind == "take-off" and previous == "touch-and-go"):
            lines.append(f"{clock_text(time_s)} {kind}{place}")
        previous = kind
    return lines


def went_well(assessment: "Assessment") -> list[str]:
    """The elements that were flown well every time, the weightiest first."""
    graded = [check for check in (assessment.flying.checks if assessment.flying else ()) if check.score is not None]
    flawed = {check.element for check in graded if (check.score or 0) < WENT_WELL_SCORE}
    flawed |= {finding.topic for finding in assessment.findings}
    by_weight = sorted(graded, key=lambda check: -check.weight * check.share)
    return list(dict.fromkeys(check.element for check in by_weight if check.element not in flawed))


def not_measured(assessment: "Assessment") -> list[str]:
    """Each reason once, with the elements that it applies to."""
    reasons: dict[str, dict[str, None]] = {}
    for check in assessment.flying.checks if assessment.flying else ():
        if check.score is None:
            reasons.setdefault(check.detail, {})[check.element] = None
    return [f"{capital(', '.join(elements))}: {reason}" for reason, elements in reasons.items()]


def notes(assessment: "Assessment") -> list[str]:
    failures = [
        f"The {name} assessor {s.status}: {s.reason}"
        for name, s in assessment.assessors.items()
        if s.status == "failed"
    ]
    return [*assessment.flight["remarks"], *(assessment.flying.remarks if assessment.flying else ()), *failures]


def targets(assessment: "Assessment") -> list[str]:
    flying = assessment.flying
    if flying is None:
        return []
    lines = [f"{target.text[0].upper()}{target.text[1:]}." for target in flying.targets]
    if any(target.basis.startswith("assumed") for target in flying.targets) or any(
        "no target known" in c.detail for c in flying.checks
    ):
        lines.append("To set the aircraft or a target, see `downwind correct --help`.")
    return lines


def figures(assessment: "Assessment") -> list[str]:
    """Each manoeuvre that was compared with references, or is of a kind that would be."""
    lines = []
    for each in assessment.qualities:
        outcome = f"not scored. {each.reason}"
        if each.score is not None:
            furthest = ", ".join(deviation.text for deviation in each.deviations[:2])
            outcome = f"{int(each.score)} {each.against}" + (f"; at most {furthest}." if furthest else ".")
        lines.append(f"{clock_text(each.start_s)} {each.name}: {outcome}")
    return lines


def sections(assessment: "Assessment") -> dict[str, list[str]]:
    """What follows the findings, without the parts that have nothing in them."""
    well, approaches = went_well(assessment)[:4], assessment.flying.approaches if assessment.flying else ()
    parts = {
        "Went well": [f"{capital(', '.join(well))}."] if well else [],
        "Take-offs and landings": movements(assessment),
        "The last approach": approach_lines(assessment, approaches[-1]) if approaches else [],
        "Manoeuvres, scored from 60 to 100": figures(assessment),
        "Targets": targets(assessment),
        "Not measured": not_measured(assessment),
        "Notes": notes(assessment),
    }
    return {title: lines for title, lines in parts.items() if lines}
