"""Find the columns that can be a move, and choose those that hold the values.

In the entry `("X--------", (1, 1)): 0.5`, the two columns after the state are a row and a column.
Each recogniser knows one way to write a move, and returns None for the rest.

Of the columns `visits`, `reward` and `q`, it is `q`. The names decide first. After that, counts are
known by being whole numbers, and rewards by being few.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from qttt.agents.columns.grid import BLANKS, Column
from qttt.agents.columns.states import States
from qttt.agents.columns.tokens import CELLS
from qttt.agents.evidence import ENOUGH
from qttt.agents.layout import Layout, ambiguous
from qttt.agents.refusals import Unreadable, unrecognised
from qttt.arrays import Bools, Floats, Ints
from qttt.errors import quoted

SEVERAL = 5  # distinct moves: a column with fewer is likelier a mark, a reward or a result
Group = list[Column]
_VALUE_NAME = re.compile(
    r"""
    (q | v | .*val(ue)? | score | weight | prob\w*) s?
    ([\W_\d] .*)?    # and perhaps more, as in q_4 or Q(s,a)
    """,
    re.IGNORECASE | re.VERBOSE,
)
_SPARE_NAME = re.compile(  # of a column that people save beside the values
    r"""
    ( n | r | id
    | .* (reward|visit|count|index|episode|step|done|alpha|epsilon|time|max|best) .*
    ) [\W\d]*
    """,
    re.IGNORECASE | re.VERBOSE,
)
_SPOILED_NUMBER = re.compile(
    r"""
    \W* \d [\d.,]* \W*     # a number with signs around it, as in 12.5% or (0.2)
    | \# .* | ERR: .*      # or the error that a spreadsheet has made of one
    """,
    re.VERBOSE,
)
FEW = 5  # distinct numbers: rewards have no more


@dataclass(frozen=True)
class Moves:
    numbers: Floats  # (entries, 1), or (entries, 2) for a row and a column; NaN for no move
    columns: list[Column]
    are_words: bool = False  # whose order says nothing

    @property
    def is_key(self) -> bool:
        return self.columns[0].field.is_key

    @property
    def ids(self) -> Ints:
        """(entries,): a different number under 100 for each move."""
        return move_ids(np.nan_to_num(self.numbers, nan=CELLS))


def move_ids(moves: Floats | Ints) -> Ints:
    """(moves,): one number under 100 for each move, whether it has no part, one or two."""
    weights = 10 ** np.arange(moves.shape[1])
    return np.asarray(moves @ weights, dtype=int)


def moves_in(columns: list[Column], states: States) -> list[Moves]:
    """List every candidate for the move. A column with few distinct values is not one.

    In a tiny table the moves cannot vary much, so there a key counts however little it varies.
    """
    candidates = []
    for recognise, width in RECOGNISERS:
        for start in range(len(columns) - width + 1):
            moves = recognise(columns[start : start + width], states)
            if moves and not _is_depth(moves, states):
                candidates.append(moves)
    varied = [moves for moves in candidates if len(np.unique(moves.ids)) >= SEVERAL]
    is_tiny = len(states.codes) < 10 * SEVERAL
    return varied or [moves for moves in candidates if moves.is_key and is_tiny]


def _is_depth(moves: Moves, states: States) -> bool:
    """Whether the numbers only count the marks, as the keys of a table for each depth do."""
    ids = moves.ids
    if len(ids) < ENOUGH:
        return False
    for symbol in range(3):
        count = (states.codes == symbol).sum(axis=1)
        if np.ptp(ids - count) == 0 or np.ptp(ids + count) == 0:  # they rise or fall in step
            return True
    return False


def _one_hot(run: list[Column], states: States) -> Moves | None:
    """Recognise nine bits of which one is set."""
    if not all(column.is_bits for column in run):
        return None
    return _the_one(np.column_stack([column.numbers == 1 for column in run]), run)


def _next_state(run: list[Column], states: States) -> Moves | None:
    """Recognise a move that is saved as the board after it."""
    if not all(column.distinct <= set(states.symbols) for column in run):
        return None
    after = np.array([list(map(states.symbols.index, column.tokens)) for column in run]).T
    return _the_one(after != states.codes, run)


def _the_one(flags: Bools, run: list[Column]) -> Moves | None:
    """Return the flagged cell of each entry as its move, if each has exactly one."""
    is_one = (flags.sum(axis=1) == 1).all()
    return Moves(flags.argmax(axis=1)[:, None].astype(float), run) if is_one else None


def _row_and_column(run: list[Column], states: States) -> Moves | None:
    if not all(column.is_whole(0, 3) and len(column.distinct - BLANKS) <= 3 for column in run):
        return None
    if run[0].field.is_key != run[1].field.is_key:
        return None
    return Moves(np.column_stack([column.numbers for column in run]), run)


def _number(run: list[Column], states: States) -> Moves | None:
    """Recognise a cell's number. A finished game often has -1, for no move."""
    numbers = run[0].numbers[:, None]
    return Moves(np.where(numbers < 0, np.nan, numbers), run) if _is_cell(run[0]) else None


