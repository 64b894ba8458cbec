"""Who is to move in each saved position.

Where one mark leads, the other is to move. So the whole question is about level boards, and the
answer is in the moves that complete a line: the mover's own stand out, whatever their sign.
"""

from dataclasses import replace

import numpy as np

from qttt.arrays import Bools, Floats, Ints
from qttt.game.board import EMPTY, O, X, lead, other, swapped
from qttt.sources.foreign.layout import undecided
from qttt.sources.foreign.rows import BOARD, SURE, Spelled, correlation, higher
from qttt.sources.foreign.states import STRAY
from qttt.words import counted

CLEARLY = 1.4  # times as closely as the other mark's, a mover's wins go with the values
MOSTLY = 5  # times as many, of the won level boards, are those of the side that moves second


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
    if movers - {EMPTY}:
        return int(max(movers))
    if mover := _level_mover(found):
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


def _seat(found: Spelled, to_move: Ints) -> str:
    used, ahead = _in_use(found), lead(found.marks)
    leaders = _leaders(found, used) or _leaders(found, np.ones(len(used), dtype=bool))
    if found.of_moves:
        is_mover = leaders == [O] or 2 * (ahead[used] == -1).sum() > (ahead[used] == 1).sum()
    else:
        movers = set(to_move[used & (ahead == 0)].tolist()) - {EMPTY}
        is_mover = len(leaders) == 2 or (movers or {_level_mover(found)}) == {O}
    return "mover" if is_mover else "alternate"


def _level_mover(found: Spelled) -> int:
    """The mark to move on the level boards, or EMPTY if that does not show."""
    used, ahead = _in_use(found), lead(found.marks)
    if not found.of_moves:
        return _mover_by_positions(found.keeping(ahead == 0))
    mover = _mover_by_moves(found.keeping(used & (ahead == 0)))
    # Some agents make more of a block than of a win. Where a mark leads, that shows.
    for leader, rows in ((X, ahead == 1), (O, ahead == -1)):
        if mover and _mover_by_moves(found.keeping(used & rows)) == leader:
            return other(mover)
    return mover


def _mover_by_moves(found: Spelled) -> int:
    """The mark whose line-completing moves go best with the values."""
    legal = found.legal & (found.legal.sum(axis=1) > 1)[:, None]

    def beside_its_row(numbers: Floats | Bools) -> Floats:
        """(legal moves,): late positions have both more wins and more extreme values."""
        means = np.where(legal, numbers, 0).sum(axis=1) / legal.sum(axis=1).clip(min=1)
        return np.asarray((numbers - means[:, None])[legal])

    values = beside_its_row(np.where(np.isfinite(found.values), found.values, 0))
    fits = {
        side: correlation(values, beside_its_row(BOARD.winning_moves(found.marks, side)))
        for side in (X, O)
    }
    best = max(fits, key=lambda side: abs(fits[side]))
    chance = SURE / np.sqrt(max(1, len(values)))  # of a correlation
    if abs(fits[best]) > max(chance, CLEARLY * abs(fits[other(best)])):
        return best
    if abs(fits[X] - fits[O]) <= chance * np.sqrt(2):
        return EMPTY
    return X if fits[X] > fits[O] else O  # a learner rates its own wins above its blocks


def _mover_by_positions(found: Spelled) -> int:
    """A winner has just moved. And where both marks could win at once, only the mover will."""
    marks, values = found.marks, found.values[:, 0]
    wins = {side: int((BOARD.has_line(marks == side) & found.known).sum()) for side in (X, O)}
    if max(wins.values()) > MOSTLY * min(wins.values()):
        return X if wins[O] > wins[X] else O
    can = {s: BOARD.winning_moves(marks, s).any(axis=1) & ~found.is_won for s in (X, O)}
    both = values[can[X] & can[O]]
    alone = {side: values[can[side] & ~can[other(side)]] for side in (X, O)}
    if not all(map(len, (both, *alone.values()))):
        return EMPTY
    gaps = {side: abs(both.mean() - alone[side].mean()) for side in (X, O)}
    mover = min(gaps, key=gaps.__getitem__)
    is_clear = gaps[other(mover)] > CLEARLY * gaps[mover] and higher(both, alone[other(mover)])
    return mover if is_clear else EMPTY
