"""Reading rows in qttt's spelling, however a spreadsheet or a person has saved them."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice, zip_longest
from operator import itemgetter

import numpy as np

from qttt.arrays import Bools, Floats, Ints
from qttt.checks import named
from qttt.errors import InputError, quoted
from qttt.files.sheets import SEPARATOR_LINE, Sheet
from qttt.game.board import EMPTY, Board
from qttt.game.state import plain_state, to_marks

Row = list[str]
Entry = tuple[int, str, tuple[str, ...]]  # a line's number, its plain state, and each cell's field
MAX_COLUMNS = 64  # that are looked at for a state, and read of a worksheet
CHUNK = 4_096  # rows that are parsed together
SAMPLE = 100  # rows that say whether a sheet is ours: past any titles
TITLE_FIELDS = 5  # a row with more, and no state, is someone else's header
POINT_LOST = 1_000  # with the default rewards, no method's values come near this
_STATE = re.compile(r"""=?["']?[-xo_. /|]{2,}|#\w.*|err:.*""")  # or what a spreadsheet left of one
_VALUE_NAME = re.compile(r"(?:a|action)[ _]*(\d{1,3})")
_NUMBER = re.compile(r"[-+]?(?:\d+[.,]?\d*|[.,]\d+)(?:e[-+]?\d+)?", re.ASCII)
_OUR_NUMBER = re.compile(r"-?\d+[.,]\d{6,}", re.ASCII)
_OUR_FILLER = re.compile(r"-99+([.,]0+)?")  # with no decimals up to version 2.0.0
_DASHES = str.maketrans("\u2212\u2013\u2014\u2010\u2011", "-----")
_WRAPPING = " \t\r\n\u00a0\u202f\u200b\ufeff\x1a\"'\u2018\u2019\u201c\u201d"


@dataclass(frozen=True)
class Chunk:
    """Some rows of a sheet, as they were saved."""

    name: str  # of the sheet
    lines: Ints  # (rows,)
    marks: Ints  # (rows, cells)
    values: Floats  # (rows, cells), at occupied cells too; NaN where there is none
    in_play: Bools  # (rows,)
    left_out: tuple[str, ...] = ()  # spare columns, and lines of titles
    has_header: bool = True
    has_points: bool = True  # whether any value of POINT_LOST or more is written with decimals
    is_as_written: bool = True  # whether it has our filler, and all its values have our decimals


def is_our_sheet(sheet: Sheet) -> bool:
    """Whether it has our states under our header or, with no header at all, our rows."""
    rows = [row for _, row in islice(sheet.rows, SAMPLE) if not _is_blank(row)]
    first = next((at for at, row in enumerate(rows) if _starts_the_table(row)), None)
    if first is None:
        return False
    if cells_in_header(rows[first]):
        fits = [_state_column(row) is not None for row in rows[first + 1 :]]
    elif any(sum(map(bool, row)) > TITLE_FIELDS for row in rows[:first]):
        return False
    else:
        fits = list(map(_is_our_row, rows[first:]))
    return 2 * sum(fits) >= len(fits)


def _starts_the_table(row: Row) -> bool:
    """Whether it is our header, or has a state and then a value. The rows above are titles."""
    column = _state_column(row)
    return bool(cells_in_header(row)) or (
        column is not None and any(map(_is_value, row[column + 1 :]))
    )


def cells_in_header(row: Row) -> list[tuple[int, int]]:
    """The cell and the column of each name such as `A3` or `Action 3`; none if it is no header."""
    names = (_VALUE_NAME.fullmatch(_bare(field)) for field in row)
    found = sorted((int(name[1]), column) for column, name in enumerate(names) if name)
    return found if [cell for cell, _ in found[:2]] == [1, 2] else []


def _state_column(row: Row) -> int | None:
    for column, text in enumerate(row[:MAX_COLUMNS]):
        if _STATE.fullmatch(_bare(text)) or (len(text) > 2 and set(text.lower()) <= set("xo ")):
            return column
    return None


