"""Signal-quality checks: what a channel must be like before anything is judged by it."""

import numpy as np

from recordings.streams import Floats

MIN_SAMPLES_TO_JUDGE = 30


def is_dead(values: Floats) -> bool:
    """A channel that never moves is an unplugged sensor or a placeholder, not a perfectly steady pilot."""
    known = values[np.isfinite(values)]
    return len(known) == 0 or (len(known) >= MIN_SAMPLES_TO_JUDGE and bool(known.min() == known.max()))


def without_spikes(values: Floats, jump: float) -> Floats:
    """Blank the lone samples that leap more than `jump` from both neighbours and straight back."""
    known = np.flatnonzero(np.isfinite(values))
    step = np.diff(values[known])
    leap = np.minimum(np.abs(step[:-1]), np.abs(step[1:]))
    spikes = (leap > jump) & (np.abs(step[:-1] + step[1:]) < leap / 2)
    cleaned = values.copy()
    cleaned[known[1:-1][spikes]] = np.nan
    return cleaned
