"""Erasing a pilot and everything recorded of them."""

from collections.abc import Callable
from dataclasses import dataclass

from recordings.erasing import erase, traces_of
from recordings.errors import DownwindError, did_you_mean
from recordings.logbook import list_flights
from recordings.manifest import checked_pilot


@dataclass(frozen=True)
class Erased:
    pilot: str
    flights: list[str]
    what: str
    notes: list[str]


def erase_pilot(typed: str, confirm: Callable[[str], None]) -> Erased:
    """`confirm` is told what would go, and raises to stop it."""
    pilot = checked_pilot(typed) or ""
    traces = traces_of(pilot)
    if not (traces.flights or traces.journals or traces.references):
        if traces.drafts:
            erase(traces)
        pilots = sorted({flight.origin.pilot for flight in list_flights().flights if flight.origin.pilot})
        advice = did_you_mean(pilot, pilots) if pilots else "No flight in the logbook has a pilot."
        raise DownwindError(f"Nothing is recorded of a pilot '{pilot}'. {advice}")
    count, unfinished = len(traces.flights), len(traces.journals)
    what = f"{pilot}'s {count} flight{'s' * (count != 1)}"
    what += f" and {unfinished} unfinished recording{'s' * (unfinished != 1)}" * bool(unfinished)
    references = len(traces.references)
    what += f" and {references} reference manoeuvre{'s' * (references != 1)}" * bool(references)
    confirm(f"{what}, with their video and results")
    traces = traces_of(pilot)  # the question may have waited a long time
    erase(traces)
    notes = [
        f"{x} is too damaged to tell whose it is. Delete it yourself if it is {pilot}'s." for x in traces.unreadable
    ]
    return Erased(pilot, [folder.name for folder in traces.flights], what, notes)
