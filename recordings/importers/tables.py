"""Telling which layout a table has."""

import json
import re
from collections.abc import Iterator, Sequence

from recordings.importers.cogpilot import COGPILOT
from recordings.importers.crew_state import KAGGLE, NASA
from recordings.importers.layout import Layout, pattern, words
from recordings.importers.presets import HEADERLESS, PRESETS
from recordings.importers.recording import Options, Recording
from recordings.importers.source import Source
from recordings.importers.table import NUMBER, Header, bare_headers, headers

PARQUET_MAGIC = b"PAR1"
MAPPING_EXAMPLE = """\
    time = {time}        # or, with no such column: rate_hz = 250
    time_unit = "s"
    [[columns]]
    name = {column}
    kind = "ecg"
    unit = "mV\""""


def layout_of(source: Source, options: Options) -> tuple[Layout, Header] | None:
    """With a mapping, only the mapping is tried."""
    layouts = [options.mapping] if options.mapping else [COGPILOT, KAGGLE, NASA, *PRESETS]
    for header in _headers(source):
        names = "\n".join(map(words, header.names))
        for layout in layouts:
            fits = all(pattern(name).search(names) for name in layout.required)
            if fits and (adapted := layout.adapt(layout, source, header) if layout.adapt else layout):
                return adapted, header
        for preset in HEADERLESS if header.bare and not options.mapping else ():
            if found := preset(source, header):
                return found
    return None


def _headers(source: Source) -> Iterator[Header]:
    if source.head.startswith(PARQUET_MAGIC):
        from recordings.importers.cells import parquet_header

        yield parquet_header(source)
    else:
        yield from headers(source)
        yield from bare_headers(source)


def is_table(source: Source, options: Options) -> bool:
    return layout_of(source, options) is not None


def read_known_table(source: Source, options: Options) -> Iterator[Recording]:
    from recordings.importers.delimited import read_table

    if found := layout_of(source, options):
        yield from read_table(source, found[1], found[0], options)


def column_names(source: Source) -> Sequence[str]:
    """The likeliest names of an unknown table's columns, or none if it is no table."""

    def is_even(header: Header) -> bool:
        fitting = [abs(len(row) - len(header.names)) <= 1 and any(map(NUMBER.fullmatch, row)) for row in header.below]
        return sum(fitting) >= 0.8 * len(fitting)

    def merit(header: Header) -> tuple[bool, int, bool]:
        return bool(header.below), len(list(filter(str.strip, header.names))), not header.bare

    if b"\0" in source.head[:1024] and not source.head.startswith(PARQUET_MAGIC):
        return []
    best = max(filter(is_even, _headers(source)), key=merit, default=None)
    return ["".join(filter(str.isprintable, x.strip()))[:40] for x in best.names if x.strip()] if best else []


def advice(names: Sequence[str], options: Options) -> str:
    """What to do about a table that no layout fits."""
    listed = ", ".join(names[:12]) + (", ..." if len(names) > 12 else "")
    if options.mapping:
        present = "\n".join(map(words, names))
        missing = [name.replace("\\", "") for name in options.mapping.required if not pattern(name).search(present)]
        return f"It has no column '{', '.join(missing)}', which the mapping names. Its columns are: {listed}."
    time = next((name for name in names if re.search(r"time|stamp|sample|sec|^t(_|$)", words(name))), names[0])
    column = next((name for name in names if name != time), time)
    example = MAPPING_EXAMPLE.format(time=json.dumps(time if len(names) > 1 else "time"), column=json.dumps(column))
    return (
        f"Its columns are: {listed}. To import it, say what they hold in a file like this one, "
        f"and give that with --mapping FILE:\n{example}"
    )
