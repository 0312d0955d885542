"""Heartbeats in an ECG.

The detector is sleepecg's Pan and Tompkins. Around it: the lead is turned the right way up; each beat is moved to
its largest deflection, since a wide ectopic beat is often found by a side lobe; and P and T waves that were taken
for beats are dropped.
"""

from typing import Any

import numpy as np

from assessors.signals.sampling import (
    Signal,
    around,
    band_passed,
    bridged,
    checked_rate,
    checked_samples,
    moving_mean,
    running_median,
)
from recordings.streams import Floats, Integers

WORKING_HZ, SLOWEST_HZ = 170, 64
SHORTEST_S = 2.5  # the detector learns its thresholds from the first two
QRS_BAND_HZ = (4, 28)
REACH_S = 0.13  # from where a beat was found to its largest deflection
REFRACTORY_S = 0.22
ECHO_S, ECHO_SHARE = 0.36, 0.4
NEIGHBOURS = 8  # beats on each side, which say what a usual one is like
USUAL_WAY_UP = 0.6  # a deflection the other way must be this much the larger to be the beat's peak


def heartbeats(ecg: Any, rate_hz: float) -> Integers:
    """The sample index of each R peak. The lead may be either way up, and NaN is a gap. A flat line has none."""
    signal = Signal(0.0, checked_rate(rate_hz, SLOWEST_HZ, "Finding heartbeats"), checked_samples(ecg, "ecg"))
    indices: Integers = np.rint(find_beats(signal)[0] * rate_hz).astype(np.int64)
    return indices.clip(0, max(0, len(signal) - 1))


def find_beats(ecg: Signal) -> tuple[Floats, bool]:
    """Their times, to a fraction of a sample, and whether the lead is upside down."""
    from sleepecg import detect_heartbeats

    slow = ecg.slowed(WORKING_HZ)
    if len(slow) < SHORTEST_S * slow.rate_hz or np.ptp(whole := bridged(slow.values).astype(float)) == 0:
        return np.empty(0), False
    qrs = band_passed(slow.holding(whole), *QRS_BAND_HZ)
    inverted = _is_inverted(qrs, slow.rate_hz)
    sign = -1 if inverted else 1
    # The detector passes over a flat start, and then needs enough to learn from.
    if len(whole) - np.argmax(whole != whole[0]) < SHORTEST_S * slow.rate_hz:
        return np.empty(0), inverted
    found = detect_heartbeats(sign * whole, round(slow.rate_hz, 2))
    deflection = np.maximum(sign * qrs, -USUAL_WAY_UP * sign * qrs)
    reach = round(REACH_S * slow.rate_hz)
    found = np.unique((found + around(deflection, found, reach, reach).argmax(axis=1) - reach).clip(0, len(qrs) - 1))
    found = found[np.isfinite(slow.values[found])]
    steepness = np.sqrt(moving_mean(np.square(np.gradient(qrs)), round(0.1 * slow.rate_hz)).clip(0))
    found = _without_echoes(found, steepness, slow.rate_hz)
    return _at_peaks(ecg, slow.start_s + found / slow.rate_hz, np.sign(qrs[found]), 1.2 / slow.rate_hz), inverted


def _is_inverted(qrs: Floats, rate_hz: float) -> bool:
    """By a vote of two-second blocks, so that one large artefact does not decide."""
    blocks = qrs[: len(qrs) // int(2 * rate_hz) * int(2 * rate_hz)].reshape(-1, int(2 * rate_hz))
    return bool(np.sign(blocks.max(axis=1) + blocks.min(axis=1)).sum() < 0)


def _without_echoes(found: Integers, steepness: Floats, rate_hz: float) -> Integers:
    """Of two close together, the much gentler is a P or T wave. And what is faint beside any beat is no beat."""
    for _ in range(2):
        if len(found) < 3:
            break
        size, gap_s = steepness[found], np.diff(found) / rate_hz
        before_s, after_s = np.append(np.inf, gap_s), np.append(gap_s, np.inf)
        before, after = np.append(np.inf, size[:-1]), np.append(size[1:], np.inf)
        usual_s = running_median(np.append(gap_s, gap_s[-1]), NEIGHBOURS)
        usual = running_median(size, NEIGHBOURS)
        same = (before_s < REFRACTORY_S) & (size <= before) | (after_s < REFRACTORY_S) & (size < after)
        echo = (before_s < ECHO_S) & (size < ECHO_SHARE * before) | (after_s < ECHO_S) & (size < ECHO_SHARE * after)
        spare = (before_s + after_s < 1.25 * usual_s) & (size < 0.7 * np.minimum(before, after))
        found = found[~(same | echo | spare | (size < 0.1 * usual) | (size < 1e-4 * size.max()))]
    return found


def _at_peaks(ecg: Signal, near_s: Floats, signs: Floats, reach_s: float) -> Floats:
    """The top of a parabola through the highest sample and its neighbours."""
    reach, middles = max(1, round(reach_s * ecg.rate_hz)), np.rint((near_s - ecg.start_s) * ecg.rate_hz).astype(int)
    rows = signs[:, None] * ecg.values[(middles[:, None] + np.arange(-reach - 1, reach + 2)).clip(0, len(ecg) - 1)]
    top = np.nan_to_num(rows[:, 1:-1], nan=-np.inf).argmax(axis=1)
    left, middle, right = np.take_along_axis(rows, top[:, None] + np.arange(3), axis=1).T
    offset = np.nan_to_num((left - right) / np.minimum(2 * (left - 2 * middle + right), -1e-12)).clip(-0.5, 0.5)
    peaks_s: Floats = ecg.start_s + (middles + top - reach + offset) / ecg.rate_hz
    return peaks_s
