"""Work out how the columns beside the state give its moves and their values.

These two rows of text have different shapes, and both give move 4 the value 0.5:

    X--------, 4, 0.5                             an entry for each move
    X--------, 0, 0, 0, 0, 0.5, 0, 0, 0, 0        nine values

Each recogniser knows one shape, and returns None for the rest.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import NoReturn

import numpy as np

from qttt.agents.columns.grid import MAX_COLUMNS, Column, Field
from qttt.agents.columns.moves import (
    SEVERAL,
    Group,
    Moves,
    choose_values,
    label_of,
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
from qttt.arrays import Bools, Floats, Ints
from qttt.errors import quoted
from qttt.files.text import number_pattern

_NAMED_MOVE = re.compile(  # such as 4, q4, Q(s,4) or (1, 2)
    r"""
    (?P<before> \D*)
    (?P<first> \d) (?: \D* (?P<second> \d))?
    (?P<after> \D*)
    """,
    re.VERBOSE,
)
_PLAIN_NUMBER = re.compile(rf"\s*+(?:{number_pattern('.,')})?\s*+")  # or a blank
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
        for own in _by_field(self.columns):
            is_damaged = own[0].words and may_be_values(own[0])
            if is_damaged:
                columns.append(own[0])
            else:
                columns += [column for column in own if may_be_values(column)]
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
    """Return the shape that the first fitting recogniser finds, or refuse the table."""
    for recognise in RECOGNISERS:
        shape = recognise(others)
        if shape:
            _require_the_given_column(shape, others)
            return shape
    count = len(others.numeric)
    described = f"{count} numbers beside each, which fits no known shape" if count else "no values"
    raise unrecognised(f"it has states, and {described}")


def _require_the_given_column(shape: Shape, others: NonStateColumns) -> None:
    """Refuse a shape whose values do not come from the column that the layout names."""
    wanted = others.given.column
    labels = [label_of(column, others.columns) for column in shape.columns]
    if wanted is not None and (shape.only_moves or wanted not in labels):
        cause = f"it has no values in a column named {quoted(wanted)}"
        raise Unreadable(cause, "leave column= out")


def _a_column_for_each_move(others: NonStateColumns) -> Shape | None:
    """Recognise nine columns that are named for their moves, such as q0 to q8, in any order."""
    numeric = [column for column in _whole_fields(others.numeric) if column.is_mostly_numbers]
    families = []
    for family in _families(others.columns):
        odd = [column for column in family.values() if column not in numeric]
        if len(odd) == 1:
            _refuse_column(odd[0].field)
        if not odd:
            families.append(family)
    if not families:
        return None

    groups = [list(family.values()) for family in families]
    group = others.values(groups)
    moves = np.array(list(families[groups.index(group)]))
    return _wide(group, moves - moves.min())


def _families(columns: list[Column]) -> list[dict[tuple[int, ...], Column]]:
    """Find sets of nine columns whose names differ only in a move. Each has its columns by move."""
    families: dict[tuple[str, str, int], dict[tuple[int, ...], Column]] = defaultdict(dict)
    for column in columns:
        name = _NAMED_MOVE.fullmatch(column.field.name)
        if name:
            move = tuple(int(digit) for digit in name.group("first", "second") if digit)
            families[name["before"], name["after"], len(move)].setdefault(move, column)
    return [each for each in families.values() if len(each) == CELLS and np.ptp(list(each)) < CELLS]


def _refuse_column(field: Field) -> NoReturn:
    is_plain = [bool(_PLAIN_NUMBER.fullmatch(str(thing))) for thing in field.things]
    cause = f"column {field.label} is a move's, and does not hold plain numbers"
    raise Unreadable(cause, "mend that column", int(np.argmin(is_plain)))


def _an_entry_for_each_move(others: NonStateColumns) -> Shape | None:
    """Recognise a move and its value in each entry, so that states repeat.

    The move is the column that, together with the state, best tells the entries apart.
    """

    def distinct_entries(moves: Moves) -> int:
        return len(np.unique(100 * others.ids + moves.ids))

    if not others.moves:
        return None
    moves = max(others.moves, key=lambda moves: (moves.is_key, distinct_entries(moves)))
    states_repeat = distinct_entries(moves) > REPEATS * len(np.unique(others.ids))
    if not moves.is_key and not states_repeat:
        return None

    candidates = [[column] for column in others.numeric if column not in moves.columns]
    if not candidates:
        return _of_moves(moves)
    whole = _whole_fields(others.numeric)
    group = others.values(narrowed_down(candidates, lambda group: group[0] in whole))
    entry = np.flatnonzero(~np.isnan(moves.numbers).any(axis=1))
    numbers = moves.numbers[entry].astype(int)
    values = matrix_of(group)[entry, 0]
    return Shape(entry, numbers, values, moves.columns + group, unordered=moves.are_words)


def _values_of_the_legal_moves(others: NonStateColumns) -> Shape | None:
    """Recognise a list with as many values as the state has empty cells."""
    for group, saved in _ragged(others):
        is_empty = _empty_cells_listed(saved, others.states)
        if is_empty is not None and not _are_cells(group):  # or they are the legal moves themselves
            entry, cells = np.nonzero(is_empty)
            return Shape(entry, cells[:, None], saved[~np.isnan(saved)], group)
    return None


def _the_best_moves(others: NonStateColumns) -> Shape | None:
    """Recognise a list of the cells that are best to play."""
    for group, saved in _ragged(others):
        if _are_cells(group):
            if _empty_cells_listed(saved, others.states) is not None:
                raise Unreadable("it lists the legal moves of each state, and prefers none of them")
            entry, place = np.nonzero(~np.isnan(saved))
            moves = saved[entry, place, None].astype(int)
            return Shape(entry, moves, np.ones(len(entry)), group, only_moves=True)
    return None


def _each_move_before_its_value(others: NonStateColumns) -> Shape | None:
    """Recognise move, value, move, value along a row. A move may be a row and a column."""
    for group, saved in _ragged(others, least=2 * CELLS):
        lengths = (~np.isnan(saved)).sum(axis=1)
        # With a cell, every second number is a value. With a row and a column, every third is.
        for step, highest in ((2, CELLS), (3, 3)):
            moves = [column for place, column in enumerate(group, 1) if place % step != 0]
            are_complete = (lengths % step == 0).all()
            if are_complete and all(column.is_whole(0, highest) for column in moves):
                items = saved[~np.isnan(saved)].reshape(-1, step)
                entry = np.repeat(np.arange(len(saved)), lengths // step)
                return Shape(entry, items[:, :-1].astype(int), items[:, -1], group)
    return None


def _nine_values(others: NonStateColumns) -> Shape | None:
    """Recognise nine values in a row.

    Among more than nine numbers, the right nine are those with nothing learned at occupied cells.
    """
    runs = []
    for group in _groups(others):
        runs += [group[start : start + CELLS] for start in range(len(group) - CELLS + 1)]
    runs = [run for run in runs if not _is_ragged(run)]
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
    group = others.values([[column] for column in others.numeric])
    return _wide(group, moves=np.zeros((1, 0), dtype=int))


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
    numbers = moves.numbers[entry].astype(int)
    ones = np.ones(len(entry))
    return Shape(entry, numbers, ones, moves.columns, only_moves=True, unordered=moves.are_words)


def _by_field(columns: list[Column]) -> list[Group]:
    return [list(own) for _, own in groupby(columns, lambda column: column.field)]


def _whole_fields(columns: list[Column]) -> list[Column]:
    """Keep the columns that are the only one of their field."""
    return [own[0] for own in _by_field(columns) if len(own) == 1]


def _groups(others: NonStateColumns) -> list[Group]:
    """Group the numbers by field. If no field is long enough for the moves, make one group."""
    return [own for own in _by_field(others.numeric) if len(own) >= SEVERAL] or [others.numeric]


def _ragged(others: NonStateColumns, least: int = MAX_COLUMNS) -> Iterator[tuple[Group, Floats]]:
    """Yield the groups whose rows differ in length, or that have at least `least` columns."""
    for group in _groups(others):
        group = [column for column in group if not column.is_blank]
        is_numbers = len(group) > 2 and not any(column.words for column in group)
        if is_numbers and (_is_ragged(group) or len(group) >= least):
            yield group, matrix_of(group)


def _is_ragged(group: Group) -> bool:
    """Whether the rows have several lengths and no gaps, so that a place stands for no cell."""
    is_saved = ~np.isnan(np.column_stack([column.numbers for column in group]))
    has_gaps = (is_saved[:, 1:] & ~is_saved[:, :-1]).any()
    lengths = set(is_saved.sum(axis=1).tolist()) - {0}
    return not has_gaps and len(lengths) > 2


def _empty_cells_listed(saved: Floats, states: States) -> Bools | None:
    """(entries, 9): the empty cells, if each list that has any numbers has one for each of them."""
    lengths = (~np.isnan(saved)).sum(axis=1)
    for symbol in range(3):
        is_empty = (states.codes == symbol) & (lengths > 0)[:, None]
        if (is_empty.sum(axis=1) == lengths).all():
            return np.asarray(is_empty)
    return None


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
