"""The line network's forward pass, in numpy. `neural/line_net.py` trains it, and explains it.

Features are (cells or lines, positions * channels), so that numpy works on long rows.

A sum along lines is a product with a small band matrix. Cut the flat board into strips as long as
one step of a direction, and that direction's lines stand upright. For three in a row on 3x3, one
step down and to the right is four cells:

    0 1 2 3        the band     1 1 1        gives 0+4+8, which is a line, and three sums that
    4 5 6 7                                  leave the board, which are set to 0
    8 . . .
"""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from math import ceil

import numpy as np

from qttt.arrays import Floats, Ints
from qttt.game.board import Board

Weights = Mapping[str, Floats]  # by layer, as torch names them: "head.weight", "head.bias"

EXCHANGES = 4
LINES_SHARE = 0.5  # scales a cell's sum of lines, of which it has up to 20 with five in a row


def move_values(weights: Weights, board: Board, views: Ints) -> Floats:
    """(positions, cells): from -1 to 1. `views` has 1 for the mover, -1 for the other, else 0."""
    one_hot = views.T[..., None] == (1, -1, 0)  # (cells, positions, 3)
    planes = one_hot.reshape(board.cells, -1)
    cells = _linear(weights, "embed", planes.astype(weights["embed.bias"].dtype))
    for number in range(EXCHANGES):
        cells += _exchange(weights, f"exchanges.{number}", board, cells)
    return np.tanh(_linear(weights, "head", cells).T / 2)


def _exchange(weights: Weights, name: str, board: Board, cells: Floats) -> Floats:
    """Each line sums its cells. Then each cell sums its lines, and sees the maximum of all."""
    messages = np.zeros((board.cells + board.cols, cells.shape[1]), cells.dtype)  # for whole strips
    messages[: board.cells] = _linear(weights, f"{name}.to_line", cells, 1 / board.win)
    around = np.zeros(messages.shape, cells.dtype)  # each cell's sum of its lines
    highest = np.zeros_like(cells[:1])  # over all lines
    for direction in _directions(board, cells.dtype):
        lines = _relu(direction.sum_by_line(messages))
        highest = np.maximum(highest, lines.max(axis=0))
        around[: direction.cells] += direction.sum_by_cell(lines)
    hidden = _product(cells, weights[f"{name}.from_self.weight"])
    hidden += _product(around[: board.cells], LINES_SHARE * weights[f"{name}.from_lines.weight"])
    # All that is the same for every cell is added up first, as that is one short row.
    shared = _linear(weights, f"{name}.from_board", highest)
    bias = weights[f"{name}.from_self.bias"] + weights[f"{name}.from_lines.bias"]
    hidden += (shared.reshape(-1, len(bias)) + bias).ravel()
    return _linear(weights, f"{name}.out", _relu(hidden))


def _linear(weights: Weights, name: str, inputs: Floats, share_of_bias: float = 1) -> Floats:
    """Apply the layer of this name to every position's channels."""
    outputs = _product(inputs, weights[f"{name}.weight"])
    bias = share_of_bias * weights[f"{name}.bias"]
    positions = outputs.shape[1] // len(bias)
    outputs += bias[None].repeat(positions, axis=0).ravel()
    return outputs


def _product(inputs: Floats, weight: Floats) -> Floats:
    """Apply a weight matrix. Several small products are quicker than one, and start no threads."""
    stack = inputs.reshape(-1, len(inputs), weight.shape[1])
    return (stack @ np.ascontiguousarray(weight.T)).reshape(len(inputs), -1)


def _relu(features: Floats) -> Floats:
    """Set negative features to 0, in place. An array of zeros is twice as fast as a single one."""
    return np.maximum(features, _zeros(features.shape, features.dtype), out=features)


@lru_cache(maxsize=64)  # which holds the shapes of every size of batch on one board
def _zeros(shape: tuple[int, ...], dtype: np.dtype[np.floating]) -> Floats:
    return np.zeros(shape, dtype)


@dataclass(frozen=True)
class _Direction:
    band: Floats  # (lines, strips): which strips each line of one column of them crosses
    groups: int  # of strips that are summed apart: the board's rows for lines across, or else 1
    cells: int  # in all the strips, with the padding of the last
    not_lines: Ints  # the sums that leave the board

    def sum_by_line(self, cells: Floats) -> Floats:
        strips = cells[: self.cells].reshape(self.groups, self.band.shape[1], -1)
        lines = (self.band @ strips).reshape(-1, cells.shape[1])
        lines[self.not_lines] = 0
        return lines

    def sum_by_cell(self, lines: Floats) -> Floats:
        grouped = lines.reshape(self.groups, len(self.band), -1)
        return (self.band.T @ grouped).reshape(self.cells, -1)


@cache
def _directions(board: Board, dtype: np.dtype[np.floating]) -> list[_Direction]:
    """The directions that the board has lines in."""
    starts = defaultdict(list)  # the lines' first cells, by their step down and to the right
    for first, second in board.lines[:, :2].tolist():
        down = second // board.cols - first // board.cols
        right = second % board.cols - first % board.cols
        starts[down, right].append(first)
    return [_direction(board, *step, starts[step], dtype) for step in sorted(starts)]


def _direction(
    board: Board, down: int, right: int, real_starts: list[int], dtype: np.dtype[np.floating]
) -> _Direction:
    step = down * board.cols + right  # in cells of the flat board, which is a strip's length
    groups = 1 if down else board.rows
    strips = ceil(board.cells / (groups * step))
    lines = strips - board.win + 1
    band = sum(np.eye(lines, strips, offset, dtype) for offset in range(board.win))

    cells = np.arange(groups * strips * step).reshape(groups, strips, step)
    starts = cells[:, :lines].ravel()  # of every sum
    not_lines = np.flatnonzero(~np.isin(starts, real_starts))
    return _Direction(np.asarray(band), groups, cells.size, not_lines)
