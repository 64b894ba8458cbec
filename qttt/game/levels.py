"""How well the computer plays against a person.

A table errs by moving at random. On a big board a stone far from the game looks like nobody's play,
so there an easier level picks among a network's best few moves, and overlooks threats as people do.
"""

from dataclasses import dataclass

import numpy as np

from qttt.arrays import Floats, Ints
from qttt.game.board import EMPTY, Board


@dataclass(frozen=True)
class Level:
    random_share: float  # of a table's moves
    moves: int = 0  # of a network's best, that it chooses among
    temperature: float = 0.0  # a move that is worth this much less is played e times more seldom


# The temperatures are set so that `five` wins about a fifth and a half of its games against
# `counter`.
LEVELS = {
    "easy": Level(random_share=0.7, moves=8, temperature=0.32),
    "medium": Level(random_share=0.25, moves=6, temperature=0.22),
    "best": Level(random_share=0.0),
}
THINKING = 1.0  # seconds that a network searches for a move at its best
NEARLY_EQUAL = 0.02  # of a network's values, which is one more game won in a hundred
DECISIVE = 0.7  # past this, a small difference is a quicker win or a slower loss, or is proved
# Two replies, each one of three, make nine games of any line that a person has learned by heart.
OPENING_MOVES = 3
OPENING_GAP = 0.4  # below the best: a move that is worse still is a blunder, and no variation


def odds_of_moves(board: Board, marks: Ints, values: Floats, level: str) -> Floats:
    """(cells,): how likely the mover is to play each cell. It always takes a win, and else blocks.

    `marks` and `values` are (cells,), and the values are NaN at occupied cells.
    """
    is_urgent = board.urgent_moves(marks[None])[0]
    must_win_or_block = (is_urgent != (marks == EMPTY)).any()
    if must_win_or_block:
        return among_the_best(np.where(is_urgent, values, np.nan))
    if LEVELS[level].moves:
        return _softmax_of_the_best(values, LEVELS[level])
    if np.count_nonzero(marks) <= stones_of_an_opening(board):
        return _varied(board, marks, values)
    return among_the_best(values)


def _softmax_of_the_best(values: Floats, level: Level) -> Floats:
    """Odds for the level's few best moves, which are higher for the better ones."""
    best = np.argsort(-values, kind="stable")[: level.moves]  # NaN comes last
    odds = np.zeros(len(values))
    odds[best] = np.nan_to_num(np.exp(values[best] / level.temperature))
    return np.asarray(odds / odds.sum())


def stones_of_an_opening(board: Board) -> int:
    """Up to so many on the board, the opponent has too few for a threat, such as an open three."""
    return 2 * (board.win - 3)


def _varied(board: Board, marks: Ints, values: Floats) -> Floats:
    """Even odds for the best few moves that really differ, each shared with its mirror images."""
    keeps_the_position = (marks[board.symmetries] == marks).all(axis=1)
    first_image = board.symmetries[keeps_the_position].min(axis=0)  # (cells,) stands for them all

    ranked = np.argsort(-values, kind="stable")
    good = ranked[values[ranked] >= np.nanmax(values) - OPENING_GAP]
    different = list(dict.fromkeys(first_image[good]))  # still in ranked order
    is_chosen = np.isin(first_image, different[:OPENING_MOVES])

    images = np.bincount(first_image)[first_image]  # (cells,) how many each has
    odds = is_chosen / images
    return np.asarray(odds / odds.sum())


def among_the_best(values: Floats) -> Floats:
    """Even odds for the moves that are nearly equal to the best."""
    top = np.nanmax(values)
    is_exact = top == 0 or abs(top) > DECISIVE  # a proved draw is exactly 0
    margin = 0 if is_exact else NEARLY_EQUAL
    is_good = values >= top - margin
    return np.asarray(is_good / is_good.sum())
