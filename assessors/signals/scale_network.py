"""The denoiser's LSTM, and its training on made-up signals. Running this module rebuilds the shipped graph."""

import numpy as np
import torch
from torch import Tensor, nn

from assessors.models.export import export_network
from assessors.signals.denoising import GRAPH, MARGIN, decomposed, described, limits, padded_width, synthesis
from recordings.streams import Floats

STEPS, BATCH = 1500, 32
LENGTHS = (128, 256, 512, 512, 1024, 2048, 4096)
SCALE_RANGE = (0.02, 4.5)


class ScaleNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.lstm = nn.LSTM(6, 32, batch_first=True)
        self.out = nn.Linear(32, 1)

    def forward(self, levels: Tensor) -> Tensor:
        """It steps from the coarsest level to the finest."""
        scales: Tensor = self.out(self.lstm(levels.flip(1))[0]).flip(1)[..., 0].exp().clamp(*SCALE_RANGE)
        return scales


def made_up(length: int, random: np.random.Generator) -> Floats:
    """Tones, steps, bumps, a chirp, 1/f noise or a train of pulses, of size 1."""
    t, count = np.arange(length, dtype=float), random.integers(3, 14)
    places, sizes = random.uniform(0, length, (count, 1)), random.normal(size=count)
    match random.integers(6):
        case 0:
            cycles = np.exp(random.uniform(np.log(0.0005), np.log(0.06), (3, 1)))
            wobble = random.uniform(0, 2) * np.sin(np.pi * random.uniform(0, 1) * cycles * t)
            wave = sizes[:3] ** 3 @ np.sin(2 * np.pi * cycles * t + wobble + places[:3])
        case 1:
            wave = sizes @ (t > places) + random.choice((0, 12)) * np.sin(t * random.uniform(3, 20) / length)
        case 2:
            wave = sizes @ (1 + np.abs(t - places) / np.exp(random.uniform(1, 4.5, (count, 1)))) ** -4.0
        case 3:
            place = t / length + random.uniform(0.02, 0.3)
            wave = place ** random.uniform(0, 1) * np.sin(random.uniform(2, 12) / place)
        case 4:
            spectrum = np.fft.rfft(random.normal(size=length))
            wave = np.fft.irfft(spectrum / np.arange(1, len(spectrum) + 1) ** random.uniform(0.8, 2), length)
        case _:
            period = random.uniform(60, 400)
            phase, width = (t + places[0]) % period / period, random.uniform(0.006, 0.03)
            wave = np.exp(-(((phase - 0.3) / width) ** 2)) + sizes[0] / 4 * np.exp(-(((phase - 0.6) / 0.07) ** 2))
    centred: Floats = wave - wave.mean()
    return centred / max(float(centred.std()), 1e-9)


def _error(network: ScaleNetwork, length: int, random: np.random.Generator) -> tuple[Tensor, Tensor]:
    """The mean log error left in a batch, and the network's input."""
    clean, width = np.array([made_up(length, random) for _ in range(BATCH)]), padded_width(length)
    noise = random.normal(size=clean.shape) * 10 ** (-random.uniform(0, 20, (BATCH, 1)) / 20)
    rows = np.pad(clean + noise, ((0, 0), (MARGIN, width - length - MARGIN)), "symmetric").astype(np.float32)
    details = decomposed(rows)
    sigma, levels = map(torch.from_numpy, described(details, np.ones(clean.shape, bool)))
    low, high = ((limit * sigma[:, None] * network(levels))[..., None] for limit in limits(length))
    coefficients = torch.from_numpy(details)
    ramp = ((coefficients.abs() - low) / (high - low)).clamp(0, 1)
    dropped = torch.fft.rfft(coefficients * (0.5 + 0.5 * torch.cos(torch.pi * ramp)))
    found = torch.fft.irfft((dropped * torch.from_numpy(synthesis(width))).sum(1), width)[:, MARGIN : MARGIN + length]
    return (found - torch.from_numpy(noise).float()).square().mean(1).log().mean(), levels


def rebuild() -> None:
    torch.manual_seed(0)
    network, random = ScaleNetwork(), np.random.default_rng(0)
    optimiser = torch.optim.Adam(network.parameters(), 1e-2)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, STEPS)
    for _ in range(STEPS):
        optimiser.zero_grad()
        error, levels = _error(network, int(random.choice(LENGTHS)), random)
        torch.autograd.backward(error)
        optimiser.step()
        schedule.step()
    GRAPH.parent.mkdir(exist_ok=True)
    export_network(network, {"levels": levels}, GRAPH)


if __name__ == "__main__":
    rebuild()
