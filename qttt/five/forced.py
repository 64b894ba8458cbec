"""What follows exactly from the rules: take a win, and block a threat or lose."""

from dataclasses import dataclass

import numpy as np

from qttt.arrays import Ints
from qttt.game.board import EMPTY, Board, sides_to_move

# How a forced line ends, for the side to move there.
OPEN, FULL, WINS, LOSES = range(4)  # a free choice; no cell left; a win at once; two threats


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
    blocks, end = np.zeros((2, len(marks)), dtype=np.int64)
    line = Forced(marks=marks.copy(), blocks=blocks, end=end)
    live = np.arange(len(marks))  # the lines that go on
    while len(live):
        now = line.marks[live]
        winning, threats = board.wins_and_threats(now)
        wins, count = winning.any(axis=1), threats.sum(axis=1)
        full = (now != EMPTY).all(axis=1)
        line.end[live] = np.select([wins, count > 1, full], [WINS, LOSES, FULL], OPEN)
        must = ~wins & (count == 1)
        live = live[must]
        line.marks[live, threats[must].argmax(axis=1)] = sides_to_move(now[must])
        line.blocks[live] += 1
    return line
