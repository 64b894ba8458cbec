"""Small layers that several networks use."""

from itertools import pairwise
from typing import Any

import torch
from torch import Tensor, nn

from qttt.game.board import Board


def image_layout(device: torch.device) -> torch.memory_format:
    """Channels last is the fast one, but torch's Apple GPU back end is reported to misread it."""
    return torch.contiguous_format if device.type == "mps" else torch.channels_last


class Planes(nn.Module):
    """Turns rows of 1, -1 and 0 into one picture plane for each of the given values."""

    def __init__(self, board: Board, values: tuple[int, ...]) -> None:
        super().__init__()
        self.shape, self.values = (-1, board.rows, board.cols, len(values)), values

    def forward(self, view: Tensor) -> Tensor:
        planes = torch.stack([view == value for value in self.values], dim=-1).to(view.dtype)
        images = planes.view(self.shape).permute(0, 3, 1, 2)  # channels last
        return images if image_layout(view.device) == torch.channels_last else images.contiguous()


def dense(*widths: int) -> nn.Sequential:
    """Fully connected layers with ReLUs between them."""
    parts: list[nn.Module] = []
    for inputs, outputs in pairwise(widths):
        parts += [nn.Linear(inputs, outputs), nn.ReLU()]
    return nn.Sequential(*parts[:-1])


def maximum(features: Tensor) -> Tensor:
    """`features.amax(dim=0)`."""
    if not features.requires_grad or torch.compiler.is_exporting():
        return features.amax(dim=0)
    highest: Tensor = _Maximum.apply(features)  # type: ignore[no-untyped-call]
    return highest


class _Maximum(torch.autograd.Function):
    """torch's own gradient converts between types three times, which slows training by a fifth."""

    @staticmethod
    def forward(ctx: Any, features: Tensor) -> Tensor:
        highest = features.amax(dim=0)
        ctx.save_for_backward(features, highest)
        return highest

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> Tensor:
        features, highest = ctx.saved_tensors
        is_highest = torch.eq(features, highest, out=torch.empty_like(features))
        return is_highest.mul_(gradients[0] / is_highest.sum(dim=0))
