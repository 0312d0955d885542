"""What the flying assessor returns."""

from typing import Literal

from assessors.results import Record, Result
from scenarios.runway import Runway


class TakeOff(Record):
    time_s: float  # of lift-off
    airport: str | None
    runway: str | None


class Landing(Record):
    time_s: float  # of first contact
    kind: Literal["full-stop", "touch-and-go"]
    airport: str | None
    runway: str | None


class Maneuver(Record):
    name: str
    start_s: float
    end_s: float
    score: float | None = None


class Corridor(Record):
    """A check's limits over time, in the terms of one channel, for drawing on its trace."""

    channel: str
    time_s: tuple[float, ...]
    low: tuple[float, ...]
    high: tuple[float, ...]


class Check(Record):
    """One element of the standard, on one leg."""

    element: str
    phase: str
    start_s: float
    end_s: float
    verdict: Literal["within", "outside", "not measured"]
    detail: str  # the figures, or why there are none
    weight: float
    share: float = 0.0  # of it that could be graded
    score: float | None = None
    corridor: Corridor | None = None


class Target(Record):
    name: str
    value: float
    unit: str
    basis: str  # briefed, corrected, or what it was assumed from

    @property
    def text(self) -> str:
        return f"{self.name} {self.value:.0f} {self.unit}, {self.basis}".replace(" °", "°")


class Flying(Result):
    grade: float | None = None
    coverage: float = 0.0  # the share of what the standard asks of this flight that could be graded
    takeoffs: tuple[TakeOff, ...] = ()
    landings: tuple[Landing, ...] = ()
    maneuvers: tuple[Maneuver, ...] = ()
    checks: tuple[Check, ...] = ()
    targets: tuple[Target, ...] = ()
    remarks: tuple[str, ...] = ()
    runways: tuple[Runway, ...] = ()  # those used whose paving is known
