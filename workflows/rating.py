"""Keeping a pilot's own rating of a flight with it."""

from collections.abc import Mapping
from typing import Any

from recordings.additions import add_to_flight
from recordings.errors import DownwindError
from recordings.flight import Flight
from recordings.manifest import Addition
from recordings.marks import Event
from recordings.store import open_sealed
from workflows.study.questions import TLX_SCALES, TLX_STEP, task_load


def keep_rating(flight: Flight, rating: dict[str, Any]) -> Flight:
    """`rating` is a NASA-TLX event's detail."""
    assert flight.folder
    rated = Flight(flight.manifest, {}, events=[Event("rating", flight.duration_s, rating)])
    add_to_flight(flight.folder, rated, Addition(f"tlx-{flight.id}", "nasa-tlx", flight.duration_s, [], []))
    return open_sealed(flight.folder)


def rate(flight: Flight, typed: Mapping[str, str]) -> Flight:
    """From what was typed for each of NASA-TLX's scales."""
    for scale, text in typed.items():
        if not (text.isdecimal() and len(text) <= 3 and int(text) <= 100):
            raise DownwindError(f"{TLX_SCALES[scale].partition(':')[0]} needs a whole number from 0 to 100.")
    return keep_rating(flight, task_load({x: TLX_STEP * round(int(text) / TLX_STEP) for x, text in typed.items()}))
