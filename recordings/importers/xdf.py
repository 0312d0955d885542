"""Lab Streaming Layer's XDF files. pyxdf parses them and joins their clocks; the smoothing of time stamps is ours."""

import io
import logging
import re
from collections.abc import Iterator
from datetime import datetime
from typing import Any

import numpy as np

from recordings.errors import DownwindError
from recordings.importers.dates import since_epoch_s
from recordings.importers.recording import Options, Recording
from recordings.importers.sample_clock import in_order, rising, without_jitter
from recordings.importers.signals import OTHER, Signal, check_size, kind_named, streams_of
from recordings.importers.source import Source
from recordings.kinds import KINDS
from recordings.manifest import Origin
from recordings.marks import Event
from recordings.streams import Stream

MAGIC = b"XDF:"
BOUNDARY = bytes.fromhex("43a546dccbf5410fb30ed5467383cbe4")  # written every few seconds, to resume from
STREAM_HEADER, SAMPLES, CLOCK_OFFSET, LAST_TAG = 2, 3, 4, 6
FIRST_PROBE_S = 5  # after LabRecorder opens a file
LONGEST_TRUE_ZEROS = 256  # a longer run at the very end is space that a crash left unwritten


def read_xdf(source: Source, options: Options) -> Iterator[Recording]:
    import pyxdf

    content, damaged = _sound_chunks(source)
    logger, complaints = logging.getLogger("pyxdf"), io.StringIO()
    handler = logging.StreamHandler(complaints)
    handler.setLevel(logging.ERROR)
    logger.addHandler(handler)
    try:
        with np.errstate(all="ignore"):
            loaded, header = pyxdf.load_xdf(io.BytesIO(content), dejitter_timestamps=False)
    except Exception as error:  # pyxdf has no error of its own
        raise DownwindError(f"{source} is a damaged XDF file ({error!r}). Copy it again.") from error
    finally:
        logger.removeHandler(handler)

    streams, events = [], []
    remarks = ["The file is damaged or cut short. Every whole piece was read."] * (damaged or complaints.tell() > 0)
    for each in loaded:
        name, stamps_s = _text(each["info"], "name"), each["time_stamps"]
        timed = np.flatnonzero(np.abs(stamps_s) < 1e11)
        if not len(timed):
            remarks.append(f"The stream '{name}' is empty.")
            continue
        if not each["clock_times"] and len(loaded) > 1:
            remarks.append(f"The stream '{name}' has no clock offsets, so it may not line up with the others.")
        if isinstance(each["time_series"], list) or "marker" in _text(each["info"], "type").lower():
            for row in timed:
                cells = [x if isinstance(x, str) else f"{x:.12g}" for x in each["time_series"][row]]
                events.append(Event("marker", float(stamps_s[row]), {"value": ", ".join(cells), "stream": name}))
        else:
            made, said = _streams(source, each, timed, options)
            streams += made
            remarks += said
    if not (streams or events):
        return
    first_s = min([float(stream.time_s[0]) for stream in streams] + [event.time_s for event in events])
    epoch_s, local = _epoch(header, loaded, first_s)
    if epoch_s is not None:
        remarks.append("An XDF file gives the wall clock only to within a second or two.")
    origin = Origin(None, "xdf", None, remarks=tuple(dict.fromkeys(remarks)))
    yield Recording(str(source), origin, streams, (), events, epoch_s, local)


