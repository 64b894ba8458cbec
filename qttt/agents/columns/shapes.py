"""Work out how the columns beside the state give its moves and their values.

These two rows of text have different shapes, and both give move 4 the value 0.5:

    X--------, 4, 0.5                             an entry for each move
    X--------, 0, 0, 0, 0, 0.5, 0, 0, 0, 0        nine values

Each recogniser knows one shape, and returns None for the rest.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import NoReturn

import numpy as np

from qttt.agents.columns.grid import BLANKS, MAX_COLUMNS, Column, Field
from qttt.agents.columns.moves import (
    SEVERAL,
    Group,
    Moves,
    choose_values,
    matrix_of,
    may_be_values,
    moves_in,
    narrowed_down,
)
from qttt.agents.columns.states import States
from qttt.agents.columns.tokens import CELLS
from qttt.agents.evidence import ODD_SHARE, informative
from qttt.agents.layout import Layout
from qttt.agents.refusals import Unreadable, unrecognised
from qttt.arrays import Floats, Ints

_NAMED_MOVE = re.compile(r"(\D*)(\d)(?:\D*(\d))?(\D*)")  # such as 4, q4, Q(s,4) or (1, 2)
_PLAIN_NUMBER = re.compile(r"\s*(-?[\d.,]+(e[-+]?\d+)?)?\s*")
REPEATS = 1.1  # entries for each state, above which a move is part of what an entry is for


@dataclass(frozen=True)
class NonStateColumns:
    """The columns other than the state's and the turn's."""

    columns: list[Column]
    states: States
    ids: Ints  # (entries,) the same number for the same state and turn
    given: Layout

    @cached_property
    def moves(self) -> list[Moves]:
        return moves_in(self.columns, self.states)

    @cached_property
    def numeric(self) -> list[Column]:
        """The columns that may be values. A damaged field such as `about 0.5` gives one."""
        columns = []
        for _, own in groupby(self.columns, lambda column: column.field):
            first, *rest = own
            is_damaged = first.words and may_be_values(first)
            columns += [first] if is_damaged else list(filter(may_be_values, [first, *rest]))
        return columns

    def values(self, groups: list[Group]) -> Group:
        return choose_values(groups, self.columns, self.given)


@dataclass(frozen=True)
class Shape:
    """Every saved value, with the entry and the move that it belongs to."""

    entry: Ints  # (values,) the entry that each value is in
    moves: Ints  # (values, 1) numbers, (values, 2) pairs, or (values, 0) for a state's own value
    values: Floats  # (values,)
    columns: list[Column]  # that were used
    only_moves: bool = False  # whether it has the move to play, and no values
    unordered: bool = False  # whether the moves' numbers are made up, for words


def shape_of(others: NonStateColumns) -> Shape:
    for recognise in RECOGNISERS:
        if shape := recognise(others):
            return shape
    count = len(others.numeric)
    described = f"{count} numbers beside each, which fits no known shape" if count else "no values"
    raise unrecognised(f"it has states, and {described}")


def _a_column_for_each_move(others: NonStateColumns) -> Shape | None:
    """Recognise nine columns that are named for their moves, such as q0 to q8, in any order."""
    families: dict[tuple[str, str, bool], dict[tuple[int, ...], Column]] = {}
    for column in others.columns:
        if name := _NAMED_MOVE.fullmatch(column.field.name):
            move = tuple(int(digit) for digit in name.group(2, 3) if digit)
            families.setdefault((name[1], name[4], len(move) == 2), {}).setdefault(move, column)
    complete = [f for f in families.values() if len(f) == CELLS and np.ptp(list(f)) < CELLS]
    numeric = _whole_fields(others.numeric)
    for family in complete:
        if len(odd := [column for column in family.values() if column not in numeric]) == 1:
            _refuse_column(odd[0].field)
    if not (complete := [f for f in complete if all(each in numeric for each in f.values())]):
        return None
    groups = [list(family.values()) for family in complete]
    group = others.values(groups)
    moves = np.array(list(complete[groups.index(group)]))
    return _wide(group, moves - moves.min())


def _refuse_column(field: Field) -> NoReturn:
    is_plain = [bool(_PLAIN_NUMBER.fullmatch(str(thing))) for thing in field.things]
    cause = f"column {field.label} is a move's, and does not hold plain numbers"
    raise Unreadable(cause, "mend that column", int(np.argmin(is_plain)))


def _an_entry_for_each_move(others: NonStateColumns) -> Shape | None:
    """Recognise a move and its value in each entry, so that states repeat.

    The move is the column that, together with the state, best tells the entries apart.
    """
    states = len(np.unique(others.ids))

    def merit(moves: Moves) -> tuple[bool, int]:
        return moves.is_key, len(np.unique(others.ids * 100 + moves.ids))

    moves = max(others.moves, key=merit, default=None)
    if moves is None or not (moves.is_key or merit(moves)[1] > REPEATS * states):
        return None
    candidates = [[column] for column in others.numeric if column not in moves.columns]
    if not candidates:
        return _of_moves(moves)
    group = others.values(
        narrowed_down(candidates, lambda group: group[0] in _whole_fields(others.numeric))
    )
    entry = np.flatnonzero(~np.isnan(moves.numbers).any(axis=1))
    numbers, values = moves.numbers[entry].astype(int), matrix_of(group)[entry, 0]
    return Shape(entry, numbers, values, moves.columns + group, unordered=moves.are_words)


def _values_of_the_legal_moves(others: NonStateColumns) -> Shape | None:
    """Recognise a list with as many values as the state has empty cells."""
    for group, saved in _ragged(others):
        lengths = (~np.isnan(saved)).sum(axis=1)
        for symbol in range(3):
            is_empty = others.states.codes == symbol
            fits = ((is_empty.sum(axis=1) == lengths) | (lengths == 0)).all()
            if fits and not _are_cells(group):  # or they are the legal moves themselves
                entry, cells = np.nonzero(is_empty & (lengths > 0)[:, None])
                return Shape(entry, cells[:, None], saved[~np.isnan(saved)], group)
    return None


def _the_best_moves(others: NonStateColumns) -> Shape | None:
    """Recognise a list of the cells that are best to play."""
    for group, saved in _ragged(others):
        if _are_cells(group):
            if _lists_every_empty_cell(saved, others.states):
                raise Unreadable("it lists the legal moves of each state, and prefers none of them")
            entry, place = np.nonzero(~np.isnan(saved))
            moves = saved[entry, place, None].astype(int)
            return Shape(entry, moves, np.ones(len(entry)), group, only_moves=True)
    return None


def _each_move_before_its_value(others: NonStateColumns) -> Shape | None:
    """Recognise move, value, move, value along a row. A move may be a row and a column."""
    for group, saved in _ragged(others, least=2 * CELLS):
        for step, highest in ((2, CELLS), (3, 3)):
            moves = [column for at, column in enumerate(group, 1) if at % step]
            lengths = (~np.isnan(saved)).sum(axis=1)
            if not (lengths % step).any() and all(each.is_whole(0, highest) for each in moves):
                items = saved[~np.isnan(saved)].reshape(-1, step)
                entry = np.repeat(np.arange(len(saved)), lengths // step)
                return Shape(entry, items[:, :-1].astype(int), items[:, -1], group)
    return None


def _nine_values(others: NonStateColumns) -> Shape | None:
    """Recognise nine values in a row.

    Among more than nine numbers, the right nine are those with nothing learned at occupied cells.
    """
    runs = [
        group[start : start + CELLS]
        for group in _groups(others)
        for start in range(len(group) - CELLS + 1)
        if not _is_ragged(group[start : start + CELLS])
    ]
    if not runs or len(runs) > 3 * CELLS:
        return None
    if len(runs) > 1 and others.given.column is None:
        misfits = {id(run): _on_occupied_cells(run, others.states) for run in runs}
        runs = narrowed_down(
            runs,
            lambda run: misfits[id(run)] <= ODD_SHARE,
            lambda run: len({column.is_whole() for column in run}) == 1,
            lambda run: all(len(column.distinct) > 1 for column in run),
        )
    group = others.values(runs)
    is_named = all(column.field.name.isalpha() for column in group)
    are_words = is_named and group[0] in _whole_fields(group)
    return _wide(group, np.arange(CELLS)[:, None], unordered=are_words)


def _the_move_to_play(others: NonStateColumns) -> Shape | None:
    """Recognise one move for each state. A value beside it is the position's, and is not used."""
    is_short = len(others.numeric) < SEVERAL and others.given.column is None
    return _of_moves(others.moves[0]) if others.moves and is_short else None


