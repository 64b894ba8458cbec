"""Refuse things that are laid out like a table of values, and are not one.

`{"---------": [812, 790, 805, ...], ...}` may be an agent that plays by counters, as MENACE does.
But if its winning moves have no more than its other moves, it only counts visits.
"""

import numpy as np

from qttt.agents.columns.values import FEW, are_counts
from qttt.agents.evidence import ENOUGH, SIGNIFICANT
from qttt.agents.orient.decoded import BOARD_3X3, DecodedTable
from qttt.agents.orient.equal_counts import line_correlations
from qttt.agents.refusals import Unreadable
from qttt.arrays import correlation
from qttt.game.board import EMPTY, O, X

SHORTEST_GAME = 5  # moves: every game passes through each depth below this
SHORTEST_LOG = 3  # positions, which is one side's share of the shortest game


def require_an_agent(table: DecodedTable) -> None:
    """Giving the layout a view says that the numbers are values, whatever they look like."""
    if table.layout.view:
        return
    if _is_one_game(table):
        raise Unreadable("it holds the moves of one game, and no table", "save the agent's table")
    values = table.values[np.isfinite(table.values)]
    if len(np.unique(values)) <= FEW or len(values) < ENOUGH or not are_counts(values):
        return
    advice = "save the values, or if the agent does play by these, give the layout view=mover"
    if len(np.unique(values)) == len(values) > values.max() - values.min():
        raise Unreadable("it gives each state an index, and no value", advice)
    if _counts_every_game(table) or not _knows_of_lines(table):
        raise Unreadable("it seems to hold counts of visits, and not values", advice)


def _is_one_game(table: DecodedTable) -> bool:
    """Whether each row has one move, and its position follows from the one before."""
    if not SHORTEST_LOG <= len(table.marks) <= BOARD_3X3.cells + 1:
        return False
    marks = table.marks[np.argsort(np.count_nonzero(table.marks, axis=1))]
    follows = ((marks[:-1] == marks[1:]) | (marks[:-1] == EMPTY)).all()
    return bool(follows and ((~np.isnan(table.values)).sum(axis=1) == 1).all())


def _counts_every_game(table: DecodedTable) -> bool:
    """Whether the numbers have the same sum at each early depth, as counts of games must."""
    depths = np.count_nonzero(table.marks, axis=1)
    sums = np.bincount(depths, np.where(np.isfinite(table.values), table.values, 0).sum(axis=1))
    early = sums[:SHORTEST_GAME][sums[:SHORTEST_GAME] > 0]
    return len(np.unique(early)) < len(early)


def _knows_of_lines(table: DecodedTable) -> bool:
    """Whether the numbers go with either mark's lines by more than chance would explain."""
    if table.has_move_values:
        by_mark, count = line_correlations(table)
        fits = list(by_mark.values())
    else:
        lines = [BOARD_3X3.has_line(table.marks == side) for side in (X, O)]
        lines += [
            np.asarray(BOARD_3X3.winning_moves(table.marks, side).any(axis=1)) for side in (X, O)
        ]
        fits, count = [correlation(table.values[:, 0], each) for each in lines], len(table.marks)
    return bool(max(map(abs, fits)) > SIGNIFICANT / np.sqrt(max(1, count)))
