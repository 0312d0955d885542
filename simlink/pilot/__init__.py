"""A virtual pilot, who flies through the controls with human faults.

It knows its briefing and what can be seen and felt from the cockpit, and never the level's number.
"""

from random import Random

from recordings.kinds import AircraftState
from scenarios.briefing import Briefing
from simlink.pilot.hands import HANDLING, Hands
from simlink.pilot.senses import Senses
from simlink.pilot.skill import Skill
from simlink.pilot.tasks import fly_task
from simlink.simulator import Controls


class VirtualPilot:
    def __init__(self, briefing: Briefing, aircraft_type: str, skill: Skill, random: Random) -> None:
        self._senses = Senses(briefing.runway, skill, random)
        self._hands = Hands(HANDLING[aircraft_type], briefing.aircraft.speeds.approach_kt, skill, random)
        self._intentions = fly_task(self._senses.view, briefing, HANDLING[aircraft_type])
        self._sim_time_s: float | None = None
        self._controls = Controls()

    @property
    def unwatched(self) -> str | None:
        """The instrument that has dropped out of the scan."""
        return self._senses.unwatched

    def step(self, state: AircraftState) -> Controls:
        # The simulator's time, not the flight's: nothing moves in a pause.
        elapsed_s = 0.0 if self._sim_time_s is None else state.sim_time_s - self._sim_time_s
        if self._sim_time_s is None or elapsed_s > 0:
            self._senses.look(state, elapsed_s)
            self._controls = self._hands.move(next(self._intentions), self._senses.view, elapsed_s)
        self._sim_time_s = state.sim_time_s
        return self._controls
