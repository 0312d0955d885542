"""A flight with its results, and the corrections that an instructor makes to them."""

from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from assessors.assessment import Assessment
from assessors.cache import assess
from recordings.corrections import Corrections, read_corrections, write_corrections
from recordings.errors import DownwindError
from recordings.flight import Flight
from recordings.store import seal
from scenarios.aircraft import load_profile


@dataclass(frozen=True)
class Debrief:
    flight: Flight
    assessment: Assessment


def debrief(flight: Flight) -> Debrief:
    return Debrief(flight, assess(flight))


def correct(flight: Flight, changes: dict[str, str | float], *, clear: bool = False) -> Flight:
    """Corrections are kept with the flight, so a log that is not in the logbook yet is put there."""
    if aircraft := changes.get("aircraft"):
        load_profile(str(aircraft))
        if Path(str(aircraft)).is_file():
            changes = changes | {"aircraft": str(Path(str(aircraft)).resolve())}
    kept = Corrections() if clear else read_corrections(flight.folder)
    try:
        corrections = Corrections.model_validate(kept.model_dump() | changes)
    except ValidationError as error:
        problem = error.errors()[0]
        raise DownwindError(f"{problem['loc'][0]} can't be {problem['input']}. {problem['msg']}.") from error
    stored = flight if flight.folder else seal(flight)
    assert stored.folder
    write_corrections(stored.folder, corrections)
    return stored
