"""The logbook's everyday jobs. Listing it imports nothing heavy, so the rest is imported where it is used."""

from collections.abc import Sequence
from os import PathLike, fspath
from pathlib import Path
from typing import TYPE_CHECKING

from recordings import logbook
from recordings.manifest import MANIFEST_FILE

if TYPE_CHECKING:
    from recordings.flight import Flight
    from workflows.importing import Imported


def open_flight(name: "str | PathLike[str]") -> "Flight":
    """By id, folder or log file. A log is only read, unless it has been imported: then that flight opens."""
    from recordings.store import open_sealed

    path = Path(name).expanduser()
    if path.is_file() or (fspath(name) and path.is_dir() and not (path / MANIFEST_FILE).exists()):
        from recordings.importers import read_log

        flight = read_log(path)
        stored = logbook.same_flight(flight.id)
        return open_sealed(stored) if stored else flight
    return open_sealed(path if fspath(name) and path.is_dir() else logbook.find(fspath(name)))


def import_logs(paths: Sequence[Path], pilot: str | None = None, day_first: bool | None = None) -> list["Imported"]:
    """`workflows.importing` has the further options, for sensor files."""
    from workflows.importing import import_files, options_from

    return import_files(paths, options_from(pilot=pilot, day_first=day_first)).flights
