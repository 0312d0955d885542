"""Results as plain text, for a pipe, a file or a terminal."""

import textwrap
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from tui import wording

if TYPE_CHECKING:
    from assessors.assessment import Assessment

FIRST_FINDINGS = 3


def summary(assessment: "Assessment", width: int | None = None) -> str:
    """`width` wraps it for a terminal. Without it each item is one line, for other programs to search."""

    def item(text: str, bullet: str = "  ") -> str:
        hanging = " " * len(bullet)
        return textwrap.fill(text, width, initial_indent=bullet, subsequent_indent=hanging) if width else bullet + text

    flight = assessment.flight
    lines = [f"Flight {flight['id']}" + (f"  ({wording.SIMULATED})" if flight["simulated"] else "")]
    lines += [item(wording.flight_line(flight), ""), "", item(wording.grade_line(assessment), "")]
    for number, finding in enumerate(assessment.findings, 1):
        lines += {1: ["", "To work on"], FIRST_FINDINGS + 1: ["", "Also"]}.get(number, [])
        lines.append(item(finding.text, f"{number:3}. "))
        if number <= FIRST_FINDINGS:
            lines.append(item(finding.advice, "     "))
    for title, texts in wording.sections(assessment).items():
        lines += ["", title, *map(item, texts)]
    return "\n".join(lines)


def table(rows: Iterable[Sequence[str]]) -> str:
    cells = list(rows)
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)
