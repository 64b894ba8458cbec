"""Decide which symbol is an empty cell, and which cell a move means.

The entry `"100020000": {8: 0.5}` can only mean that 0 is empty, because otherwise one side would
have seven marks. The right reading is the one under which the sides have taken turns, and learned
values sit on empty cells.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

import numpy as np

from qttt.agents.columns.entries import OTHER_TABLE, Entries
from qttt.agents.columns.tokens import CELLS, Token
from qttt.agents.evidence import ENOUGH, ODD_SHARE, informative
from qttt.agents.layout import Layout, ambiguous, symbol_name
from qttt.agents.numbering import cells_of
from qttt.agents.orient.decoded import BOARD_3X3, DecodedTable, Doubt
from qttt.agents.refusals import Unreadable, unrecognised
from qttt.arrays import Bools, Ints
from qttt.errors import listed
from qttt.game.board import EMPTY, O, X, lead

USUAL_EMPTY = (" ", "", "-", "_", ".")
CLOSE = 0.005  # two spellings whose shares of misfits are this close are equally good
EXTREME = 0.03  # the share of values at either end that are surely learned, not random starts
BY_CHANCE = 0.4  # of moves on occupied cells: numbers that are no moves come to more


def decode_marks(entries: Entries, given: Layout) -> DecodedTable:
    """Try every spelling that the layout allows, and return the one that fits the rules best."""
    choices = product(
        choices_of_marks(entries.symbols, given),
        _numberings(entries, given),
        _digit_orders(entries, given),
    )
    options = [
        _decoded(entries, replace(given, marks=marks, moves=moves, digits=digits))
        for marks, moves, digits in choices
    ]
    options = _best_fitting(options, list(map(_out_of_turn, options)), 2 * ODD_SHARE)
    if options[0].has_move_values:
        options = _by_empty_cells(options, entries, given)
    options = _best_fitting(options, list(map(_out_of_turn, options)), CLOSE)
    if len(options) > 1:
        raise ambiguous("its spelling cannot be told", [option.layout for option in options])
    table = options[0]
    if entries.numbered and not table.has_move_values and not given.digits:
        why = "The file does not show which end of a state's number is the first cell."
        table = table.with_doubt(Doubt(why, Layout(digits="low")))
    # Only a choice between tables leaves a state with no value.
    return table.drop(np.asarray(np.isnan(table.values).all(axis=1)), OTHER_TABLE)


def choices_of_marks(symbols: tuple[Token, ...], given: Layout) -> list[tuple[Token, ...]]:
    """List the ways to take the symbols as the first mark, the other mark and empty."""
    if given.marks:
        marks = given.marks
        if not set(symbols) <= set(marks):  # between separators, a space is as good as a blank
            marks = tuple({" ": "", "": " "}.get(mark, mark) for mark in marks)  # type: ignore[arg-type]
        if not set(symbols) <= set(marks):
            cause = f"its states are spelled with {listed(map(symbol_name, symbols))}"
            raise Unreadable(cause, "give those as the marks")
        return [marks]
    spare = ("X", "O", "-") if set(symbols) & {"X", "O", *USUAL_EMPTY} else (1.0, 2.0, 0.0)
    symbols = tuple(dict.fromkeys([*symbols, *spare]))[:3]  # a tiny table may lack a mark
    # By custom X comes first, or else 1.
    ordered = sorted(symbols, key=lambda symbol: (symbol != "X", symbol != 1, symbol_name(symbol)))
    choices = []
    for empty in [symbol for symbol in symbols if symbol in USUAL_EMPTY] or ordered:
        others = [symbol for symbol in ordered if symbol != empty]
        choices.append((*others, empty))
    return choices


def _numberings(entries: Entries, given: Layout) -> list[str | None]:
    """List the ways of numbering moves that fit their range."""
    moves = entries.moves
    if not moves.shape[1]:
        return [None]
    if moves.shape[1] == 2:
        fitting = ["row-col", "col-row"] if np.ptp(moves) <= 2 and moves.max() <= 3 else []
    else:
        fits = {"from-0": moves.max() < CELLS, "from-1": moves.min() > 0}
        fitting = [name for name in fits if fits[name]]
    if not fitting or given.moves not in (None, *fitting):
        numbers = "pairs of numbers" if moves.shape[1] == 2 else "numbers"
        described = f"its moves are {numbers} from {moves.min()} to {moves.max()}"
        cause = f"{described}, which does not fit {given.moves or '3x3'}"
        if fitting:
            raise Unreadable(cause, "leave moves= out")
        raise Unreadable(cause)
    return [given.moves] if given.moves else [*fitting]


def _digit_orders(entries: Entries, given: Layout) -> list[str | None]:
    """List which ends of a state's number may be the first cell."""
    if given.digits or not entries.numbered:
        return [given.digits]
    # For values of positions the other end is the board turned round, which no rule can tell.
    return ["high", "low"] if entries.moves.shape[1] else ["high"]


