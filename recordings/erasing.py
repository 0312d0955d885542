"""Finding all that the data folder holds of one pilot, damaged and unfinished recordings too, and deleting it."""

import json
import shutil
import time
from dataclasses import dataclass, field
from pathlib import Path

from recordings import logbook
from recordings.errors import DownwindError
from recordings.files import REFERENCES, home, sync_folder
from recordings.locks import InUseError, Lock
from recordings.manifest import MANIFEST_FILE, read_manifest

ORIGIN_WITHIN_BYTES = 2**20
ABANDONED_S = 600  # a draft that nothing has written to for this long was left by a crash
ERASING = ".erasing-"


@dataclass(frozen=True)
class Traces:
    flights: list[Path]
    journals: list[Path] = field(default_factory=list)
    drafts: list[Path] = field(default_factory=list)  # left by a crash, and the pilot's or of nobody that can be told
    unreadable: list[Path] = field(default_factory=list)  # flights and journals that no longer say whose they are
    references: list[Path] = field(default_factory=list)  # manoeuvres of theirs that others are scored against


def traces_of(pilot: str) -> Traces:
    flights, unreadable = list[Path](), list[Path]()
    for folder in logbook.folders():
        try:
            if read_manifest(folder).origin.pilot == pilot:
                flights.append(folder)
        except (DownwindError, OSError):
            (flights if _names(pilot, folder / MANIFEST_FILE) else unreadable).append(folder)
    journals = [path for path in (home() / "journals").glob("*") if _names(pilot, path)]
    unreadable += [path for path in (home() / "journals").glob("*.damaged") if path not in journals]
    drafts = [
        folder
        for folder in (home() / "flights").glob(".*")
        if folder.is_dir() and (_abandoned(folder) or any(_names(pilot, x) for x in folder.rglob(MANIFEST_FILE)))
    ]
    references = [path for path in (home() / REFERENCES).glob("*") if path.is_file() and _names(pilot, path)]
    return Traces(sorted(flights), journals, drafts, unreadable, references)


def erase(traces: Traces) -> None:
    """A flight leaves the logbook in one step. If deleting it is then cut short, the next erasure finishes it."""
    for path in traces.journals:
        try:
            Lock(path).release()
        except InUseError as error:
            raise DownwindError("The pilot is being recorded now. End that recording, then erase again.") from error
    with logbook.changing():
        hidden = [folder.rename(folder.with_name(ERASING + folder.name)) for folder in traces.flights]
        for path in (*traces.references, *traces.drafts, *hidden, *traces.journals):
            if path.is_dir() and not path.is_symlink():
                shutil.rmtree(path)
            else:
                path.unlink(missing_ok=True)
    sync_folder(home() / "flights")


def _names(pilot: str, path: Path) -> bool:
    """By the bytes of the origin, because a file that is damaged, or locked by its recorder, won't open."""
    try:
        with path.open("rb") as file:
            return json.dumps({"pilot": pilot})[1:-1].encode() in file.read(ORIGIN_WITHIN_BYTES)
    except FileNotFoundError:
        return False


def _abandoned(draft: Path) -> bool:
    if draft.name.startswith(ERASING):
        return True
    try:
        return time.time() - max(path.stat().st_mtime for path in (draft, *draft.rglob("*"))) > ABANDONED_S
    except FileNotFoundError:  # its owner has just finished with it
        return False
