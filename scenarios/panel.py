"""Where the instruments and the windscreen are, as the pilot sees them on the simulator's screen.

Degrees are from straight ahead, which is the middle of the screen; right and up are positive.
Screen coordinates run from 0 to 1, from the top left.
"""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from recordings.streams import Flags, Floats
from scenarios.files import Section, locate, read_toml

OUTSIDE = "outside"
SPOKEN = {
    "airspeed": "airspeed indicator",
    "attitude": "attitude indicator",
    "heading": "heading indicator",
    "turn": "turn indicator",
    "vertical-speed": "vertical speed indicator",
    "needles": "ILS needles",
}
# What other people and programs call them, the more particular first. "Horizontal altitude" is a slip for attitude.
ALIASES = {
    OUTSIDE: r"outside|otw|out the window|windows?|wind ?(screen|shield)",
    "vertical-speed": r"v(ertical)? (speed|velocity)|vsi|vvi|vario(meter)?",
    "attitude": r"attitude|horizon|horizontal altitude|adi|ai",
    "altimeter": r"altimeter|altitude|alt",
    "airspeed": r"air ?speed|asi|ias|^speed|kts",
    "heading": r"heading|hdg|hsi|hi|dg|di|directional gyro",
    "turn": r"turn|tc|slip",
    "needles": r"needles|ils|cdi|obs|vor|locali[sz]er|glide ?slope",
}


def spoken(area: str) -> str:
    return SPOKEN.get(area, area.replace("-", " "))


def instrument_named(name: str) -> str | None:
    words = re.sub(r"[\W_]+", " ", re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z]{2})(?=[A-Z][a-z])", " ", name)).lower()
    return next((area for area, pattern in ALIASES.items() if re.search(rf"\b({pattern})\b", words)), None)


@dataclass(frozen=True)
class Area:
    x_deg: float  # of its middle
    y_deg: float
    width_deg: float
    height_deg: float

    def holds(self, x_deg: Floats, y_deg: Floats) -> Flags:
        return self.outside_by_deg(x_deg, y_deg) <= 0

    def outside_by_deg(self, x_deg: Floats, y_deg: Floats) -> Floats:
        """Negative within it."""
        across, up = np.abs(x_deg - self.x_deg) - self.width_deg / 2, np.abs(y_deg - self.y_deg) - self.height_deg / 2
        return np.asarray(np.maximum(across, up))


@dataclass(frozen=True)
class Panel:
    areas: Mapping[str, Area]
    screen_width_deg: float = 60
    screen_height_deg: float = 36

    def on_screen(self, x_deg: Floats, y_deg: Floats) -> tuple[Floats, Floats]:
        """The screen is flat, so a degree covers more of it toward the edges."""
        width, height = self._size()
        return 0.5 + np.tan(np.radians(x_deg)) / width, 0.5 - np.tan(np.radians(y_deg)) / height

    def in_degrees(self, screen_x: Floats, screen_y: Floats) -> tuple[Floats, Floats]:
        width, height = self._size()
        return np.degrees(np.arctan((screen_x - 0.5) * width)), np.degrees(np.arctan((0.5 - screen_y) * height))

    def _size(self) -> list[float]:
        return [2 * float(np.tan(np.radians(x / 2))) for x in (self.screen_width_deg, self.screen_height_deg)]

    def boxes(self) -> dict[str, dict[str, float]]:
        """As a panel file has them."""
        found = {}
        for name, x in self.areas.items():
            sides = np.array([-0.5, 0.5])
            across, down = self.on_screen(x.x_deg + sides * x.width_deg, x.y_deg - sides * x.height_deg)
            box = {"left": across[0], "top": down[0], "width": np.ptp(across), "height": np.ptp(down)}
            found[name] = {side: round(float(value), 4) + 0.0 for side, value in box.items()}
        return found

    def to_toml(self) -> str:
        lines = [f"screen_width_deg = {self.screen_width_deg:g}", f"screen_height_deg = {self.screen_height_deg:g}"]
        lines += ["", "[areas]  # fractions of the screen, from its top left"]
        for name, box in self.boxes().items():
            sides = ", ".join(f"{side} = {value}" for side, value in box.items())
            lines.append(f"{json.dumps(name, ensure_ascii=False)} = {{ {sides} }}")
        return "\n".join(lines) + "\n"


class _Box(Section):
    left: float = Field(ge=-1, le=2)
    top: float = Field(ge=-1, le=2)
    width: float = Field(gt=0, le=3)
    height: float = Field(gt=0, le=3)


class _PanelFile(Section):
    screen_width_deg: float = Field(60, ge=10, le=170)
    screen_height_deg: float = Field(36, ge=10, le=170)
    areas: dict[Annotated[str, Field(min_length=1, max_length=40)], _Box] = Field(min_length=2, max_length=30)

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if OUTSIDE not in map(instrument_named, self.areas):
            raise ValueError("a panel needs an area called outside, for the windscreen")
        if len(self.model_fields_set & {"screen_width_deg", "screen_height_deg"}) == 1:
            raise ValueError("give both screen_width_deg and screen_height_deg, or neither")
        return self


def read_panel(path: Path) -> Panel:
    file = read_toml(path, _PanelFile)
    screen, areas = Panel({}, file.screen_width_deg, file.screen_height_deg), {}
    for name, box in file.areas.items():
        sides = np.array([0.0, 1.0])
        across, up = screen.in_degrees(box.left + sides * box.width, box.top + sides * box.height)
        figures = (across.mean(), up.mean(), np.ptp(across), np.ptp(up))
        areas[name.replace("_", "-")] = Area(*(round(float(x), 1) + 0.0 for x in figures))
    return Panel(areas, screen.screen_width_deg, screen.screen_height_deg)


def load_panel(name: str) -> Panel:
    return read_panel(locate(name, "panels", "panel"))


SIX_PACK = read_panel(Path(__file__).parent / "panels" / "six-pack.toml")  # which the virtual pilot flies by
