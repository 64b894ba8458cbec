"""Which cells lie on which lines, and quick sums over both."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding_bag

from qttt.game.board import Board


class Incidence(nn.Module):
    def __init__(self, board: Board) -> None:
        super().__init__()
        matrix = torch.zeros(len(board.lines), board.cells)
        matrix.scatter_(1, torch.tensor(board.lines), 1)
        self.by_line, self.by_cell = SparseMatrix(matrix), SparseMatrix(matrix.T)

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
    """The gradient is a product with the transpose, far quicker than `embedding_bag`'s own."""

    @staticmethod
    def forward(
        ctx: Any, features: Tensor, matrix: SparseMatrix, transpose: SparseMatrix
    ) -> Tensor:
        ctx.transpose = transpose
        return matrix.times(features)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, None, None]:
        return ctx.transpose.times(gradients[0]), None, None
