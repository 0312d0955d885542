"""The results of a whole logbook, as text."""

import sys
import textwrap
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from tui import wording
from tui.summary import table
from workflows.batch import Assessed

FINDING_WIDTH = 70


@contextmanager
def counting() -> Iterator[Callable[[int, int], None]]:
    """A progress bar, if there is a terminal to draw it on."""
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()) as bar:
        task = bar.add_task("Assessing")
        yield lambda done, total: bar.update(task, completed=done, total=total)


def batch_summary(batch: Sequence[Assessed]) -> str:
    rows = [("Flight", "Pilot", "What", "Grade", "Landings", "First to work on")]
    for results in (each.results for each in batch if each.results):
        flight, grade, findings = results["flight"], results["grade"], results["findings"]
        rows.append(
            (
                flight["id"],
                (flight["pilot"] or "–") + " (simulated)" * flight["simulated"],
                wording.what(flight),
                "–" if grade is None else f"{grade:.0f}",
                str(len(results["landings"])),
                textwrap.shorten(findings[0]["text"], FINDING_WIDTH, placeholder=" ...") if findings else "–",
            )
        )
    sound = sum(not each.problems for each in batch)
    return f"{table(rows)}\n\n{sound} of {len(batch)} flight{'s' * (len(batch) != 1)} assessed in full."
