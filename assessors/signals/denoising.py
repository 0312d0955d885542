"""The wavelet denoiser with fuzzy thresholds, which an LSTM scales level by level.

The transform is undecimated, which equals averaging over every shift of the signal, and is done by FFT. Long
signals go in blocks, each with its own estimate of the noise.
"""

from functools import cache, lru_cache
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from assessors.models.graphs import open_graph
from assessors.signals.sampling import bridged, checked_samples
from recordings.errors import DownwindError, did_you_mean
from recordings.streams import Floats

WAVELET, LEVELS = "db6", 5
SHORTEST, LONGEST_BLOCK = 33, 4096  # samples; the minimax threshold is not defined for fewer
MARGIN = 176  # half the reach of the coarsest wavelet, which holds nearly all of its energy
BLOCKS_AT_ONCE = 8  # so that their coefficients stay in the processor's cache
NORMAL_MAD = 0.6745
GRAPH = Path(__file__).parents[1] / "shipped" / "denoiser" / "scales.onnx"
# The paper's equation 5, finest level first. It is highest where signals live, and does worse than no scaling.
FIXED_SCALES = {"plain": np.ones(LEVELS), "published": np.append(1, 1 / np.log10(np.arange(2, LEVELS + 1)))}


def denoise(x: Any, scales: Literal["learned", "plain", "published"] = "learned") -> Floats:
    """One channel without its white noise. NaN stays NaN. It suits ECG, EDA, breathing and pupil, not EEG or EMG."""
    if scales != "learned" and scales not in FIXED_SCALES:
        raise DownwindError(f"There are no scales '{scales}'. {did_you_mean(str(scales), ['learned', *FIXED_SCALES])}")
    samples = checked_samples(x, "x")
    known = np.isfinite(samples)
    if known.sum() < SHORTEST or not (span := float(np.nanmax(samples) - np.nanmin(samples))):
        return samples.copy()
    count = -(-len(samples) // LONGEST_BLOCK)
    length = -(-len(samples) // count)
    width = padded_width(length)
    padding = (MARGIN, count * length - len(samples) + width - length - MARGIN)
    rows = np.lib.stride_tricks.sliding_window_view(np.pad(bridged(samples), padding, "symmetric"), width)[::length]
    present = np.pad(known, (0, count * length - len(samples)), "symmetric").reshape(count, length)
    noise = np.empty((count, length))
    for first in range(0, count, BLOCKS_AT_ONCE):
        part = slice(first, first + BLOCKS_AT_ONCE)
        # Only the noise is worked out in single precision, so a large offset loses nothing.
        noise[part] = _noise(((rows[part] - rows[part, :1]) / span).astype(np.float32), present[part], scales)
    return samples - span * noise.ravel()[: len(samples)]


def _noise(rows: Floats, present: NDArray[np.bool_], scales: str) -> Floats:
    from scipy.fft import irfft, rfft

    length = present.shape[1]
    details = decomposed(rows)
    sigma, summary = described(details, present)
    factors = FIXED_SCALES[scales] if scales in FIXED_SCALES else _network().run(None, {"levels": summary})[0]
    low, high = ((limit * sigma[:, None] * factors)[..., None].astype(np.float32) for limit in limits(length))
    details -= shrunk(details, low, high)
    noise: Floats = irfft((rfft(details) * synthesis(rows.shape[1])).sum(axis=1), rows.shape[1])
    return noise[:, MARGIN : MARGIN + length]


def shrunk(coefficients: Floats, low: Any, high: Any) -> Floats:
    """Nothing under `low`, everything over `high`, and half a sine wave between."""
    ramp = ((np.abs(coefficients) - low) / np.maximum(high - low, 1e-30)).clip(0, 1)
    kept: Floats = coefficients * (0.5 - 0.5 * np.cos(np.pi * ramp))
    return kept


def limits(length: int) -> tuple[float, float]:
    """The minimax and universal thresholds, for noise of size 1."""
    return 0.3936 + 0.1829 * float(np.log2(length)), float(np.sqrt(2 * np.log(length)))


def padded_width(length: int) -> int:
    from scipy.fft import next_fast_len

    return int(next_fast_len(length + 2 * MARGIN, real=True))


def decomposed(rows: Floats) -> Floats:
    """Block, level (the finest first) and time. White noise keeps its size at every level."""
    from scipy.fft import irfft, rfft

    details: Floats = irfft(rfft(rows)[:, None] * _analysis(rows.shape[1]), rows.shape[1])
    return details


def described(details: Floats, present: NDArray[np.bool_]) -> tuple[Floats, Floats]:
    """Each block's noise, and what the network is told of each level."""
    length = present.shape[1]
    sizes = np.abs(details[..., MARGIN : MARGIN + length : 2])
    for row in np.flatnonzero(~present.all(axis=1) & present[:, ::2].any(axis=1)):
        # A bridged gap has no noise, and would pull the estimate down.
        sizes[row] = sizes[row][:, np.resize(np.flatnonzero(present[row, ::2]), sizes.shape[2])]
    sizes.sort()
    middle = sizes[..., sizes.shape[2] // 2]
    sigma = middle[:, 0] / NORMAL_MAD
    figures = np.stack([sizes.mean(axis=2), np.sqrt(np.square(sizes).mean(axis=2)), middle, sizes[..., -1]], axis=2)
    summary = np.empty((len(sizes), LEVELS, 6), np.float32)
    summary[..., :4] = np.log(figures / (sigma[:, None, None] + 1e-12) + 1e-3).clip(max=6)
    summary[..., 4], summary[..., 5] = np.arange(LEVELS) / 2 - 1, np.log(length / 1024)
    return sigma, summary


@cache
def _network() -> Any:
    return open_graph(GRAPH)


def synthesis(width: int) -> NDArray[np.complex64]:
    return (np.conj(_analysis(width)) / 2 ** np.arange(1, LEVELS + 1)[:, None]).astype(np.complex64)


@lru_cache(32)
def _analysis(width: int) -> NDArray[np.complex64]:
    """Each level's frequency response, with its delay taken out so that a coefficient lies over its samples."""
    import pywt

    wavelet, steps = pywt.Wavelet(WAVELET), np.arange(width // 2 + 1)
    low, high = np.fft.fft(wavelet.dec_lo, width), np.fft.fft(wavelet.dec_hi, width)
    responses, passed = [], np.ones(len(steps), complex)
    for level in range(LEVELS):
        response = passed * high[steps * 2**level % width]
        delay = np.abs(np.fft.irfft(response, width)).argmax()
        responses.append(response * np.exp(2j * np.pi * steps * delay / width))
        passed = passed * low[steps * 2**level % width]
    return np.array(responses, np.complex64)
