"""What a terminal shows while a lesson is being flown. It all goes to standard error."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.text import Text

from recordings.units import clock_text
from workflows.lesson import Progress


@contextmanager
def lesson_progress() -> Iterator[Callable[[Progress], None]]:
    console = Console(stderr=True, highlight=False, markup=False)
    briefed = False

    with console.status("Setting up") as status:

        def show(progress: Progress) -> None:
            nonlocal briefed
            briefing, state = progress.briefing, progress.state
            if not briefed and console.is_terminal:
                briefed = True
                console.print(f"{briefing.title}: {briefing.aircraft.name}, {briefing.runway.title}", style="bold")
                console.print(f"Weather: {briefing.weather.describe()}.\n{briefing.text}")
            readings = f"{state.height_ft:5.0f} ft {state.airspeed_kt:4.0f} kt"
            status.update(
                Text(f"{clock_text(progress.elapsed_s)}  {progress.leg:10} {readings}   Ctrl-C stops and saves")
            )

        yield show
