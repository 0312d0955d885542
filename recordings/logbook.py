"""Finding flights in the user's data folder."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from recordings.errors import DownwindError
from recordings.files import home, private_folder
from recordings.manifest import Manifest, read_manifest

LAST = "last"
LONGEST_WAIT_S = 600  # for another import, which may be copying a long video


@dataclass(frozen=True)
class Listing:
    flights: list[Manifest]  # oldest first
    unreadable: list[str]  # a message for each folder that would not open


def folders() -> list[Path]:
    return [path for path in (home() / "flights").glob("[!.]*") if path.is_dir()]


def newest_ids() -> list[str]:
    """Newest first, to the minute, without opening any flight: an id starts with its date."""
    try:
        names = [name for name in os.listdir(home() / "flights") if not name.startswith(".")]  # noqa: PTH208
    except FileNotFoundError:
        return []
    return sorted(names, key=lambda name: name.removeprefix("undated"), reverse=True)


def list_flights(pilot: str | None = None, among: Iterable[Path] | None = None) -> Listing:
    flights, unreadable = [], []
    for folder in folders() if among is None else among:
        try:
            manifest = read_manifest(folder)
        except (DownwindError, OSError) as error:
            unreadable.append(str(error))
        else:
            if pilot is None or manifest.origin.pilot == pilot:
                flights.append(manifest)
    return Listing(sorted(flights, key=lambda flight: (flight.origin.started_at or "", flight.id)), unreadable)


def same_flight(flight_id: str) -> Path | None:
    """The stored flight with this id's fingerprint: the same log, even if this copy has lost its date."""
    fingerprint = flight_id.rpartition("-")[2]
    return next((home() / "flights").glob(f"[!.]*-{fingerprint}"), None)


def flights_by_addition() -> dict[str, str]:
    """The id of the flight that each file was imported into, by the file's fingerprint."""
    return {each.fingerprint: flight.id for flight in list_flights().flights for each in flight.additions}


@contextmanager
def changing() -> Iterator[None]:
    """Held while a sealed flight is added to or erased. The system frees it if the process dies."""
    from recordings.locks import InUseError, Lock

    try:
        lock = Lock(private_folder("flights"), LONGEST_WAIT_S)
    except InUseError as error:
        raise DownwindError("Another command is still changing the logbook. Try again when it has ended.") from error
    with lock:
        yield


def find(name: str) -> Path:
    """The folder of the flight with this id, or whose id alone starts or ends so. `last` is the last added."""
    stored = folders()
    if name.lower() == LAST and stored:
        return max(
            stored,
            key=lambda folder: max((f.stat().st_mtime_ns for f in folder.glob("*.parquet")), default=0),
        )
    part = name.strip().lower()
    matches = sorted(f for f in stored if part and (f.name.startswith(part) or f.name.endswith(part)))
    if len(matches) > 1:
        examples = ", ".join(folder.name for folder in matches[:3])
        raise DownwindError(f"'{name}' fits {len(matches)} flights, such as {examples}. Give more of the id.")
    if not matches:
        raise DownwindError(f"There is no flight, folder or file called '{name}'. `downwind flights` lists the ids.")
    return matches[0]
