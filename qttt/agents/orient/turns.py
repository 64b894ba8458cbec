"""Decide which side is to move in each saved position, and rewrite all as games that X opened.

Where one mark leads, the other is to move: in `1,2,1,0,0,0,0,0,0` it is 2. So the only question is
who moves on the boards with equal numbers of both marks. The layout's `seat` records whether the
marks alternate, or one of them always stands for the side to move.
"""

from dataclasses import replace

import numpy as np

from qttt.agents.evidence import ODD_SHARE
from qttt.agents.filler import informative
from qttt.agents.layout import ambiguous
from qttt.agents.orient.decoded import BOARD_3X3, DecodedTable
from qttt.agents.orient.equal_counts import mover_at_equal_counts
from qttt.arrays import Bools, Ints, correlation
from qttt.game.board import EMPTY, O, X, lead, other, swapped
from qttt.words import counted


def settle_turns(table: DecodedTable, *, marks_given: bool) -> DecodedTable:
    """Return the rows as games that X opened. X is the first player, whatever its mark was."""
    to_move = _by_saved_turn(table)
    if not marks_given and _first_mark(table, to_move) == O:
        first, second, empty = table.layout.marks or ()
        table = replace(table.with_layout(marks=(second, first, empty)), marks=swapped(table.marks))
        to_move = swapped(to_move)
    table = table.with_layout(seat=table.layout.seat or _seat_of(table, to_move))
    ahead, always_x = lead(table.marks), table.layout.seat == "mover"
    if table.has_move_values:  # the rows are the positions before a move
        seconds = (ahead == -1) & (to_move != O) if always_x else (ahead == 1) & (to_move != X)
        kept = seconds | ((ahead == 0) & (to_move != O))
    else:  # the positions after one
        seconds = (ahead == 0) & (to_move != (X if always_x else O))
        kept = seconds | ((ahead == 1) & (to_move != X))
    if count := int((table.learned_rows & ~kept).sum()):
        rows = f"{counted(count, 'learned row')} of other turns, or of games that cannot happen"
        table = replace(table, left_out=(*table.left_out, rows))
    marks = np.where((seconds & always_x)[:, None], swapped(table.marks), table.marks)
    return replace(table, marks=marks).select(kept)


def _rows_in_use(table: DecodedTable) -> Bools:
    """(rows,): flag the rows with learned values, or all rows if there are none."""
    rows = table.learned_rows
    return rows if rows.any() else ~rows


def _by_saved_turn(table: DecodedTable) -> Ints:
    """(rows,): the side to move, if a mark saved beside the state shows it, and else EMPTY."""
    ahead = np.where(_rows_in_use(table), lead(table.marks), 0)
    for turn in (0, 1) if table.turns.any() else ():
        leaders = np.sign(ahead[(table.turns == turn) & (ahead != 0)])
        if len(leaders) and abs(leaders.mean()) > 1 - 2 * ODD_SHARE:
            side = O if leaders.mean() > 0 else X
            return np.where(table.turns == turn, side, other(side))
    return np.full(len(ahead), EMPTY)


def _leaders(table: DecodedTable, rows: Bools) -> list[int]:
    """List the marks that are one ahead in more than a stray few of these rows."""
    ahead = lead(table.marks[rows])
    counts = {X: (ahead == 1).sum(), O: (ahead == -1).sum()}
    return [side for side, count in counts.items() if count > ODD_SHARE * sum(counts.values())]


def _first_mark(table: DecodedTable, to_move: Ints) -> int:
    """Find the mark that opens or, in the seat `mover`, the mark that is always the mover."""
    used, is_equal = _rows_in_use(table), lead(table.marks) == 0
    leaders = _leaders(table, used)
    movers = set(to_move[used & is_equal].tolist())
    always_one = table.layout.seat == "mover"
    if (
        not table.has_move_values and len(leaders) == 2
    ):  # either opens: take the side that values wins
        wins = [
            correlation(table.values[:, 0], BOARD_3X3.has_line(table.marks == s)) for s in (X, O)
        ]
        return O if wins[1] > wins[0] else X
    if len(leaders) == 1 and (not table.has_move_values or not movers or table.layout.seat):
        return other(leaders[0]) if table.has_move_values and always_one else leaders[0]
    if just_moved := _mark_under_the_values(table):
        return leaders[0] if leaders else other(just_moved)
    if movers - {EMPTY}:
        return int(max(movers))
    if mover := mover_at_equal_counts(table, used):
        return other(mover) if always_one and not table.has_move_values else mover
    first, second, empty = table.layout.marks or ()
    if first == "X" and O not in leaders:  # nothing speaks against the custom
        return X
    seats = {side: "mover" if leaders == [other(side)] else "alternate" for side in (X, O)}
    readings = [
        replace(table.layout, marks=(first, second, empty), seat=seats[X]),
        replace(table.layout, marks=(second, first, empty), seat=seats[O]),
    ]
    raise ambiguous("which mark moves when both have as many on the board cannot be told", readings)


def _mark_under_the_values(table: DecodedTable) -> int:
    """Find the mark that has just moved, if boards were stored after the move; else EMPTY.

    The largest values then lie on occupied cells, under that mark.
    """
    known = informative(table.values) & table.has_move_values
    sizes = np.where(known, abs(table.values), 0)
    large = sizes > sizes.max(initial=0) / 2
    if len(np.unique(sizes[large])) < 2 or (large & table.legal).any():
        return EMPTY
    under = [(large & (table.marks == side)).any(axis=1) for side in (X, O)]
    if (under[0] & under[1]).any():  # a penalty, on every occupied cell
        return EMPTY
    return int(np.bincount(table.marks[large]).argmax())


def _seat_of(table: DecodedTable, to_move: Ints) -> str:
    """Decide whether the marks alternate, or the first mark is always the mover."""
    used, ahead = _rows_in_use(table), lead(table.marks)
    leaders = _leaders(table, used) or _leaders(table, np.ones(len(used), dtype=bool))
    if table.has_move_values:
        is_mover = leaders == [O] or 2 * (ahead[used] == -1).sum() > (ahead[used] == 1).sum()
    else:
        movers = set(to_move[used & (ahead == 0)].tolist()) - {EMPTY}
        is_mover = len(leaders) == 2 or (movers or {mover_at_equal_counts(table, used)}) == {O}
    return "mover" if is_mover else "alternate"
