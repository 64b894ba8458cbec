"""A SOURCE is a folder of tables, a table file, a workbook or a saved network."""

import os
from itertools import islice
from pathlib import Path

import numpy as np

from qttt.arrays import Floats, Ints
from qttt.errors import FileError, InputError
from qttt.formats.info import INFO_NAME, read_info
from qttt.formats.reader.kinds import kind_of, readable
from qttt.formats.reader.layout import value_columns
from qttt.formats.reader.merge import read_table
from qttt.formats.reader.rows import MAX_TITLE_ROWS
from qttt.formats.reader.seek import seek_row
from qttt.formats.reader.sheets import workbook_board
from qttt.formats.reader.text import text_sheet
from qttt.formats.tables import TABLE_NAMES
from qttt.game.board import Board
from qttt.game.state import to_states
from qttt.player import Player
from qttt.table import Info, QTable

StrPath = str | os.PathLike[str]


def open_source(*sources: StrPath, board: str | None = None, win: int | None = None) -> Player:
    """Open a folder (by default the current one), table files or a network, for `qttt.move`.

    Unlike `load` it reads only what look-ups need, so it suits 4x4 tables and big networks.
    `board` and `win` name the board of tables that have no q-table-info.json beside them.
    """
    paths = [path for source in sources or (".",) for path in files_of(Path(source))]
    if networks := [path for path in paths if kind_of(path) == "network"]:
        if len(paths) > 1:
            raise InputError(f"{networks[0]} is a network, and cannot be joined with other sources")
        from qttt.neural.files import load_network

        network = load_network(networks[0])
        agreed_board(network.board, networks[0], board, win)
        return network
    recorded = {path: found for path in paths if (found := _recorded(path))}
    if not recorded:
        return TableFiles(paths, Board.parse(board, win), {})
    first, (shape, info) = next(iter(recorded.items()))
    for path, (another, _) in recorded.items():
        if another != shape:
            raise InputError(f"{first} is for {shape}, but {path} is for {another}")
    return TableFiles(paths, agreed_board(shape, first, board, win), info)


def has_tables(folder: Path) -> bool:
    return any((folder / name).exists() for name in TABLE_NAMES.values())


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


def agreed_board(recorded: Board, path: Path, size: str | None, win: int | None) -> Board:
    """The board that a file records, unless `--board` or `--win` says otherwise."""
    asked = recorded if size is None else Board.parse(size)
    if asked.size != recorded.size or win not in (None, recorded.win):
        raise InputError(f"{path} is for {recorded}, which --board or --win contradicts")
    return recorded


def _recorded(path: Path) -> tuple[Board, Info] | None:
    """The board that a workbook, or the info file beside a table, gives."""
    workbook = kind_of(path) == "workbook"
    with readable(path):
        if workbook and (board := workbook_board(path)):
            return board, {}
        if not path.with_name(INFO_NAME).is_file():
            return None
        board, info = read_info(path.with_name(INFO_NAME))
        if path.name in TABLE_NAMES.values() or workbook:
            return board, info
        # A file of another name may be a stranger to the tables beside it.
        rows = islice(text_sheet(path, Board(4, 4)).rows, MAX_TITLE_ROWS)
        cells = next((len(found) for _, row in rows if len(found := value_columns(row)) > 1), None)
        return (board, {}) if cells in (None, board.cells) else None


class TableFiles:
    """Table files as a player. They are read in full only when seeking cannot answer."""

    def __init__(self, paths: list[Path], board: Board, info: Info) -> None:
        board.require_table_size()
        self._paths, self.board, self.info = paths, board, info
        self._table: QTable | None = None

    def score(self, marks: Ints) -> Floats:
        if self._table is None:
            rows = [self._seek(state) for state in to_states(marks)]
            if None not in rows:
                return np.array(rows)
        return self.tabulate().score(marks)

    def tabulate(self) -> QTable:
        if self._table is None:
            self._table = read_table(self._paths, self.board, self.info)
        return self._table

    def _seek(self, state: str) -> list[float] | None:
        rows = (seek_row(path, self.board, state) for path in self._paths)
        return next(filter(None, rows), None)
