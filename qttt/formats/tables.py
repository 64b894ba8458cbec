"""Writing a folder of tables: `q-table-x.csv`, `q-table-o.csv` and the info file."""

from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path

from qttt.errors import InputError
from qttt.formats.dialects import Dialect
from qttt.formats.exporter import Style, write_csv
from qttt.formats.folder import TABLE_NAMES, rename_together
from qttt.formats.info import INFO_NAME, info_text
from qttt.formats.safe import Drafts, drafting
from qttt.table.qtable import QTable, rows_of


def write_tables(table: QTable, folder: Path, dialect: Dialect) -> list[Path]:
    """Write a file for each side that the table has, and the info file; return their paths."""
    with replacing_tables(folder) as drafts:
        return draft_tables(table, folder, dialect, drafts)


def replacing_tables(folder: Path) -> AbstractContextManager[Drafts]:
    """Drafts for the folder's tables, and for any other files of the same run."""
    return drafting(partial(rename_together, folder))


def draft_tables(table: QTable, folder: Path, dialect: Dialect, drafts: Drafts) -> list[Path]:
    sides = {}  # path -> its rows
    for side, name in TABLE_NAMES.items():
        if len(rows := rows_of(table).of_side(side)):
            sides[folder / name] = rows
        elif (folder / name).exists():
            raise InputError(f"{folder / name} belongs to another table; choose another folder")
    files, style = {}, Style.of(table, dialect)
    for path, rows in sides.items():
        with drafts.of(path) as draft:
            write_csv(table, rows, draft, style)
            files[path.name] = draft
    with drafts.of(folder / INFO_NAME) as draft:
        draft.write_bytes(info_text(table, files).encode())
    return [*sides, folder / INFO_NAME]