def _the_value_of_the_position(others: NonStateColumns) -> Shape | None:
    """Recognise one value for each state, with no move."""
    if not 0 < len(others.numeric) < SEVERAL:
        return None
    return _wide(others.values([[column] for column in others.numeric]), np.zeros((1, 0), int))


RECOGNISERS = (
    _a_column_for_each_move,
    _each_move_before_its_value,
    _an_entry_for_each_move,
    _values_of_the_legal_moves,
    _the_best_moves,
    _nine_values,
    _the_move_to_play,
    _the_value_of_the_position,
)


def _wide(group: Group, moves: Ints, unordered: bool = False) -> Shape:
    """Make a Shape from a column for each move. `moves` has the move of each column."""
    saved = matrix_of(group)
    entry, place = np.nonzero(~np.isnan(saved))
    return Shape(entry, moves[place], saved[entry, place], group, unordered=unordered)


def _of_moves(moves: Moves) -> Shape:
    """Make a Shape from moves that have no values, by giving each the value 1."""
    entry = np.flatnonzero(~np.isnan(moves.numbers).any(axis=1))
    numbers, ones = moves.numbers[entry].astype(int), np.ones(len(entry))
    return Shape(entry, numbers, ones, moves.columns, only_moves=True, unordered=moves.are_words)


