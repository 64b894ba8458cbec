"""Keeping a write from being disturbed: by another run, or by Ctrl-C.

A lock is a file that no longer counts once its holder has died.
"""

import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from time import monotonic, sleep
from typing import TypeVar
from zlib import crc32

from qttt.errors import warn
from qttt.files.identity import is_still_at, real_path

T = TypeVar("T")
QUIET_WAIT = 1.0  # seconds, after which a wait says what it is for
PAUSE = 0.02  # seconds between tries


class Busy(Exception):
    """Another run holds the lock. The message is the lock's file."""


@contextmanager
def locked(path: Path, patience: float) -> Iterator[None]:
    """Hold the lock for `path`, or raise Busy after so many seconds."""
    target = real_path(path)
    # The name is short however long the file's is, and the same in any letter case.
    checksum = crc32(os.fsencode(target.name.lower()))
    lock = target.with_name(f".qttt-{checksum:08x}.lock")
    purpose = f"another qttt to finish writing in {target.parent}"
    with patiently(lambda: _take(lock), Busy, patience, purpose):
        yield


def patiently(
    attempt: Callable[[], T], refusal: type[Exception], patience: float, purpose: str
) -> T:
    """Try until `attempt` no longer raises `refusal`, for at most `patience` seconds."""
    started = monotonic()
    has_told = False
    while True:
        try:
            return attempt()
        except refusal:
            waited = monotonic() - started
            if waited >= patience:
                raise
        if waited > QUIET_WAIT and not has_told:
            warn(f"waiting up to {patience:g} s for {purpose}")
            has_told = True
        sleep(PAUSE)


def _take(lock: Path) -> ExitStack:
    """Take the lock, and return what lets go of it.

    Where no lock can be had, as on some network disks, work goes on without one.
    """
    with ExitStack() as release:
        with suppress(OSError):
            _hold(lock, release)
        return release.pop_all()


if sys.platform == "win32":

    def _hold(lock: Path, release: ExitStack) -> None:
        """Create the lock's file, or raise Busy. Windows deletes it when its holder ends."""
        try:
            release.callback(os.close, os.open(lock, os.O_CREAT | os.O_EXCL | os.O_TEMPORARY))
        except (FileExistsError, PermissionError) as error:  # the second, while it is deleted
            raise Busy(lock) from error

else:
    import fcntl

    def _hold(lock: Path, release: ExitStack) -> None:
        """Lock the lock's file, or raise Busy. The system unlocks it when its holder ends."""
        handle, kinds = _open(lock)
        release.callback(os.close, handle)
        try:
            for kind in kinds:
                fcntl.flock(handle, kind | fcntl.LOCK_NB)
            is_ours = is_still_at(lock, handle)
        except (BlockingIOError, FileNotFoundError):  # held, or deleted by its last holder
            is_ours = False
        except OSError:  # the disk gives no lock, which is no reason to leave the file behind
            is_ours = True
        if not is_ours:
            raise Busy(lock)
        release.callback(_delete, lock)

    def _open(lock: Path) -> tuple[int, list[int]]:
        """Return a handle, and the kinds of lock to take on it, in order.

        On NFS an exclusive lock needs a file that is open for writing. Another user's may not be,
        and there a shared lock still finds out whether it is held.
        """
        flags = os.O_CREAT | os.O_NOFOLLOW
        try:
            return os.open(lock, flags | os.O_RDWR, 0o666), [fcntl.LOCK_EX]
        except PermissionError:
            return os.open(lock, flags | os.O_RDONLY, 0o666), [fcntl.LOCK_SH, fcntl.LOCK_EX]

    def _delete(lock: Path) -> None:
        with suppress(OSError):  # another user's file may have to stay
            lock.unlink()


@contextmanager
def interrupts_deferred() -> Iterator[None]:
    """Let Ctrl-C and SIGTERM take effect only after the block, unless someone insists."""
    with interrupts_held(patience=10) as held:
        yield
    if held:
        signal.raise_signal(held[0])


@contextmanager
def interrupts_held(patience: int) -> Iterator[list[int]]:
    """Collect Ctrl-C and SIGTERM in the yielded list. One more than `patience` breaks in."""
    held: list[int] = []

    def hold(number: int, frame: object) -> None:
        if len(held) == patience:
            raise KeyboardInterrupt
        held.append(number)

    handlers = {}  # the earlier ones, by signal
    if threading.current_thread() is threading.main_thread():  # no other may set a handler
        for number in (signal.SIGINT, signal.SIGTERM):
            # A handler that was set outside Python reads as None, and could not be put back.
            if signal.getsignal(number) is not None:
                handlers[number] = signal.signal(number, hold)
    try:
        yield held
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
