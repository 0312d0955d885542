"""Opening a flight by any of its names. The readers are heavy, so they are imported where they are used."""

from os import PathLike, fspath
from pathlib import Path
from typing import TYPE_CHECKING

from recordings import logbook
from recordings.manifest import MANIFEST_FILE

if TYPE_CHECKING:
    from recordings.flight import Flight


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
