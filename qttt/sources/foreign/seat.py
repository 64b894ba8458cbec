"""Who is to move in each saved position.

Where one mark leads, the other is to move. So the whole question is about level boards.
"""

from dataclasses import replace

import numpy as np

from qttt.arrays import Bools, Ints, correlation
from qttt.game.board import EMPTY, O, X, lead, other, swapped
from qttt.sources.foreign.layout import undecided
from qttt.sources.foreign.mover import level_mover
from qttt.sources.foreign.rows import BOARD, Spelled
from qttt.sources.foreign.states import STRAY
from qttt.sources.foreign.values import learned
from qttt.words import counted


def seat(found: Spelled, *, marks_given: bool) -> Spelled:
    """The rows as games that X opened. X is the first player, whatever mark the file gives it."""
    to_move = _by_saved_turn(found)
    if not marks_given and _first_mark(found, to_move) == O:
        first, second, empty = found.layout.marks or ()
        found = replace(found.read_as(marks=(second, first, empty)), marks=swapped(found.marks))
        to_move = swapped(to_move)
    found = found.read_as(seat=found.layout.seat or _seat(found, to_move))
    ahead, always_x = lead(found.marks), found.layout.seat == "mover"
    if found.of_moves:  # the rows are the positions before a move
        seconds = (ahead == -1) & (to_move != O) if always_x else (ahead == 1) & (to_move != X)
        kept = seconds | ((ahead == 0) & (to_move != O))
    else:  # the positions after one
        seconds = (ahead == 0) & (to_move != (X if always_x else O))
        kept = seconds | ((ahead == 1) & (to_move != X))
    if count := int((found.known & ~kept).sum()):
        rows = f"{counted(count, 'learned row')} of other turns, or of games that cannot happen"
        found = replace(found, left_out=(*found.left_out, rows))
    marks = np.where((seconds & always_x)[:, None], swapped(found.marks), found.marks)
    return replace(found, marks=marks).keeping(kept)


def _in_use(found: Spelled) -> Bools:
    """(rows,): the rows with learned values, or all if there are none."""
    rows = found.known
    return rows if rows.any() else ~rows


def _by_saved_turn(found: Spelled) -> Ints:
    """(rows,): the side to move, where a mark saved beside the state shows it; else EMPTY."""
    ahead = np.where(_in_use(found), lead(found.marks), 0)
    for turn in (0, 1) if found.turns.any() else ():
        leads = np.sign(ahead[(found.turns == turn) & (ahead != 0)])
        if len(leads) and abs(leads.mean()) > 1 - 2 * STRAY:
            side = O if leads.mean() > 0 else X
            return np.where(found.turns == turn, side, other(side))
    return np.full(len(ahead), EMPTY)


def _leaders(found: Spelled, rows: Bools) -> list[int]:
    ahead = lead(found.marks[rows])
    counts = {X: (ahead == 1).sum(), O: (ahead == -1).sum()}
    return [side for side, count in counts.items() if count > STRAY * sum(counts.values())]


def _first_mark(found: Spelled, to_move: Ints) -> int:
    """The mark that opens or, in the seat `mover`, the one that is always the mover."""
    used, level = _in_use(found), lead(found.marks) == 0
    leaders = _leaders(found, used)
    movers = set(to_move[used & level].tolist())
    always_one = found.layout.seat == "mover"
    if not found.of_moves and len(leaders) == 2:  # either opens: take the side that values wins
        wins = [correlation(found.values[:, 0], BOARD.has_line(found.marks == s)) for s in (X, O)]
        return O if wins[1] > wins[0] else X
    if len(leaders) == 1 and (not found.of_moves or not movers or found.layout.seat):
        return other(leaders[0]) if found.of_moves and always_one else leaders[0]
    if just_moved := _mark_under_the_values(found):
        return leaders[0] if leaders else other(just_moved)
    if movers - {EMPTY}:
        return int(max(movers))
    if mover := level_mover(found, used):
        return other(mover) if always_one and not found.of_moves else mover
    first, second, empty = found.layout.marks or ()
    if first == "X" and O not in leaders:  # nothing speaks against the custom
        return X
    seats = {side: "mover" if leaders == [other(side)] else "alternate" for side in (X, O)}
    readings = [
        replace(found.layout, marks=(first, second, empty), seat=seats[X]),
        replace(found.layout, marks=(second, first, empty), seat=seats[O]),
    ]
    raise undecided("which mark moves on a level board cannot be told", readings)


def _mark_under_the_values(found: Spelled) -> int:
    """Where the board was stored after the move, the mark under the largest values; or EMPTY."""
    known = learned(found.values) & found.of_moves
    sizes = np.where(known, abs(found.values), 0)
    large = sizes > sizes.max(initial=0) / 2
    if len(np.unique(sizes[large])) < 2 or (large & found.legal).any():
        return EMPTY
    under = [(large & (found.marks == side)).any(axis=1) for side in (X, O)]
    if (under[0] & under[1]).any():  # a penalty, on every occupied cell
        return EMPTY
    return int(np.bincount(found.marks[large]).argmax())


def _seat(found: Spelled, to_move: Ints) -> str:
    used, ahead = _in_use(found), lead(found.marks)
    leaders = _leaders(found, used) or _leaders(found, np.ones(len(used), dtype=bool))
    if found.of_moves:
        is_mover = leaders == [O] or 2 * (ahead[used] == -1).sum() > (ahead[used] == 1).sum()
    else:
        movers = set(to_move[used & (ahead == 0)].tolist()) - {EMPTY}
        is_mover = len(leaders) == 2 or (movers or {level_mover(found, used)}) == {O}
    return "mover" if is_mover else "alternate"
