"""One recording, from an empty journal to a sealed flight."""

import sqlite3
from types import TracebackType
from typing import Self

from recordings.errors import DownwindError
from recordings.flight import Flight
from recordings.journal import Journal
from recordings.kinds import KINDS, VIDEO
from recordings.manifest import Origin
from recordings.sealing import seal_journal
from simlink.recording.recorder import Recorder
from simlink.recording.source import Source, VideoWriter


class Take:
    """However the block ends, what was recorded is sealed and becomes `flight`."""

    def __init__(self, origin: Origin, *, patient: bool) -> None:
        self.flight: Flight | None = None
        self.remarks: list[str] = []
        try:
            self._journal = Journal.create(origin)
        except sqlite3.Error as error:
            raise DownwindError(f"Can't start recording ({error}). Check the free space on the disk.") from error
        self._recorder = Recorder(self._journal)
        self.source = Source(self._recorder.address, patient=patient, while_waiting=self.check)

    def video(self, name: str, width: int, height: int, rate_hz: float, *, simulated: bool) -> VideoWriter:
        frames = self.source.stream(name, VIDEO, KINDS[VIDEO].channels, simulated=simulated, rate_hz=rate_hz)
        return VideoWriter(frames, width, height)

    def check(self) -> None:
        """Stop the flight if it is no longer being recorded."""
        if failure := self._recorder.failure:
            raise DownwindError(
                f"The recording stopped ({failure}). Free some disk space; the next command saves what was recorded."
            ) from failure

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None) -> None:
        try:
            self.source.flush()
        except BaseException:
            self._stop()
            self._journal.close()
            raise
        self._stop()
        if self._recorder.refused:
            self.remarks.append(f"The recorder refused {self._recorder.refused} malformed messages.")
        self.flight = seal_journal(self._journal, tuple(self.remarks))

    def _stop(self) -> None:
        self.source.close()
        self._recorder.stop()