def _is_our_row(row: Row) -> bool:
    """A value for each cell, with our dashes among them or our own spelling of the state."""
    if (column := _state_column(row)) is None:
        return False
    state, *values = row[column:]
    cells = len(re.sub(r"[^-xo_.]", "", _bare(state)))
    has_dashes = "-" in map(_bare, values) and len(values) >= cells
    is_plain = bool(re.fullmatch(r"'?[-xo_ ]+", state)) and cells > 1
    return has_dashes or (is_plain and cells in (len(values), sum(map(_is_value, values))))


class SheetReader:
    def __init__(self, sheet: Sheet, board: Board) -> None:
        self._sheet, self._board = sheet, board
        self._header: Row = []
        self._columns: list[int] = []  # of the state, and then of each cell
        self._titles: set[str] = set()
        self._left_out: list[str] = []
        self._last_width = 0

    def chunks(self) -> list[Chunk]:
        chunks, entries = [], self._entries()
        while batch := list(islice(entries, CHUNK)):
            chunks.append(self._parsed(last := batch))
        if not chunks:
            cause = f"unknown layout: expected State and A1 to A{self._board.cells}"
            raise self._sheet.error(1, "there is a header and no rows" if self._header else cause)
        if self._sheet.ends_mid_line and self._columns[-1] == self._last_width - 1:
            self._refuse_a_cut_number(last)
        return [*chunks[:-1], replace(chunks[-1], left_out=tuple(self._left_out))]

    def _entries(self) -> Iterator[Entry]:
        is_plain = re.compile(f"[-_ox]{{{self._board.cells}}}").fullmatch
        pick, usual_width = itemgetter(0, 0), -1
        for line, row in self._sheet.rows:
            if len(row) == usual_width and is_plain(state := row[self._columns[0]]):
                yield line, state, pick(row)
                continue
            try:
                found = self._state_of(line, row)
            except InputError as error:
                raise self._sheet.error(line, str(error)) from error
            usual_width = -1
            if found:
                pick, self._last_width = itemgetter(*self._columns[1:]), len(row)
                usual_width = len(row) if len(row) == self._width else -1
                yield line, found, pick(row)

    @property
    def _width(self) -> int:
        """The number of columns that are accounted for."""
        return len(self._header) or self._columns[-1] + 1

    def _state_of(self, line: int, row: Row) -> str | None:
        """None for a row that is no entry. Joined files repeat their titles and their header."""
        if _is_blank(row) or SEPARATOR_LINE.fullmatch("".join(row)):
            return None
        if cells := cells_in_header(row):
            self._header, self._columns = row, _columns_of_header(row, cells, self._board)
            return None
        text = "".join(map(_bare, row))
        if text in self._titles or not (self._columns or _starts_the_table(row)):
            self._titles.add(text)
            self._left_out.append(f"line {line:,}")
            return None
        first = _state_column(row) or 0
        self._columns = self._columns or list(range(first, first + 1 + self._board.cells))
        if len(row) <= max(self._columns):
            raise InputError(
                f"the row is cut off: it has {len(row)} of {max(self._columns) + 1} fields"
            )
        state = _state_in(row[self._columns[0]], self._board)
        if any(map(_is_value, row[self._width :])):
            raise InputError(
                "the row has more values than the board has cells, so their places are unclear "
                "(decimal commas need quotes or semicolons; an extra column needs a header)"
            )
        for column, (name, text) in enumerate(zip_longest(self._header, row, fillvalue="")):
            label = f"column {name.strip() or column + 1}"
            if (
                column not in self._columns
                and not _is_blank([name, text])
                and label not in self._left_out
            ):
                self._left_out.append(label)
        return state

    def _parsed(self, entries: list[Entry]) -> Chunk:
        lines, states, rows = zip(*entries, strict=True)
        texts, marks = list(chain.from_iterable(rows)), to_marks(list(states), self._board)
        meaning = {text: _value_of(text) for text in set(texts)}
        values = np.fromiter(map(meaning.__getitem__, texts), float).reshape(marks.shape)
        in_play = self._board.in_play(marks)
        if len(bad := np.flatnonzero(np.isinf(values) & (marks == EMPTY) & in_play[:, None])):
            row, cell = divmod(int(bad[0]), self._board.cells)
            text = texts[bad[0]].strip()
            is_infinite = _NUMBER.fullmatch(_bare(text)) or re.search("inf|\u221e", _bare(text))
            cause = "an infinite value" if is_infinite else "not a number"
            raise self._sheet.error(
                lines[row], f"A{cell + 1} is a legal move, and {quoted(text)} is {cause}"
            )
        values[np.isinf(values)] = np.nan
        large = (text for text, value in meaning.items() if POINT_LOST <= abs(value) < math.inf)
        return Chunk(
            *(self._sheet.name, np.array(lines), marks, values, in_play),
            has_header=bool(self._header),
            has_points=any(re.search("[.,]", text) for text in large),
            is_as_written=_is_as_written(set(meaning)),
        )

    def _refuse_a_cut_number(self, entries: list[Entry]) -> None:
        """With no final line end, a last number shorter than all before it has lost digits."""
        *earlier, last = (_bare(text) for _, _, row in entries[-20:] for text in row)
        numbers = [text for text in earlier if text.strip("-9")]  # and not fillers
        line, state, _ = entries[-1]
        are_whole = numbers and all(map(_OUR_NUMBER.fullmatch, numbers))
        if state[-1] in "-_" and are_whole and not _OUR_NUMBER.fullmatch(last):
            raise self._sheet.error(line, f"the row is cut off: the file ends at {quoted(last)}")