def _decoded(entries: Entries, layout: Layout) -> DecodedTable:
    """Decode the entries under one layout."""
    if entries.moves.shape[1]:
        values = np.full((len(entries.states), CELLS), np.nan)
        values[entries.row, cells_of(entries.moves, layout)] = entries.values
    else:
        values = np.full((len(entries.states), 1), np.nan)
        values[entries.row, 0] = entries.values
    return DecodedTable(
        layout=layout,
        marks=marks_of(entries.states, entries.symbols, layout),
        turns=entries.turns,
        values=values,
        sizes=entries.sizes,
        ledger=entries.ledger,
    )


def marks_of(states: Ints, symbols: tuple[Token, ...], layout: Layout) -> Ints:
    """(states, 9): the marks that the states mean. They are given as places in `symbols`."""
    mark_of = dict(zip(layout.marks or (), (X, O, EMPTY), strict=True))
    marks = np.array([mark_of[symbol] for symbol in symbols], dtype=np.int8)[states]
    return np.asarray(marks[:, ::-1] if layout.digits == "low" else marks)


def _best_fitting(
    options: list[DecodedTable], misfits: list[float], slack: float
) -> list[DecodedTable]:
    """Keep the options whose misfit is within `slack` of the least."""
    limit = np.nanmin(misfits) + slack  # NaN is for an option with no evidence
    return [option for option, misfit in zip(options, misfits, strict=True) if misfit <= limit]


def _out_of_turn(option: DecodedTable) -> float:
    """Return the share of the learned rows in which one side is two or more marks ahead."""
    is_learned = informative(option.values).any(axis=1)
    if not option.has_move_values:  # finished boards may be preset, even those that no game has
        is_learned &= option.rows_in_use
    marks = option.marks[is_learned] if is_learned.any() else option.marks
    return float((abs(lead(marks)) > 1).mean())


def _by_empty_cells(
    options: list[DecodedTable], entries: Entries, given: Layout
) -> list[DecodedTable]:
    """Keep the layouts whose values sit on empty cells. If none does, try reordering the moves."""
    # (options, kinds of evidence): the share of it on occupied cells
    misfits = np.array([[_misfit(each, flags) for flags in _evidence(each)] for each in options])
    for of_one_kind in misfits.T:
        if (of_one_kind <= ODD_SHARE).any():
            return _best_fitting(options, of_one_kind.tolist(), CLOSE)
    if given.cells is None and any(map(_indexes_the_legal_moves, options)):
        cause = "its moves are places in the list of legal moves, and not cells"
        raise unrecognised(cause, "if so, save the cell itself")
    if given.cells is None and (given.moves is None or entries.unordered):
        for option in options:
            for flags in _evidence(option):
                cells = _order_of_cells(option, flags, entries)
                if cells:
                    return [_decoded(entries, replace(option.layout, cells=cells))]
    if given.cells is None and entries.unordered:
        raise Unreadable("which cell each of its named moves is cannot be told", "number them")
    # Where one layout fits, another that is absurd is merely wrong.
    if not any(_misfit(option, _highest(option)) <= ODD_SHARE for option in options):
        for option in options:
            _require_not_absurd(option)
    least = misfits[:, 0].min()
    if given.moves is None and entries.only_moves and least > BY_CHANCE:
        raise unrecognised(f"{least:.0%} of its moves are on occupied cells")
    totals = np.nansum(misfits[:, :-1], axis=1)  # but not of the lowest, which may be penalties
    return _best_fitting(options, totals.tolist(), CLOSE)


