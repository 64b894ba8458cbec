"""Writing so that a failed or killed run leaves the earlier files whole."""

import errno
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import combinations
from pathlib import Path
from typing import TextIO

from qttt.checks import named
from qttt.errors import InputError, WriteError

_STDOUT = re.compile(r"/dev/(stdout|fd/1)|/proc/self/fd/1")
# These lead to a file that another program holds open, which a rename would take from under it.
_DESCRIPTOR = re.compile(r"/dev/(std\w+|fd/\d+)|/proc/\w+/fd/\d+")


def is_stdout(path: Path) -> bool:
    return str(path) == "-" or any(map(_STDOUT.fullmatch, _hops(path)))


def check_writable(paths: Sequence[Path]) -> None:
    """Fail now, before any long work, if these files cannot be written. Makes their folders."""
    for a, b in combinations(paths, 2):
        if _same_file(a, b) or (is_stdout(a) and is_stdout(b)):
            raise InputError(f"{a} and {b} are one file, so one would overwrite the other")
    for path in paths:
        with _explained(path):
            _new_draft(path).unlink()


def refuse_overwriting(outputs: Sequence[Path], sources: Sequence[Path], option: str) -> None:
    for output in outputs:
        if any(os.path.lexists(source) and _same_file(output, source) for source in sources):
            raise InputError(
                f"{output} is a source of this command; choose another {named(option)}"
            )


def rename_all(drafts: Sequence[Path], paths: Sequence[Path]) -> None:
    for draft, path in zip(drafts, paths, strict=True):
        with _explained(path):
            draft.replace(os.path.realpath(path))


@contextmanager
def replacing(
    paths: Sequence[Path], publish: Callable[[Sequence[Path], Sequence[Path]], None] = rename_all
) -> Iterator[list[Path]]:
    """Yield a draft to write for each path. Only when all are complete do they replace any.

    A single path may be stdout.
    """
    drafts: list[Path] = []
    try:
        for path in paths:
            with _explained(path):
                drafts.append(_new_draft(path))
        with _explained(paths[0] if len(paths) == 1 else paths[0].parent):
            yield drafts
            if not is_stdout(paths[0]):
                for draft in drafts:
                    with draft.open("r+b") as file:
                        os.fsync(file.fileno())
                publish(drafts, paths)
                return
        _print(drafts[0])
    finally:
        for draft in drafts:
            with suppress(OSError):
                draft.unlink()


def open_text(draft: Path) -> TextIO:
    """UTF-8 with LF line ends on every system."""
    return draft.open("w", encoding="utf-8", newline="")


def _print(draft: Path) -> None:
    sys.stdout.flush()
    if hasattr(sys.stdout, "buffer"):
        with draft.open("rb") as file:
            shutil.copyfileobj(file, sys.stdout.buffer)
    else:  # a notebook's
        sys.stdout.write(draft.read_text(encoding="utf-8"))
    sys.stdout.flush()


def _hops(path: Path) -> Iterator[str]:
    """The path, and each link's target after it."""
    for _ in range(8):
        yield os.path.abspath(path)  # noqa: PTH100 - `resolve` would skip the hops
        if not os.path.islink(path):  # noqa: PTH114 - this one never raises
            return
        path = path.parent / path.readlink()


def _same_file(a: Path, b: Path) -> bool:
    with suppress(OSError):
        return a.samefile(b)
    return os.path.normcase(os.path.realpath(a)) == os.path.normcase(os.path.realpath(b))


def _new_draft(path: Path) -> Path:
    if is_stdout(path):
        handle, name = tempfile.mkstemp(".part", ".qttt-")
        os.close(handle)
        return Path(name)
    target = Path(os.path.realpath(path))  # write through a link, and on the same disk
    if target.is_file() and not any(map(_DESCRIPTOR.fullmatch, _hops(path))):
        target.open("r+b").close()  # fails if it is read-only, or locked by a spreadsheet
    elif path.exists():
        raise OSError(errno.EINVAL, "it is a folder" if path.is_dir() else "it is not a file")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
    except FileExistsError:
        raise OSError(errno.ENOTDIR, f"{path.parent} is a file, not a folder") from None
    draft = target.with_name(f".qttt-{os.urandom(6).hex()}.part")
    draft.touch(exist_ok=False)  # unlike tempfile's, with ordinary permissions
    with suppress(OSError):  # there may be no earlier file, or no permissions on this disk
        shutil.copymode(target, draft)
    return draft


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise WriteError(f"cannot write to {path}: {error.strerror or error}") from error