def _whole_fields(columns: list[Column]) -> list[Column]:
    """Keep the columns that are the only one of their field."""
    fields = [list(own) for _, own in groupby(columns, lambda column: column.field)]
    return [own[0] for own in fields if len(own) == 1]


def _groups(others: NonStateColumns) -> list[Group]:
    """Group the numbers by field. If no field is long enough for the moves, make one group."""
    fields = [list(own) for _, own in groupby(others.numeric, lambda column: column.field)]
    return [own for own in fields if len(own) >= SEVERAL] or [others.numeric]


def _ragged(others: NonStateColumns, least: int = MAX_COLUMNS) -> Iterator[tuple[Group, Floats]]:
    """Yield the groups whose rows differ in length, or that have at least `least` columns."""
    for group in _groups(others):
        group = [column for column in group if column.distinct - BLANKS]
        is_numbers = len(group) > 2 and not any(column.words for column in group)
        if is_numbers and (_is_ragged(group) or len(group) >= least):
            yield group, matrix_of(group)


def _is_ragged(group: Group) -> bool:
    """Whether the rows have several lengths and no gaps, so that a place stands for no cell."""
    is_saved = ~np.isnan(np.column_stack([column.numbers for column in group]))
    has_gaps = (is_saved[:, 1:] & ~is_saved[:, :-1]).any()
    return not has_gaps and len(set(is_saved.sum(axis=1).tolist()) - {0}) > 2


def _lists_every_empty_cell(saved: Floats, states: States) -> bool:
    lengths = (~np.isnan(saved)).sum(axis=1)
    empty_cells = ((states.codes == symbol).sum(axis=1) for symbol in range(3))
    return any(((lengths == count) | (lengths == 0)).all() for count in empty_cells)


def _are_cells(group: Group) -> bool:
    """Whether these columns hold numbers of cells."""
    are_small = all(column.is_whole(0, CELLS) for column in group)
    return are_small and len(group[1].distinct) > SEVERAL


def _on_occupied_cells(run: Group, states: States) -> float:
    """Return the least share of learned values on occupied cells, over the ways to read states."""
    known = informative(np.column_stack([column.numbers for column in run]))
    boards = (states.codes, states.codes[:, ::-1])
    counts = [(known & (codes != symbol)).sum() for codes in boards for symbol in range(3)]
    return float(min(counts) / max(1, known.sum()))
