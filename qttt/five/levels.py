"""How the computer chooses among a network's moves, against a person.

It never moves at random, as a stone far from the game looks like nobody's play. An easier level
picks among the network's best few moves, and so overlooks threats as people do.
"""

from dataclasses import dataclass

import numpy as np

from qttt.arrays import Floats, Ints
from qttt.game.board import Board, other


@dataclass(frozen=True)
class Level:
    moves: int  # of the best, that it chooses among
    temperature: float  # a move that is worth this much less is played e times more seldom


# Set so that `five` wins about a fifth and a half of its games against `counter`.
EASIER = {"easy": Level(moves=8, temperature=0.32), "medium": Level(moves=6, temperature=0.22)}
NEARLY_EQUAL = 0.02  # of a network's values, which is one more game won in a hundred
DECISIVE = 0.7  # past this, a small difference is a quicker win or a slower loss, or is proved


def odds_of_moves(board: Board, marks: Ints, side: int, values: Floats, level: str) -> Floats:
    """(cells,): how likely `side` is to play each cell. It always takes a win, and else blocks.

    `marks` and `values` are (cells,), and the values are NaN at occupied cells.
    """
    for owner in (side, other(side)):
        if (is_urgent := board.winning_moves(marks[None], owner)[0]).any():
            return among_the_best(np.where(is_urgent, values, np.nan))
    if level not in EASIER:
        return among_the_best(values)
    best = np.argsort(-values, kind="stable")[: EASIER[level].moves]  # NaN comes last
    odds = np.zeros(len(values))
    odds[best] = np.nan_to_num(np.exp(values[best] / EASIER[level].temperature))
    return np.asarray(odds / odds.sum())


def among_the_best(values: Floats) -> Floats:
    """Even its best play varies, or a line that beat it once would always do so."""
    top = np.nanmax(values)
    is_exact = top == 0 or abs(top) > DECISIVE  # a proved draw is exactly 0
    is_good = values >= top - (0 if is_exact else NEARLY_EQUAL)
    return np.asarray(is_good / is_good.sum())
