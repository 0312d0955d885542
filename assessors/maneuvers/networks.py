"""The two variational networks, after *Flight maneuver intelligent recognition based on deep variational
autoencoder network* (EURASIP J. Adv. Signal Process. 2022:21). docs/maneuvers.md lists our departures."""

from itertools import pairwise

import torch
from torch import Tensor, nn

LATENTS = 8
WIDTHS = (32, 48, 64, 96, 128)
KERNEL = 5
CODER_WIDTH = 40


def _layer(inputs: int, outputs: int, kernel: int = KERNEL, stride: int = 1) -> nn.Sequential:
    convolution = nn.Conv1d(inputs, outputs, kernel, stride, (kernel - 1) // 2, bias=False)
    nn.init.kaiming_normal_(convolution.weight)
    return nn.Sequential(convolution, nn.BatchNorm1d(outputs), nn.ReLU())


class _Residual(nn.Module):
    def __init__(self, width: int, kernel: int = KERNEL) -> None:
        super().__init__()
        self.layer = _layer(width, width, kernel)

    def forward(self, x: Tensor) -> Tensor:
        changed: Tensor = x + self.layer(x)
        return changed


class AutoEncoder(nn.Module):
    """Keeps the time axis. On its own it gives the latents' means, which is what scoring compares."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.encoder = nn.Sequential(
            _layer(inputs, CODER_WIDTH, 1), _Residual(CODER_WIDTH, 3), nn.Conv1d(CODER_WIDTH, 2 * LATENTS, 1)
        )
        self.decoder = nn.Sequential(_layer(LATENTS, CODER_WIDTH, 1), nn.Conv1d(CODER_WIDTH, outputs, 1))

    def forward(self, features: Tensor) -> Tensor:
        means: Tensor = self.encoder(features)[:, :LATENTS]
        return means

    def sample(self, features: Tensor, wanted: Tensor, beta: float) -> tuple[Tensor, Tensor]:
        """Latents drawn for training, and MSE + β·KL."""
        mean, spread = self.encoder(features).split(LATENTS, dim=1)
        log_variance = (spread - 4).clamp(-12, 4)  # starts narrow, so that early draws carry something
        latents = mean + torch.randn_like(mean) * (log_variance / 2).exp()
        return latents, nn.functional.mse_loss(self.decoder(latents), wanted) + beta * divergence(mean, log_variance)


def divergence(mean: Tensor, log_variance: Tensor) -> Tensor:
    """KL from the standard normal, as a mean."""
    return 0.5 * (mean**2 + log_variance.exp() - 1 - log_variance).mean()


class Segmenter(nn.Module):
    """A one-dimensional U-Net on the auto-encoder's latents."""

    def __init__(self, inputs: int, reconstructed: int, classes: int) -> None:
        super().__init__()
        self.coder = AutoEncoder(inputs, reconstructed)
        self.first = _layer(LATENTS, WIDTHS[0])
        self.down = nn.ModuleList(nn.Sequential(_layer(a, b, 4, 2), _Residual(b, 3)) for a, b in pairwise(WIDTHS))
        self.bottom = _Residual(WIDTHS[-1])
        self.up = nn.ModuleList(nn.ConvTranspose1d(b, a, 2, 2) for a, b in pairwise(WIDTHS))
        self.joined = nn.ModuleList(_Residual(width) for width in WIDTHS[:-1])
        self.last = nn.Conv1d(WIDTHS[0], classes, 1)

    def forward(self, features: Tensor) -> Tensor:
        return self.label(self.coder(features))

    def label(self, latents: Tensor) -> Tensor:
        levels = [self.first(latents)]
        for down in self.down:
            levels.append(down(levels[-1]))
        x = self.bottom(levels.pop())
        for level in reversed(range(len(levels))):
            x = self.joined[level](self.up[level](x) + levels[level])
        odds: Tensor = self.last(x)
        return odds
