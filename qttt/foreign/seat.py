"""Who is to move in each saved position, and for whom a high value is good.

Where one mark leads, the other is to move. So the whole question is about level boards, and the
answer is in the moves that complete a line: a learner rates its own above those it must block.
"""

from dataclasses import replace

import numpy as np

from qttt.arrays import Bools, Floats, Ints
from qttt.foreign.layout import undecided
from qttt.foreign.spelling import BOARD, Spelled, learned
from qttt.game.board import EMPTY, O, X, lead, other, swapped

STRAY = 0.02  # the share of rows that may contradict the rest


def seat(found: Spelled, *, marks_given: bool) -> Spelled:
    """The rows as games that X opened. X is the first player, whatever mark the file gives it."""
    to_move = _tagged(found)
    if not marks_given and _first_mark(found, to_move) == O:
        first, second, empty = found.layout.marks or ()
        layout = replace(found.layout, marks=(second, first, empty))
        found, to_move = replace(found, layout=layout, marks=swapped(found.marks)), swapped(to_move)
    layout = replace(found.layout, seat=found.layout.seat or _seat(found, to_move))
    ahead, always_x = lead(found.marks), layout.seat == "mover"
    if found.values.shape[1] > 1:  # the rows are the positions before a move
        seconds = ahead == (-1 if always_x else 1)
        kept = seconds | ((ahead == 0) & (to_move != O))
    else:  # the positions after one
        seconds = (ahead == 0) & (to_move != (X if always_x else O))
        kept = seconds | (ahead == 1)
    marks = np.where((seconds & always_x)[:, None], swapped(found.marks), found.marks)
    return Spelled(layout, marks[kept], found.tags[kept], found.values[kept])


def _tagged(found: Spelled) -> Ints:
    """(rows,): the side to move, where a mark saved beside the state shows it; else EMPTY."""
    ahead, sides = lead(found.marks), {}
    for tag in (0, 1):
        leads = ahead[(found.tags == tag) & (ahead != 0)]
        if len(leads) and abs(np.sign(leads).mean()) > 1 - 2 * STRAY:
            sides[tag] = O if leads.mean() > 0 else X
    if not sides or not found.tags.any():
        return np.full(len(ahead), EMPTY)
    tag, side = next(iter(sides.items()))
    return np.where(found.tags == tag, side, other(side))


def _in_use(found: Spelled) -> Bools:
    """(rows,): the rows with learned values, or all if there are none."""
    values, marks = found.values, found.marks
    if values.shape[1] > 1:
        values = np.where((marks == EMPTY) & ~_finished(marks)[:, None], values, np.nan)
    rows = np.asarray(learned(values).any(axis=1))
    return rows if rows.any() else ~rows


def _leaders(found: Spelled, rows: Bools) -> list[int]:
    ahead = lead(found.marks[rows])
    counts = {X: (ahead == 1).sum(), O: (ahead == -1).sum()}
    return [side for side, count in counts.items() if count > STRAY * sum(counts.values())]


def _first_mark(found: Spelled, to_move: Ints) -> int:
    used, level = _in_use(found), lead(found.marks) == 0
    leaders, movers = _leaders(found, used), set(to_move[used & level].tolist())
    of_moves = found.values.shape[1] > 1
    if not of_moves and len(leaders) == 2:  # either opens: take the side that values its wins
        wins = [found.values[BOARD.has_line(found.marks == side), 0] for side in (X, O)]
        return O if higher(wins[1], wins[0]) > 0 else X
    if len(leaders) == 1 and (not of_moves or not movers or found.layout.seat):
        return other(leaders[0]) if of_moves and found.layout.seat == "mover" else leaders[0]
    if movers - {EMPTY}:
        return int(max(movers))
    if of_moves:
        verdict = _completes(found, level)
        # A mark that is always the mover must prefer its own lines where it trails, too.
        if len(leaders) == 1 and verdict == (trailing := other(leaders[0])):
            verdict = leaders[0] if _completes(found, ~level) == leaders[0] else trailing
    else:
        verdict = _moves_next(found, level)
        verdict = other(verdict) if verdict and found.layout.seat == "mover" else verdict
    if verdict:
        return verdict
    first, second, empty = found.layout.marks or ()
    if first == "X" and O not in leaders:  # nothing speaks against the custom
        return X
    readings = [
        replace(
            found.layout, marks=marks, seat="mover" if leaders == [other(side)] else "alternate"
        )
        for side, marks in ((X, (first, second, empty)), (O, (second, first, empty)))
    ]
    raise undecided("which mark moves on a level board cannot be told", readings)


def _seat(found: Spelled, to_move: Ints) -> str:
    used, level = _in_use(found), lead(found.marks) == 0
    leaders = _leaders(found, used) or _leaders(found, np.ones(len(used), dtype=bool))
    if found.values.shape[1] > 1:
        ahead = lead(found.marks[used])
        is_mover = leaders == [O] or (ahead == -1).sum() > 0.5 * (ahead == 1).sum()
    else:
        movers = set(to_move[used & level].tolist()) - {EMPTY}
        is_mover = len(leaders) == 2 or (movers or {_moves_next(found, level)}) == {O}
    return "mover" if is_mover else "alternate"


def _completes(found: Spelled, rows: Bools) -> int:
    """The mark whose line-completing moves have the higher values in these rows, or EMPTY."""
    marks, values = found.marks, found.values
    known = learned(np.where(marks == EMPTY, values, np.nan)) & (rows & ~_finished(marks))[:, None]
    for_x, for_o = (BOARD.winning_moves(marks, side) for side in (X, O))
    xs, os = for_x & ~for_o, for_o & ~for_x
    if not (known & xs).any() or not (known & os).any():  # then unlearned values count too
        known = ~np.isnan(values) & (rows & ~_finished(marks))[:, None]
    return (EMPTY, X, O)[higher(values[known & xs], values[known & os], blank=0)]


def _moves_next(found: Spelled, rows: Bools) -> int:
    """For values of positions: the mark to move in these rows, or EMPTY if that does not show."""
    marks, values = found.marks[rows], found.values[rows, 0]
    used = _in_use(found)[rows]
    wins = {side: int((BOARD.has_line(marks == side) & used).sum()) for side in (X, O)}
    if max(wins.values()) > 5 * min(wins.values()):  # the winner has just moved
        return X if wins[O] > wins[X] else O
    # With no finished boards: a line that the mover can complete decides the game.
    for_x, for_o = (BOARD.winning_moves(marks, side).any(axis=1) & used for side in (X, O))
    sizes = abs(values - np.median(values[used])) if used.any() else values
    return (EMPTY, X, O)[higher(sizes[for_x & ~for_o], sizes[for_o & ~for_x])]


def _finished(marks: Ints) -> Bools:
    return np.asarray(BOARD.has_line(marks == X) | BOARD.has_line(marks == O))


def higher(first: Floats, second: Floats, blank: float | None = None) -> int:
    """1 or -1 if the first or the second is higher by more than chance explains, else 0."""
    samples = [sample[np.isfinite(sample)] for sample in (first, second)]
    if blank is not None:
        samples = [sample if len(sample) else np.array([blank]) for sample in samples]
    if not all(map(len, samples)):
        return 0
    gap = samples[0].mean() - samples[1].mean()
    noise = np.sqrt(sum(sample.var() / len(sample) for sample in samples))
    return int(np.sign(gap)) if abs(gap) > 2 * noise + 1e-12 else 0
