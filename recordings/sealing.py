"""From journal to sealed flight, at the end of a flight or after a crash."""

import sqlite3
import time
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np

from recordings import logbook
from recordings.errors import DownwindError
from recordings.flight import Flight, describe
from recordings.journal import Journal, JournalInUseError
from recordings.marks import Event, LabelChange, labels_from
from recordings.messages import Declaration, Samples, decode, rows
from recordings.store import open_sealed, seal
from recordings.streams import Floats, Stream

NEWBORN_S = 5  # a journal this young and empty may be one that its recorder is about to lock


def seal_journal(journal: Journal, remarks: tuple[str, ...] = ()) -> Flight | None:
    """Seal what the journal holds, and only then delete it. None if it has no samples."""
    try:
        # Sealed already, if the last attempt died between the rename and the delete.
        stored = logbook.same_flight(journal.path.stem)
        flight = open_sealed(stored) if stored else _assemble(journal, remarks)
        if flight and not stored:
            flight = seal(flight)
    finally:
        journal.close()
    journal.delete()
    return flight


def recover(path: Path) -> Flight | None:
    """Seal a journal that its recorder left behind. None if it is in use or has no samples."""
    try:
        status = path.stat()
        if status.st_size == 0:
            if time.time() - status.st_mtime > NEWBORN_S:
                path.unlink()
            return None
        remark = "The recording was cut short, and recovered. Up to its last second may be missing."
        return seal_journal(Journal(path), (remark,))
    except (JournalInUseError, FileNotFoundError):
        return None
    except sqlite3.Error as error:
        raise DownwindError(f"An interrupted recording can't be recovered ({error}). It is kept: {path}") from error


def _assemble(journal: Journal, remarks: tuple[str, ...]) -> Flight | None:
    declared: dict[tuple[bytes, int], Declaration] = {}
    chunks: dict[str, list[tuple[Floats, Floats]]] = defaultdict(list)
    changes: list[LabelChange] = []
    events: list[Event] = []
    damaged = 0
    for entry in journal.entries():
        if entry is None:
            damaged += 1
            continue
        match decode(entry.content):
            case Declaration() as stream:
                declared[entry.source, stream.number] = stream
            case Samples() as samples if (entry.source, samples.number) in declared:
                stream = declared[entry.source, samples.number]
                chunks[stream.name].append((samples.time_s, rows(samples, stream)))
            case Samples():
                damaged += 1
            case LabelChange() as change:
                changes.append(change)
            case Event() as event:
                events.append(event)
    if not chunks:
        return None

    zero_s = min(float(parts[0][0][0]) for parts in chunks.values())
    streams = {}
    for stream in {stream.name: stream for stream in declared.values() if stream.name in chunks}.values():
        times, values = zip(*chunks.pop(stream.name), strict=True)
        columns = dict(zip(stream.channels, np.concatenate(values).T, strict=True))
        streams[stream.name] = Stream.from_columns(
            stream.kind, np.concatenate(times) - zero_s, columns, simulated=stream.simulated, rate_hz=stream.rate_hz
        )
    if damaged:
        remarks += (f"{damaged} damaged pieces of the recording were left out.",)
    origin = journal.origin()
    manifest = describe(replace(origin, remarks=origin.remarks + remarks), streams, journal.path.stem)
    labels = labels_from((replace(c, time_s=c.time_s - zero_s) for c in changes), manifest.duration_s)
    events = [replace(e, time_s=max(0.0, e.time_s - zero_s)) for e in sorted(events, key=lambda e: e.time_s)]
    return Flight(manifest, streams, labels, events)
