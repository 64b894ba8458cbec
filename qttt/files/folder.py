"""Writing a folder's two tables and info file, which belong together.

It takes three renames to replace them. So a writer takes its turn under a lock, and leaves a notice
in the folder until the last rename is done. A notice that outlives its writer tells readers that
the files may be a mix. Where there is no notice, a reader takes no lock.
"""

import os
import signal
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from pathlib import Path

from qttt.errors import FileError, InputError, QtttError, WriteError
from qttt.files.dialects import Dialect
from qttt.files.exporter import Style, write_csv
from qttt.files.info import INFO_NAME, info_text
from qttt.files.locks import Busy, interrupts_held, locked
from qttt.files.safe import Drafts, drafting, explained
from qttt.game.board import O, X
from qttt.table.qtable import QTable, rows_of

TABLE_NAMES = {X: "q-table-x.csv", O: "q-table-o.csv"}
NOTICE_NAME = "q-table-unfinished.txt"
NOTICE = "qttt was stopped while it replaced the tables here, so they may be from two runs.\n"
PATIENCE = 10  # seconds to wait for another writer, whose renames take far less


def table_paths(folder: Path) -> list[Path]:
    return [folder / name for name in (*TABLE_NAMES.values(), INFO_NAME)]


def has_tables(folder: Path) -> bool:
    return any((folder / name).exists() for name in TABLE_NAMES.values())


def rename_together(folder: Path, drafts: Drafts) -> None:
    notice = folder / NOTICE_NAME
    with turn_in(folder), interrupts_held(patience=10) as held:
        was_whole = not notice.exists()
        try:
            with explained(folder):
                notice.write_text(NOTICE)
            drafts.rename_all()
        except WriteError:
            if was_whole and not drafts.replaced:
                notice.unlink(missing_ok=True)
            raise
        with explained(folder):
            notice.unlink()
    if held:
        signal.raise_signal(held[0])


def stamp(folder: Path) -> list[object]:
    """Something that changes when the folder's tables are replaced. Refuses a mix of two runs."""
    if os.path.lexists(folder / NOTICE_NAME):
        with turn_in(folder, FileError):  # its writer may be alive, and about to finish
            if os.path.lexists(folder / NOTICE_NAME):
                raise FileError(
                    f"the tables in {folder.resolve()} may be a mix of two runs, as qttt was "
                    f"stopped while it replaced them; write them again, or delete {NOTICE_NAME} "
                    "to use them"
                )
    found = (path.stat() for path in table_paths(folder) if path.exists())
    return [(status.st_ino, status.st_size, status.st_mtime_ns) for status in found]


@contextmanager
def turn_in(folder: Path, failure: type[QtttError] = WriteError) -> Iterator[None]:
    try:
        with locked(folder / NOTICE_NAME, PATIENCE):
            yield
    except Busy as lock:
        raise failure(
            f"another qttt is still replacing the tables in {folder.resolve()}; "
            f"if none is running, delete {lock}"
        ) from None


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
