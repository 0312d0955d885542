"""The logbook's everyday jobs. Listing it imports nothing heavy, so the rest is imported where it is used."""

from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike, fspath
from pathlib import Path
from typing import TYPE_CHECKING

from recordings import logbook
from recordings.errors import DownwindError
from recordings.files import home

if TYPE_CHECKING:
    from recordings.flight import Flight


@dataclass(frozen=True)
class Imported:
    flight: "Flight"
    already_there: bool


def recover_interrupted() -> list[str]:
    """Seal any recording whose process died. Returns a message about each."""
    messages = []
    for journal in (home() / "journals").glob("*.sqlite"):
        from recordings.sealing import recover

        try:
            if flight := recover(journal):
                messages.append(f"Recovered an interrupted recording as flight {flight.id}.")
        except (DownwindError, OSError) as error:
            messages.append(str(error))
    return messages


def open_flight(name: "str | PathLike[str]") -> "Flight":
    """By id, folder or log file. A log is only read, unless it has been imported: then that flight opens."""
    from recordings.store import open_sealed

    path = Path(name).expanduser()
    if path.is_file():
        from recordings.importers import read_log

        flight = read_log(path)
        stored = logbook.same_flight(flight.id)
        return open_sealed(stored) if stored else flight
    return open_sealed(path if fspath(name) and path.is_dir() else logbook.find(fspath(name)))


def import_logs(paths: Sequence[Path], pilot: str | None = None, day_first: bool | None = None) -> list[Imported]:
    """Every file is read before any is stored, so that one bad file leaves the logbook as it was."""
    from recordings.importers import read_log
    from recordings.store import open_sealed, seal

    flights, problems = [], []
    for path in paths:
        try:
            if not path.is_file():
                raise DownwindError(f"{path} is {'a folder: name the logs in it' if path.is_dir() else 'not there'}.")
            flights.append(read_log(path, pilot, day_first))
        except DownwindError as error:
            problems.append(str(error))
    if problems:
        raise DownwindError("\n".join(dict.fromkeys(problems)) + ("\nNothing was imported." if len(paths) > 1 else ""))
    imported = []
    for flight in flights:
        stored = logbook.same_flight(flight.id)
        imported.append(Imported(open_sealed(stored) if stored else seal(flight), stored is not None))
    return imported
