"""A scenario file, and the briefing that it becomes for one aircraft, runway and level."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from scenarios.aircraft import AircraftProfile
from scenarios.briefing import Briefing, Circuit, Task
from scenarios.files import Ident, Section, Word, locate, read_toml
from scenarios.glide_path import DECISION_HEIGHT_FT
from scenarios.legs import Direction
from scenarios.runway import Runway
from scenarios.weather import level_weather, made_visual

FOLDER = "lessons"

Level = Annotated[int, Field(ge=1, le=4)]


class CircuitSettings(Section):
    """A size that is left out comes from the aircraft's profile."""

    direction: Word[Direction] = "left"
    laps: int = Field(1, ge=1, le=30)
    height_ft: float | None = Field(None, ge=500, le=3000)
    spacing_nm: float | None = Field(None, ge=0.4, le=3)
    final_nm: float | None = Field(None, ge=0.6, le=6)


class IlsSettings(Section):
    distance_nm: float = Field(12.9, ge=3, le=16)
    decision_height_ft: float = Field(DECISION_HEIGHT_FT, ge=100, le=800)


class Scenario(Section):
    title: str = Field(min_length=1, max_length=80)
    briefing: str = Field("", max_length=2000)
    task: Word[Task]
    level: Level = 1
    aircraft: str | None = None
    airport: Ident = "KBED"
    runway: Ident | None = None
    time_limit_min: float | None = Field(None, gt=0, le=360)
    circuit: CircuitSettings = CircuitSettings()
    ils: IlsSettings = IlsSettings()

    @model_validator(mode="after")
    def _only_its_own_table(self) -> Self:
        for table in ("circuit", "ils"):
            if table in self.model_fields_set and table != self.task:
                raise ValueError(f"[{table}] has no effect with task = '{self.task}'. Remove it, or change the task")
        return self

    @property
    def time_limit_s(self) -> float:
        """By default, far more than any pilot needs."""
        return 60 * (self.time_limit_min or 15 + 15 * self.circuit.laps)

    def brief(self, aircraft: AircraftProfile, runway: Runway, level: int) -> Briefing:
        circuit = Circuit(**aircraft.circuit.model_dump() | self.circuit.model_dump(exclude_none=True))
        weather = level_weather(level, runway.course_deg)
        if self.task != "ils":
            weather = made_visual(weather, runway.course_deg, circuit.height_ft, aircraft.wind_limits)
        return Briefing(
            title=self.title,
            text=" ".join(self.briefing.split()),
            task=self.task,
            aircraft=aircraft,
            runway=runway,
            weather=weather,
            circuit=circuit,
            ils_distance_nm=self.ils.distance_nm,
            decision_height_ft=self.ils.decision_height_ft,
        )


def load_scenario(name: str) -> Scenario:
    """A built-in scenario, one of the user's own, or the path of a file."""
    return read_toml(locate(name, FOLDER, "scenario"), Scenario)
