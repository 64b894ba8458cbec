"""What follows exactly from the rules: take a win, and block a threat or lose."""

from dataclasses import dataclass

import numpy as np

from qttt.arrays import Ints
from qttt.game.board import EMPTY, Board, sides_to_move

# How a forced line ends, for the side to move there.
OPEN = 0  # it has a free choice
FULL = 1  # no cell is left
WINS = 2  # at once
LOSES = 3  # it faces two threats


@dataclass(frozen=True)
class Forced:
    marks: Ints  # (positions, cells) where each line ends
    blocks: Ints  # (positions,) how many forced moves led there
    end: Ints  # (positions,) OPEN, FULL, WINS or LOSES


def after_moves(marks: Ints, rows: Ints, cells: Ints) -> Ints:
    """(moves, cells): the position that follows when `cells[i]` is played in `marks[rows[i]]`."""
    after = marks[rows]
    after[np.arange(len(rows)), cells] = sides_to_move(marks)[rows]
    return after


def follow_forced(board: Board, marks: Ints) -> Forced:
    """Play every forced block in positions, (positions, cells), that nobody has won yet."""
    blocks = np.zeros(len(marks), dtype=np.int64)
    end = np.full(len(marks), OPEN, dtype=np.int64)
    line = Forced(marks=marks.copy(), blocks=blocks, end=end)
    live = np.arange(len(marks))  # the lines that go on
    while len(live):
        now = line.marks[live]
        winning, threats = board.wins_and_threats(now)
        wins = winning.any(axis=1)
        count = threats.sum(axis=1)
        full = (now != EMPTY).all(axis=1)
        line.end[live] = np.select([wins, count > 1, full], [WINS, LOSES, FULL], OPEN)
        must_block = ~wins & (count == 1)
        live = live[must_block]
        line.marks[live, threats[must_block].argmax(axis=1)] = sides_to_move(now[must_block])
        line.blocks[live] += 1
    return line