def _is_cell(column: Column) -> bool:
    return column.is_whole(-1, CELLS)


def _single_bit(run: list[Column], states: States) -> Moves | None:
    """Recognise a move that is saved as 1 << cell."""
    if not run[0].distinct <= {2.0**cell for cell in range(CELLS)} or _is_cell(run[0]):
        return None
    return Moves(np.log2(run[0].numbers)[:, None], run)


def _label(run: list[Column], states: States) -> Moves | None:
    """Recognise nine labels, such as top-left or b2. The rules must later say which is which."""
    labels = sorted(run[0].distinct, key=str)
    may_be_labels = run[0].words or run[0].is_whole(0, 33)  # 33 is the third row and column
    if len(labels) != CELLS or not may_be_labels or _is_cell(run[0]):
        return None
    numbers = np.array([labels.index(each) for each in run[0].tokens], dtype=float)
    return Moves(numbers[:, None], run, are_words=True)


RECOGNISERS = (
    (_number, 1),
    (_row_and_column, 2),
    (_one_hot, CELLS),
    (_single_bit, 1),
    (_next_state, CELLS),
    (_label, 1),
)


def are_counts(values: Floats) -> bool:
    """Whether the values, apart from NaN, are all whole numbers from 0 up."""
    saved = values[~np.isnan(values)]
    return bool(((saved >= 0) & (saved == saved.round())).all())


def may_be_values(column: Column) -> bool:
    """Whether a column is meant to hold values, though some or all of them may be unreadable.

    It is if its name says so, or if most of it is numbers, however they are spoiled.
    """
    if column.field.is_key:
        return False
    if not column.words or _VALUE_NAME.fullmatch(column.field.name):
        return True
    plain_words = {word for word in column.words if not _SPOILED_NUMBER.fullmatch(str(word))}
    count = sum(each in plain_words for each in column.tokens)
    numbers = sum(each not in BLANKS for each in column.tokens) - count
    return 2 * count < numbers


def matrix_of(group: Group) -> Floats:
    """(entries, columns): the numbers, with NaN for blanks. A word among them is refused."""
    for column in group:
        if column.words:
            row = next(row for row, token in enumerate(column.tokens) if token in column.words)
            word = str(column.tokens[row]).lower()
            cause = f"{quoted(word)} stands where a value should be"
            raise Unreadable(cause, "mend or delete it", row)
    return np.column_stack([column.numbers for column in group])


def narrowed_down(groups: list[Group], *tests: Callable[[Group], bool]) -> list[Group]:
    """Apply each test in turn, keeping the groups that pass it unless none does."""
    for passes in tests:
        if len(groups) > 1:
            groups = [group for group in groups if passes(group)] or groups
    return groups


def choose_values(groups: list[Group], columns: list[Column], given: Layout) -> Group:
    """Choose among groups of columns. `columns` are all those of the table, for labelling."""
    labels = {id(group): label_of(group[0], columns) for group in groups}
    if given.column is not None:
        for group in groups:
            if labels[id(group)] == given.column:
                return group
        cause = f"it has no values in a column named {quoted(given.column)}"
        raise ambiguous(cause, [replace(given, column=label) for label in labels.values()])
    candidates = narrowed_down(
        groups,
        lambda group: not _SPARE_NAME.fullmatch(group[0].field.name),
        lambda group: bool(_VALUE_NAME.fullmatch(group[0].field.name)),
        lambda group: not all(column.is_whole(0) for column in group),
        lambda group: any(len(column.distinct) > 1 for column in group),
        lambda group: any(len(column.distinct) > FEW for column in group),
    )
    if len(candidates) > 1:
        readings = [replace(given, column=labels[id(group)]) for group in candidates]
        raise ambiguous("which column holds the values cannot be told", readings)
    if any(_is_total(candidates[0], group) for group in groups if group is not candidates[0]):
        cause = "it holds totals and counts, not values"
        raise unrecognised(cause, "if so, divide them; or choose with the layout part column=")
    return candidates[0]


def label_of(column: Column, columns: list[Column]) -> str:
    """Name a column by its field, and by its place in the field if that has several."""
    own = [each for each in columns if each.field is column.field]
    label = column.field.label
    return label if len(own) == 1 else f"{label}.{own.index(column) + 1}"


def _is_total(group: Group, other: Group) -> bool:
    """Whether `group` holds sums of results and `other` the counts that they are sums of."""
    totals = np.nan_to_num(matrix_of(group))
    if len(group) != len(other) or any(column.words for column in other):
        return False
    counts = np.nan_to_num(matrix_of(other))
    are_sums = are_counts(2 * abs(totals)) and abs(totals).max() > FEW  # a draw may count a half
    return bool(are_sums and are_counts(counts) and (abs(totals) <= counts).all())
