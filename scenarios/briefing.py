"""What the pilot is asked to fly. It is stored with the flight, and is all that the virtual pilot is told."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from scenarios.aircraft import AircraftProfile
from scenarios.files import Section
from scenarios.legs import Direction
from scenarios.runway import Runway
from scenarios.weather import Weather

Task: TypeAlias = Literal["circuit", "ils"]


@dataclass(frozen=True)
class Circuit:
    direction: Direction
    laps: int  # all but the last end in a touch-and-go
    height_ft: float
    spacing_nm: float
    final_nm: float


class Briefing(Section):
    """The level's number is left out on purpose: nothing may react to it, only to the weather."""

    title: str
    text: str
    task: Task
    aircraft: AircraftProfile
    runway: Runway
    weather: Weather
    circuit: Circuit
    ils_distance_nm: float
    decision_height_ft: float

    @property
    def approach_kt(self) -> float:
        """With the usual allowance of half the gust."""
        return self.aircraft.speeds.approach_kt + self.weather.surface.gust_kt / 2
