"""Reading rows in qttt's spelling, however a spreadsheet or a person has saved them."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice, takewhile, zip_longest
from operator import itemgetter

import numpy as np

from qttt.arrays import Bools, Floats, Ints
from qttt.checks import named
from qttt.errors import InputError, quoted
from qttt.files.sheets import SEPARATOR_LINE, Fields, Sheet
from qttt.files.text import number_pattern
from qttt.game.board import EMPTY, Board
from qttt.game.state import plain_state, to_marks

Entry = tuple[int, str, tuple[str, ...]]  # a line's number, its plain state, and each cell's field
MAX_COLUMNS = 64  # that are looked at for a state, and read of a worksheet
CHUNK = 4_096  # rows that are parsed together
SAMPLE = 100  # rows that say whether a sheet is ours: past any titles
TITLE_FIELDS = 5  # a row with more, and no state, is someone else's header
POINT_LOST = 1_000  # with the default rewards, no method's values come near this
LAST_ROWS = 20  # whose numbers show how many decimals the file has
_STATE = re.compile(
    r"""
    =? ["']? [-xo_.\ /|]{2,}    # marks, perhaps behind what a spreadsheet puts before text
    | \#\w.* | err:.*           # or the error that it has made of them
    """,
    re.VERBOSE,
)
_STATE_WRAPPING = re.compile(
    r"""
    ^ \s* (=? ["'\u2018\u2019]+ | =)    # quotes or an equals sign before a state
    | ["'\u2018\u2019]+ \s* $           # and quotes after it
    """,
    re.VERBOSE,
)
_VALUE_NAME = re.compile(r"(?:a|action)[ _]*(\d{1,3})")  # such as a3 or action_3
_NUMBER = re.compile(number_pattern(".,"), re.ASCII)
_OUR_NUMBER = re.compile(r"-?\d+[.,]\d{6,}", re.ASCII)  # with six decimals or more
_OUR_FILLER = re.compile(r"-99+([.,]0+)?")  # with no decimals up to version 2.0.0
_DASHES = str.maketrans("\u2212\u2013\u2014\u2010\u2011", "-----")
_WRAPPING = " \t\r\n\u00a0\u202f\u200b\x1a\"'\u2018\u2019\u201c\u201d"


@dataclass(frozen=True)
class Chunk:
    """Some rows of a sheet, as they were saved."""

    name: str  # of the sheet
    lines: Ints  # (rows,)
    marks: Ints  # (rows, cells)
    # A table has few different values, so a big one takes far less memory as their codes.
    distinct: Floats  # the values that codes stand for; NaN is for a field with none
    at_empty_cells: Ints  # (empty cells,) their codes, row after row
    at_occupied_cells: Ints | None  # the same for the other cells, if those are kept
    in_play: Bools  # (rows,)
    left_out: tuple[str, ...] = ()  # spare columns, and lines of titles
    has_header: bool = True
    has_points: bool = True  # whether any value of POINT_LOST or more is written with decimals
    is_as_written: bool = True  # whether it has our filler, and all its values have our decimals

    def values(self, *, with_occupied: bool = False) -> Floats:
        """(rows, cells): the values, with NaN where there is none."""
        values = np.full(self.marks.shape, np.nan)
        values[self.marks == EMPTY] = self.distinct[self.at_empty_cells]
        if with_occupied and self.at_occupied_cells is not None:
            values[self.marks != EMPTY] = self.distinct[self.at_occupied_cells]
        return values


def is_our_sheet(sheet: Sheet) -> bool:
    """Whether it has our states under our header or, with no header at all, our rows."""
    rows = [row for _, row in islice(sheet.rows, SAMPLE) if not _is_blank(row)]
    titles = list(takewhile(lambda row: not _starts_the_table(row), rows))
    table = rows[len(titles) :]
    if not table:
        return False

    if cells_in_header(table[0]):
        fits = [_state_column(row) is not None for row in table[1:]]
    elif any(_count_filled(row) > TITLE_FIELDS for row in titles):
        return False
    else:
        fits = [_is_our_row(row) for row in table]
    return sum(fits) >= len(fits) / 2


def _count_filled(row: Fields) -> int:
    return sum(1 for field in row if field)


def _starts_the_table(row: Fields) -> bool:
    """Whether it is our header, or has a state and then a value. The rows above are titles."""
    if cells_in_header(row):
        return True
    column = _state_column(row)
    return column is not None and any(_is_value(field) for field in row[column + 1 :])


def cells_in_header(row: Fields) -> list[tuple[int, int]]:
    """The cell and the column of each name such as `A3` or `Action 3`; none if it is no header."""
    found = []
    for column, field in enumerate(row):
        name = _VALUE_NAME.fullmatch(_bare(field))
        if name:
            found.append((int(name[1]), column))
    found.sort()
    first_cells = [cell for cell, _ in found[:2]]
    return found if first_cells == [1, 2] else []


def _state_column(row: Fields) -> int | None:
    """The first column that holds a state, if any does."""
    for column, field in enumerate(row[:MAX_COLUMNS]):
        has_spaces_for_cells = len(field) > 2 and set(field.lower()) <= set("xo ")
        if has_spaces_for_cells or _STATE.fullmatch(_bare(field)):
            return column
    return None


def _is_our_row(row: Fields) -> bool:
    """Whether it has a value for each cell, and our dashes or our own spelling of the state."""
    column = _state_column(row)
    if column is None:
        return False
    state, *values = row[column:]
    cells = sum(letter in "-xo_." for letter in _bare(state))
    if len(values) >= cells and any(_bare(field) == "-" for field in values):
        return True

    is_plain = cells > 1 and set(state.removeprefix("'")) <= set("-xo_ ")
    filled = sum(_is_value(field) for field in values)
    return is_plain and cells in (len(values), filled)


class SheetReader:
    """Reads the rows of one sheet as a table for this board."""

    def __init__(self, sheet: Sheet, board: Board) -> None:
        self._sheet = sheet
        self._board = board
        self._header: Fields = []
        self._columns: list[int] = []  # of the state, and then of each cell
        self._titles: set[str] = set()
        self._left_out: list[str] = []
        self._last_width = 0  # of the last row that was an entry

    def chunks(self) -> list[Chunk]:
        """Read the whole sheet."""
        entries = self._entries()
        chunks = []
        last_batch: list[Entry] = []
        while batch := list(islice(entries, CHUNK)):
            chunks.append(self._parsed(batch))
            last_batch = batch

        if not chunks and self._header:
            raise self._sheet.error(1, "there is a header and no rows")
        if not chunks:
            expected = f"State and A1 to A{self._board.cells}"
            raise self._sheet.error(1, f"unknown layout: expected {expected}")
        ends_in_a_value = self._columns[-1] == self._last_width - 1
        if self._sheet.ends_mid_line and ends_in_a_value:
            self._refuse_a_cut_number(last_batch)
        chunks[-1] = replace(chunks[-1], left_out=tuple(self._left_out))
        return chunks

    def _entries(self) -> Iterator[Entry]:
        """Yield the rows that are entries.

        Most rows are as wide as the one before and have a plain state, and need no closer look.
        """
        plain = re.compile(f"[-_ox]{{{self._board.cells}}}")
        pick_values = itemgetter(0, 0)  # until the columns are known
        usual_width = None
        for line, row in self._sheet.rows:
            if len(row) == usual_width and plain.fullmatch(row[self._columns[0]]):
                yield line, row[self._columns[0]], pick_values(row)
                continue

            usual_width = None
            try:
                state = self._state_of(line, row)
            except InputError as error:
                raise self._sheet.error(line, str(error)) from error
            if state:
                pick_values = itemgetter(*self._columns[1:])
                self._last_width = len(row)
                if len(row) == self._width:
                    usual_width = len(row)
                yield line, state, pick_values(row)

    @property
    def _width(self) -> int:
        """The number of columns that are accounted for."""
        return len(self._header) or self._columns[-1] + 1

    def _state_of(self, line: int, row: Fields) -> str | None:
        """The plain state of a row, or None for a blank row, a header or a title."""
        if _is_blank(row) or SEPARATOR_LINE.fullmatch("".join(row)):
            return None
        cells = cells_in_header(row)
        if cells:
            self._header = row
            self._columns = _columns_of_header(row, cells, self._board)
            return None
        if self._is_title(row):
            self._left_out.append(f"line {line:,}")
            return None

        if not self._columns:  # with no header, the values follow the state
            first = _state_column(row) or 0
            self._columns = list(range(first, first + 1 + self._board.cells))
        needed = max(self._columns) + 1
        if len(row) < needed:
            raise InputError(f"the row is cut off: it has {len(row)} of {needed} fields")
        state = _state_in(row[self._columns[0]], self._board)
        self._leave_out_spare_columns(row)
        return state

    def _is_title(self, row: Fields) -> bool:
        """Whether the row comes before the table, or repeats such a row, as joined files do."""
        text = "".join(map(_bare, row))
        if not self._columns and not _starts_the_table(row):
            self._titles.add(text)
        return text in self._titles

    def _leave_out_spare_columns(self, row: Fields) -> None:
        if any(_is_value(field) for field in row[self._width :]):
            raise InputError(
                "the row has more values than the board has cells, so their places are unclear "
                "(decimal commas need quotes or semicolons; an extra column needs a header)"
            )
        for column, (name, field) in enumerate(zip_longest(self._header, row, fillvalue="")):
            if column in self._columns or _is_blank([name, field]):
                continue
            label = f"column {name.strip() or column + 1}"
            if label not in self._left_out:
                self._left_out.append(label)

    def _parsed(self, entries: list[Entry]) -> Chunk:
        """Turn entries into arrays. A table has few different fields, so each is parsed once."""
        lines, states, rows = zip(*entries, strict=True)
        marks = to_marks(list(states), self._board)
        in_play = self._board.in_play(marks)
        fields = list(chain.from_iterable(rows))
        value_of = {field: _value_of(field) for field in set(fields)}
        code_of = {field: code for code, field in enumerate(value_of)}
        codes = np.fromiter(map(code_of.get, fields), np.int32).reshape(marks.shape)
        distinct = np.array(list(value_of.values()))

        is_bad = np.isinf(distinct)[codes] & (marks == EMPTY) & in_play[:, None]
        if is_bad.any():
            row, cell = np.argwhere(is_bad)[0].tolist()
            raise self._sheet.error(lines[row], _why_no_value(cell, rows[row][cell]))
        distinct[np.isinf(distinct)] = np.nan  # anything may stand in an occupied cell

        large = [field for field, value in value_of.items() if POINT_LOST <= abs(value) < math.inf]
        return Chunk(
            name=self._sheet.name,
            lines=np.array(lines),
            marks=marks,
            distinct=distinct,
            at_empty_cells=codes[marks == EMPTY],
            at_occupied_cells=codes[marks != EMPTY] if self._board.is_tiny else None,
            in_play=in_play,
            has_header=bool(self._header),
            has_points=any("." in field or "," in field for field in large),
            is_as_written=_is_as_written(set(value_of)),
        )

    def _refuse_a_cut_number(self, entries: list[Entry]) -> None:
        """Refuse a last number that has fewer decimals than all before it, and no line end."""
        *earlier, last = [_bare(field) for _, _, row in entries[-LAST_ROWS:] for field in row]
        numbers = [field for field in earlier if field.strip("-9")]  # and no dashes or bare -99
        have_all_decimals = numbers and all(_OUR_NUMBER.fullmatch(field) for field in numbers)
        line, state, _ = entries[-1]
        is_legal_move = state[-1] in "-_"
        if is_legal_move and have_all_decimals and not _OUR_NUMBER.fullmatch(last):
            raise self._sheet.error(line, f"the row is cut off: the file ends at {quoted(last)}")


def _why_no_value(cell: int, field: str) -> str:
    """Say what is wrong with the field of a legal move. The cell counts from 0."""
    text = _bare(field)
    is_infinite = _NUMBER.fullmatch(text) or "inf" in text or "\u221e" in text
    cause = "an infinite value" if is_infinite else "not a number"
    return f"A{cell + 1} is a legal move, and {quoted(field.strip())} is {cause}"


def _is_as_written(fields: set[str]) -> bool:
    """Whether these fields include our filler, and all the others have our decimals."""
    fillers = {field for field in fields if _OUR_FILLER.fullmatch(field)}
    return bool(fillers) and all(_OUR_NUMBER.fullmatch(field) for field in fields - fillers)


def _columns_of_header(row: Fields, found: list[tuple[int, int]], board: Board) -> list[int]:
    """The column of the state, and then of each cell. `found` is what `cells_in_header` gave."""
    cells = [cell for cell, _ in found]
    columns = [column for _, column in found]
    if cells != list(range(1, len(cells) + 1)):
        raise InputError(
            f"unknown layout: a header needs State, and A1 to A{board.cells} once each"
        )
    if len(cells) != board.cells:
        raise InputError(
            f"the header has {len(cells)} cells, and the {board.size} board has {board.cells}; "
            f"name the table's board with {named('board')} and {named('win')}"
        )

    names = [_bare(field) for field in row]
    if names.count("state") == 1:
        return [names.index("state"), *columns]
    before = min(columns) - 1
    has_unnamed_index = before >= 0 and not names[before]
    if has_unnamed_index and "state" not in names:
        return [before, *columns]
    raise InputError("unknown layout: the header needs one column named State")


def _state_in(field: str, board: Board) -> str:
    """The plain state in a field. Spaces survive the unwrapping, as they may be empty cells."""
    if _bare(field).startswith(("#", "err:")):
        raise InputError(
            f"the state is {quoted(field.strip())}: a spreadsheet turned states into formulas, "
            "and they are lost. Write the tables again in the default dialect, which is safe there"
        )
    return plain_state(_STATE_WRAPPING.sub("", field), board)


def _value_of(field: str) -> float:
    """The number in a field. It is NaN for no value, and infinity for nonsense."""
    text = _bare(field)
    if text in ("", "-"):
        return math.nan
    return float(text.replace(",", ".")) if _NUMBER.fullmatch(text) else math.inf


def _is_value(field: str) -> bool:
    return _bare(field) == "-" or bool(_NUMBER.fullmatch(_bare(field)))


def _bare(field: str) -> str:
    """A field without its padding, quotes and leading apostrophe, in lower case."""
    return field.strip(_WRAPPING).translate(_DASHES).lower()


def _is_blank(row: Fields) -> bool:
    return not "".join(row).strip(_WRAPPING)
