"""Which symbol is an empty cell, and which cell a move means.

The right spelling is the one under which the sides have taken turns, and learned values sit on
empty cells.
"""

from dataclasses import dataclass, replace
from itertools import permutations, product

import numpy as np

from qttt.arrays import Bools, Floats, Ints
from qttt.errors import InputError
from qttt.foreign.atoms import CELLS, Atom
from qttt.foreign.layout import Layout, spelled, undecided
from qttt.foreign.shape import Entries
from qttt.game.board import EMPTY, Board, O, X, lead
from qttt.game.keys import encode
from qttt.words import listed

BOARD = Board()
USUAL_EMPTY = (" ", "", "-", "_", ".")
CLOSE = 0.005  # two spellings whose shares of misfits are this close are equally good


@dataclass(frozen=True)
class Spelled:
    """Until the seat is known, X and O are just the first and second of `layout.marks`."""

    layout: Layout
    marks: Ints  # (rows, 9)
    tags: Ints  # (rows,)
    values: Floats  # (rows, 9) of moves, or (rows, 1) of the positions; NaN where none is saved


def spell(entries: Entries, given: Layout) -> Spelled:
    choices = product(_marks(entries, given), _numberings(entries, given), _ends(entries, given))
    options = [
        _spelled(entries, replace(given, marks=marks, moves=moves, digits=digits))
        for marks, moves, digits in choices
    ]
    misfits = list(map(_misfit, options))
    ranked = sorted(range(len(options)), key=misfits.__getitem__)
    rivals = [options[n] for n in ranked if misfits[n] <= misfits[ranked[0]] + CLOSE]
    if len(rivals) > 1:
        raise undecided("its spelling cannot be told", [rival.layout for rival in rivals[:3]])
    return _with_images(rivals[0])


def learned(values: Floats) -> Bools:
    """The values that differ from the one that the table seems to have started with."""
    saved = np.isfinite(values)
    distinct, counts = np.unique(values[saved], return_counts=True)
    is_common = len(counts) and counts.max() > max(20, 0.3 * counts.sum())
    return np.asarray(saved & (values != (distinct[counts.argmax()] if is_common else 0)))


def _marks(entries: Entries, given: Layout) -> list[tuple[Atom, ...]]:
    symbols = entries.symbols
    if given.marks:
        if not set(symbols) <= set(given.marks):
            raise InputError(f"its states are spelled with {listed(map(spelled, symbols))}")
        return [given.marks]
    spare = ("X", "O", "-") if set(symbols) & {"X", "O", *USUAL_EMPTY} else (1.0, 2.0, 0.0)
    symbols = tuple(dict.fromkeys([*symbols, *spare]))[:3]  # a tiny table may lack a mark
    ordered = sorted(symbols, key=lambda s: (s != "X", s != 1, spelled(s)))
    empties = [symbol for symbol in symbols if symbol in USUAL_EMPTY] or ordered
    return [(*(s for s in ordered if s != empty), empty) for empty in empties]


def _numberings(entries: Entries, given: Layout) -> list[str | None]:
    moves = entries.moves
    if not moves.shape[1] or not len(moves):
        return [None]
    if moves.shape[1] == 2:
        fitting = ["row-col", "col-row"] if np.ptp(moves) <= 2 else []
    else:
        fitting = ["from-0"] * int(moves.max() < CELLS) + ["from-1"] * int(moves.min() > 0)
    if not fitting or given.moves not in (None, *fitting):
        numbered = (
            f"{'pairs of ' * (moves.shape[1] - 1)}numbers from {moves.min()} to {moves.max()}"
        )
        raise InputError(f"its moves are {numbered}, which does not fit {given.moves or '3x3'}")
    return [given.moves] if given.moves else [*fitting]


def _ends(entries: Entries, given: Layout) -> list[str | None]:
    if given.digits or not entries.numbered:
        return [given.digits]
    # For values of positions the other end is the board turned round, which no rule can tell.
    return ["high", "low"] if entries.moves.shape[1] else ["high"]


def _spelled(entries: Entries, layout: Layout) -> Spelled:
    mark_of = dict(zip(layout.marks or (), (X, O, EMPTY), strict=True))
    marks = np.array([mark_of[symbol] for symbol in entries.symbols], dtype=np.int8)[entries.states]
    moves = entries.moves
    if moves.shape[1] == 2 and len(moves):
        cells = (moves - (moves.max() == 3)) @ ([3, 1] if layout.moves == "row-col" else [1, 3])
    else:
        cells = moves.sum(axis=1) - (layout.moves == "from-1")
    values = np.full((len(marks), CELLS if moves.shape[1] else 1), np.nan)
    values[entries.row, cells] = entries.values
    if not np.array_equal(values[entries.row, cells], entries.values, equal_nan=True):
        raise InputError("it has two different values for one state and move")
    return Spelled(layout, marks[:, :: -1 if layout.digits == "low" else 1], entries.tags, values)


def _misfit(option: Spelled) -> float:
    known = learned(option.values)
    rows = known.any(axis=1) if known.any() else np.isfinite(option.values).any(axis=1)
    if not rows.any():
        raise InputError("it has states, and no values")
    marks, values, known = option.marks[rows], option.values[rows], known[rows]
    out_of_turn = float((abs(lead(marks)) > 1).mean())
    if values.shape[1] == 1:
        return out_of_turn
    # Some learners give occupied cells a penalty, but none makes one its best move on purpose.
    top = known & (values == np.fmax.reduce(values, axis=1, keepdims=True))
    shares = ((flags & (marks != EMPTY)).sum() / max(1, flags.sum()) for flags in (known, top))
    return out_of_turn + float(sum(shares))


def _with_images(found: Spelled) -> Spelled:
    """Write out the rotations and reflections, if only the least image of each is saved."""
    images = found.marks[:, BOARD.symmetries]  # (rows, symmetries, 9)
    symmetry = found.layout.symmetry
    if symmetry is None:
        rows = learned(found.values).any(axis=1)
        orders = (np.array(order)[images[rows]] for order in permutations(range(3)))
        keys = (encode(ranks[..., ::step]) for ranks in orders for step in (1, -1))
        is_least = rows.sum() >= 30 and any(not key.argmin(axis=1).any() for key in keys)
        symmetry = "yes" if is_least else "no"
    layout = replace(found.layout, symmetry=symmetry)
    if symmetry == "no":
        return replace(found, layout=layout)
    count, values = len(BOARD.symmetries), found.values
    turned = (
        values[:, BOARD.symmetries] if values.shape[1] > 1 else np.repeat(values[:, None], count, 1)
    )
    marks, values = np.vstack(list(images.swapaxes(0, 1))), np.vstack(list(turned.swapaxes(0, 1)))
    tags = np.tile(found.tags, count)
    # A row with learned values stands before one without, and a saved row before an image.
    order = np.argsort(~learned(values).any(axis=1), kind="stable")
    kept = order[np.unique((2 * encode(marks) + tags)[order], return_index=True)[1]]
    return Spelled(layout, marks[kept], tags[kept], values[kept])
