"""The receiving end. It acknowledges a message only after the journal has committed it."""

import struct
import threading
import time
from dataclasses import dataclass, field

import zmq

from recordings.journal import Entry, Journal
from recordings.messages import MAX_MESSAGE_BYTES, Declaration, Samples, decode, rows
from simlink.recording.wire import ACKNOWLEDGEMENT, ENVELOPE

COMMIT_EVERY_S = 0.25
MOST_UNCOMMITTED = 1024


@dataclass
class _Sender:
    route: bytes = b""
    wanted: int = 0
    streams: dict[int, Declaration] = field(default_factory=dict)


class Recorder:
    """Listens on loopback, in a thread of its own, from construction until `stop`."""

    def __init__(self, journal: Journal, port: int | None = None) -> None:
        self.refused = 0
        self.failure: Exception | None = None  # why it stopped by itself, such as a full disk
        self._journal = journal
        self._senders: dict[bytes, _Sender] = {}
        self._declared: dict[str, Declaration] = {}
        self._uncommitted: list[Entry] = []
        self._to_answer: set[bytes] = set()
        for entry in journal.declarations():
            self._check(entry.content, self._senders.setdefault(entry.source, _Sender()))
        self._stopping = threading.Event()
        self._socket: zmq.Socket[bytes] = zmq.Context.instance().socket(zmq.ROUTER)
        self._socket.setsockopt(zmq.LINGER, 0)
        self._socket.setsockopt(zmq.MAXMSGSIZE, MAX_MESSAGE_BYTES)
        self._socket.bind(f"tcp://127.0.0.1:{port or '*'}")
        self.address: str = self._socket.getsockopt_string(zmq.LAST_ENDPOINT)
        self._thread = threading.Thread(target=self._run, name="recorder", daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        self._thread.join()

    def _run(self) -> None:
        try:
            while not self._stopping.is_set():
                self._gather()
                self._commit()
        except Exception as error:
            self.failure = error
        finally:
            self._socket.close()

    def _gather(self) -> None:
        """Until it is time to commit, or a source is waiting for that."""
        due_s = time.perf_counter() + COMMIT_EVERY_S
        while len(self._uncommitted) < MOST_UNCOMMITTED and time.perf_counter() < due_s:
            if self._socket.poll(10):
                if self._accept(self._socket.recv_multipart()):
                    return
            elif self._stopping.is_set():
                return

    def _accept(self, frames: list[bytes]) -> bool:
        try:
            route, frame = frames
            boot_id, sequence, oldest, waiting = ENVELOPE.unpack_from(frame)
        except (ValueError, struct.error):
            self.refused += 1
            return False
        sender = self._senders.setdefault(boot_id, _Sender())
        sender.route, sender.wanted = route, max(sender.wanted, oldest)
        self._to_answer.add(boot_id)
        # Anything out of turn is a repeat, or follows a loss and will be sent again.
        if sequence == sender.wanted:
            sender.wanted += 1
            content = frame[ENVELOPE.size :]
            try:
                self._check(content, sender)
            except (ValueError, KeyError):
                self.refused += 1
            else:
                self._uncommitted.append(Entry(boot_id, sequence, content))
        return bool(waiting)

    def _check(self, content: bytes, sender: _Sender) -> None:
        """Only what will seal may enter the journal."""
        match decode(content):
            case Declaration() as stream:
                first = self._declared.setdefault(stream.name, stream)
                if (first.kind, first.channels, first.simulated) != (
                    stream.kind,
                    stream.channels,
                    stream.simulated,
                ):
                    raise ValueError(f"{stream.name} is already a different stream")
                sender.streams[stream.number] = stream
            case Samples() as samples:
                rows(samples, sender.streams[samples.number])

    def _commit(self) -> None:
        if self._uncommitted:
            self._journal.append(self._uncommitted)
            self._uncommitted.clear()
        while self._to_answer:
            sender = self._senders[self._to_answer.pop()]
            self._socket.send_multipart([sender.route, ACKNOWLEDGEMENT.pack(sender.wanted)])
