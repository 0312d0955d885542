"""Short-time power in bands, for a signal of any rate."""

from collections.abc import Sequence

import numpy as np

from assessors.signals.sampling import Signal
from recordings.streams import Floats

FLOOR = 1e-12  # of power, so that a flat stretch has a logarithm
FRAMES_AT_ONCE = 2048  # so that a channel's frames stay in the processor's cache


def band_powers(signal: Signal, ends_s: Floats, window_s: float, bands_hz: Sequence[tuple[float, float]]) -> Floats:
    """The mean square in each band over the Hamming window that ends at each time, with its trend removed.

    The last two axes are time and band. NaN where a window has a gap, or the band is above what the rate can show.
    Only the wanted bins are computed, by one matrix product, which is quicker than a whole FFT of each window.
    """
    length = max(2, round(window_s * signal.rate_hz))
    bins_hz = np.arange(1, (length + 1) // 2) * signal.rate_hz / length
    # The bins of a device's true rate fall a hair to either side of round numbers, and must not change band for that.
    pooling = np.array([(low <= bins_hz * 1.01) & (bins_hz * 1.01 < high) for low, high in bands_hz], np.float32).T
    shown = pooling.any(axis=0) & (np.array(bands_hz)[:, 0] < 0.4 * signal.rate_hz)
    bins_hz, pooling = bins_hz[pooling.any(axis=1)], pooling[pooling.any(axis=1)]

    taper, steps = np.hamming(length), np.arange(length)
    phase = 2 * np.pi * np.outer(steps / signal.rate_hz, bins_hz)
    basis = np.hstack([np.cos(phase), np.sin(phase)]) * (taper * np.sqrt(2 / length / (taper @ taper)))[:, None]
    trend = np.linalg.qr(np.vander(steps, 2))[0]
    basis = (basis - trend @ (trend.T @ basis)).astype(np.float32)
    pooling = np.vstack([pooling, pooling])

    starts = np.rint((ends_s - signal.start_s) * signal.rate_hz).astype(int) - length
    # The last window may hang over the end by the rounding of two clocks.
    inside = np.flatnonzero((starts >= -1) & (starts <= len(signal) - length + 2) & (len(signal) >= length))
    powers = np.full((*signal.values.shape[:-1], len(ends_s), len(bands_hz)), np.nan, np.float32)
    for channel in np.ndindex(signal.values.shape[:-1]) if len(inside) else ():
        frames = np.lib.stride_tricks.sliding_window_view(signal.values[channel], length)
        for rows in np.array_split(inside, 1 + len(inside) // FRAMES_AT_ONCE):
            taken = frames[starts[rows].clip(0, len(frames) - 1)]
            # A DC amplifier's offset would swamp single precision.
            taken -= taken[:, :1].copy()
            powers[channel][rows] = np.square(taken.astype(np.float32, copy=False) @ basis) @ pooling + FLOOR
    powers[..., ~shown] = np.nan
    return powers
