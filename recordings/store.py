"""The sealed flight on disk: a manifest, the marks, and one Parquet file for each stream."""

import hashlib
import json
import os
import secrets
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import asdict, replace
from math import inf
from pathlib import Path

from recordings.errors import DownwindError
from recordings.files import OWNER_ONLY, private_folder, sync_folder, write_synced
from recordings.flight import Flight
from recordings.kinds import KINDS
from recordings.locks import Lock
from recordings.manifest import MANIFEST_FILE, Manifest, read_manifest
from recordings.marks import Event, Label
from recordings.parquet import TableWriter, read_table
from recordings.recovery import DRAFT_PREFIX
from recordings.streams import Stream

MARKS_FILE = "marks.json"


def seal(flight: Flight) -> Flight:
    """Put a flight in the logbook, whole or not at all."""
    with draft_folder() as draft:
        return publish(draft, replace(flight.manifest, sha256=write_files(draft, flight, MARKS_FILE)))


@contextmanager
def draft_folder() -> Iterator[Path]:
    """Where a flight is put together, unseen by the logbook."""
    draft = private_folder("flights") / f"{DRAFT_PREFIX}{secrets.token_hex(8)}"
    with Lock(draft):
        draft.mkdir(OWNER_ONLY)
        try:
            yield draft
        finally:
            shutil.rmtree(draft, ignore_errors=True)


def publish(draft: Path, manifest: Manifest) -> Flight:
    folder = draft.with_name(manifest.id)
    write_synced(draft / MANIFEST_FILE, manifest.to_json().encode())
    sync_folder(draft)
    try:
        draft.rename(folder)
    except OSError:
        # Ids are unique to their data, so a flight that is already there is this one.
        if not (folder / MANIFEST_FILE).exists():
            raise
    sync_folder(folder.parent)
    return open_sealed(folder)


def write_files(folder: Path, flight: Flight, marks_file: str) -> dict[str, str]:
    """Everything but the manifest. Returns each file's checksum by its name."""
    sha256 = {marks_file: write_marks(folder / marks_file, flight.labels, flight.events)}
    for name, stream in flight.streams.items():
        path = folder / f"{name}.parquet"
        with closing(TableWriter(path, dict.fromkeys(stream.channels, KINDS[stream.kind].dtype))) as table:
            table.write(stream.time_s, list(stream.values.T))
            sha256[path.name] = table.finish()
    for name, original in flight.attachments.items():
        write_synced(folder / name, b"")
        shutil.copyfile(original, folder / name)
        sha256[name] = synced_checksum(folder / name)
    return sha256


def write_marks(path: Path, labels: Sequence[Label], events: Sequence[Event]) -> str:
    marks = {"labels": [asdict(label) for label in labels], "events": [asdict(event) for event in events]}
    content = json.dumps(marks, indent=1).encode()
    write_synced(path, content)
    if path.read_bytes() != content:
        raise DownwindError(f"{path} did not read back as it was written. Check the disk.")
    return hashlib.sha256(content).hexdigest()


def synced_checksum(path: Path) -> str:
    with path.open("r+b") as file:
        os.fsync(file.fileno())
        return hashlib.file_digest(file, "sha256").hexdigest()


def open_sealed(folder: Path) -> Flight:
    """The manifest says which files are the flight's. A later import has a marks file of its own."""
    manifest = read_manifest(folder)
    labels: list[Label] = []
    events: list[Event] = []
    for name in (name for name in manifest.sha256 if name.endswith(".json")):
        content = (folder / name).read_bytes()
        if hashlib.sha256(content).hexdigest() != manifest.sha256[name]:
            raise DownwindError(f"{folder / name} has changed since it was sealed. Restore it from a backup.")
        marks = json.loads(content)
        labels += (Label(**label) for label in marks["labels"])
        events += (Event(**event) for event in marks["events"])
    attachments = {name: folder / name for name in manifest.sha256 if not name.endswith((".json", ".parquet"))}
    return Flight(manifest, _SealedStreams(folder, manifest), tuple(labels), tuple(events), folder, attachments)


class _SealedStreams(Mapping[str, Stream]):
    """Reads each stream when it is first asked for, so that a damaged one costs only itself."""

    def __init__(self, folder: Path, manifest: Manifest) -> None:
        self._folder = folder
        self._entries = manifest.streams
        self._read: dict[str, Stream] = {}

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)

    def __contains__(self, name: object) -> bool:
        return name in self._entries

    def __getitem__(self, name: str) -> Stream:
        if name not in self._read:
            self._read[name] = self._load(name, -inf, inf)
        return self._read[name]

    def window(self, name: str, start_s: float, end_s: float) -> Stream:
        return (self._read.get(name) or self._load(name, start_s, end_s)).window(start_s, end_s)

    def _load(self, name: str, start_s: float, end_s: float) -> Stream:
        entry = self._entries[name]
        table = read_table(self._folder / f"{name}.parquet", KINDS[entry.kind].dtype, start_s, end_s)
        return Stream(entry.kind, *table, entry.simulated, entry.rate_hz, entry.about)
