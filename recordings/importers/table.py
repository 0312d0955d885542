"""Delimited text as devices write it and as spreadsheets save it again."""

import csv
import re
import unicodedata
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, islice
from operator import itemgetter
from pathlib import Path
from typing import TextIO

import numpy as np

from recordings.errors import DownwindError
from recordings.streams import Floats

MAX_FILE_BYTES = 256 * 2**20  # three days of a 1 Hz avionics log
MAX_LINE_CHARS = 2**16
MAX_PREAMBLE_LINES = 60
SEPARATORS = ",;\t|"


def plain(name: str) -> str:
    """A column's name without its case, spacing or punctuation."""
    return re.sub(r"[^a-z0-9%]", "", name.lower())


@dataclass(frozen=True)
class Header:
    above: list[list[str]]  # the rows before it that hold anything
    names: list[str]
    separator: str


@dataclass(frozen=True)
class Table:
    header: Header
    rows: Iterator[list[str]]

    def columns(self, indexes: Sequence[int]) -> list[tuple[str, ...]]:
        """Read the rest of the file, keeping these columns. A last row that was cut off is left out."""
        pick, padding = itemgetter(*indexes), [""] * (max(indexes) + 1)
        kept = [pick(row if len(row) >= len(padding) else row + padding) for row in self.rows]
        while kept and _reach(kept[-1], indexes) < 0:
            kept.pop()
        if len(kept) > 1 and _reach(kept[-1], indexes) < _reach(kept[-2], indexes):
            kept.pop()
        return list(zip(*kept, strict=True)) or [() for _ in indexes]


def _reach(cells: Sequence[str], indexes: Sequence[int]) -> int:
    return max((index for index, cell in zip(indexes, cells, strict=True) if cell.strip()), default=-1)


@contextmanager
def open_table(path: Path, required: Collection[str]) -> Iterator[Table | None]:
    """The table under the first row that has all the required names, or None if no row has."""
    size = path.stat().st_size
    if size > MAX_FILE_BYTES:
        raise DownwindError(
            f"{path} is {size / 2**20:.0f} MB, and a log may be up to {MAX_FILE_BYTES // 2**20} MB. "
            "Split it into flights."
        )
    try:
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            lines = _lines(file)
            header = _find_header(lines, required)
            if header is None:
                yield None
            else:
                yield Table(header, csv.reader(lines, delimiter=header.separator, skipinitialspace=True))
    except csv.Error as error:
        raise DownwindError(f"{path} has a quotation mark that is never closed ({error}). Remove it.") from error


def _lines(file: TextIO) -> Iterator[str]:
    # A card that loses power is left with NULs where its last rows should be.
    return (line.replace("\0", "") for line in iter(lambda: file.readline(MAX_LINE_CHARS), ""))


def _find_header(lines: Iterator[str], required: Collection[str]) -> Header | None:
    above: list[str] = []
    for line in islice(lines, MAX_PREAMBLE_LINES):
        for separator in SEPARATORS:
            names = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            if set(required) <= {plain(name) for name in names}:
                # Again, now that it may run on: a name can have a line break in it.
                names = next(csv.reader(chain([line], lines), delimiter=separator, skipinitialspace=True))
                rows = chain.from_iterable(csv.reader([text], delimiter=separator) for text in above)
                return Header([row for row in rows if "".join(row).strip()], names, separator)
        above.append(line)
    return None


def decimal_mark(fractions: Sequence[str]) -> str:
    """Told by a column that always has decimals and never thousands, such as latitude."""
    text = "".join(fractions)
    return "," if text.count(",") > text.count(".") else "."


def numbers(cells: Sequence[str], decimal: str) -> tuple[Floats, list[int]]:
    """The column's values, NaN where it is blank, and the rows that hold something other than a number.
    `decimal` is the file's mark, which settles a column of values such as 1,200."""
    column = "\0".join(cells)
    other = "." if decimal == "," else ","
    if other in column and decimal not in column and re.search(rf"[{other}](?!\d{{3}}(?!\d))|\b0[{other}]", column):
        decimal, other = other, decimal
    if other in column:
        column = re.sub(rf"(?<=\d)[{other}](?=\d{{3}}(?!\d))", "", column).replace(other, "?")
    texts = [text or "nan" for text in column.replace(decimal, ".").replace(" ", "").split("\0")] if cells else []
    try:
        values, unreadable = np.array(texts, dtype=float), []
    except ValueError:
        parsed = [_number(text) for text in texts]
        values, unreadable = np.array(parsed, dtype=float), [row for row, x in enumerate(parsed) if x is None]
    values[np.isinf(values)] = np.nan
    return values, unreadable


def _number(text: str) -> float | None:
    """A spreadsheet's ways of writing one: 1'200, (3.5), 3.5-."""
    text = re.sub(r"[\s'\u2019]", "", unicodedata.normalize("NFKC", text)).replace("−", "-")
    try:
        return float(re.sub(r"^\((.+)\)$|^(.+)-$", r"-\1\2", text) or "nan")
    except ValueError:
        return None