def _sound_chunks(source: Source) -> tuple[bytes, bool]:
    """The file without its broken chunks, from which pyxdf would make up samples, and whether it had any."""
    content = source.read()
    written = len(content.rstrip(b"\0"))
    end = written if len(content) - written > LONGEST_TRUE_ZEROS else len(content)
    view, kept, channels, at, damaged = memoryview(content), [memoryview(MAGIC)], {}, len(MAGIC), end < len(content)
    while at < end:
        length, body = _number(view, at)
        tag, stream = int.from_bytes(view[body : body + 2], "little"), bytes(view[body + 2 : body + 6])
        sound = 2 <= length <= end - body and 1 <= tag <= LAST_TAG
        if sound and tag == STREAM_HEADER:
            stated = re.search(rb"<channel_count>\s*(\d{1,18})", view[body : body + length])
            channels[stream] = int(stated[1]) if stated else 0
            check_size(source, channels[stream], None)
        elif sound and tag in (SAMPLES, CLOCK_OFFSET):
            count = _number(view, body + 6)[0] if tag == SAMPLES else 0
            sound = stream in channels and 0 <= count * (1 + channels[stream]) <= length
        if sound:
            kept.append(view[at : body + length])
            at = body + length
        else:
            boundary = content.find(BOUNDARY, at + 1)
            at, damaged = end if boundary < 0 else boundary + len(BOUNDARY), True
    return b"".join(kept) if damaged else content, damaged


def _number(view: memoryview, at: int) -> tuple[int, int]:
    """A number that is led by its own width, or -1, and where it ends."""
    width = view[at] if at < len(view) else 0
    return int.from_bytes(view[at + 1 : at + 1 + width], "little") if width in (1, 4, 8) else -1, at + 1 + width


def _children(element: Any, *path: str) -> list[Any]:
    found = [element]
    for name in path:
        found = found[0].get(name, []) if found and isinstance(found[0], dict) else []
    return found


def _text(element: Any, *path: str) -> str:
    found = _children(element, *path)
    return "".join(filter(str.isprintable, found[0])).strip()[:80] if found and isinstance(found[0], str) else ""


def _streams(source: Source, loaded: Any, timed: Any, options: Options) -> tuple[list[Stream], list[str]]:
    info = loaded["info"]
    rate_hz = float(_text(info, "nominal_srate")) or None
    check_size(source, loaded["time_series"].shape[1], rate_hz)
    stamps_s = loaded["time_stamps"][timed]
    # Stamps with jitter may be out of turn, but the samples themselves never are.
    time_s, remarks = in_order(stamps_s)[1:]
    if rate_hz and _text(info, "desc", "synchronization", "can_drop_samples").lower() != "true":
        time_s = without_jitter(time_s)
    if (resets := len(info["clock_segments"]) - 1) > 0:
        remarks.append(
            f"The clock of '{_text(info, 'name')}' was reset {resets} time(s). Each part was lined up alone."
        )

    described, signals = _children(info, "desc", "channels", "channel"), []
    stream_type = _text(info, "type").lower()
    for index, values in enumerate(loaded["time_series"].T):
        channel = described[index] if index < len(described) else None
        label, unit, own_type = (_text(channel, name) for name in ("label", "unit", "type"))
        if stream_type in KINDS and label in KINDS[stream_type].channels and stream_type != "video":
            kind, unit = stream_type, unit or label.rpartition("_")[2]
        elif own_type or re.match("aux|trig|status|count|eog", label.lower()):
            kind = kind_named(own_type) or OTHER
        else:
            kind = kind_named(label) or kind_named(stream_type) or OTHER
        signals.append(Signal(kind, label or f"channel_{index + 1}", unit, values[timed]))
    about = {"device": _text(info, "name")}
    streams, doubts = streams_of(signals, rising(time_s), options.units, rate_hz=rate_hz, about=about)
    return streams, remarks + doubts


def _epoch(header: Any, loaded: list[Any], first_s: float) -> tuple[float | None, bool]:
    """The header has the wall clock at which the file was opened, but not what the streams' clock read then."""
    try:
        opened = datetime.fromisoformat(_text((header or {}).get("info"), "datetime"))
    except ValueError:
        return None, False
    probes_s = [each["clock_times"][0] + each["clock_values"][0] for each in loaded if each["clock_times"]]
    opened_s = min(probes_s) - FIRST_PROBE_S if probes_s else first_s
    return since_epoch_s(opened) - opened_s, opened.tzinfo is None
