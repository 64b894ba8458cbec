"""Writing a folder of tables: `q-table-x.csv`, `q-table-o.csv` and the info file."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from qttt.errors import FileError, InputError, warn
from qttt.formats.dialects import Dialect
from qttt.formats.exporter import Style, write_csv
from qttt.formats.folder import TABLE_NAMES, has_tables, rename_together, table_paths
from qttt.formats.info import INFO_NAME, info_text, read_info
from qttt.formats.safe import Drafts, check_writable, drafting
from qttt.game.board import Board
from qttt.table.qtable import QTable, rows_of


def write_tables(table: QTable, folder: Path, dialect: Dialect) -> list[Path]:
    """Write a file for each side that the table has, and the info file; return their paths."""
    check_writable(table_paths(folder))
    with replacing_tables(folder, table.board) as drafts:
        return draft_tables(table, folder, dialect, drafts)


@contextmanager
def replacing_tables(folder: Path, board: Board) -> Iterator[Drafts]:
    """Drafts for the folder's tables, and for any other files of the same run."""
    earlier = board_beside(folder) if has_tables(folder) else None
    with drafting(partial(rename_together, folder)) as drafts:
        yield drafts
    if earlier not in (None, board):
        warn(f"replaced the tables of {earlier} in {folder.resolve()} by those of {board}")


def draft_tables(table: QTable, folder: Path, dialect: Dialect, drafts: Drafts) -> list[Path]:
    sides = {}  # path -> its rows
    for side, name in TABLE_NAMES.items():
        if len(rows := rows_of(table).of_side(side)):
            sides[folder / name] = rows
        elif (folder / name).exists():
            raise InputError(f"{folder / name} belongs to another table; choose another folder")
    sizes, style = {}, Style.of(table, dialect)
    for path, rows in sides.items():
        with drafts.of(path) as draft:
            write_csv(table, rows, draft, style)
            sizes[path.name] = draft.stat().st_size
    with drafts.of(folder / INFO_NAME) as draft:
        draft.write_bytes(info_text(table, sizes).encode())
    return [*sides, folder / INFO_NAME]


def board_beside(folder: Path) -> Board | None:
    """The board that the folder's info file gives, if it has a sound one."""
    with suppress(FileError):
        return read_info(folder / INFO_NAME).board
    return None
