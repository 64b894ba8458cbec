"""Writing so that a failed or killed run leaves the earlier files whole."""

import errno
import os
import signal
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO

from qttt.errors import InputError, WriteError
from qttt.interrupts import interrupts_held


def check_writable(paths: Sequence[Path]) -> None:
    """Fail now, before any long work, if these files cannot be written. Makes their folders."""
    for path in paths:
        with _explained(path):
            _new_draft(path).unlink()


def refuse_overwriting(outputs: Sequence[Path], sources: Sequence[Path]) -> None:
    for output in outputs:
        for source in sources:
            with suppress(OSError):
                if output.samefile(source):
                    raise InputError(f"{output} is a source of this export; choose another --out")


def same_place(a: Path, b: Path) -> bool:
    return os.path.realpath(a) == os.path.realpath(b)


@contextmanager
def replacing(paths: Sequence[Path]) -> Iterator[list[Path]]:
    """Yield a draft to write for each path. Only when all are complete do they replace any."""
    drafts: list[Path] = []
    try:
        for path in paths:
            with _explained(path):
                drafts.append(_new_draft(path))
        with _explained(paths[0] if len(paths) == 1 else paths[0].parent):
            yield drafts
            for draft in drafts:
                with draft.open("r+b") as file:
                    os.fsync(file.fileno())
            with interrupts_held(patience=10) as held:  # never stop between two renames
                for draft, path in zip(drafts, paths, strict=True):
                    draft.replace(os.path.realpath(path))
            if held:
                signal.raise_signal(held[0])
    finally:
        for draft in drafts:
            with suppress(OSError):
                draft.unlink()


def open_text(draft: Path) -> TextIO:
    """UTF-8 with LF line ends on every system."""
    return draft.open("w", encoding="utf-8", newline="")


def _new_draft(path: Path) -> Path:
    target = Path(os.path.realpath(path))  # write through a link, and on the same disk
    if target.is_file():
        target.open("r+b").close()  # fails if it is read-only, or locked by a spreadsheet
    elif target.exists():
        raise OSError(errno.EINVAL, "it is a folder" if target.is_dir() else "it is not a file")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
    except FileExistsError:
        raise OSError(errno.ENOTDIR, f"{path.parent} is a file, not a folder") from None
    draft = target.with_name(f".qttt-{os.urandom(6).hex()}.part")
    draft.touch(exist_ok=False)  # unlike tempfile's, with ordinary permissions
    return draft


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise WriteError(f"cannot write to {path}: {error.strerror or error}") from error
