"""One table from any number of files: duplicates checked, oddities counted in warnings."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from qttt.arrays import Bools, Ints
from qttt.checks import named
from qttt.errors import FileError, readable, warn
from qttt.formats.reader.exported import database_sheet, json_sheet
from qttt.formats.reader.kinds import kind_of
from qttt.formats.reader.rows import Chunk, read_chunks
from qttt.formats.reader.sheets import workbook_sheets
from qttt.formats.reader.text import Sheet, require_size, text_sheet
from qttt.game.board import Board
from qttt.game.keys import decode
from qttt.game.rewards import Rewards
from qttt.game.state import to_states
from qttt.progress import track
from qttt.table.origin import Origin
from qttt.table.qtable import Info, QTable

POINT_LOST = 1_000  # with the default rewards, no method's values come near this


def read_table(paths: Sequence[Path], board: Board, info: Info) -> QTable:
    board.require_table_size()
    chunks = [chunk for path in paths for chunk in _chunks(path, board)]
    return _merged(chunks, " and ".join(map(str, paths)), board, info)


def table_of_sheet(sheet: Sheet, board: Board) -> QTable:
    board.require_table_size()
    return _merged(list(read_chunks(sheet, board)), sheet.name, board, {})


def _merged(chunks: list[Chunk], names: str, board: Board, info: Info) -> QTable:
    all_keys = np.concatenate([chunk.keys for chunk in chunks])
    keys, rows = _sorted(all_keys)
    values = np.empty((len(keys), board.cells))
    rows_of = np.split(rows, np.cumsum([len(chunk.keys) for chunk in chunks])[:-1])
    for chunk, at in track(list(zip(chunks, rows_of, strict=True)), "Sorting rows"):
        values[at] = chunk.by_cell(board.cells)
    if len(keys) < len(all_keys):
        for chunk, at in zip(chunks, rows_of, strict=True):
            own = chunk.by_cell(board.cells)
            same = (values[at] == own) | (np.isnan(values[at]) & np.isnan(own))
            if not same.all():
                raise _disagreement(chunks, chunk, int(same.all(axis=1).argmin()), board)
    valued: Bools = np.ones(len(keys), dtype=bool)
    if any(chunk.unvalued for chunk in chunks):
        valued = np.asarray(~np.isnan(values).all(axis=1))
    if not valued.any():
        raise FileError(f"{names}: no row has values for a position in play on {board}")
    if not valued.all():  # a row without any value says no more than a missing one
        keys, values = keys[valued], values[valued]
    _warn(chunks, names, board, info)
    origin = None
    if saved := [chunk.saved for chunk in chunks if chunk.saved]:
        origin = Origin(np.vstack([s.marks for s in saved]), np.vstack([s.values for s in saved]))
    return QTable(board, keys, values, info, origin)


def _sorted(all_keys: Ints) -> tuple[Ints, Ints]:
    """The distinct keys, and the place of each key among them. Sorted files merge in one pass."""
    order = np.argsort(all_keys, kind="stable")
    is_new = np.diff(all_keys[order], prepend=-1) > 0
    rows = np.empty(len(order), dtype=np.int32)
    rows[order] = np.cumsum(is_new, dtype=np.int32) - 1
    return all_keys[order[is_new]], rows


def _chunks(path: Path, board: Board) -> Iterator[Chunk]:
    with readable(path):
        kind = kind_of(path)
        if kind == "text" and not board.is_small:
            from qttt.formats.reader.quick import quick_chunks  # and so pandas, which is slow

            require_size(path, path.stat().st_size, board)
            if chunks := quick_chunks(path, board):
                yield from chunks
                return
        read = {"json": json_sheet, "database": database_sheet}.get(kind, text_sheet)
        sheets = workbook_sheets(path, board) if kind == "workbook" else [read(path, board)]
        empty = True
        for sheet in sheets:
            empty = False
            yield from read_chunks(sheet, board)
        if empty:
            raise FileError(f"{path}: the workbook is empty")


def _disagreement(chunks: list[Chunk], chunk: Chunk, row: int, board: Board) -> FileError:
    """The row differs from the last row with its state, which is the one that was kept."""
    key: Ints = chunk.keys[row : row + 1]
    last = next(other for other in reversed(chunks) if key in other.keys)
    where = "line" if last.sheet is chunk.sheet else f"{chunk.sheet.name}, line"
    return last.sheet.error(
        int(last.lines[last.keys == key][-1]),
        f"{to_states(decode(key, board.cells))[0]} is a duplicate, "
        f"and its values disagree with {where} {chunk.lines[row]}",
    )


def _warn(chunks: list[Chunk], names: str, board: Board, info: Info) -> None:
    if count := sum(chunk.skipped for chunk in chunks):
        warn(f"{names}: skipped {count:,} row(s) of finished or unreachable positions")
    if count := sum(chunk.unvalued for chunk in chunks):
        warn(f"{names}: {count:,} legal move(s) have no value; choosing among the rest")
    scale = Rewards.of(board, info).reach(board) / Rewards.of(board, {}).reach(board) or 1
    sizes = [np.fmax.reduce(np.abs(chunk.values), axis=None, initial=0) / scale for chunk in chunks]
    if max(sizes) < POINT_LOST:
        return
    large = (chunk.values[np.abs(chunk.values) >= POINT_LOST * scale] for chunk in chunks)
    if not any((values % 1).any() for values in large):  # or they still have their point
        factor = "million" if max(sizes) >= 100_000 else "thousand"
        warn(
            f"{chunks[np.argmax(sizes)].sheet.name}: values look a {factor} times too large, as "
            "when a spreadsheet takes the decimal point for a thousands separator; "
            f"{named('dialect', 'excel-semicolon')} is safe there"
        )
