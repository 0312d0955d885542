"""A flight with its results, and the corrections that an instructor makes to them."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from assessors.assessment import Assessment
from assessors.cache import assess
from assessors.stick.assessor import history_of
from assessors.stick.results import StickLanding
from recordings.corrections import Corrections, read_corrections, write_corrections
from recordings.errors import DownwindError
from recordings.files import home
from recordings.flight import Flight
from recordings.logbook import list_flights
from recordings.store import open_sealed, seal
from recordings.units import clock_seconds, clock_text
from scenarios.aircraft import load_profile

HISTORY_FLIGHTS = 6


@dataclass(frozen=True)
class Debrief:
    flight: Flight
    assessment: Assessment


def debrief(flight: Flight, standard: str | None = None, baseline: Flight | None = None) -> Debrief:
    assessment = assess(flight, standard, baseline)
    if assessment.stick:
        stick = assessment.stick.model_copy(update={"history": history_of(_earlier_landings(flight))})
        assessment = assessment.model_copy(update={"stick": stick})
    return Debrief(flight, assessment)


def _earlier_landings(flight: Flight) -> list[StickLanding]:
    """By this pilot in this aircraft, from their last few flights."""
    origin = flight.manifest.origin
    if origin.pilot is None or origin.started_at is None:
        return []
    alike = [
        each.id
        for each in list_flights(origin.pilot).flights
        if (each.origin.aircraft, each.origin.simulated) == (origin.aircraft, origin.simulated)
        and (each.origin.started_at or "") < origin.started_at
    ]
    landings: list[StickLanding] = []
    for flight_id in alike[-HISTORY_FLIGHTS:]:
        with suppress(DownwindError, OSError):  # a damaged flight is no reason to withhold this one's debrief
            stick = assess(open_sealed(home() / "flights" / flight_id)).stick
            landings += stick.landings if stick else ()
    return landings


def correct(
    flight: Flight, changes: dict[str, str | float], instructor_flew: Sequence[str] = (), *, clear: bool = False
) -> Flight:
    """Corrections are kept with the flight, so a log that is not in the logbook yet is put there."""
    if aircraft := changes.get("aircraft"):
        load_profile(str(aircraft))
        if Path(str(aircraft)).is_file():
            changes = changes | {"aircraft": str(Path(str(aircraft)).resolve())}
    kept = Corrections() if clear else read_corrections(flight.folder)
    flew_s = sorted({*kept.instructor_flew_s, *(_stretch(text, flight) for text in instructor_flew)})
    try:
        corrections = Corrections.model_validate(kept.model_dump() | changes | {"instructor_flew_s": flew_s})
    except ValidationError as error:
        problem = error.errors()[0]
        raise DownwindError(f"{problem['loc'][0]} can't be {problem['input']}. {problem['msg']}.") from error
    stored = flight if flight.folder else seal(flight)
    assert stored.folder
    write_corrections(stored.folder, corrections)
    return stored


def _stretch(text: str, flight: Flight) -> tuple[float, float]:
    start, _, end = text.partition("-")
    start_s, end_s = clock_seconds(start), clock_seconds(end)
    if not start_s < min(end_s, flight.duration_s):
        raise DownwindError(
            f"'{text}' is not a stretch of a flight of {clock_text(flight.duration_s)}. Write it like 02:00-03:10."
        )
    return start_s, end_s
