"""Read one part of a file as a table: its states, and the values of their moves.

>>> part = {"X--------": {4: 0.5, 8: -1}, "XO-------": {2: 0.25}}
>>> entries = entries_of(part, Tokeniser(), Layout())
>>> entries.row.tolist(), entries.moves.ravel().tolist(), entries.values.tolist()
([0, 0, 1], [4, 8, 2], [0.5, -1.0, 0.25])

What the symbols and the moves' numbers mean is not decided yet.

Every entry of a file is either used, or counted in a ledger with the reason. An entry is a line of
text, a leaf of a mapping, or a row of an array.
"""

import re
from collections import Counter
from dataclasses import dataclass, field, replace
from itertools import dropwhile
from typing import Any

import numpy as np

from qttt.agents.columns.codings import mark_differences
from qttt.agents.columns.grid import BLANKS, Column, TokenGrid, grid_of
from qttt.agents.columns.lines import Lines
from qttt.agents.columns.moves import FEW, label_of
from qttt.agents.columns.shapes import NonStateColumns, Shape, shape_of
from qttt.agents.columns.states import States, states_in
from qttt.agents.columns.strays import without_strays
from qttt.agents.columns.tokens import CELLS, Token, Tokeniser
from qttt.agents.evidence import ODD_SHARE, informative
from qttt.agents.layout import Layout
from qttt.agents.refusals import Unreadable, unrecognised
from qttt.arrays import Bools, Floats, Ints
from qttt.files.kinds import ASK_IT
from qttt.game.keys import encode

_TURN_NAME = re.compile(r".*(turn|player|mark|side|mover|to.?move|symbol).*", re.IGNORECASE)
TINY = 50  # entries: with fewer, even a move may take only two values
LOG_REPEATS = 1.5  # entries for each state and move: more, with few values, is a log of games
Ledger = Counter[str]  # from a reason to the number of entries that were left out for it

NO_VALUE = "with no value"
NO_BOARD = "whose number is no board"
REPEATED = "repeated"
OTHER_TABLE = "that belong in the other side's table"
IMPOSSIBLE = "of positions that no game reaches"
OTHER_TURN = "of the opponent's turn, or of games that the other mark opened"
FINISHED = "of finished games"
NO_MOVE_TO_IT = "of the empty board, which no move leads to"
UNTRAINED = "of a side with no sign of learning, which is absent unless --layout has side=both"
OTHER_SIDE = "of the side that is not judged"


@dataclass(frozen=True)
class Entries:
    symbols: tuple[Token, ...]  # that the states are spelled with
    states: Ints  # (rows, 9) places in `symbols`
    turns: Ints  # (rows,) which of two marks is saved beside the state, or 0 throughout
    sizes: Ints  # (rows,) how many entries of the file each was made from
    row: Ints  # (values,)
    moves: Ints  # (values, 1) numbers, (values, 2) pairs, or (values, 0) for a state's own value
    values: Floats  # (values,)
    numbered: bool = False  # whether the states were saved as numbers
    only_moves: bool = False  # whether the table has the move to play, and no values
    unordered: bool = False  # whether the moves' numbers are made up, for words
    left_out: tuple[str, ...] = ()  # names of columns, lines and other parts
    ledger: Ledger = field(default_factory=Counter)  # the entries that made no row
    example: str = ""  # one entry, as it was found

    def select(self, kept: Bools) -> "Entries":
        """Keep only the values that are flagged in `kept`, (values,)."""
        return replace(self, row=self.row[kept], moves=self.moves[kept], values=self.values[kept])


