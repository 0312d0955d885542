"""The command line."""

import io
import sys
from typing import Annotated

import typer

from downwind.commands import (
    assess,
    catalogue,
    data,
    doctor,
    flying,
    logbook,
    models,
    panels,
    references,
    results,
    sensors,
    study,
)
from downwind.commands.shared import has_terminal, note
from recordings.errors import DownwindError, explained
from recordings.recovery import recover_interrupted

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
for command in (
    flying.demo,
    flying.fly,
    flying.again,
    flying.record,
    logbook.flights,
    assess.assess,
    results.debrief,
    results.report,
    results.correct,
    results.progress,
):
    app.command()(command)
app.command("import")(logbook.import_)
for other in (
    data.export,
    data.erase,
    study.study,
    models.train,
    models.evaluate,
    models.models,
    doctor.doctor,
    catalogue.lessons,
    catalogue.aircraft,
    catalogue.plans,
    catalogue.runways,
):
    app.command()(other)
app.add_typer(sensors.app, name="sensor")
app.add_typer(panels.app, name="panel")
app.add_typer(references.app, name="reference")


@app.callback(invoke_without_command=True)
def start(
    context: typer.Context, version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False
) -> None:
    """Fly a lesson, record it, and debrief it. With no command, open the logbook."""
    if version:
        from importlib.metadata import version as installed

        print(f"downwind {installed('downwind')}")
        raise typer.Exit
    for message in recover_interrupted():
        note(message)
    if context.invoked_subcommand is None:
        if has_terminal():
            from tui.app import DownwindApp

            DownwindApp().launch()
        else:
            logbook.flights()


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # a Windows pipe can't carry every character
    try:
        app(prog_name="downwind")
    except (DownwindError, OSError) as error:
        sys.exit(f"Error: {explained(error)}")
