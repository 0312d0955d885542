"""For training: the same flying in another aircraft, in another wind, and through a poorer logger."""

import numpy as np

from assessors.maneuvers.motion import GROUPS, Motion
from assessors.maneuvers.segments import CLASSES, index_of
from assessors.models.task import UNLABELLED, Classes
from recordings.streams import Floats
from scenarios.maneuvers import Figure

SIZES = (0.55, 1.5)  # of speed and of time, against the aircraft that was flown
STRONGEST_WIND_FPS = 45
LOWEST_FT = 500
SIDED = ("right_fps", "down_y", "roll_rate_dps", "yaw_rate_dps", "lateral_g", "stick_roll", "pedal")
SPEEDS = ("along_fps", "right_fps", "up_fps", "airspeed_kt")
# What each kind of logger leaves out, and how often it is drawn.
LOGGERS = (
    ((), 0.3),  # a simulator
    (("field", "rates", "incidence", "controls", "configuration"), 0.15),  # avionics
    (("field", "airspeed", "rates", "loads", "incidence", "controls", "configuration"), 0.1),  # GPS with attitude
    (tuple(GROUPS), 0.2),  # GPS only
    (None, 0.25),  # any mixture
)


def flown_otherwise(motion: Motion, labels: Classes, random: np.random.Generator) -> tuple[Motion, Classes]:
    """An aircraft k times as fast flies the same figure at the same g, in k times the time and k² the space."""
    size = np.exp(random.uniform(*np.log(SIZES))) if random.random() < 0.6 else 1.0
    steps = np.arange(random.random(), len(motion) - 1, np.exp(random.normal(0, 0.06)) / size)
    if len(steps) < 2:
        return motion, labels
    columns = {name: np.interp(steps, np.arange(len(motion)), values) for name, values in motion.columns.items()}
    labels = labels[np.rint(steps).astype(int)]
    for name in SPEEDS:
        columns[name] *= size
    for name in GROUPS["rates"]:
        columns[name] /= size
    for name in ("stick_pitch", "stick_roll", "pedal", "angle_of_attack_deg"):
        columns[name] *= random.uniform(0.5, 1.6)
    columns["down_x"] += random.normal(0, 0.025)  # wings are set at different angles
    if (lowest_ft := columns["height_ft"].min()) > LOWEST_FT:
        columns["height_ft"] -= random.uniform(0, lowest_ft - LOWEST_FT)
        velocity = columns["along_fps"] + 1j * columns["right_fps"] + random.uniform(0, STRONGEST_WIND_FPS) * size
        velocity = velocity * np.exp(2j * np.pi * random.random())
        columns["along_fps"], columns["right_fps"] = velocity.real, velocity.imag
    if random.random() < 0.5:
        columns |= {name: -columns[name] for name in SIDED}
        mirrored, turns = np.arange(len(CLASSES)), index_of(Figure.TURN_LEFT, Figure.TURN_RIGHT)
        mirrored[turns] = turns[::-1]
        labels = np.where(labels == UNLABELLED, UNLABELLED, mirrored[labels])
    return Motion(np.interp(steps, np.arange(len(motion)), motion.time_s), columns), labels


def logged_poorly(motion: Motion, random: np.random.Generator) -> Motion:
    kind = random.choice(len(LOGGERS), p=[share for _, share in LOGGERS])
    missing = LOGGERS[kind][0]
    if missing == ():
        return motion
    steps, columns = np.arange(len(motion)), dict(motion.columns)

    def blurred(values: Floats, reach: int) -> Floats:
        return np.convolve(np.pad(values, reach, mode="edge"), np.ones(2 * reach + 1) / (2 * reach + 1), "valid")

    every = random.choice((1, 2, 4), p=(0.2, 0.7, 0.1))  # steps between samples
    for name, most_fps in (("along_fps", 2), ("right_fps", 2), ("up_fps", 5)):
        noise = blurred(random.normal(0, most_fps * random.random() ** 2, len(motion)), 1) * 3**0.5
        columns[name] = blurred(columns[name], every // 2) + noise
    kept = steps[random.integers(min(every, len(steps))) :: every]
    columns = {name: np.interp(steps, kept, values[kept]) for name, values in columns.items()}
    for group in [group for group in GROUPS if random.random() < 0.4] if missing is None else missing:
        columns |= dict.fromkeys(GROUPS[group], np.full(len(motion), np.nan))
    return Motion(motion.time_s, columns)
