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
from itertools import takewhile
from typing import Any

import numpy as np

from qttt.agents.columns.codings import mark_differences
from qttt.agents.columns.grid import BLANKS, Column, TokenGrid, grid_of
from qttt.agents.columns.lines import Lines
from qttt.agents.columns.moves import FEW, label_of, move_ids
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

_TURN_NAME = re.compile(r"turn|player|mark|side|mover|to.?move|symbol", re.IGNORECASE)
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
    turns, rest = _turns(rest, states)
    is_board = np.asarray((states.codes >= 0).all(axis=1))  # an array may have spare rows
    ids = np.where(is_board, 2 * encode(states.codes) + turns, -1)  # (entries,) state and turn

    shape = shape_of(NonStateColumns(columns=rest, states=states, ids=ids, given=given))
    unused = [column for column in rest if column not in shape.columns]
    blank = [column for column in shape.columns if column.is_blank]
    kept = _once_each(shape, ids, unused)

    # The table gets a row for each state and turn, made from all the entries that have it.
    entry_of_value = shape.entry[kept]
    _, first_value, row = np.unique(ids[entry_of_value], return_index=True, return_inverse=True)
    first_entry = entry_of_value[first_value]  # (rows,)
    used_entries = np.unique(entry_of_value)
    _, sizes = np.unique(ids[used_entries], return_counts=True)
    return Entries(
        symbols=states.symbols,
        states=states.codes[first_entry],
        turns=turns[first_entry],
        sizes=sizes,
        row=row,
        moves=shape.moves[kept],
        values=shape.values[kept],
        numbered=states.numbered,
        only_moves=shape.only_moves,
        unordered=shape.unordered,
        left_out=_left_out(unused + blank, grid),
        ledger=_ledger(grid, shape, is_board, len(used_entries)),
        example=grid.shown(grid.rows // 2),
    )


def _turns(columns: list[Column], states: States) -> tuple[Ints, list[Column]]:
    """Return which of two marks is saved beside each state, and the columns that are left."""
    if states.turns is not None:
        return states.turns, columns
    turn = _turn_column(columns, states)
    if turn is None:
        return np.zeros(len(states.codes), dtype=int), columns
    first_mark = min(turn.distinct, key=str)
    turns = np.array([mark != first_mark for mark in turn.tokens], dtype=int)
    return turns, [column for column in columns if column is not turn]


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
    if len(columns) < 2:  # one is needed for the values
        return None
    candidates = [column for column in columns if _has_two_marks(column)]
    if len(candidates) >= CELLS:  # the bits of a move, or a table of ones and zeros
        candidates = [column for column in candidates if _follows_turns(column, states)]
    state_fields = [column.field for column in states.columns]
    is_tiny = len(states.codes) < TINY
    for column in candidates:
        is_in_key = column.field.is_key or column.field in state_fields
        is_said = is_in_key or _TURN_NAME.search(column.field.name)
        may_be_a_move = is_tiny and not column.words
        if (is_said and not may_be_a_move) or _follows_turns(column, states):
            return column
    return None


def _has_two_marks(column: Column) -> bool:
    if len(column.distinct) != 2 or column.distinct & BLANKS:
        return False
    return bool(column.words) or column.is_whole(-1, 2)


def _follows_turns(column: Column, states: States) -> bool:
    """Whether a column of two marks goes with the side that the counts of marks say is to move."""
    is_first = np.array([mark == column.tokens[0] for mark in column.tokens])
    for ahead in mark_differences(states.codes):
        either_opens = min((ahead == 1).mean(), (ahead == -1).mean()) > ODD_SHARE
        if either_opens:  # then only a lead shows the turn
            has_a_lead = ahead != 0
            agrees = is_first[has_a_lead] == (ahead[has_a_lead] > 0)
        else:
            agrees = is_first == (ahead == 0)
        if len(agrees) < TINY:
            continue
        exceptions = min(agrees.mean(), 1 - agrees.mean())  # either mark may be the first
        if exceptions < ODD_SHARE:
            return True
    return False


def _once_each(shape: Shape, ids: Ints, unused: list[Column]) -> Ints:
    """Return the places of the values to keep, one for each state and move.

    A learned value is preferred to a filler. Two learned values that differ are refused.
    """
    is_learned = informative(shape.values)
    places = np.flatnonzero((ids[shape.entry] >= 0) & ~np.isnan(shape.values))
    if not len(places):
        raise unrecognised("it has states, and no values")
    places = places[np.argsort(~is_learned[places], kind="stable")]  # the learned ones first

    slots = 100 * ids[shape.entry] + move_ids(shape.moves)  # the same for one state and move
    _, first, slot = np.unique(slots[places], return_index=True, return_inverse=True)
    kept = places[first]
    differs = is_learned[places] & (shape.values[places] != shape.values[kept][slot])
    if differs.any():
        if any(column.field.is_key and len(column.distinct) > 1 for column in unused):
            raise unrecognised("a part of its keys is no state, move or turn")
        cause = "it has two different values for one state and move"
        raise unrecognised(cause, ASK_IT, int(shape.entry[places[differs][0]]))

    if len(places) > LOG_REPEATS * len(kept) and len(np.unique(shape.values)) <= FEW:
        if len(places) > TINY:
            raise unrecognised("it repeats its states, as a log of games does")
        raise unrecognised()
    return np.sort(kept)


def _left_out(unused: list[Column], grid: TokenGrid) -> tuple[str, ...]:
    """Name the columns that were not used. A field that is wholly unused is named once."""
    # Blank columns at the end are only trailing separators.
    trailing = list(takewhile(lambda column: column.is_blank, reversed(grid.columns)))
    names = []
    for column in unused:
        owner = column.field
        is_whole = all(each in unused for each in grid.columns if each.field is owner)
        if not column.is_blank or owner.name or (is_whole and column not in trailing):
            label = owner.label if is_whole else label_of(column, grid.columns)
            names.append(label if owner.is_key else f"column {label}")
    return tuple(dict.fromkeys(names))


def joined(parts: list[Entries]) -> Entries:
    """Join several tables into one, such as a table for each side."""
    symbols = tuple(dict.fromkeys(symbol for part in parts for symbol in part.symbols))
    forms = {(part.moves.shape[1], part.numbered, part.only_moves) for part in parts}
    if len(symbols) > 3 or len(forms) > 1:
        raise Unreadable("the tables are not laid out alike", "judge each on its own")

    states = []
    rows = []
    rows_before = 0
    for part in parts:
        new_places = np.array([symbols.index(symbol) for symbol in part.symbols])
        states.append(new_places[part.states])
        rows.append(part.row + rows_before)
        rows_before += len(part.states)
    return replace(
        parts[0],
        symbols=symbols,
        states=np.vstack(states),
        turns=np.concatenate([part.turns for part in parts]),
        sizes=np.concatenate([part.sizes for part in parts]),
        ledger=sum((part.ledger for part in parts), Counter()),
        row=np.concatenate(rows),
        moves=np.vstack([part.moves for part in parts]),
        values=np.concatenate([part.values for part in parts]),
        left_out=tuple(dict.fromkeys(name for part in parts for name in part.left_out)),
    )


def ledger_in_words(ledger: Ledger) -> list[str]:
    """Phrases such as "12 entries of finished games"."""
    phrases = []
    for reason, count in ledger.items():
        if count:
            noun = "entry" if count == 1 else "entries"
            phrases.append(f"{count:,} {noun} {reason}")
    return phrases
