"""Commands that show a flight's results."""

from typing import Annotated

import typer

from downwind.commands.shared import AsJson, FlightName, show_results
from workflows.logbook import open_flight


def assess(flight: FlightName, as_json: AsJson = False) -> None:
    """Print a flight's grade and findings."""
    show_results(open_flight(flight), as_json=as_json, interactive=False)


def debrief(flight: FlightName, as_json: AsJson = False) -> None:
    """Open a flight's findings beside its track and traces."""
    show_results(open_flight(flight), as_json=as_json, interactive=True)


def correct(
    flight: FlightName,
    aircraft: Annotated[str | None, typer.Option(help="A name from `downwind aircraft`, or a profile file.")] = None,
    circuit_height_ft: Annotated[float | None, typer.Option(help="Above the field.")] = None,
    climb_kt: Annotated[float | None, typer.Option()] = None,
    downwind_kt: Annotated[float | None, typer.Option()] = None,
    approach_kt: Annotated[float | None, typer.Option()] = None,
    clear: Annotated[bool, typer.Option("--clear", help="Forget the earlier corrections.")] = False,
    as_json: AsJson = False,
) -> None:
    """Say what a flight's targets really were, and assess it again. The corrections stay with the flight."""
    from workflows import debrief

    given = {
        "aircraft": aircraft,
        "circuit_height_ft": circuit_height_ft,
        "climb_kt": climb_kt,
        "downwind_kt": downwind_kt,
        "approach_kt": approach_kt,
    }
    changes = {name: value for name, value in given.items() if value is not None}
    show_results(debrief.correct(open_flight(flight), changes, clear=clear), as_json=as_json, interactive=False)
