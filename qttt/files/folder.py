"""Writing a folder's two tables and info file, which belong together.

It takes three renames to replace them. So a writer takes its turn under a lock, and leaves a notice
in the folder until the last rename is done. A notice that outlives its writer tells readers that
the files may be a mix. Where there is no notice, a reader takes no lock.
"""

import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from qttt.arrays import in_order
from qttt.errors import FileError, InputError, QtttError, WriteError, warn
from qttt.files.exporter import Style, write_csv
from qttt.files.identity import full_name, same_file
from qttt.files.info import INFO_NAME, digests_of_tables, info_text, read_info
from qttt.files.locks import Busy, locked
from qttt.files.safe import Drafts, delete, explained
from qttt.game.board import Board, O, X
from qttt.table.qtable import QTable, rows_of

TABLE_NAMES = {X: "q-table-x.csv", O: "q-table-o.csv"}
NOTICE_NAME = "q-table-unfinished.txt"
NOTICE = "qttt was stopped while it replaced the tables here, so they may be from two runs.\n"
PATIENCE = 10  # seconds to wait for another writer, whose renames take far less


def table_paths(folder: Path) -> list[Path]:
    return [folder / name for name in (*TABLE_NAMES.values(), INFO_NAME)]


def has_tables(folder: Path) -> bool:
    return any((folder / name).exists() for name in TABLE_NAMES.values())


def replace_tables(folder: Path, drafts: Drafts) -> None:
    """Rename all the drafts, with the notice in the folder meanwhile. It must be our turn there."""
    earlier_board = _board_of_tables(folder)
    notice = folder / NOTICE_NAME
    was_whole = not notice.exists()
    try:
        with explained(folder):
            notice.write_text(NOTICE)
        drafts.rename_all()
    except WriteError:
        if was_whole and not drafts.replaced:
            with suppress(OSError):  # so that the first failure is the one that is reported
                delete(notice)
        raise
    _remove(notice)

    board = _board_of_tables(folder)
    if earlier_board not in (None, board):  # which breaks any program that reads these files
        warn(f"replaced the tables of {earlier_board} in {folder.resolve()} by those of {board}")


def _remove(notice: Path) -> None:
    """Delete the notice from a folder whose tables are whole."""
    try:
        delete(notice)
    except OSError as error:
        raise WriteError(
            f"cannot delete {notice}: {error.strerror}; the tables beside it are whole, so delete "
            "it to use them"
        ) from error


def _board_of_tables(folder: Path) -> Board | None:
    """The board of the folder's tables, if it has tables and an info file that can be read."""
    try:
        return read_info(folder / INFO_NAME).board if has_tables(folder) else None
    except FileError:
        return None


def stamp(folder: Path) -> list[object]:
    """Return something that changes when the folder's tables are replaced.

    Tables that may be a mix of two runs are refused.
    """
    if os.path.lexists(folder / NOTICE_NAME):
        with turn_in(folder, FileError):  # its writer may be alive, and about to finish
            if os.path.lexists(folder / NOTICE_NAME):
                raise FileError(
                    f"the tables in {folder.resolve()} may be a mix of two runs, as qttt was "
                    f"stopped while it replaced them; write them again, or delete {NOTICE_NAME} "
                    "to use them"
                )
    statuses = [path.stat() for path in table_paths(folder) if path.exists()]
    changing: list[object] = [(status.st_size, status.st_mtime_ns) for status in statuses]
    # Some disks keep times only to the second, but the info file has the digests of the tables.
    return [*changing, digests_of_tables(folder / INFO_NAME)]


@contextmanager
def turn_in(folder: Path, failure: type[QtttError] = WriteError) -> Iterator[None]:
    """Hold the folder's lock, or raise `failure` if another qttt keeps it for too long."""
    try:
        with locked(folder / NOTICE_NAME, PATIENCE):
            yield
    except Busy as lock:
        raise failure(
            f"another qttt is still replacing files in {folder.resolve()}; "
            f"if none is running, delete {lock}"
        ) from None


@contextmanager
def turns_in(folders: Iterable[Path]) -> Iterator[None]:
    """Hold the locks of several folders.

    Every run takes them in the same order, so that no two can wait for each other.
    """
    distinct: list[Path] = []  # one folder may have several names
    for folder in sorted(folders, key=full_name):
        if not any(same_file(folder, earlier) for earlier in distinct):
            distinct.append(folder)
    with ExitStack() as turns:
        for folder in distinct:
            turns.enter_context(turn_in(folder))
        yield


def draft_tables(table: QTable, folder: Path, style: Style, drafts: Drafts) -> list[Path]:
    """Draft a CSV for each side that the table has, and the info file. Return their paths."""
    rows_by_path = {}
    for side, name in TABLE_NAMES.items():
        rows = rows_of(table).of_side(side)
        if len(rows):
            rows_by_path[folder / name] = rows
        elif (folder / name).exists():
            raise InputError(f"{folder / name} belongs to another table; choose another folder")

    for path, rows in rows_by_path.items():
        with drafts.of(path) as draft:
            write_csv(table, rows, draft, style)

    with drafts.of(folder / INFO_NAME) as draft:
        sizes = {path.name: drafts.size_of(path) for path in rows_by_path}
        digests = dict(zip(sizes, in_order(drafts.digest_of, rows_by_path), strict=True))
        draft.write_bytes(info_text(table, sizes, digests).encode())
    return [*rows_by_path, folder / INFO_NAME]
