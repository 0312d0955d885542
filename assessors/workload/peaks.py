"""What stands out from a flight's ordinary workload. In log odds, since chances crowd together near 1."""

import numpy as np

from recordings.streams import Floats

FEWEST_WINDOWS = 12  # to know what is ordinary
LEAST_SPREAD = 0.5
STANDS_OUT, LEAST_WINDOWS = 2.0, 2


def spreads_above(log_odds: Floats) -> Floats:
    """Robust standard deviations above the median; 0 for a window that is not raised against rest."""
    if len(log_odds) < FEWEST_WINDOWS:
        return np.zeros(len(log_odds))
    above = log_odds - np.median(log_odds)
    return np.where(log_odds > 0, above / max(LEAST_SPREAD, 1.4826 * float(np.median(np.abs(above)))), 0)