def _require_not_absurd(option: DecodedTable) -> None:
    """Refuse a table that prefers an occupied cell every time. No agent plays so; it is misread."""
    learned = next(_evidence(option))
    for flags, kind in ((learned, "learned"), (_highest(option), "highest")):
        if flags.sum() >= ENOUGH and _misfit(option, flags) > 1 - ODD_SHARE:
            occupied = (flags & (option.marks != EMPTY)).sum()
            raise Unreadable(
                f"{occupied:,} of its {flags.sum():,} {kind} values are for moves on occupied "
                "cells, as in a table that is keyed by the board after the move",
                "key it by a copy of the board from before the move",
            )


def _highest(option: DecodedTable) -> Bools:
    """(rows, 9): the values above half of the highest, which stand out from any random start."""
    learned = next(_evidence(option))
    top = option.values[learned].max(initial=0)
    return np.asarray(learned & (option.values > top / 2))


def _indexes_the_legal_moves(option: DecodedTable) -> bool:
    """Whether a row with n empty cells only ever has learned values for its first n moves."""
    known = informative(np.where(option.is_won[:, None], np.nan, option.values))
    past_the_list = np.arange(CELLS) >= (option.marks == EMPTY).sum(axis=1, keepdims=True)
    return bool(known.sum() >= ENOUGH and not (known & past_the_list).any())


def _evidence(option: DecodedTable) -> Iterator[Bools]:
    """Yield sets of values that ought to be on empty cells, each (rows, 9), the broadest first.

    Some learners give occupied cells a penalty, and some start every cell at random. So after all
    the learned values come each row's best, and then the highest and the lowest of the table.
    """
    values = np.where(option.is_won[:, None], np.nan, option.values)
    known = informative(values)
    yield known
    yield known & (values == np.fmax.reduce(values, axis=1, keepdims=True))
    low, high = np.quantile(values[known], [EXTREME, 1 - EXTREME]) if known.any() else (0, 0)
    for flags in (known & (values >= high), known & (values <= low)):
        yield flags if flags.sum() >= ENOUGH else np.zeros_like(flags)


def _misfit(option: DecodedTable, flags: Bools) -> float:
    """Return the share of the flagged values that are on occupied cells, or NaN for none."""
    return float((option.marks != EMPTY)[flags].mean()) if flags.any() else np.nan


def _order_of_cells(option: DecodedTable, flags: Bools, entries: Entries) -> str | None:
    """Match each move with the cell that is empty wherever that move has a value, if possible."""
    occupied = flags.T.astype(int) @ (option.marks != EMPTY)  # (moves, cells)
    fits = occupied <= ODD_SHARE * flags.sum(axis=0)[:, None]
    if flags.sum() < ENOUGH or not fits.any(axis=1).all():
        return None
    possible = [image for image in BOARD_3X3.symmetries if fits[np.arange(CELLS), image].all()]
    is_one_each = (fits.sum(axis=0) == 1).all() and (fits.sum(axis=1) == 1).all()
    order = possible[0] if len(possible) == 1 else fits.argmax(axis=1)
    cells = "".join(str(cell + 1) for cell in order)
    if len(possible) == 1 or (is_one_each and entries.unordered):
        return cells
    if is_one_each:  # unless it is the cells of the state that are out of order
        cause = "its moves are in no usual order of the cells"
        raise ambiguous(cause, [replace(option.layout, cells=cells)])
    if possible:
        raise Unreadable("its moves do not go row by row, and too few show how", "give cells=")
    return None
