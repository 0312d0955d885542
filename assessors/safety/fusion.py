"""Dempster-Shafer fusion over safe, risky and serious. Each function takes a row for each moment."""

import numpy as np

from assessors.body.sensor import means
from recordings.streams import Floats

# From the scan's classes (correct, missed, repeated, wrong order) and the mind's (focused, distracted, startled).
SCAN_TO_LEVELS = np.eye(3)[[0, 2, 1, 1]]
MIND_TO_LEVELS = np.eye(3)
PRESENT, PAST_S = 0.6, 5.0
MOST_RELIABLE = 0.95


def smoothed(time_s: Floats, masses: Floats) -> Floats:
    past = means(time_s, masses.T, time_s - PAST_S - 1e-3, time_s - 1e-3).T
    return np.where(np.isnan(past), masses, PRESENT * masses + (1 - PRESENT) * past)


def reliability(masses: Floats) -> Floats:
    """One less the entropy. A source that is absent has none."""
    entropy = -(masses * np.log(masses.clip(1e-12))).sum(axis=-1) / np.log(3)
    return np.asarray(np.nan_to_num(1 - entropy).clip(0, MOST_RELIABLE))


def combined(first: Floats, second: Floats) -> tuple[Floats, Floats]:
    """The masses of the three levels and of "any of them"; and the conflict."""
    a, b = (np.nan_to_num(masses) * reliability(masses)[..., None] for masses in (first, second))
    sure_a, sure_b = a.sum(axis=-1, keepdims=True), b.sum(axis=-1, keepdims=True)
    conflict = sure_a * sure_b - (a * b).sum(axis=-1, keepdims=True)
    masses = np.concatenate([a * b + a * (1 - sure_b) + b * (1 - sure_a), (1 - sure_a) * (1 - sure_b)], axis=-1)
    return masses / (1 - conflict), conflict[..., 0]
