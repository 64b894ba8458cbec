"""The pattern table's look-ups and their gradients, compiled, as torch's own are slow."""

from typing import Any

import numpy as np
import torch
from numba import njit
from pattern_games import BOARD
from torch import Tensor

from qttt.arrays import Floats, Ints
from qttt.five import patterns
from qttt.five.patterns import FEATURES
from qttt.game.board import EMPTY, sides_to_move

NO_ROW = -1
ZERO = np.float32(0)  # a plain 0 would turn the sums into doubles


def rows_of_cells(marks: Ints) -> Ints:
    """(positions, cells, 4): NO_ROW for a cell that is occupied, or has no stone in sight."""
    walls = patterns.pattern_numbers(BOARD, np.zeros(BOARD.cells, dtype=np.int8))
    neighbours, row_numbers = patterns.neighbours(BOARD), patterns.row_numbers()
    return _rows_of_cells(marks, sides_to_move(marks), neighbours, walls, row_numbers)


@njit(cache=True)
def _rows_of_cells(
    marks: Ints, sides: Ints, neighbours: Ints, walls: Ints, row_numbers: Ints
) -> Ints:
    rows = np.full((*marks.shape, 4), NO_ROW, dtype=np.int16)
    for position in range(len(marks)):
        stones = np.zeros((marks.shape[1] + 1, 4), dtype=np.int64)
        for cell in np.flatnonzero(marks[position]):
            for direction in range(4):
                for place in range(8):
                    digit = marks[position, cell] << 2 * (7 - place)
                    stones[neighbours[cell, direction, place], direction] += digit
        for cell in range(marks.shape[1]):
            sees_a_stone = stones[cell, 0] | stones[cell, 1] | stones[cell, 2] | stones[cell, 3]
            if sees_a_stone and marks[position, cell] == EMPTY:
                for direction in range(4):
                    number = walls[cell, direction] + stones[cell, direction]
                    rows[position, cell, direction] = row_numbers[sides[position], number]
    return rows


@njit(cache=True, fastmath=True)
def _forward(table: Floats, rows: Ints, weights: Floats) -> tuple[Floats, Floats]:
    """Return the sum of the features, (positions, features), and the scores, (positions, cells)."""
    totals, scores = np.zeros_like(weights), np.zeros(rows.shape[:2], np.float32)
    for at in range(len(rows)):
        for cell in range(rows.shape[1]):
            if rows[at, cell, 0] != NO_ROW:
                a, b = np.uint16(rows[at, cell, 0]), np.uint16(rows[at, cell, 1])
                c, d = np.uint16(rows[at, cell, 2]), np.uint16(rows[at, cell, 3])
                score = ZERO
                for i in range(table.shape[1]):
                    feature = max(table[a, i] + table[b, i] + table[c, i] + table[d, i], ZERO)
                    totals[at, i] += feature
                    score += feature * weights[at, i]
                scores[at, cell] = score
    return totals, scores


@njit(cache=True, fastmath=True)
def _backward(
    table: Floats, rows: Ints, weights: Floats, of_scores: Floats
) -> tuple[Floats, Floats]:
    """From the gradient of the scores, return those of the table and of the weights."""
    of_table, of_weights = np.zeros_like(table), np.zeros_like(weights)
    of_sum = np.zeros(table.shape[1], np.float32)
    for at in range(len(rows)):
        for cell in range(rows.shape[1]):
            if rows[at, cell, 0] != NO_ROW:
                a, b = np.uint16(rows[at, cell, 0]), np.uint16(rows[at, cell, 1])
                c, d = np.uint16(rows[at, cell, 2]), np.uint16(rows[at, cell, 3])
                of_score = of_scores[at, cell]
                for i in range(table.shape[1]):
                    feature = max(table[a, i] + table[b, i] + table[c, i] + table[d, i], ZERO)
                    of_weights[at, i] += of_score * feature
                    of_sum[i] = of_score * weights[at, i] * np.float32(feature > 0)
                for row in (a, b, c, d):
                    for i in range(table.shape[1]):
                        of_table[row, i] += of_sum[i]
    return of_table, of_weights


class Scores(torch.autograd.Function):
    """(positions, cells): each cell's features times its position's weights."""

    @staticmethod
    def forward(ctx: Any, table: Tensor, rows: Ints, weights: Tensor) -> Tensor:
        ctx.inputs = table.detach().numpy(), rows, weights.detach().numpy()
        return torch.from_numpy(_forward(*ctx.inputs)[1])

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None, Tensor]:
        of_table, of_weights = _backward(*ctx.inputs, gradient.contiguous().numpy())
        return torch.from_numpy(of_table), None, torch.from_numpy(of_weights)


class Total(torch.autograd.Function):
    """(positions, features): the sum of the features over the board."""

    @staticmethod
    def forward(ctx: Any, table: Tensor, rows: Ints) -> Tensor:
        ctx.inputs = table.detach().numpy(), rows
        no_weights = np.zeros((len(rows), FEATURES), np.float32)
        return torch.from_numpy(_forward(*ctx.inputs, no_weights)[0])

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None]:
        """The gradient reaches each cell as that of a score would, if it were the weights."""
        ones = np.ones(ctx.inputs[1].shape[:2], np.float32)
        of_table, _ = _backward(*ctx.inputs, gradient.contiguous().numpy(), ones)
        return torch.from_numpy(of_table), None
