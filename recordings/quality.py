"""Signal-quality checks: what a channel must be like before anything is judged by it."""

import numpy as np

from recordings.streams import Floats

MIN_SAMPLES_TO_JUDGE = 30
MOST_CLIPPED = 0.05
MIN_LEVELS_TO_JUDGE = 16
# A flag, or a needle that a simulator holds in the centre, may be constant and still true.
MAY_BE_CONSTANT = ("on_ground", "autopilot", "crashed", "engine_running", "gear", "flaps", "visibility_sm", "wind_kt")


def is_dead(values: Floats) -> bool:
    """A channel that never moves is an unplugged sensor or a placeholder, not a perfectly steady pilot."""
    known = values[np.isfinite(values)]
    return len(known) == 0 or (len(known) >= MIN_SAMPLES_TO_JUDGE and bool(known.min() == known.max()))


def is_clipping(values: Floats) -> bool:
    """At the end of an amplifier's range, samples pile up on one value. A coarse signal piles up on all of its own."""
    known = values[np.isfinite(values)]
    if len(known) < MIN_SAMPLES_TO_JUDGE:
        return False
    at_limit = (known == known.min()) | (known == known.max())
    if np.mean(at_limit[1:] & at_limit[:-1]) <= MOST_CLIPPED:
        return False
    _, counts = np.unique(known, return_counts=True)
    return len(counts) >= MIN_LEVELS_TO_JUDGE and bool(max(counts[0], counts[-1]) > 4 * counts[1:-1].max())


def without_spikes(values: Floats, jump: float) -> Floats:
    """Blank the lone samples that leap more than `jump` from both neighbours and straight back."""
    known = np.flatnonzero(np.isfinite(values))
    step = np.diff(values[known])
    leap = np.minimum(np.abs(step[:-1]), np.abs(step[1:]))
    spikes = (leap > jump) & (np.abs(step[:-1] + step[1:]) < leap / 2)
    cleaned = values.copy()
    cleaned[known[1:-1][spikes]] = np.nan
    return cleaned
