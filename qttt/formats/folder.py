"""A folder's two tables and info file belong together, but it takes three renames to replace them.

So a writer takes its turn under a lock, and leaves a notice in the folder until the last rename
is done. A notice that outlives its writer tells readers that the files may be a mix. Where there
is no notice, a reader takes no lock.
"""

import os
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from qttt.errors import FileError, QtttError, WriteError
from qttt.formats.info import INFO_NAME
from qttt.formats.locks import Busy, locked
from qttt.formats.safe import Drafts, explained
from qttt.game.board import O, X
from qttt.interrupts import interrupts_held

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
