"""Whether a stretch of looks still fits the panel. A moved view or a slipped tracker is not a missed instrument."""

from collections.abc import Collection

import numpy as np

from recordings.streams import Flags, Floats
from scenarios.panel import OUTSIDE, Panel, instrument_named

MARGIN_DEG = 0.5
NEAR_MIDDLE = 0.36  # of an instrument's size
LEAST_SHIFT = 0.65  # likewise; a smaller shift leaves the looks on their own instruments
FEWEST_STRAYS, MOST_STRAYS = 4, 0.4  # of the looks at the screen that are not outside
LONGEST_AWAY_S = 20.0  # from the screen; beyond it, the tracker is likelier to be wrong than the pilot
LOOK_EVERY_S = 10.0  # at each watched instrument, for a shifted panel to explain a stretch


def has_moved(panel: Panel, screen: Floats, lasts_s: float, needed: Collection[str]) -> bool:
    """Either many looks land between the instruments, or the whole panel, shifted, makes a full scan of them."""
    on_screen = ((screen >= 0) & (screen <= 1)).sum(axis=1) == 2
    if lasts_s > LONGEST_AWAY_S and on_screen.sum() < 0.1 * len(screen):
        return True
    x_deg, y_deg = panel.in_degrees(*screen[on_screen].T)
    roles = {instrument_named(name): area for name, area in panel.areas.items()}

    def stray(across_deg: Floats, up_deg: Floats) -> Flags:
        nearest = np.min([area.outside_by_deg(across_deg, up_deg) for area in panel.areas.values()], axis=0)
        # What is above or beside the windscreen's own box is still the sky.
        return np.asarray((nearest > MARGIN_DEG) & (up_deg < roles[OUTSIDE].y_deg - roles[OUTSIDE].height_deg / 2))

    strays, inside = stray(x_deg, y_deg).sum(), (~roles[OUTSIDE].holds(x_deg, y_deg)).sum()
    if strays >= max(FEWEST_STRAYS, MOST_STRAYS * inside):
        return True
    watched = [roles[name] for name in needed if name in roles and name != OUTSIDE]
    if len(watched) < 3 or not len(x_deg):
        return False
    # Try each look as the middle of each watched instrument.
    shifts = np.concatenate([np.column_stack([x_deg - area.x_deg, y_deg - area.y_deg]) for area in watched])
    shifts = shifts[
        np.abs(shifts / np.min([(x.width_deg, x.height_deg) for x in watched], axis=0)).max(axis=1) > LEAST_SHIFT
    ]
    across_deg, up_deg = x_deg - shifts[:, :1], y_deg - shifts[:, 1:]
    hits = [
        (
            np.maximum(np.abs(across_deg - x.x_deg) / x.width_deg, np.abs(up_deg - x.y_deg) / x.height_deg)
            < NEAR_MIDDLE
        ).sum(axis=1)
        for x in watched
    ]
    scanned = np.min(hits, axis=0) >= max(2, lasts_s // LOOK_EVERY_S)
    return bool((stray(across_deg[scanned], up_deg[scanned]).sum(axis=1) <= strays).any())
