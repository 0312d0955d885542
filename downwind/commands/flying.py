"""Commands that fly."""

from typing import TYPE_CHECKING, Annotated, Literal

import typer

from downwind.commands.shared import AsJson, Pilot, show_results, stop_request

if TYPE_CHECKING:
    from workflows.lesson import LessonRequest


def demo(as_json: AsJson = False) -> None:
    """Watch a virtual pilot's circuit being recorded and debriefed."""
    from workflows.lesson import DEMO

    _fly(DEMO, as_json)


def fly(
    scenario: Annotated[str, typer.Argument(help="A name from `downwind lessons`, or a scenario file.")],
    level: Annotated[int | None, typer.Option(min=1, max=4, help="The weather: 1 is calm, 4 is hardest.")] = None,
    pilot: Pilot = None,
    aircraft: Annotated[str | None, typer.Option(help="A name from `downwind aircraft`, or a profile file.")] = None,
    airport: Annotated[str | None, typer.Option(metavar="ICAO")] = None,
    runway: Annotated[str | None, typer.Option(help="By default the scenario's, or the airport's longest.")] = None,
    virtual: Annotated[
        Literal["novice", "average", "expert"] | None,
        typer.Option(case_sensitive=False, help="Let a virtual pilot fly it, in JSBSim."),
    ] = None,
    speed: Annotated[
        float | None, typer.Option(min=0.1, max=1000, help="Times real time, for a virtual pilot. Default: flat out.")
    ] = None,
    seed: Annotated[int | None, typer.Option(min=0, help="The same seed gives the same flight.")] = None,
    as_json: AsJson = False,
) -> None:
    """Fly one lesson, and debrief it."""
    from workflows.lesson import LessonRequest

    _fly(LessonRequest(scenario, level, pilot, aircraft, airport, runway, virtual, speed, seed), as_json)


def _fly(request: "LessonRequest", as_json: bool) -> None:
    from tui.live import lesson_progress
    from workflows.lesson import fly_lesson

    with stop_request() as stop, lesson_progress() as show:
        flight = fly_lesson(request, show, stop)
    show_results(flight, as_json=as_json, interactive=True)
