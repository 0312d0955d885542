"""Commands that show a flight's results."""

from typing import Annotated, Literal

import typer

from downwind.commands.shared import AsJson, Baseline, FlightName, Standard, show_results
from workflows.logbook import open_flight


def debrief(flight: FlightName, baseline: Baseline = None, standard: Standard = None, as_json: AsJson = False) -> None:
    """Open a flight's findings beside its track and traces."""
    show_results(open_flight(flight), as_json=as_json, interactive=True, standard=standard, baseline=baseline)


def correct(
    flight: FlightName,
    aircraft: Annotated[str | None, typer.Option(help="A name from `downwind aircraft`, or a profile file.")] = None,
    circuit_height_ft: Annotated[float | None, typer.Option(help="Above the field.")] = None,
    climb_kt: Annotated[float | None, typer.Option()] = None,
    downwind_kt: Annotated[float | None, typer.Option()] = None,
    approach_kt: Annotated[float | None, typer.Option()] = None,
    standard: Standard = None,
    instructor_flew: Annotated[
        list[str] | None,
        typer.Option(metavar="MM:SS-MM:SS", help="A stretch that earns the student nothing. May be repeated."),
    ] = None,
    pilot_class: Annotated[
        Literal["none", "3rd", "2nd", "1st"] | None,
        typer.Option(help="The pilot's class then, to train the stick model."),
    ] = None,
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
        "standard": standard,
        "pilot_class": pilot_class,
    }
    changes = {name: value for name, value in given.items() if value is not None}
    show_results(
        debrief.correct(open_flight(flight), changes, instructor_flew or (), clear=clear),
        as_json=as_json,
        interactive=False,
    )
