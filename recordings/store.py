"""The sealed flight on disk: a manifest, the marks, and one Parquet file for each stream."""

import hashlib
import json
import os
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from recordings.errors import DownwindError
from recordings.files import private_folder, sync_folder, write_synced
from recordings.flight import Flight
from recordings.kinds import KINDS
from recordings.manifest import MANIFEST_FILE, Manifest, read_manifest
from recordings.marks import Event, Label
from recordings.streams import Stream

MARKS_FILE = "marks.json"
TIME_COLUMN = "time_ns"
ROW_GROUP_S = 30
MIN_ROW_GROUP = 8192  # below this, a slow stream's file would be mostly headers


def seal(flight: Flight) -> Flight:
    """Put a flight in the logbook, whole or not at all."""
    flights = private_folder("flights")
    folder = flights / flight.id
    with tempfile.TemporaryDirectory(prefix=".sealing-", dir=flights) as scratch:
        draft = Path(scratch)
        sha256 = write_files(draft, flight, MARKS_FILE)
        write_synced(draft / MANIFEST_FILE, replace(flight.manifest, sha256=sha256).to_json().encode())
        sync_folder(draft)
        try:
            draft.rename(folder)
        except OSError:
            # Ids are unique to their data, so a flight that is already there is this one.
            if not (folder / MANIFEST_FILE).exists():
                raise
    sync_folder(flights)
    return open_sealed(folder)


def write_files(folder: Path, flight: Flight, marks_file: str) -> dict[str, str]:
    """Everything but the manifest. Returns each file's checksum by its name."""
    marks = {"labels": [asdict(x) for x in flight.labels], "events": [asdict(x) for x in flight.events]}
    sha256 = {marks_file: _write_verified(folder / marks_file, json.dumps(marks, indent=1).encode())}
    for name, stream in flight.streams.items():
        sha256[f"{name}.parquet"] = _write_verified(folder / f"{name}.parquet", _parquet(stream))
    for name, original in flight.attachments.items():
        write_synced(folder / name, b"")
        with original.open("rb") as source, (folder / name).open("r+b") as copy:
            shutil.copyfileobj(source, copy)
            copy.flush()
            os.fsync(copy.fileno())
            copy.seek(0)
            sha256[name] = hashlib.file_digest(copy, "sha256").hexdigest()
    return sha256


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


def _write_verified(path: Path, content: bytes | memoryview) -> str:
    write_synced(path, content)
    digest = hashlib.sha256(content).hexdigest()
    with path.open("rb") as file:
        if hashlib.file_digest(file, "sha256").hexdigest() != digest:
            raise DownwindError(f"{path} did not read back as it was written. Check the disk.")
    return digest


def _parquet(stream: Stream) -> memoryview:
    # Whole nanoseconds, so that they delta-code to almost nothing.
    columns = {TIME_COLUMN: np.rint(stream.time_s * 1e9).astype(np.int64)}
    table = pa.table(columns | {channel: stream[channel] for channel in stream.channels})
    span_s = float(np.ptp(stream.time_s)) if len(stream.time_s) else 0.0
    sink = pa.BufferOutputStream()
    pq.write_table(
        table,
        sink,
        row_group_size=max(MIN_ROW_GROUP, int(len(table) * ROW_GROUP_S / max(span_s, ROW_GROUP_S))),
        compression="zstd",
        use_dictionary=False,
        column_encoding={TIME_COLUMN: "DELTA_BINARY_PACKED"} | dict.fromkeys(stream.channels, "BYTE_STREAM_SPLIT"),
        write_statistics=[TIME_COLUMN],
        write_page_checksum=True,
    )
    return memoryview(sink.getvalue())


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
            self._read[name] = self._load(name)
        return self._read[name]

    def _load(self, name: str) -> Stream:
        entry = self._entries[name]
        path = self._folder / f"{name}.parquet"
        try:
            with pq.ParquetFile(path, page_checksum_verification=True) as file:
                table = file.read()
            time_s = table[TIME_COLUMN].to_numpy() / 1e9
        except (OSError, KeyError, pa.ArrowException) as error:
            raise DownwindError(f"{path} is damaged ({error}). Restore it from a backup.") from error
        channels = tuple(table.column_names[1:])
        values = np.empty((len(table), len(channels)), KINDS[entry.kind].dtype, order="F")
        for index, channel in enumerate(channels):
            values[:, index] = table[channel].to_numpy()
        return Stream(entry.kind, time_s, values, channels, entry.simulated, entry.rate_hz, entry.about)
