"""Any Lab Streaming Layer stream. Its stamps are passed on as they are, with the clock that they were read from."""

import re
from collections.abc import Callable
from contextlib import suppress

import numpy as np
import pylsl
from pylsl.util import LostError
from pylsl.util import TimeoutError as LslTimeoutError

from recordings.errors import DownwindError
from recordings.flight import free_name
from recordings.importers.signals import ARBITRARY, OTHER, kind_named, unit_of
from recordings.kinds import KINDS
from recordings.streams import Floats
from simlink.recording.publisher import Publisher
from simlink.sensors.job import RETRY_S, Job
from simlink.sensors.sensor import MARKER, converter
from simlink.sensors.settings import MARKERS, UNUSED, Lsl

ANSWER_S = 5.0
PULL_S = 0.1
MOST_PULLED = 4096


def visible_streams() -> list[str]:
    return sorted(map(_described, pylsl.resolve_streams(RETRY_S)))


def publish_lsl(device: Lsl, job: Job) -> None:
    job.say(f"Looking for the LSL stream '{device.stream}'.")
    while not job.stop.is_set():
        if found := _find(device, job):
            with suppress(LostError, LslTimeoutError):
                _relay(found, device, job)
            if not job.stop.is_set():
                job.say(f"Lost the LSL stream '{device.stream}'. Looking for it again.")


def _described(info: pylsl.StreamInfo) -> str:
    return f"{info.name()} ({info.type()}, {info.channel_count()} channels at {info.nominal_srate():g} Hz)"


def _find(device: Lsl, job: Job) -> pylsl.StreamInfo | None:
    visible, wanted = pylsl.resolve_streams(RETRY_S), device.stream.lower()
    matches = [info for info in visible if wanted in (info.name().lower(), info.source_id().lower())]
    matches = matches or [info for info in visible if info.type().lower() == wanted]
    if len(matches) > 1:
        # In a classroom, the first to answer may be on somebody else.
        names = "; ".join(f"{info.name()} on {info.hostname()}, source id '{info.source_id()}'" for info in matches)
        raise DownwindError(f"Several LSL streams are '{device.stream}': {names}. Give the name or source id of one.")
    if not matches:
        others = f"There are: {'; '.join(sorted(map(_described, visible)))}" if visible else "Start its program"
        job.say(f"No LSL stream has the name or type '{device.stream}'. {others}.")
    return matches[0] if matches else None


def _relay(found: pylsl.StreamInfo, device: Lsl, job: Job) -> None:
    # LSL's own recovery is silent, and would hide a dead device.
    inlet = pylsl.StreamInlet(found, recover=False, as_numpy=True)
    info = inlet.info(ANSWER_S)
    correction_s = inlet.time_correction(ANSWER_S)
    with Publisher(lambda: pylsl.local_clock() - correction_s, job.find) as publisher:
        as_markers = device.kind == MARKERS or info.channel_format() == pylsl.cf_string
        publish = _markers(publisher, device) if as_markers else _samples(publisher, device, info)
        inlet.open_stream(ANSWER_S)
        job.say(f"Publishing {_described(info)}.")
        while not job.stop.is_set():
            values, stamp_s = inlet.pull_chunk(PULL_S, MOST_PULLED)
            publish(stamp_s, values)
            correction_s = inlet.time_correction(ANSWER_S)


def _markers(publisher: Publisher, device: Lsl) -> Callable[[Floats, Floats], None]:
    def publish(stamp_s: Floats, values: Floats) -> None:
        for at_s, row in zip(stamp_s, values, strict=True):
            words = (cell.decode(errors="replace") if isinstance(cell, bytes) else f"{cell:g}" for cell in row)
            publisher.event(MARKER, float(at_s) - device.delay_s, text=" ".join(words), device=device.name)

    return publish


def _samples(publisher: Publisher, device: Lsl, info: pylsl.StreamInfo) -> Callable[[Floats, Floats], None]:
    count = info.channel_count()
    kind = device.kind or (info.type().lower() if info.type().lower() in KINDS else kind_named(info.type())) or OTHER
    names = list(device.channels) or _own_names(info, kind)
    units = list(device.unit * (count if len(device.unit) == 1 else 1)) or _described_as(info, "unit")
    if count != len(names) or count != len(units):
        raise DownwindError(
            f"The LSL stream {info.name()} has {count} channels, and {device.name} gives {len(names)} names and "
            f'{len(units)} units. Give one for each, with "" as the name of any to leave out.'
        )
    used = [column for column, name in enumerate(names) if name != UNUSED]
    for column in used:
        # A wrong guess here would be a wrong measurement in every flight.
        if not units[column] and KINDS[kind].unit not in (None, ARBITRARY):
            raise DownwindError(f"The LSL stream {info.name()} doesn't say its unit. Give it, such as --unit uV.")
        units[column] = units[column] or unit_of(kind, names[column]) or ARBITRARY
    channels = [names[column] for column in used]
    convert = converter(kind, channels, [units[column] for column in used])
    rate_hz = info.nominal_srate() or None
    name = kind if device.name == Lsl.model_fields["name"].default else device.name
    writer = publisher.stream(
        name, kind, channels, simulated=False, rate_hz=rate_hz, delay_s=device.delay_s, device=device.name
    )
    return lambda stamp_s, values: writer.add_many(stamp_s, convert(np.asarray(values)[:, used]))


def _described_as(info: pylsl.StreamInfo, field: str) -> list[str]:
    """One for each channel, empty where the stream doesn't say."""
    texts, channel = [], info.desc().child("channels").child("channel")
    for _ in range(info.channel_count()):
        texts.append("" if channel.empty() else channel.child_value(field).strip())
        channel = channel.next_sibling()
    return texts


def _own_names(info: pylsl.StreamInfo, kind: str) -> list[str]:
    if len(KINDS[kind].channels) == 1 == info.channel_count():
        return list(KINDS[kind].channels)
    names: list[str] = []
    for number, label in enumerate(_described_as(info, "label"), 1):
        names.append(free_name(re.sub(r"\s+", "_", label)[:56] or f"{kind}_{number}", names))
    return names
