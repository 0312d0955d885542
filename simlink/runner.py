"""Runs a lesson, one frame at a time. It has no clock, socket or random numbers of its own."""

from recordings.kinds import AIRCRAFT, AircraftState
from recordings.marks import INTERRUPTION
from scenarios.briefing import Briefing
from scenarios.legs import Leg
from simlink.leg_tracker import LegTracker
from simlink.recording.source import Source
from simlink.simulator import Frame

TAXI_KT = 12


class Runner:
    def __init__(self, briefing: Briefing, time_limit_s: float, source: Source, *, simulated: bool) -> None:
        self.legs = LegTracker(briefing.runway, Leg.TAKE_OFF if briefing.task == "circuit" else Leg.FINAL)
        self._briefing = briefing
        self._time_limit_s = time_limit_s
        self._source = source
        self._aircraft = source.stream(AIRCRAFT, AIRCRAFT, AircraftState._fields, simulated=simulated)
        self._start_s: float | None = None

    def step(self, frame: Frame) -> str | None:
        """Record the frame. Once the lesson is over, say why."""
        if self._start_s is None:
            self._start_s = frame.time_s
        self._source.label(INTERRUPTION, frame.interruption, frame.time_s)
        if frame.state:
            self._aircraft.add(frame.time_s, frame.state)
            self._source.label("leg", self.legs.step(frame.state), frame.time_s)
            if frame.state.crashed == 1:
                return "crashed"
            if self.legs.landings >= self._briefing.circuit.laps and frame.state.ground_speed_kt < TAXI_KT:
                return "landed"
        return "time limit" if frame.time_s - self._start_s >= self._time_limit_s else None
