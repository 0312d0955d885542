"""Aircraft profiles: the speeds and circuit size that lessons are flown and graded to."""

import re
from typing import Annotated, Self

from pydantic import Field, model_validator

from recordings.errors import DownwindError
from scenarios.files import Section, available, locate, read_toml

FOLDER = "profiles"

Speed = Annotated[float, Field(ge=20, le=350)]


class Speeds(Section):
    """Indicated."""

    stall_kt: Speed  # landing configuration
    rotate_kt: Speed
    climb_kt: Speed
    cruise_kt: Speed
    downwind_kt: Speed
    base_kt: Speed
    approach_kt: Speed
    ils_kt: Speed
    glide_kt: Speed

    @model_validator(mode="after")
    def _above_the_stall(self) -> Self:
        for name, speed_kt in self:
            if speed_kt < self.stall_kt:
                raise ValueError(f"{name} ({speed_kt:g}) is below stall_kt ({self.stall_kt:g}). Check both")
        return self


class CircuitSize(Section):
    height_ft: float = Field(1000, ge=300, le=3000)
    spacing_nm: float = Field(0.8, ge=0.3, le=3)  # from the runway to the downwind leg
    final_nm: float = Field(1.2, ge=0.5, le=5)  # from the base leg to the threshold


class WindLimits(Section):
    crosswind_kt: float = Field(15, ge=0, le=60)
    tailwind_kt: float = Field(10, ge=0, le=30)


class EntrySpeeds(Section):
    """Indicated. An aircraft without them is never asked to fly upside down."""

    loop_kt: Speed  # and the Immelmann and the half Cuban eight
    roll_kt: Speed  # and the chandelle
    split_s_kt: Speed
    pull_g: float = Field(3.4, ge=2, le=9)


class AircraftProfile(Section):
    name: str = Field(min_length=1, max_length=80)
    known_as: tuple[str, ...] = ()  # ICAO type codes, and names that avionics logs use
    speeds: Speeds
    circuit: CircuitSize = CircuitSize()
    wind_limits: WindLimits = WindLimits()
    aerobatics: EntrySpeeds | None = None


def load_profile(name: str) -> AircraftProfile:
    """By its file's name, a type code, or the path of a file."""
    try:
        return read_toml(locate(name, FOLDER, "aircraft profile"), AircraftProfile)
    except DownwindError:
        if name.strip().lower() not in available(FOLDER) and (profile := profile_for(name)):
            return profile
        raise


def profile_for(*names: str | None) -> AircraftProfile | None:
    """The profile for an aircraft, by any name that a simulator or a log gives it. The user's own come first."""
    wanted = {_squashed(name) for name in names if name}
    for path in reversed(available(FOLDER).values()) if wanted else ():
        profile = read_toml(path, AircraftProfile)
        if wanted & {_squashed(name) for name in (profile.name, *profile.known_as)}:
            return profile
    return None


def estimated_profile(name: str, stall_kt: float) -> AircraftProfile:
    """Rules of thumb from the stall speed, so that a lesson can be flown in an aircraft that has no profile."""
    stall_kt = min(max(stall_kt, 25), 140)
    ratios = {"stall": 1, "rotate": 1.25, "climb": 1.65, "cruise": 2.1, "downwind": 1.8, "base": 1.55}
    ratios |= {"approach": 1.4, "ils": 1.6, "glide": 1.55}
    spacing_nm = min(max(round(stall_kt / 55, 1), 0.7), 2.5)
    return AircraftProfile(
        name=name[:80],
        speeds=Speeds(**{f"{speed}_kt": round(ratio * stall_kt) for speed, ratio in ratios.items()}),
        circuit=CircuitSize(spacing_nm=spacing_nm, final_nm=spacing_nm + 0.4),
    )


def _squashed(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())
