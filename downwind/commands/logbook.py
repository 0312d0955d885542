"""Commands that list flights and add to them."""

from pathlib import Path
from typing import Annotated

import typer

from downwind.commands.shared import AsJson, Pilot, note, print_json
from recordings.logbook import list_flights
from tui import wording
from tui.summary import table
from workflows.logbook import import_logs


def flights(pilot: Pilot = None, as_json: AsJson = False) -> None:
    """List the flights in the logbook, oldest first."""
    listing = list_flights(pilot)
    summaries = [manifest.summary() for manifest in listing.flights]
    for message in listing.unreadable:
        note(message)
    if as_json:
        print_json(summaries)
    elif summaries:
        print(table([wording.FLIGHT_COLUMNS, *map(wording.flight_row, summaries)]))
    else:
        print(f"No flights {f'by {pilot}' if pilot else 'yet'}. Try `downwind demo`, or `downwind import FILE`.")


def import_(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Garmin G1000 or G3X logs.")],
    pilot: Pilot = None,
    day_first: Annotated[
        bool | None, typer.Option("--day-first/--month-first", help="How to read a date such as 03/04/2026.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Add logs to the logbook. One that is already there is not added again."""
    imported = import_logs(files, pilot, day_first)
    if as_json:
        print_json([each.flight.manifest.summary() for each in imported])
        return
    for path, each in zip(files, imported, strict=True):
        flight = each.flight.manifest.summary()
        print(f"{path.name} {'is already' if each.already_there else 'is now'} flight {flight['id']}")
        for line in (wording.flight_line(flight), *flight["remarks"]):
            print(f"  {line}")