def _is_as_written(fields: set[str]) -> bool:
    """Whether these fields include our filler, and all the others have our decimals."""
    fillers = {field for field in fields if _OUR_FILLER.fullmatch(field)}
    return bool(fillers) and all(_OUR_NUMBER.fullmatch(field) for field in fields - fillers)


def _columns_of_header(row: Row, found: list[tuple[int, int]], board: Board) -> list[int]:
    cells, columns = map(list, zip(*found, strict=True))
    if cells != list(range(1, len(cells) + 1)):
        raise InputError(
            f"unknown layout: a header needs State, and A1 to A{board.cells} once each"
        )
    if len(cells) != board.cells:
        raise InputError(
            f"the header has {len(cells)} cells, and the {board.size} board has {board.cells}; "
            f"name the table's board with {named('board')} and {named('win')}"
        )
    names, before = list(map(_bare, row)), min(columns) - 1
    if names.count("state") == 1:
        return [names.index("state"), *columns]
    if "state" not in names and before >= 0 and not names[before]:  # an index with no name
        return [before, *columns]
    raise InputError("unknown layout: the header needs one column named State")


def _state_in(field: str, board: Board) -> str:
    """The plain state in a field. Spaces survive the unwrapping, as they may be empty cells."""
    if _bare(field).startswith(("#", "err:")):
        raise InputError(
            f"the state is {quoted(field.strip())}: a spreadsheet turned states into formulas, "
            "and they are lost. Write the tables again in the default dialect, which is safe there"
        )
    text = re.sub(r"""^\ufeff?(\s*(=?["'\u2018\u2019]+|=))?|["'\u2018\u2019]+\s*$""", "", field)
    return plain_state(text, board)


def _value_of(field: str) -> float:
    """A number, NaN for no value, or infinity for nonsense."""
    if (text := _bare(field)) in ("", "-"):
        return math.nan
    return float(text.replace(",", ".")) if _NUMBER.fullmatch(text) else math.inf


def _is_value(field: str) -> bool:
    return _bare(field) == "-" or bool(_NUMBER.fullmatch(_bare(field)))


def _bare(field: str) -> str:
    """A field without its padding, quotes and leading apostrophe, in lower case."""
    return field.strip(_WRAPPING).translate(_DASHES).lower()


def _is_blank(row: Row) -> bool:
    return not "".join(row).strip(_WRAPPING)
