"""Find the columns that spell the state.

>>> from qttt.agents.columns.grid import grid_of
>>> from qttt.agents.columns.tokens import Tokeniser
>>> states = states_in(grid_of({"X--------": 0.5, "XO-------": -1}, Tokeniser()))
>>> states.symbols, states.codes[1].tolist()
(('-', 'X', 'O'), [1, 2, 0, 0, 0, 0, 0, 0, 0])

Each recogniser knows one way to save a state, and returns None for the rest.
Of the codings of a number, the right one is the one under which the sides take turns.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, groupby, takewhile

import numpy as np

from qttt.agents.columns.codings import (
    DecodedNumbers,
    codings,
    of_two_numbers,
    share_taking_turns,
)
from qttt.agents.columns.grid import ARRANGEMENTS, Column, TokenGrid
from qttt.agents.columns.tokens import CELLS, Token
from qttt.agents.evidence import ODD_SHARE
from qttt.agents.refusals import UNRECOGNISED, NoTable, Unreadable
from qttt.arrays import Bools, Floats, Ints

DIGITS = (0.0, 1.0, 2.0)
SAMPLE = 500  # entries that a recogniser looks at
OTHER_BOARDS = {16: "4x4", 25: "5x5", 36: "6x6", 42: "6x7", 49: "7x7", 64: "8x8", 81: "9x9"}
_NEXT = re.compile(r"next|new|after|prime|'", re.IGNORECASE)
TAKES_TURNS = 0.9  # of the states; by chance it is under 0.7
LARGE = 99  # a column of states as numbers goes past this, and one of moves or marks does not


@dataclass(frozen=True)
class States:
    symbols: tuple[Token, ...]  # that they are spelled with
    codes: Ints  # (entries, 9) places in `symbols`
    columns: list[Column]  # that were used
    numbered: bool = False  # whether each was saved as a number, whose first cell is at either end
    turns: Ints | None = None  # (entries,) which of two marks is saved in that number


def states_in(grid: TokenGrid) -> States:
    """Try the recognisers on the keys first, and on a column named as the next state last."""
    moves = next(filter(_is_one_hot, _runs(grid.columns, CELLS)), [])
    columns = [column for column in grid.columns if column not in moves] or grid.columns
    columns.sort(key=lambda column: bool(_NEXT.search(column.field.name)))
    keys = [column for column in columns if column.field.is_key]
    for candidates in filter(None, (keys, columns)):
        for recognise in RECOGNISERS:
            states = recognise(candidates, grid)
            if states:
                return states
    raise _why_none(keys or columns)


def _planes(columns: list[Column], grid: TokenGrid) -> States | None:
    """Recognise a bit for each cell and side, as PettingZoo gives, or for each cell and mark."""
    for count in (3, 2):
        for run in _runs(columns, count * CELLS):
            if not all(column.is_bits for column in run):
                continue
            bits = np.column_stack([column.numbers for column in run]).astype(np.int8)
            by_cell = bits.reshape(-1, CELLS, count)
            by_plane = bits.reshape(-1, count, CELLS).swapaxes(1, 2)
            # With three planes each cell has one bit set. With two, an empty cell has none.
            allowed = [1] if count == 3 else [0, 1]
            for planes in (by_cell, by_plane):
                if np.isin(planes.sum(axis=2), allowed).all():
                    return States(DIGITS, planes[..., -2:] @ np.array([1, 2]), run)
    return None


def _other_board(columns: list[Column], grid: TokenGrid) -> None:
    """Refuse a table whose states have too many cells for 3x3.

    Nine marks can have a turn, a move or a next state after them, which looks like a longer state.
    But in that case the first nine show the sides taking turns.
    """
    for _, own in groupby(columns, lambda column: column.field):
        marks = list(takewhile(lambda column: _symbols([column]), own))
        if len(marks) < CELLS + 3 or not _symbols(marks[: CELLS + 3]):
            continue
        size = OTHER_BOARDS.get(len(marks)) or OTHER_BOARDS.get(len(marks) - 1)
        if size:
            raise _for_another_board(f"a {size} board")
        nines = _runs_of_marks(marks[: CELLS + 1], grid)
        if all(share_taking_turns(nine.codes) < 1 - ODD_SHARE for nine in nines):
            raise _for_another_board(f"{len(marks)} cells")


def _for_another_board(board: str) -> Unreadable:
    return Unreadable(f"it is a table for {board}, and other people's are read only for 3x3")


def _nine_marks(columns: list[Column], grid: TokenGrid) -> States | None:
    """Recognise nine columns that use the same three symbols.

    A tenth column for the turn makes two such runs of nine. The right one is the run in which the
    sides take turns.
    """
    candidates = _runs_of_marks(columns, grid)
    if not candidates:
        return None
    best = max(candidates, key=lambda states: _merit(states, grid))
    if (best.codes < 0).any():
        row = int((best.codes < 0).any(axis=1).argmax())
        cause = "an entry has no state of the kind that the others have"
        raise Unreadable(cause, "mend or delete it", row)
    return best


def _own_index(columns: list[Column], grid: TokenGrid) -> States | None:
    """Recognise nine marks in which an empty cell holds its own number."""
    for run in _runs(columns, CELLS):
        for first in (0, 1):
            if all(column.distinct <= {own, "X", "O"} for own, column in enumerate(run, first)):
                return States(("-", "X", "O"), _codes(run, {"X": 1, "O": 2}, otherwise=0), run)
    return None


def _two_numbers(columns: list[Column], grid: TokenGrid) -> States | None:
    """Recognise a number for each side, with a digit of 1 for each of its marks."""
    for run in _runs(columns, 2):
        if all(column.is_whole(0) and np.nanmax(column.numbers) > LARGE for column in run):
            codes = of_two_numbers(run[0].numbers, run[1].numbers)
            if codes is not None:
                return States(DIGITS, codes, run, numbered=True)
    return None


def _one_number(columns: list[Column], grid: TokenGrid) -> States | None:
    """Recognise a state saved as one number, in one of the first three columns."""
    for column in columns[:3]:
        is_large = column.is_whole() and abs(column.numbers).max() > LARGE  # False with a blank
        states = _decoded(column.numbers, [column], grid) if is_large else None
        if states:
            return states
    return None


def _row_number(columns: list[Column], grid: TokenGrid) -> States | None:
    """Recognise an array in which the number of the row is the state.

    A long list of single numbers is more likely to be rewards, so that needs exactly 3**9 rows.
    """
    fits = grid.rows >= ARRANGEMENTS if len(columns) >= CELLS else grid.rows == ARRANGEMENTS
    are_values = not any(column.words or column.field.is_key for column in columns)
    if not fits or not are_values or len(columns) > CELLS + 1:
        return None
    return _decoded(np.arange(grid.rows), [], grid)


RECOGNISERS = (
    _planes,
    _other_board,
    _nine_marks,
    _own_index,
    _two_numbers,
    _one_number,
    _row_number,
)


def _runs(columns: list[Column], length: int) -> Iterator[list[Column]]:
    """Yield runs of adjacent columns. A state starts among the first few, or after the values."""
    starts = range(min(len(columns) - length + 1, 3 * CELLS))
    return (columns[start : start + length] for start in starts)


def _is_one_hot(run: list[Column]) -> bool:
    are_bits = all(column.is_bits for column in run)
    return are_bits and bool((np.sum([column.numbers for column in run], axis=0) == 1).all())


def _symbols(run: list[Column]) -> tuple[Token, ...]:
    """Return the three tokens that nearly fill these columns, or nothing if there are more."""
    step = len(run[0].tokens) // SAMPLE + 1
    counts = Counter(chain.from_iterable(column.tokens[::step] for column in run))
    common = dict(counts.most_common(3))
    # A mark is a word, a whole number, or a half as in 0, 0.5 and 1.
    are_marks = all(isinstance(token, str) or (2 * token).is_integer() for token in common)
    if not are_marks or sum(common.values()) < (1 - ODD_SHARE) * counts.total():
        return ()
    symbols = dict.fromkeys(common)
    if len(symbols) < 3:  # a rare mark may not be in the sample
        for column in run:
            symbols |= dict.fromkeys(column.tokens)
    return tuple(symbols)[:3]


def _runs_of_marks(columns: list[Column], grid: TokenGrid) -> list[States]:
    """Every run of nine of these columns that can be read as marks."""
    readings = [_of_marks(run, grid) for run in _runs(columns, CELLS)]
    return [states for states in readings if states]


def _of_marks(run: list[Column], grid: TokenGrid) -> States | None:
    """Read a run of nine columns as marks, with the code -1 for a stray token.

    Nine values may also use only three numbers, but then most of the rows are the same.
    """
    if len(run) == len(grid.columns):  # which would leave none for the values
        return None
    symbols = _symbols(run)
    if not symbols:
        return None
    codes = _codes(run, {symbol: place for place, symbol in enumerate(symbols)}, otherwise=-1)
    row_ids = (codes + 1) @ 4 ** np.arange(CELLS)
    most_alike = np.bincount(row_ids).max()
    return None if most_alike > max(50, grid.rows / 2) else States(symbols, codes, run)


def _codes(run: list[Column], code_of: dict[Token, int], otherwise: int) -> Ints:
    """(entries, 9): the code of each token."""
    columns = [[code_of.get(token, otherwise) for token in column.tokens] for column in run]
    return np.array(columns, dtype=np.int8).T


def _merit(states: States, grid: TokenGrid) -> tuple[bool, bool, float]:
    """Rank a run of nine: a whole field is best, then one in which the sides take turns."""
    field = states.columns[0].field
    is_whole_field = states.columns == [column for column in grid.columns if column.field is field]
    all_vary = all(len(column.distinct) > 1 for column in states.columns)
    in_use = states.codes[rows_in_use(grid, states.columns)]
    return is_whole_field, all_vary, round(share_taking_turns(in_use), 2)


def rows_in_use(grid: TokenGrid, used: list[Column]) -> Bools:
    """(entries,): flag the rows with a value of their own, as a table may be filled in advance."""
    rows = np.zeros(grid.rows, dtype=bool)
    for column in grid.columns:
        if column not in used and not column.field.is_key and not column.words:
            numbers = np.nan_to_num(column.numbers)
            distinct, counts = np.unique(numbers, return_counts=True)
            if counts.max() > grid.rows / 2:
                rows |= numbers != distinct[counts.argmax()]
    return rows if rows.any() else ~rows


def _decoded(numbers: Floats | Ints, used: list[Column], grid: TokenGrid) -> States | None:
    """Decode numbers as states, by the coding under which the sides take turns.

    Random starting values put every row in use, which hides that. The plainest coding is then
    taken, if the numbers are decimal or cover every arrangement.
    """
    rows = rows_in_use(grid, used)
    options = list(codings(numbers, rows))
    if not options:
        return None

    def share(option: DecodedNumbers) -> float:
        return share_taking_turns(option.digits[rows])

    best = max(options, key=lambda option: round(share(option), 2))
    if share(best) < TAKES_TURNS:
        best = options[0]
        has_every_arrangement = np.array_equal(np.unique(numbers[rows]), np.arange(ARRANGEMENTS))
        if not best.is_decimal and not has_every_arrangement:
            return None
    symbols = tuple(map(float, best.symbols))
    return States(symbols, best.digits, used, not best.is_decimal, best.turns)


def _why_none(columns: list[Column]) -> Unreadable:
    """Explain why no states were found."""
    first = next((c for c in columns if len(c.distinct) > CELLS), columns[0])
    is_id = first.field.is_key or len(columns) > 1
    if is_id and first.is_whole() and np.nanmedian(abs(first.numbers)) > 1e10:
        return Unreadable(f"{UNRECOGNISED}: it has huge numbers for states, such as hash() gives")
    lengths = {len(word) for word in map(str, first.words) if len(set(word)) <= 3}
    if len(lengths) == 1 and min(lengths) in OTHER_BOARDS:
        return _for_another_board(f"a {OTHER_BOARDS[min(lengths)]} board")
    if is_id and first.is_whole() and len(first.distinct) > LARGE:
        return NoTable(f"{UNRECOGNISED}: it has numbers that are boards in no usual coding")
    return NoTable(f"no 3x3 table was found, as {UNRECOGNISED}")
