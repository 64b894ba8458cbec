"""What networks are built of: layers with quick gradients, and a step for square matrices."""

from itertools import pairwise
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding_bag

from qttt.game.board import Board


def image_layout(device: torch.device) -> torch.memory_format:
    """The memory layout for images. Channels last is faster, but Apple GPUs may misread it."""
    return torch.contiguous_format if device.type == "mps" else torch.channels_last


class Planes(nn.Module):
    """Turns rows of 1, -1 and 0 into one picture plane for each of the given values."""

    def __init__(self, board: Board, values: tuple[int, ...]) -> None:
        super().__init__()
        self.shape = (-1, board.rows, board.cols, len(values))
        self.values = values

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
    """A maximum with a quick gradient. torch's own slows training by a fifth."""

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


class Incidence(nn.Module):
    """Which cells lie on which lines."""

    def __init__(self, board: Board) -> None:
        super().__init__()
        matrix = torch.zeros(len(board.lines), board.cells)
        matrix.scatter_(1, torch.tensor(board.lines), 1)
        self.by_line = SparseMatrix(matrix)
        self.by_cell = SparseMatrix(matrix.T)

    def sum_by_line(self, cells: Tensor) -> Tensor:
        """From (cells, features) to (lines, features)."""
        return _product(self.by_line, self.by_cell, cells)

    def sum_by_cell(self, lines: Tensor) -> Tensor:
        """From (lines, features) to (cells, features)."""
        return _product(self.by_cell, self.by_line, lines)


class SparseMatrix(nn.Module):
    """A matrix of ones and zeros. On 15x15, 98% of it is zeros."""

    def __init__(self, dense: Tensor) -> None:
        super().__init__()
        counts = dense.sum(dim=1).long()
        self.dense = nn.Buffer(dense, persistent=False)
        self.columns = nn.Buffer(dense.nonzero()[:, 1].contiguous(), persistent=False)
        self.row_starts = nn.Buffer(counts.cumsum(0) - counts, persistent=False)

    def times(self, features: Tensor) -> Tensor:
        """`dense @ features`, with no gradient."""
        features = features.detach().contiguous()
        return embedding_bag(self.columns, features, self.row_starts, mode="sum")


def _product(matrix: SparseMatrix, transpose: SparseMatrix, features: Tensor) -> Tensor:
    if not features.is_cpu or torch.compiler.is_exporting():
        return matrix.dense @ features
    if not features.requires_grad:
        return matrix.times(features)
    product: Tensor = _Product.apply(features, matrix, transpose)  # type: ignore[no-untyped-call]
    return product


class _Product(torch.autograd.Function):
    """A sparse product whose gradient uses the transpose, far quicker than `embedding_bag`'s."""

    @staticmethod
    def forward(
        ctx: Any, features: Tensor, matrix: SparseMatrix, transpose: SparseMatrix
    ) -> Tensor:
        ctx.transpose = transpose
        return matrix.times(features)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, None, None]:
        return ctx.transpose.times(gradients[0]), None, None


# Orthogonalised momentum (the Muon method), for the line network's square matrices.
# Every direction of a matrix then learns at one pace, and a rare pattern such as four in a line is
# not drowned by the common ones. torch's own version takes one matrix at a time, in bfloat16, which
# on a CPU is slower than the pass through the network.
MOMENTUM = 0.95
DECAY = 0.01
# Five rounds of this odd polynomial take every singular value near to 1.
POLYNOMIAL = (3.4445, -4.775, 2.0315)


@torch.no_grad()
def orthogonal_step(matrices: list[Tensor], momentum: Tensor, rate: float) -> None:
    """Use up the gradients of `matrices`. `momentum` is their stack's, and is updated in place."""
    gradients = torch.stack([matrix.grad for matrix in matrices if matrix.grad is not None])
    momentum.lerp_(gradients, 1 - MOMENTUM)
    steps = gradients.lerp(momentum, MOMENTUM)
    steps /= steps.norm(dim=(1, 2), keepdim=True) + 1e-9
    a, b, c = POLYNOMIAL
    for _ in range(5):
        square = steps @ steps.mT
        steps = a * steps + (b * square + c * square @ square) @ steps
    for matrix, step in zip(matrices, steps, strict=True):
        matrix.mul_(1 - rate * DECAY).sub_(step, alpha=rate)
        matrix.grad = None
