"""What a source tells the recorder. The journal keeps these bytes exactly as they were sent."""

import json
import math
import re
import struct
from dataclasses import asdict, dataclass
from typing import TypeAlias

import numpy as np

from recordings.kinds import KINDS
from recordings.marks import Event, LabelChange
from recordings.streams import Floats

MAX_MESSAGE_BYTES = 16 * 2**20
MAX_CHANNELS = 1024
NAME = re.compile(r"[a-z][a-z0-9_-]{0,47}")  # a stream's name becomes a file's
SAMPLES_HEADER = struct.Struct("<cHQI")  # tag, stream number, index of the first sample, samples


@dataclass(frozen=True)
class Declaration:
    """Comes before a stream's first samples. `number` stands for the stream in them."""

    number: int
    name: str
    kind: str
    channels: tuple[str, ...]
    simulated: bool
    rate_hz: float | None = None


@dataclass(frozen=True, eq=False)
class Samples:
    number: int
    first_index: int  # the source's own count, so that a gap shows as a gap
    time_s: Floats  # on the source's clock
    values: bytes  # row after row, in the dtype of the stream's kind


Message: TypeAlias = Declaration | Samples | LabelChange | Event
_TAGS = {Declaration: b"D", LabelChange: b"L", Event: b"E"}


def encode(message: Message) -> bytes:
    if isinstance(message, Samples):
        header = SAMPLES_HEADER.pack(b"S", message.number, message.first_index, len(message.time_s))
        return header + message.time_s.astype("<f8").tobytes() + message.values
    return _TAGS[type(message)] + json.dumps(asdict(message), allow_nan=False).encode()


def decode(content: bytes) -> Message:
    """Raises ValueError for anything that `encode` would not have made."""
    try:
        if content[:1] == b"S":
            _, number, first_index, count = SAMPLES_HEADER.unpack_from(content)
            time_s = np.frombuffer(content, "<f8", count, SAMPLES_HEADER.size)
            if count and np.isfinite(time_s).all():
                return Samples(number, first_index, time_s, content[SAMPLES_HEADER.size + time_s.nbytes :])
            raise ValueError("samples without times")
        match content[:1], json.loads(content[1:]):
            case b"D", {
                "number": int(number),
                "name": str(name),
                "kind": str(kind),
                "channels": list(channels),
                "simulated": bool(simulated),
                "rate_hz": None | int() | float() as rate_hz,
            } if NAME.fullmatch(name) and kind in KINDS and _are_channel_names(channels):
                return Declaration(number, name, kind, tuple(channels), simulated, rate_hz)
            case b"L", {
                "name": str(name),
                "time_s": int() | float() as at_s,
                "value": None | str() | int() | float() as value,
            } if math.isfinite(at_s):
                return LabelChange(name, at_s, value)
            case b"E", {"name": str(name), "time_s": int() | float() as at_s, "detail": dict(detail)} if math.isfinite(
                at_s
            ):
                return Event(name, at_s, detail)
    except (struct.error, RecursionError, OverflowError) as error:
        raise ValueError(f"malformed message: {error}") from error
    raise ValueError("malformed message")


def rows(samples: Samples, stream: Declaration) -> Floats:
    """Raises ValueError unless there is one value for each channel of each sample."""
    values = np.frombuffer(samples.values, np.dtype(KINDS[stream.kind].dtype).newbyteorder("<"))
    return values.reshape(len(samples.time_s), len(stream.channels))


def _are_channel_names(channels: list[object]) -> bool:
    named = all(isinstance(channel, str) for channel in channels)
    return named and 0 < len(set(channels)) == len(channels) <= MAX_CHANNELS
