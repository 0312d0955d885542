"""Writes a simulator's frames to a recording."""

from recordings.kinds import AIRCRAFT, AircraftState
from recordings.marks import INTERRUPTION
from simlink.recording.source import Source
from simlink.simulator import Frame


class FrameWriter:
    def __init__(self, source: Source, *, simulated: bool) -> None:
        self._source = source
        self._aircraft = source.stream(AIRCRAFT, AIRCRAFT, AircraftState._fields, simulated=simulated)

    def add(self, frame: Frame) -> None:
        self._source.label(INTERRUPTION, frame.interruption, frame.time_s)
        if frame.state:
            self._aircraft.add(frame.time_s, frame.state)
        for button in frame.buttons:
            self._source.event("button", frame.time_s, button=button)
