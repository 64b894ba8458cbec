"""Our own table files as one player: which board they are for, and reading no more than needed."""

from collections.abc import Callable
from contextlib import suppress
from itertools import islice
from pathlib import Path

import numpy as np

from qttt.arrays import Floats, Ints
from qttt.checks import named
from qttt.errors import FileError, InputError, readable
from qttt.formats.folder import TABLE_NAMES, has_tables, stamp
from qttt.formats.info import INFO_NAME, Recorded, read_info
from qttt.formats.reader.columns import value_columns
from qttt.formats.reader.exported import database_record, json_record
from qttt.formats.reader.kinds import kind_of
from qttt.formats.reader.merge import read_table
from qttt.formats.reader.rows import MAX_TITLE_ROWS
from qttt.formats.reader.seek import NotAsWritten, SortedFile
from qttt.formats.reader.sheets import workbook_record
from qttt.formats.reader.text import text_sheet
from qttt.game.board import Board
from qttt.game.state import to_states
from qttt.table.qtable import QTable

MAX_SEEKS = 200_000  # for more states at once, reading the whole table is quicker


def files_of(source: Path) -> list[Path]:
    with readable(source):
        if not source.exists():
            raise FileError(f"{source} does not exist; `qttt generate` makes tables")
        if not source.is_dir():
            return [source]
        if not has_tables(source):
            where = "the current folder" if source == Path() else source
            raise FileError(f"there are no tables in {where}; make them with `qttt generate`")
        return [source / name for name in TABLE_NAMES.values() if (source / name).exists()]


def agreed_board(recorded: Board, name: object, size: str | None, win: int | None) -> Board:
    """The board that a source records, unless the caller says otherwise."""
    asked = recorded if size is None else Board.parse(size)
    if asked.size != recorded.size or win not in (None, recorded.win):
        raise InputError(
            f"{name} is for {recorded}, which {named('board')} or {named('win')} contradicts"
        )
    return recorded


class TableFiles:
    """They are read in full only when seeking cannot answer."""

    def __init__(self, paths: list[Path], size: str | None, win: int | None) -> None:
        self._paths, self._asked = paths, (size, win)
        self._table: QTable | None = None
        self._unchanged: Callable[[], bool] = self._open()

    def __repr__(self) -> str:
        return f"<tables of {self.board}>"

    def score(self, marks: Ints) -> Floats:
        if self._table is None and not self.board.is_small and len(marks) <= MAX_SEEKS:
            with suppress(NotAsWritten):
                if (rows := self._seek(to_states(marks))) and self._unchanged():
                    return np.array(rows)
        return self.tabulate().score(marks)

    def tabulate(self) -> QTable:
        if self._table is None:
            if not self._unchanged():
                board, self._unchanged = self.board, self._open()
                if board != self.board:
                    raise FileError(f"{self._paths[0]} was replaced by a table of another board")
            table = read_table(self._paths, self.board, self.info)
            if not self._unchanged():
                raise FileError(f"{self._paths[0]} was replaced while it was read; try again")
            self._table = table
        return self._table

    def _open(self) -> Callable[[], bool]:
        """Read what the files say of themselves. Returns a test of whether that still holds."""
        folders = [path.parent for path in self._paths if path.name in TABLE_NAMES.values()]

        def stamps() -> list[object]:
            with readable(self._paths[0]):
                return [stamp(folder) for folder in dict.fromkeys(folders)]

        at_first = stamps()
        recorded = _recorded(self._paths, *self._asked)
        recorded.board.require_table_size()
        self.board, self.info = recorded.board, recorded.info
        self._sorted = [SortedFile(p, self.board, recorded.sizes.get(p.name)) for p in self._paths]
        return lambda: stamps() == at_first

    def _seek(self, states: list[str]) -> list[list[float]] | None:
        rows: dict[str, list[float]] = {}
        for path, file in zip(self._paths, self._sorted, strict=True):
            side = next(
                (s for s, name in enumerate(TABLE_NAMES.values()) if name == path.name), None
            )
            asked = [s for s in states if side in (None, (len(s) - s.count("-")) % 2)]
            for state, row in zip(asked, file.rows(asked), strict=True):
                if row and rows.setdefault(state, row) is not row and str(rows[state]) != str(row):
                    return None  # two files disagree, which a full read will explain
        return [rows[state] for state in states] if rows.keys() == set(states) else None


def _recorded(paths: list[Path], size: str | None, win: int | None) -> Recorded:
    """What the files record; else what the caller says; else what lies beside them; else 3x3."""
    records = {path: record for path in paths if (record := _own_record(path))}
    firm = bool(records)
    if not firm and size is not None and win is not None:
        return Recorded(Board.parse(size, win), {}, {})
    records = records or {path: record for path in paths if (record := _record_beside(path))}
    if not records:
        return Recorded(Board.parse(size, win), {}, {})
    first, record = next(iter(records.items()))
    for path, another in records.items():
        if another.board != record.board:
            raise InputError(f"{first} is for {record.board}, but {path} is for {another.board}")
    if firm:
        agreed_board(record.board, first, size, win)
        return record
    if size is not None and Board.parse(size).size != record.board.size:
        return Recorded(Board.parse(size), {}, {})
    return Recorded(
        Board.parse(record.board.size, record.board.win if win is None else win), {}, {}
    )


def _own_record(path: Path) -> Recorded | None:
    with readable(path):
        readers = {"workbook": workbook_record, "json": json_record, "database": database_record}
        if read := readers.get(kind_of(path)):
            return read(path)
        if path.name in TABLE_NAMES.values() and path.with_name(INFO_NAME).is_file():
            return read_info(path.with_name(INFO_NAME))
    return None


def _record_beside(path: Path) -> Recorded | None:
    """A file of another name may be a stranger to the tables beside it, so it has to fit."""
    with readable(path):
        if not path.with_name(INFO_NAME).is_file():
            return None
        record = read_info(path.with_name(INFO_NAME))
        if kind_of(path) != "text":
            return record
        rows = islice(text_sheet(path, Board(4, 4)).rows, MAX_TITLE_ROWS)
        cells = next((len(found) for _, row in rows if len(found := value_columns(row)) > 1), None)
        return record if cells in (None, record.board.cells) else None
