"""From a log's rough time stamps to a clock that only runs forward. No row is dropped to get it."""

import numpy as np
from numpy.typing import NDArray

from recordings.quality import without_spikes
from recordings.streams import Floats

RESET_S = 30  # a step of more than this is a clock being set, not one being trimmed
ROW_S = 1.0


def row_order(stamps_s: Floats) -> NDArray[np.intp]:
    """The file's own order, unless someone has sorted it by another column."""
    backward = np.count_nonzero(np.diff(stamps_s) < 0)
    shuffled = backward > max(2, 0.2 * len(stamps_s))
    return np.argsort(stamps_s, kind="stable") if shuffled else np.arange(len(stamps_s))


def steady_times(stamps_s: Floats, first_fix: int) -> Floats:
    """Strictly rising times. Later stamps are trusted over earlier ones, since GPS corrects the clock."""
    rows = np.arange(len(stamps_s))
    cleaned = without_spikes(stamps_s, RESET_S)
    times = np.interp(rows, rows[np.isfinite(cleaned)], cleaned[np.isfinite(cleaned)])

    # Once there is a fix, a jump forward is a real gap in the log.
    steps = np.diff(times)
    reset = (steps < -RESET_S) | ((steps > RESET_S) & (rows[1:] <= first_fix))
    times[:-1] += np.cumsum(np.where(reset, steps - ROW_S, 0)[::-1])[::-1]

    # Rows that share a second, or that a small step back overlaps, share out the time until the next one.
    times = np.maximum(np.minimum.accumulate(times[::-1])[::-1], times[0])
    seconds, first_row, count = np.unique(times, return_index=True, return_counts=True)
    spacing = np.minimum(np.diff(seconds, append=seconds[-1] + ROW_S) / count, ROW_S)
    shared: Floats = times + (rows - np.repeat(first_row, count)) * np.repeat(spacing, count)
    return shared
