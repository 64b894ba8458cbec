"""Turn values of positions into values of moves.

A move is worth what the position after it is. If `x--------` has the value 0.6, then so does cell 1
of the empty board. Many programs do not save finished boards, and score those by rule.
"""

from dataclasses import replace

import numpy as np

from qttt.agents.files.tokens import CELLS
from qttt.agents.left_out import IMPOSSIBLE, NO_MOVE_TO_IT, OTHER_SIDE
from qttt.agents.orient.decoded import BOARD_3X3, DecodedTable
from qttt.agents.orient.direction import (
    EVERY_BOARD,
    after_each_move,
    for_the_mover,
    just_moved,
    settle_view,
    winning_moves,
)
from qttt.game.board import EMPTY, SIDES, O, X, lead, sides_to_move

EQUAL_WINS = 20  # wins that all have one value, before that is taken for a rule and not chance


def as_move_values(positions: DecodedTable) -> DecodedTable:
    """Return a table with a value for each move, and with its view settled."""
    positions = _with_unused_booked(positions)
    movers = sides_to_move(EVERY_BOARD)
    rows = np.isin(lead(EVERY_BOARD), (0, 1)) & ~BOARD_3X3.has_line(movers[:, None] == EVERY_BOARD)
    marks = EVERY_BOARD[rows & np.isin(movers, just_moved(positions))]
    values = after_each_move(marks, positions.marks, positions.values[:, 0])
    zeros = np.zeros(len(marks), dtype=int)  # the entries are accounted for by now
    moves = replace(positions, marks=marks, turns=zeros, values=values, sizes=zeros)
    moves = settle_view(moves, positions)
    if positions.layout.wins != "learned" and _is_memo(positions):
        moves = _with_endings(moves)
    return _with_wins(moves.select(np.flatnonzero(~np.isnan(moves.values).all(axis=1))))


def _with_unused_booked(table: DecodedTable) -> DecodedTable:
    """Count as left out the positions that no move of a judged side leads to."""
    movers = just_moved(table)
    table = table.book(movers == EMPTY, NO_MOVE_TO_IT)
    if table.layout.side in SIDES:
        table = table.book(movers != SIDES[table.layout.side], OTHER_SIDE)
    # Taking back one of the last mover's marks must give a game that was still going.
    without_one = table.marks[:, None] * ~np.eye(CELLS, dtype=bool)  # (rows, cells, cells)
    was_going = BOARD_3X3.in_play(without_one.reshape(-1, CELLS)).reshape(-1, CELLS)
    is_reached = (was_going & (table.marks == movers[:, None])).any(axis=1)
    return table.book(~is_reached, IMPOSSIBLE)


def _is_memo(table: DecodedTable) -> bool:
    """Whether this is a minimax memo: no won boards, and at each depth all wins alike."""
    at_hand = winning_moves(table.marks).any(axis=1)
    depths = np.count_nonzero(table.marks[at_hand], axis=1)
    pairs = set(zip(depths.tolist(), table.values[at_hand, 0].tolist(), strict=True))
    is_exact = len(pairs) == len(set(depths.tolist())) and np.ptp(table.values) > 0
    return bool(is_exact and at_hand.sum() >= EQUAL_WINS and not table.is_won.any())


def _with_endings(table: DecodedTable) -> DecodedTable:
    """Score the moves that end a game by rule: a win gets the best value, and a draw 0."""
    view, marks = table.layout.view or "mover", table.marks
    own = for_the_mover(table.values, marks, view)
    best = np.nanmax(abs(own))
    is_last = table.legal & (table.legal.sum(axis=1) == 1)[:, None]
    own = np.where(winning_moves(marks), best, np.where(is_last, 0, own))
    return replace(table.with_layout(wins="fixed"), values=for_the_mover(own, marks, view))


def _with_wins(table: DecodedTable) -> DecodedTable:
    """If every saved won board has the same value, give it to the won boards that are not saved."""
    marks, values = table.marks, table.values.copy()
    by_side = (winning_moves(marks) & (sides_to_move(marks) == side)[:, None] for side in (X, O))
    saved = [(own, seen) for own in by_side if len(seen := values[own & ~np.isnan(values)])]
    is_fixed = bool(saved) and all(
        len(seen) >= EQUAL_WINS and not np.ptp(seen) for _, seen in saved
    )
    wins = table.layout.wins or ("fixed" if is_fixed else "learned")
    for own, seen in saved if wins == "fixed" else ():
        values[own & np.isnan(values)] = np.median(seen)
    return replace(table.with_layout(wins=wins), values=values)
