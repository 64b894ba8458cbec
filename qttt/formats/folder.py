"""A folder's two tables and info file belong together, but it takes three renames to replace them.

So a writer takes its turn under a lock, and leaves a notice in the folder until the last rename
is done. A notice that outlives its writer tells readers that the files may be a mix.
"""

import os
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from qttt.errors import FileError
from qttt.formats.info import INFO_NAME
from qttt.formats.safe import rename_all
from qttt.game.board import O, X
from qttt.interrupts import interrupts_held

TABLE_NAMES = {X: "q-table-x.csv", O: "q-table-o.csv"}
NOTICE_NAME = "q-table-unfinished.txt"
NOTICE = "qttt was stopped while it replaced the tables here, so they may be from two runs.\n"
_threads = threading.Lock()


def table_paths(folder: Path) -> list[Path]:
    return [folder / name for name in (*TABLE_NAMES.values(), INFO_NAME)]


def has_tables(folder: Path) -> bool:
    return any((folder / name).exists() for name in TABLE_NAMES.values())


def rename_together(drafts: Sequence[Path], paths: Sequence[Path]) -> None:
    notice = paths[0].with_name(NOTICE_NAME)
    with _turn(notice.parent), interrupts_held(patience=10) as held:
        was_whole = not notice.exists()
        try:
            notice.write_text(NOTICE)
            rename_all(drafts, paths)
        finally:
            left = [draft.exists() for draft in drafts]
            if not any(left) or (was_whole and all(left)):
                notice.unlink(missing_ok=True)
    if held:
        signal.raise_signal(held[0])


def stamp(folder: Path) -> list[object]:
    """Something that changes when the folder's tables are replaced. Refuses a mix of two runs."""
    with _turn(folder):
        if os.path.lexists(folder / NOTICE_NAME):
            raise FileError(
                f"the tables in {folder.resolve()} may be a mix of two runs, as qttt was stopped "
                f"while it replaced them; write them again, or delete {NOTICE_NAME} to use them"
            )
        found = (path.stat() for path in table_paths(folder) if path.exists())
        return [(status.st_ino, status.st_size, status.st_mtime_ns) for status in found]


@contextmanager
def _turn(folder: Path) -> Iterator[None]:
    """Wait for other threads and, where a folder can be locked, for other processes."""
    with _threads, ExitStack() as stack:
        if sys.platform != "win32":
            import fcntl

            with suppress(OSError):  # some network disks have no locks
                handle = os.open(folder, os.O_RDONLY)
                stack.callback(os.close, handle)
                fcntl.flock(handle, fcntl.LOCK_EX)
        yield
