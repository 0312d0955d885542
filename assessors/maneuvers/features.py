"""What the segmenter is shown. Scales are physical, so that nothing depends on the training flights."""

import numpy as np
from numpy.typing import NDArray

from assessors.maneuvers.motion import GROUPS, RATE_HZ, Motion
from recordings.streams import Floats
from recordings.units import FPS_PER_KT, GRAVITY_FPS2

VERSION = 1  # of all in this file; a model keeps the one that it was trained with
SLOWEST_FPS = 20
# The first rows: the path, the airspeed and the attitude. The auto-encoder has to give these back.
RECONSTRUCTED = 14


def _change(values: Floats, steps: int = 1) -> Floats:
    """Each second, across this many steps either way."""
    padded = np.pad(values, steps, mode="edge")
    change: Floats = (padded[2 * steps :] - padded[: -2 * steps]) * RATE_HZ / (2 * steps)
    return change


def _path(motion: Motion) -> list[Floats]:
    along, right, up = motion["along_fps"], motion["right_fps"], motion["up_fps"]
    level, speed = np.maximum(motion.level_fps, SLOWEST_FPS), np.maximum(motion.speed_fps, SLOWEST_FPS)
    along_g, right_g, up_g = (_change(part, 2) / GRAVITY_FPS2 for part in (along, right, up))
    sideways_g, onward_g = (along * right_g - right * along_g) / level, (along * along_g + right * right_g) / level
    # The lift that such a path needs says which way up the aircraft is, even with no attitude logged.
    skyward_g = ((up_g + 1) * level - onward_g * up) / speed
    return [
        np.log(speed / 250),
        2 * up / speed,
        np.tanh(up * 60 / 800),
        np.tanh(np.degrees(sideways_g * GRAVITY_FPS2 / level) / 4),
        sideways_g / 1.5,
        (skyward_g - 1) / 1.5,
        np.tanh(4 * (onward_g * level + up_g * up) / speed),
        np.tanh(4 * up_g),
    ]


def _scaled(motion: Motion) -> dict[str, list[Floats]]:
    ahead, beside, below = (motion[name] for name in GROUPS["attitude"])
    level, height_ft = np.maximum(motion.level_fps, SLOWEST_FPS), motion["height_ft"]
    rolling = below * _change(beside) - beside * _change(below)
    return {
        "airspeed": [np.log(np.maximum(motion["airspeed_kt"] * FPS_PER_KT, SLOWEST_FPS) / 250)],
        "attitude": [2 * ahead, beside, below - 1, np.tanh(4 * beside), np.tanh(2 * rolling)],
        "field": [
            np.tanh(height_ft / 60),
            np.tanh(height_ft / 1500),
            motion["along_fps"] / level,
            motion["right_fps"] / level,
        ],
        "rates": [np.tanh(motion[name] / dps) for name, dps in zip(GROUPS["rates"], (40, 12, 10), strict=True)],
        "loads": [(motion["normal_g"] - 1) / 1.5, np.tanh(3 * motion["lateral_g"])],
        "incidence": [motion["angle_of_attack_deg"] / 15],
        "controls": [motion[name] for name in GROUPS["controls"]],
        "configuration": [motion[name] for name in GROUPS["configuration"]],
    }


def features_of(motion: Motion) -> NDArray[np.float32]:
    """A row for each input. A group that is missing is zero, and has a row that says so."""
    rows, flags = _path(motion), []
    for group in _scaled(motion).values():
        known = np.isfinite(sum(group))
        rows += [np.where(known, row, 0) for row in group]
        flags.append(known)
    features: NDArray[np.float32] = np.nan_to_num(np.array([*rows, *flags], np.float32)).clip(-4, 4)
    return features