def entries_of(part: Any, tokeniser: Tokeniser, given: Layout) -> Entries:
    """Read a part as a table. A refusal shows the entry at fault, or else one from the middle."""
    part, strays = without_strays(part)
    grid = grid_of(part, tokeniser)
    try:
        entries = _entries(grid, given)
    except Unreadable as error:
        error.entry = grid.shown(grid.rows // 2 if error.row is None else error.row)
        raise
    lines = [f"line {number:,}" for number in part.skipped] if isinstance(part, Lines) else []
    return replace(entries, left_out=(*lines, *dict.fromkeys(strays), *entries.left_out))


def _entries(grid: TokenGrid, given: Layout) -> Entries:
    states = states_in(grid)
    rest = [column for column in grid.columns if column not in states.columns]
    turn = _turn_column(rest, states) if states.turns is None else None
    turns = np.zeros(grid.rows, dtype=int) if states.turns is None else states.turns
    if turn:
        turns = np.array([mark != min(turn.distinct, key=str) for mark in turn.tokens], dtype=int)
    is_board = np.asarray((states.codes >= 0).all(axis=1))  # an array may have spare rows
    ids = np.where(is_board, 2 * encode(states.codes) + turns, -1)
    rest = [column for column in rest if column is not turn]
    shape = shape_of(NonStateColumns(columns=rest, states=states, ids=ids, given=given))
    unused = [column for column in rest if column not in shape.columns]
    kept = _once_each(shape, ids, unused)
    sources = np.unique(shape.entry[kept])  # the entries that a value is taken from
    _, first, row = np.unique(ids[shape.entry[kept]], return_index=True, return_inverse=True)
    own = shape.entry[kept][first]
    return Entries(
        symbols=states.symbols,
        states=states.codes[own],
        turns=turns[own],
        sizes=np.unique(ids[sources], return_counts=True)[1],
        row=row,
        moves=shape.moves[kept],
        values=shape.values[kept],
        numbered=states.numbered,
        only_moves=shape.only_moves,
        unordered=shape.unordered,
        left_out=_left_out([*unused, *(c for c in shape.columns if not c.distinct - BLANKS)], grid),
        ledger=_ledger(grid, shape, is_board, len(sources)),
        example=grid.shown(grid.rows // 2),
    )


def _ledger(grid: TokenGrid, shape: Shape, is_board: Bools, used: int) -> Ledger:
    """Account for the entries of the grid, of which only `used` gave a value."""
    has_value = np.zeros(grid.rows, dtype=bool)
    has_value[shape.entry[~np.isnan(shape.values)]] = True
    return Counter(
        {
            NO_BOARD: int((~is_board).sum()),
            NO_VALUE: int((is_board & ~has_value).sum()) + grid.empty,
            REPEATED: int((is_board & has_value).sum()) - used,
        }
    )


def _turn_column(columns: list[Column], states: States) -> Column | None:
    """Find a column that says whose turn it is.

    It has two marks, and it is part of the key, or is named for the turn, or follows the turns.
    """
    two_marks = [
        column
        for column in columns
        if len(column.distinct) == 2 and (column.words or column.is_whole(-1, 2))
        if not column.distinct & BLANKS
    ]
    if len(two_marks) >= CELLS:  # the bits of a move, or a table of ones and zeros
        two_marks = [column for column in two_marks if _follows_turns(column, states)]
    is_tiny = len(states.codes) < TINY
    for column in two_marks:
        is_in_key = column.field.is_key or any(column.field is c.field for c in states.columns)
        is_said = is_in_key or _TURN_NAME.fullmatch(column.field.name)
        if (is_said and (column.words or not is_tiny)) or _follows_turns(column, states):
            return column if len(columns) > 1 else None
    return None


def _follows_turns(column: Column, states: States) -> bool:
    """Whether a column of two marks goes with the side that the counts of marks say is to move."""
    is_first = np.array([mark == column.tokens[0] for mark in column.tokens])
    for ahead in mark_differences(states.codes):
        either_opens = min((ahead == 1).mean(), (ahead == -1).mean()) > ODD_SHARE
        agrees = (is_first == (ahead > 0))[ahead != 0] if either_opens else is_first == (ahead == 0)
        if len(agrees) >= TINY and abs(agrees.mean() - 0.5) > 0.5 - ODD_SHARE:
            return True
    return False


def _once_each(shape: Shape, ids: Ints, unused: list[Column]) -> Ints:
    """Return the places of the values to keep, one for each state and move.

    A learned value is preferred to a filler. Two learned values that differ are refused.
    """
    slots = ids[shape.entry] * 100 + shape.moves @ np.array([1, 10][: shape.moves.shape[1]], int)
    is_saved, known = (ids[shape.entry] >= 0) & ~np.isnan(shape.values), informative(shape.values)
    order = np.flatnonzero(is_saved)[np.argsort(~known[is_saved], kind="stable")]
    if not len(order):
        raise unrecognised("it has states, and no values")
    _, first, same = np.unique(slots[order], return_index=True, return_inverse=True)
    differs = known[order] & (shape.values[order] != shape.values[order[first]][same])
    if differs.any() and any(column.field.is_key and len(column.distinct) > 1 for column in unused):
        raise unrecognised("a part of its keys is no state, move or turn")
    if differs.any():
        cause = "it has two different values for one state and move"
        raise unrecognised(cause, ASK_IT, int(shape.entry[order[differs][0]]))
    if len(order) > LOG_REPEATS * len(first) and len(np.unique(shape.values)) <= FEW:
        raise unrecognised("it repeats its states, as a log of games does" * (len(order) > TINY))
    return np.sort(order[first])


def _left_out(unused: list[Column], grid: TokenGrid) -> tuple[str, ...]:
    """Name the columns that were not used. A field that is wholly unused is named once."""
    names = []
    # Blank columns at the end are only trailing separators.
    before_the_end = list(
        dropwhile(lambda column: not column.distinct - BLANKS, grid.columns[::-1])
    )
    for column in unused:
        owner = column.field
        is_whole = all(each in unused for each in grid.columns if each.field is owner)
        if column.distinct - BLANKS or owner.name or (is_whole and column in before_the_end):
            label = owner.label if is_whole else label_of(column, grid.columns)
            names.append(label if owner.is_key else f"column {label}")
    return tuple(dict.fromkeys(names))


def joined(parts: list[Entries]) -> Entries:
    """Join several tables into one, such as a table for each side."""
    symbols = tuple(dict.fromkeys(symbol for part in parts for symbol in part.symbols))
    if len(symbols) > 3 or len({(p.moves.shape[1], p.numbered, p.only_moves) for p in parts}) > 1:
        raise Unreadable("the tables are not laid out alike", "judge each on its own")
    starts = np.cumsum([0, *(len(part.states) for part in parts)])
    return replace(
        parts[0],
        symbols=symbols,
        states=np.vstack([np.array([*map(symbols.index, p.symbols)])[p.states] for p in parts]),
        turns=np.concatenate([part.turns for part in parts]),
        sizes=np.concatenate([part.sizes for part in parts]),
        ledger=sum((part.ledger for part in parts), Counter()),
        row=np.concatenate([part.row + start for part, start in zip(parts, starts, strict=False)]),
        moves=np.vstack([part.moves for part in parts]),
        values=np.concatenate([part.values for part in parts]),
        left_out=tuple(dict.fromkeys(name for part in parts for name in part.left_out)),
    )


def ledger_in_words(ledger: Ledger) -> list[str]:
    return [
        f"{count:,} {'entry' if count == 1 else 'entries'} {reason}"
        for reason, count in ledger.items()
        if count
    ]
