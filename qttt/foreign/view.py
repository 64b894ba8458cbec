"""For whom a high value is good, and from values of positions to values of moves."""

from dataclasses import replace

import numpy as np

from qttt.arrays import Floats, Ints
from qttt.foreign.atoms import CELLS
from qttt.foreign.layout import undecided
from qttt.foreign.parts import ARRANGEMENTS
from qttt.foreign.seat import higher
from qttt.foreign.spelling import BOARD, Spelled, learned
from qttt.game.board import EMPTY, O, X, lead, other, sides_to_move
from qttt.game.keys import decode, encode, place_values

# What turns a saved value into the mover's own, for a move of X and for one of O.
SIGNS = {"mover": (1, 1), "x": (1, -1), "o": (-1, 1), "next": (-1, -1)}


def of_moves(found: Spelled) -> Spelled:
    """With a value for each move, as saved, and with the view settled."""
    of_positions = found.values.shape[1] == 1
    view = found.layout.view or (_view_of_positions if of_positions else _view_of_moves)(found)
    layout = replace(found.layout, view=view)
    if not of_positions:
        return replace(found, layout=layout)
    every = decode(np.arange(ARRANGEMENTS), CELLS)
    movers = sides_to_move(every)
    marks = every[np.isin(lead(every), (0, 1)) & ~BOARD.has_line(every == movers[:, None])]
    values = _after_each_move(marks, found.marks, found.values[:, 0])
    rows = ~np.isnan(values).all(axis=1)
    return _with_wins(Spelled(layout, marks[rows], np.zeros(rows.sum(), dtype=int), values[rows]))


def for_the_mover(values: Floats, marks: Ints, view: str) -> Floats:
    return np.asarray(values * np.where(sides_to_move(marks) == X, *SIGNS[view])[:, None] + 0.0)


def _with_wins(found: Spelled) -> Spelled:
    """If every won board has one value, the program scores them by rule, seen before or not."""
    marks, values = found.marks, found.values.copy()
    wins = BOARD.winning_moves(marks, sides_to_move(marks)) & BOARD.in_play(marks)[:, None]
    by_side = (wins & (sides_to_move(marks) == side)[:, None] for side in (X, O))
    saved = [(own, seen) for own in by_side if len(seen := values[own & ~np.isnan(values)])]
    is_fixed = bool(saved) and all(len(seen) >= 20 and not np.ptp(seen) for _, seen in saved)
    layout = replace(found.layout, wins=found.layout.wins or ("fixed" if is_fixed else "learned"))
    for own, seen in saved if layout.wins == "fixed" else ():
        values[own & np.isnan(values)] = np.median(seen)
    return replace(found, layout=layout, values=values)


def _after_each_move(marks: Ints, saved: Ints, values: Floats) -> Floats:
    """(positions, 9): the value of the saved position that each legal move leads to."""
    by_key = np.full(ARRANGEMENTS, np.nan)
    by_key[encode(saved)] = values
    added = sides_to_move(marks)[:, None] * place_values(CELLS) * (marks == EMPTY)
    return np.where(marks == EMPTY, by_key[encode(marks)[:, None] + added], np.nan)


def _view_of_positions(found: Spelled) -> str:
    """Going by the finished boards or, without any, by those that the opponent can finish."""
    signs = []
    for side in (X, O):
        rows = sides_to_move(found.marks) == other(side)  # this side has just moved
        marks, values = found.marks[rows], found.values[rows, 0]
        won = BOARD.has_line(marks == side)
        lost = BOARD.winning_moves(marks, other(side)).any(axis=1) & ~won
        has_wins = (learned(found.values)[rows, 0] & won).any()
        good = won if has_wins else ~lost & ~won
        signs.append(higher(values[good], values[~won if has_wins else lost]))
    if not any(signs):
        readings = [replace(found.layout, view=view) for view in ("mover", "x")]
        raise undecided("for whom a high value is good cannot be told", readings)
    both = (signs[0] or signs[1], signs[1] or signs[0])
    return next(view for view, pair in SIGNS.items() if pair == both)


def _view_of_moves(found: Spelled) -> str:
    """The mover's, unless one side's wins are low and the other side expects it to minimise.

    Low wins alone may be a flipped sign, which is a bug to show and not a view to adopt.
    """
    rows = BOARD.in_play(found.marks)
    marks = found.marks[rows]
    values = np.where(marks == EMPTY, found.values[rows], np.nan)
    sides, known = sides_to_move(marks), learned(values)
    wins = BOARD.winning_moves(marks, sides)
    for side, view in ((O, "x"), (X, "o")):
        own = known & (sides == side)[:, None]
        if higher(values[own & wins], values[own & ~wins]) < 0:
            fits = []
            for pick in (np.fmin, np.fmax):
                later = _after_each_move(marks, marks, pick.reduce(values, axis=1))
                pairs = known & (sides != side)[:, None] & np.isfinite(later)
                a, b = (
                    array[pairs] - array[pairs].mean() if pairs.any() else array[pairs]
                    for array in (values, later)
                )
                fits.append(a @ b / (np.linalg.norm(a) * np.linalg.norm(b) or 1))
            theirs = known & (sides != side)[:, None]
            if fits[0] > fits[1] and higher(values[theirs & wins], values[theirs & ~wins]) > 0:
                return view
    return "mover"
