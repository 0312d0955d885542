"""From a face to an instrument: a Swin Transformer and a feature pyramid, joined by a gate."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn
from torch.nn.functional import affine_grid, grid_sample, interpolate, relu, scaled_dot_product_attention

from assessors.models.learning import Classifier
from assessors.scan.webcam import FRAMES, SIDE_PX

WIDTH, STAGES, PATCH, WINDOW = 32, 4, 4, 4
JOINED, REDUCTION = 128, 16


class _SwinBlock(nn.Module):
    mask: Tensor
    offsets: Tensor

    def __init__(self, width: int, side: int, *, shifted: bool) -> None:
        super().__init__()
        self.side, self.window, self.heads = side, min(WINDOW, side), width // 32
        self.shift = self.window // 2 if shifted and side > WINDOW else 0
        self.norm, self.qkv, self.out = nn.LayerNorm(width), nn.Linear(width, 3 * width), nn.Linear(width, width)
        self.mlp = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 2 * width), nn.GELU(), nn.Linear(2 * width, width)
        )
        self.bias = nn.Parameter(torch.zeros(self.heads, (2 * self.window - 1) ** 2))
        places = torch.cartesian_prod(torch.arange(self.window), torch.arange(self.window))
        apart = places[:, None] - places + self.window - 1
        self.register_buffer("offsets", apart[..., 0] * (2 * self.window - 1) + apart[..., 1])
        # Patches that the shift has brought round from opposite edges must not attend to one another.
        wrapped = (torch.arange(side) >= side - self.shift).float()
        regions = self._windows((2 * wrapped[:, None] + wrapped)[None, ..., None])[0]
        self.register_buffer("mask", -100.0 * (regions != regions.transpose(1, 2))[:, None])

    def _windows(self, x: Tensor) -> Tensor:
        count = self.side // self.window
        tiles = x.reshape(-1, count, self.window, count, self.window, x.shape[-1]).transpose(2, 3)
        return tiles.reshape(-1, count**2, self.window**2, x.shape[-1])

    def forward(self, x: Tensor) -> Tensor:
        count, tiles = self.side // self.window, self._windows(self.norm(x).roll((-self.shift, -self.shift), (1, 2)))
        parts = (
            each.unflatten(3, (self.heads, -1)).transpose(2, 3).flatten(1, 2) for each in self.qkv(tiles).chunk(3, 3)
        )
        query, key, value = parts
        mixed = scaled_dot_product_attention(query, key, value, (self.bias[:, self.offsets] + self.mask).flatten(0, 1))
        mixed = mixed.reshape(-1, count, count, self.heads, self.window, self.window, 32).permute(0, 1, 4, 2, 5, 3, 6)
        x = x + self.out(mixed.reshape(x.shape).roll((self.shift, self.shift), (1, 2)))
        return torch.add(x, self.mlp(x))


class _Merge(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.reduce = nn.Conv2d(width, 2 * width, 2, 2)

    def forward(self, x: Tensor) -> Tensor:
        return torch.permute(self.reduce(x.permute(0, 3, 1, 2)), (0, 2, 3, 1))


class _Swin(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        side = SIDE_PX // PATCH
        self.patches = nn.Conv2d(1, WIDTH, PATCH, PATCH)
        self.space = nn.Parameter(0.1 * torch.randn(side, side, WIDTH))
        self.time = nn.Parameter(0.1 * torch.randn(FRAMES, 1, 1, WIDTH))
        self.moments, self.stages = nn.Linear(FRAMES * WIDTH, WIDTH), nn.Sequential()
        for stage in range(STAGES):
            self.stages.extend(
                nn.Sequential(*(_SwinBlock(WIDTH << stage, side >> stage, shifted=x) for x in (False, True)))
            )
            self.stages.append(_Merge(WIDTH << stage) if stage < STAGES - 1 else nn.LayerNorm(WIDTH << stage))
        self.out = nn.Linear(WIDTH << (STAGES - 1), JOINED)

    def forward(self, pictures: Tensor) -> Tensor:
        each = torch.stack([self.patches(picture) for picture in torch.split(pictures, 1, 1)], 1).permute(0, 1, 3, 4, 2)
        tokens = self.moments((each + self.space + self.time).permute(0, 2, 3, 1, 4).flatten(3))
        features: Tensor = self.out(self.stages(tokens).mean((1, 2)))
        return features


class _Residual(nn.Module):
    def __init__(self, into: int, out: int) -> None:
        super().__init__()
        first, second = nn.Conv2d(into, out, 3, 2, 1, bias=False), nn.Conv2d(out, out, 3, 1, 1, bias=False)
        self.path = nn.Sequential(first, nn.BatchNorm2d(out), nn.ReLU(), second, nn.BatchNorm2d(out))
        self.skip = nn.Conv2d(into, out, 2, 2)

    def forward(self, x: Tensor) -> Tensor:
        return relu(self.path(x) + self.skip(x))


class _Pyramid(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        widths = (1, 16, 24, 32, 48, 64)
        self.up = nn.ModuleList(_Residual(*widths[n : n + 2]) for n in range(5))
        self.excite = nn.Sequential(
            nn.Conv2d(16, 16 // REDUCTION, 1), nn.ReLU(), nn.Conv2d(16 // REDUCTION, 16, 1), nn.Sigmoid()
        )
        self.across = nn.ModuleList(nn.Conv2d(width, WIDTH, 1) for width in widths[2:])
        self.weights = nn.Parameter(torch.zeros(4))
        self.out = nn.Linear(WIDTH * 8 * 8, JOINED)

    def forward(self, x: Tensor) -> Tensor:
        levels: list[Tensor] = []
        for block in self.up:
            x = block(x)
            levels.append(x := x if levels else x * self.excite(x.mean((2, 3), keepdim=True)))
        down: list[Tensor] = []
        for level, across in reversed(list(zip(levels[1:], self.across, strict=True))):
            down.append(across(level) + (interpolate(down[-1], scale_factor=2) if down else 0))
        # On a grid, and not as one mean: where the iris is in the eye is the whole question.
        grids = [interpolate(x, 8) if x.shape[2] <= 8 else nn.functional.avg_pool2d(x, 2) for x in down]
        features: Tensor = self.out(relu(torch.stack(grids, -1) @ self.weights.softmax(0)).flatten(1))
        return features


class WebcamNetwork(Classifier):
    def __init__(self, areas: int) -> None:
        super().__init__()
        self.swin, self.pyramid = _Swin(), _Pyramid()
        self.gate, self.head = (
            nn.Linear(2 * JOINED, JOINED),
            nn.Sequential(nn.LayerNorm(JOINED), nn.Linear(JOINED, areas)),
        )

    def logits(self, inputs: Mapping[str, Tensor]) -> Tensor:
        whole, local = self.swin(inputs["pictures"]), self.pyramid(inputs["pictures"][:, -1:])
        gate = self.gate(torch.cat([whole, local], 1)).sigmoid()
        logits: Tensor = self.head(gate * whole + (1 - gate) * local)
        return logits

    def varied(self, inputs: dict[str, Tensor]) -> dict[str, Tensor]:
        """Never flipped, which would swap the instruments. The earlier picture is often of another look."""
        x = inputs["pictures"]
        earlier = torch.where(torch.rand_like(x[:, :1, :1, :1]) < 0.3, x[:, :1].roll(1, 0), x[:, :1])
        nudge = torch.eye(2, 3, device=x.device) + 0.008 * torch.randn(len(x), 2, 3, device=x.device)
        grid = affine_grid(nudge, list(x.shape), align_corners=False)
        moved = grid_sample(torch.cat([earlier, x[:, 1:]], 1), grid, padding_mode="reflection", align_corners=False)
        return {"pictures": moved * (1 + 0.1 * torch.randn_like(x[:, :1, :1, :1])) + 0.05 * torch.randn_like(x)}
