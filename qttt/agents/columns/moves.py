"""Find the columns that can be a move.

In the entry `("X--------", (1, 1)): 0.5`, the two columns after the state are a row and a column.
Each recogniser knows one way to write a move, and returns None for the rest.
"""

from dataclasses import dataclass

import numpy as np

from qttt.agents.columns.grid import BLANKS, Column
from qttt.agents.columns.states import States
from qttt.agents.evidence import ENOUGH
from qttt.agents.files.tokens import CELLS
from qttt.arrays import Bools, Floats, Ints

SEVERAL = 5  # distinct moves: a column with fewer is likelier a mark, a reward or a result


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
        return np.asarray(
            np.nan_to_num(self.numbers, nan=CELLS) @ [1, 10][: self.numbers.shape[1]], int
        )


def moves_in(columns: list[Column], states: States) -> list[Moves]:
    """List every candidate for the move. A column with few distinct values is not one.

    In a tiny table the moves cannot vary much, so there a key counts however little it varies.
    """
    candidates = [
        moves
        for recognise, width in RECOGNISERS
        for start in range(len(columns) - width + 1)
        if (moves := recognise(columns[start : start + width], states))
        if not _is_depth(moves, states)
    ]
    varied = [moves for moves in candidates if len(np.unique(moves.ids)) >= SEVERAL]
    is_tiny = len(states.codes) < 10 * SEVERAL
    return varied or [moves for moves in candidates if moves.is_key and is_tiny]


def _is_depth(moves: Moves, states: States) -> bool:
    """Whether the numbers only count the marks, as the keys of a table for each depth do."""
    counts = ((states.codes == symbol).sum(axis=1) for symbol in range(3))
    differences = (moves.ids + sign * count for count in counts for sign in (1, -1))
    return len(moves.ids) >= ENOUGH and any(np.ptp(each) == 0 for each in differences)


def _one_hot(run: list[Column], states: States) -> Moves | None:
    """Recognise nine bits of which one is set."""
    if not all(column.distinct <= {0.0, 1.0} for column in run):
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
    if len(labels) != CELLS or not (run[0].words or run[0].is_whole(0, 33)) or _is_cell(run[0]):
        return None
    return Moves(np.array([[labels.index(each)] for each in run[0].tokens], float), run, True)


RECOGNISERS = (
    (_number, 1),
    (_row_and_column, 2),
    (_one_hot, CELLS),
    (_single_bit, 1),
    (_next_state, CELLS),
    (_label, 1),
)
