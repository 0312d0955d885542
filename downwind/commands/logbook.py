"""Commands that list flights and add to them."""

from pathlib import Path
from typing import Annotated

import typer

from downwind.commands.shared import AsJson, Pilot, note, print_json
from recordings.errors import DownwindError
from recordings.logbook import list_flights
from tui import wording
from tui.summary import table
from workflows.logbook import open_flight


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
    files: Annotated[
        list[Path], typer.Argument(metavar="FILE...", help="Logs, sensor files, videos, folders, zips or bundles.")
    ],
    pilot: Pilot = None,
    into: Annotated[str | None, typer.Option(metavar="FLIGHT", help="Add the files to this flight.")] = None,
    offset: Annotated[
        float | None,
        typer.Option(metavar="SECONDS", help="With --into: the flight's time at each file's first sample."),
    ] = None,
    timezone: Annotated[
        str | None, typer.Option(metavar="ZONE", help="Of files in local time: Europe/Berlin, +02:00, UTC or local.")
    ] = None,
    mapping: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A TOML file that says what a table's columns hold.")
    ] = None,
    unit: Annotated[
        list[str] | None, typer.Option(metavar="KIND=UNIT", help="For channels in no known unit, such as eeg=uV.")
    ] = None,
    names: Annotated[
        str | None, typer.Option(metavar="TEMPLATE", help="What the files' names say, such as {pilot}_{scenario}.")
    ] = None,
    aircraft_object: Annotated[
        str | None, typer.Option("--object", help="Which aircraft of a Tacview file: its id, pilot or name.")
    ] = None,
    day_first: Annotated[
        bool | None, typer.Option("--day-first/--month-first", help="How to read a date such as 03/04/2026.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Add logs and sensor files to the logbook. One that is already there is not added again."""
    from workflows.importing import import_files, import_into, options_from

    if into is None and offset is not None:
        raise DownwindError("--offset lines a file up with a flight. Name that flight with --into.")
    options = options_from(pilot, day_first, timezone, mapping, unit or (), names, aircraft_object)
    outcome = import_files(files, options) if into is None else import_into(files, open_flight(into), options, offset)
    for message in outcome.notes:
        note(message)
    if as_json:
        print_json(list({each.flight.id: each.flight.manifest.summary() for each in outcome.flights}.values()))
        return
    for each in outcome.flights:
        flight = each.flight.manifest.summary()
        print(wording.imported(each))
        for line in (f"{wording.flight_line(flight)} · {', '.join(each.flight.streams)}", *flight["remarks"]):
            print(f"  {line}")
