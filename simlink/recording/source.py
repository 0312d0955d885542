"""The sending end. It keeps every message until the recorder has it on the disk."""

import secrets
import time
from collections import deque
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import zmq
from numpy.typing import NDArray

from recordings.errors import DownwindError
from recordings.kinds import KINDS
from recordings.marks import Event, LabelChange, LabelValue
from recordings.messages import Declaration, Message, Samples, encode
from recordings.streams import Floats
from simlink.recording.wire import ACKNOWLEDGEMENT, ENVELOPE

CHUNK_S = 0.25
RESEND_AFTER_S = 1.0
MOST_AHEAD = 2048  # messages, before a source on a virtual clock waits for the recorder
PATIENCE_S = 15.0


class Source:
    """Not for sharing between threads. A source that can wait (one on a virtual clock) is `patient`."""

    def __init__(
        self, address: str, *, patient: bool = False, while_waiting: Callable[[], None] = lambda: None
    ) -> None:
        self._socket: zmq.Socket[bytes] = zmq.Context.instance().socket(zmq.DEALER)
        self._socket.setsockopt(zmq.LINGER, 0)
        self._socket.setsockopt(zmq.SNDHWM, 0)
        self._socket.connect(address)
        self._patient = patient
        self._while_waiting = while_waiting
        self._boot_id = secrets.token_bytes(8)
        self._held: deque[bytes] = deque()
        self._oldest = 0
        self._progress_s = time.perf_counter()
        self._writers: list[StreamWriter] = []
        self._labels: dict[str, LabelValue | None] = {}

    def stream(
        self, name: str, kind: str, channels: Sequence[str], *, simulated: bool, rate_hz: float | None = None
    ) -> "StreamWriter":
        declaration = Declaration(len(self._writers), name, kind, tuple(channels), simulated, rate_hz)
        self.send(declaration)
        self._writers.append(StreamWriter(self, declaration))
        return self._writers[-1]

    def label(self, name: str, value: LabelValue | None, time_s: float) -> None:
        """The label holds from now until it changes. Saying the same again costs nothing."""
        if self._labels.get(name) != value:
            self._labels[name] = value
            self.send(LabelChange(name, time_s, value))

    def event(self, name: str, time_s: float, **detail: Any) -> None:
        self.send(Event(name, time_s, detail))

    def send(self, message: Message) -> None:
        if not self._held:
            self._progress_s = time.perf_counter()
        self._held.append(encode(message))
        self._transmit(len(self._held) - 1, waiting=False)
        self._listen(0)
        if self._patient and len(self._held) > MOST_AHEAD:
            self._wait_until_stored(PATIENCE_S)

    def flush(self, timeout_s: float = PATIENCE_S) -> None:
        """Return once the recorder has everything on the disk."""
        for writer in self._writers:
            writer.flush()
        self._wait_until_stored(timeout_s)

    def close(self) -> None:
        self._socket.close()

    def _transmit(self, index: int, *, waiting: bool) -> None:
        self._socket.send(ENVELOPE.pack(self._boot_id, self._oldest + index, self._oldest, waiting) + self._held[index])

    def _wait_until_stored(self, timeout_s: float) -> None:
        deadline_s = time.perf_counter() + timeout_s
        if self._held:
            self._transmit(len(self._held) - 1, waiting=True)
        while self._held:
            if time.perf_counter() > deadline_s:
                raise DownwindError(f"The recorder has not confirmed {len(self._held)} messages in {timeout_s:g} s.")
            self._while_waiting()
            self._listen(50)

    def _listen(self, timeout_ms: int) -> None:
        while self._socket.poll(timeout_ms):
            timeout_ms = 0
            (wanted,) = ACKNOWLEDGEMENT.unpack(self._socket.recv())
            while self._held and self._oldest < wanted:
                self._held.popleft()
                self._oldest += 1
                self._progress_s = time.perf_counter()
        if self._held and time.perf_counter() - self._progress_s > RESEND_AFTER_S:
            self._progress_s = time.perf_counter()
            for index in range(min(len(self._held), MOST_AHEAD)):
                self._transmit(index, waiting=False)


class StreamWriter:
    """Gathers samples into chunks."""

    def __init__(self, source: Source, declaration: Declaration) -> None:
        self._source = source
        self._number = declaration.number
        self._dtype = np.dtype(KINDS[declaration.kind].dtype).newbyteorder("<")
        self._sent = 0
        self._times: list[float] = []
        self._rows: list[Sequence[float]] = []

    def add(self, time_s: float, row: Sequence[float]) -> None:
        self._times.append(time_s)
        self._rows.append(row)
        if time_s - self._times[0] >= CHUNK_S:
            self.flush()

    def add_many(self, time_s: Floats, values: Floats) -> None:
        """`values` has a row for each of `time_s`."""
        self.flush()
        if len(time_s):
            self._source.send(Samples(self._number, self._sent, time_s, values.astype(self._dtype).tobytes()))
            self._sent += len(time_s)

    def flush(self) -> None:
        if self._times:
            chunk = Samples(
                self._number, self._sent, np.array(self._times), np.array(self._rows, self._dtype).tobytes()
            )
            self._sent += len(self._times)
            self._times, self._rows = [], []
            self._source.send(chunk)


class VideoWriter:
    """Records when each frame was taken."""

    def __init__(self, frames: StreamWriter, width: int, height: int) -> None:
        self._frames = frames
        self._shape = (height, width, 3)
        self._count = 0

    def add(self, time_s: float, rgb: NDArray[np.uint8]) -> None:
        if rgb.shape != self._shape:
            raise DownwindError(f"This video's frames have the shape {self._shape}, not {rgb.shape}.")
        self._frames.add(time_s, [self._count])
        self._count += 1
