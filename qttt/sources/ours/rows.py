"""From rows of fields to positions and values, a chunk at a time."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from operator import itemgetter

import numpy as np

from qttt.arrays import Floats, Ints
from qttt.errors import FileError, InputError
from qttt.formats.text import SEPARATOR_LINE, Sheet
from qttt.game.board import EMPTY, Board
from qttt.game.keys import decode, encode
from qttt.game.state import to_marks
from qttt.sources.ours.columns import (
    Columns,
    bare,
    columns_of_data,
    columns_of_header,
    is_blank,
    looks_like_value,
    number_in,
    state_in,
)
from qttt.table.origin import Origin
from qttt.words import quoted

CHUNK = 4_096  # rows
MAX_TITLE_ROWS = 50
_SIX_DECIMALS = re.compile(r"-?\d+[.,]\d{6}")


@dataclass(frozen=True)
class Chunk:
    sheet: Sheet
    lines: Ints  # (rows,)
    keys: Ints  # (rows,)
    # `values[codes]` has the legal moves of all the rows in turn, with NaN where there is no value.
    values: Floats
    codes: Ints | slice
    skipped: int  # rows of finished or unreachable positions
    unvalued: int  # legal moves with a dash or nothing for a value
    has_header: bool = True
    has_points: bool = False  # whether a value of 1,000 or more is written with decimals
    saved: Origin | None = None  # on a tiny board, the rows before anything was dropped

    def by_cell(self, cells: int) -> Floats:
        """(rows, cells): the values, with NaN at occupied cells."""
        values = np.full((len(self.keys), cells), np.nan)
        values.put(np.flatnonzero(decode(self.keys, cells) == EMPTY), self.values[self.codes])
        return values


class _Numbers(dict[str, float]):
    """What each distinct field means: a number, NaN for no value, or infinity for nonsense."""

    def __missing__(self, field: str) -> float:
        if _SIX_DECIMALS.fullmatch(field):
            value: float | None = float(field.replace(",", "."))
        else:
            value = math.nan if bare(field) in ("", "-") else number_in(field)
        self[field] = meaning = math.inf if value is None else value
        return meaning


def read_chunks(sheet: Sheet, board: Board) -> Iterator[Chunk]:
    columns, titles, first_rows = _find_columns(sheet, board)
    pick = itemgetter(*columns.values)
    is_plain = re.compile(f"[-_ox]{{{board.cells}}}").fullmatch
    lines: list[int] = []
    states: list[str] = []
    fields: list[str] = []
    spare: list[str] = []
    skipped = [f"line {number:,}" for number in titles]
    for line, row in chain(first_rows, sheet.rows):
        if len(row) != columns.width or not is_plain(state := row[columns.state]):
            try:
                if is_blank(row):
                    continue
                state = _checked_state(row, columns, board)
            except InputError as error:
                # Joined files repeat the title and the header, perhaps in another order.
                if header := _header(sheet, line, row, board):
                    columns, pick = header, itemgetter(*header.values)
                elif _gist(row) in titles.values():
                    skipped.append(f"line {line:,}")
                elif not SEPARATOR_LINE.fullmatch(row[0]):
                    raise sheet.error(line, str(error)) from error
                continue
        if len(lines) == CHUNK:
            yield _parse(sheet, board, lines, states, fields, spare, bool(columns.names))
            lines, states, fields = [], [], []
        if not lines:
            spare = columns.spare(row)
        lines.append(line)
        states.append(state)
        fields += pick(row)
    if not lines:
        raise FileError(f"{sheet.name}, line 1: there is a header and no rows")
    if sheet.ends_mid_line and lines[-1] == line and columns.values[-1] == len(row) - 1:
        _refuse_cut_number(sheet, line, states[-1], fields)
    yield _parse(sheet, board, lines, states, fields, [*spare, *skipped], bool(columns.names))


def _find_columns(
    sheet: Sheet, board: Board
) -> tuple[Columns, dict[int, str], list[tuple[int, list[str]]]]:
    """The columns, the titles above them by line, and the row that showed them if it is data."""
    titles: dict[int, str] = {}
    for line, row in sheet.rows:
        if is_blank(row) or SEPARATOR_LINE.fullmatch("".join(row)):
            continue
        if columns := _header(sheet, line, row, board):
            return columns, titles, []
        try:
            if columns := columns_of_data(row, board):
                return columns, titles, [(line, row)]
        except InputError as error:
            raise sheet.error(line, str(error)) from error
        titles[line] = _gist(row)
        if len(titles) > MAX_TITLE_ROWS:
            break
    if not titles:
        raise sheet.error(1, "the file is empty")
    raise sheet.error(min(titles), f"unknown layout: expected State and A1 to A{board.cells}")


def _header(sheet: Sheet, line: int, row: list[str], board: Board) -> Columns | None:
    try:
        return columns_of_header(row, board)
    except InputError as error:
        raise sheet.error(line, str(error)) from error


def _gist(row: list[str]) -> str:
    return "".join(map(bare, row))


def _checked_state(row: list[str], columns: Columns, board: Board) -> str:
    if len(row) < columns.needed:
        raise InputError(f"the row is cut off: it has {len(row)} of {columns.needed} fields")
    state = state_in(row[columns.state], board)
    if any(map(looks_like_value, row[columns.width :])):
        raise InputError(
            f"the row has more values than the board's {board.cells} cells, so their places are "
            "unclear (decimal commas need quotes or semicolons; an extra column needs a header)"
        )
    return state


def _refuse_cut_number(sheet: Sheet, line: int, state: str, fields: list[str]) -> None:
    """With no final line end, a last number shorter than all before it has lost digits."""
    earlier = [bare(field) for field in fields[-200:-1]]
    numbers = [field for field in earlier if field.strip("-9")]  # not a filler
    all_whole = numbers and all(map(_SIX_DECIMALS.fullmatch, numbers))
    if state[-1] in "-_" and all_whole and not _SIX_DECIMALS.fullmatch(bare(fields[-1])):
        raise sheet.error(line, f"the row is cut off: the file ends at {quoted(fields[-1])}")


def _parse(
    sheet: Sheet,
    board: Board,
    lines: list[int],
    states: list[str],
    fields: list[str],
    spare: list[str],
    has_header: bool,
) -> Chunk:
    marks = to_marks(states, board)
    values = np.fromiter(map(_Numbers().__getitem__, fields), float).reshape(marks.shape)
    in_play = board.in_play(marks)
    legal = (marks == EMPTY) & in_play[:, None]
    saved = None
    if board.is_tiny:
        saved = Origin(marks, np.where(np.isinf(values), np.nan, values), left_out=tuple(spare))
    values[~legal] = np.nan
    if len(bad := np.flatnonzero(np.isinf(values))):
        row, cell = divmod(int(bad[0]), board.cells)
        text = fields[bad[0]].strip()
        infinite = number_in(text) or re.search("inf|\u221e", bare(text))
        cause = "an infinite value" if infinite else "not a number"
        raise sheet.error(lines[row], f"A{cell + 1} is a legal move, and {quoted(text)} is {cause}")
    return Chunk(
        sheet,
        np.array(lines, dtype=np.int32)[in_play],
        encode(marks[in_play]),
        values[legal],
        slice(None),
        skipped=int((~in_play).sum()),
        unvalued=int((np.isnan(values) & legal).sum()),
        has_header=has_header,
        has_points=any(
            re.search("[.,]", fields[at]) for at in np.flatnonzero(abs(values) >= 1_000)
        ),
        saved=saved,
    )
