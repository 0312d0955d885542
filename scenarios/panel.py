"""Where the instruments and the windscreen are, as the pilot sees them on the simulator's screen.

Degrees are from straight ahead, which is the middle of the screen; right and up are positive.
Screen coordinates run from 0 to 1, from the top left.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from recordings.streams import Flags, Floats

OUTSIDE = "outside"
SPOKEN = {
    "airspeed": "airspeed indicator",
    "attitude": "attitude indicator",
    "heading": "heading indicator",
    "turn": "turn indicator",
    "vertical-speed": "vertical speed indicator",
    "needles": "ILS needles",
}


def spoken(area: str) -> str:
    return SPOKEN.get(area, area.replace("-", " "))


@dataclass(frozen=True)
class Area:
    x_deg: float  # of its middle
    y_deg: float
    width_deg: float
    height_deg: float

    def holds(self, x_deg: Floats, y_deg: Floats) -> Flags:
        across: Flags = np.abs(x_deg - self.x_deg) <= self.width_deg / 2
        up: Flags = np.abs(y_deg - self.y_deg) <= self.height_deg / 2
        return across & up


@dataclass(frozen=True)
class Panel:
    areas: Mapping[str, Area]
    screen_width_deg: float
    screen_height_deg: float

    def on_screen(self, x_deg: Floats, y_deg: Floats) -> tuple[Floats, Floats]:
        """The screen is flat, so a degree covers more of it toward the edges."""
        half_width, half_height = (
            math.tan(math.radians(x / 2)) for x in (self.screen_width_deg, self.screen_height_deg)
        )
        return 0.5 + np.tan(np.radians(x_deg)) / half_width / 2, 0.5 - np.tan(np.radians(y_deg)) / half_height / 2


# On a 32-inch 16:9 screen at 60 cm.
SIX_PACK = Panel(
    {
        OUTSIDE: Area(0, 7.5, 60, 21),
        "airspeed": Area(-6, -7.5, 5.6, 5.6),
        "attitude": Area(0, -7.5, 5.6, 5.6),
        "altimeter": Area(6, -7.5, 5.6, 5.6),
        "needles": Area(12.5, -7.5, 5.6, 5.6),  # localizer and glide slope
        "turn": Area(-6, -13.5, 5.6, 5.6),
        "heading": Area(0, -13.5, 5.6, 5.6),
        "vertical-speed": Area(6, -13.5, 5.6, 5.6),
    },
    screen_width_deg=60,
    screen_height_deg=36,
)
