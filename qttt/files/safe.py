"""Writing so that a failed or killed run leaves the earlier files whole."""

import errno
import hashlib
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO, TypeVar

from qttt.errors import WriteError
from qttt.files.access import copy_access
from qttt.files.identity import real_path
from qttt.files.locks import QUIET_WAIT, patiently

T = TypeVar("T")
MAX_LINKS = 8  # that are followed from one path
_STDOUT = ("/dev/stdout", "/dev/fd/1", "/proc/self/fd/1")
# These lead to a file that another program holds open, which a rename would take from under it.
_DESCRIPTOR = re.compile(
    r"""
    /dev/std\w+           # such as /dev/stderr
    | /dev/fd/\d+
    | /proc/\w+/fd/\d+
    """,
    re.VERBOSE,
)


def is_stdout(path: Path) -> bool:
    """Whether the path is `-`, or leads to the standard output."""
    return str(path) == "-" or any(hop in _STDOUT for hop in _hops(path))


def require_writable(path: Path) -> None:
    """Raise OSError unless a draft of `path` can be made. This makes no folder."""
    while not os.path.lexists(path.parent):
        path = path.parent
    delete(_new_draft(path))


def digest_of(path: Path) -> str:
    """The SHA-256 digest of a file's bytes."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


class Drafts:
    """Files that are written in full under other names, and then replace their paths together."""

    def __init__(self) -> None:
        self._drafts: dict[Path, Path] = {}  # by the path that each is for
        self._earlier: dict[Path, Path] = {}  # second names of the files to be replaced
        self._digests: dict[Path, str] = {}
        self.replaced: list[Path] = []

    @property
    def paths(self) -> list[Path]:
        """The files that the drafts are to replace. Stdout is no file."""
        return [path for path in self._drafts if not is_stdout(path)]

    def size_of(self, path: Path) -> int:
        """The size in bytes of the finished draft for `path`."""
        return self._drafts[path].stat().st_size

    def digest_of(self, path: Path) -> str:
        """The digest of the finished draft for `path`. A big one takes seconds, so it is kept."""
        if path not in self._digests:
            with explained(path):
                self._digests[path] = digest_of(self._drafts[path])
        return self._digests[path]

    @contextmanager
    def of(self, path: Path) -> Iterator[Path]:
        """Yield the draft to write for `path`, which may be stdout."""
        with explained(path):
            draft = _new_draft(path)
            self._drafts[path] = draft
            yield draft
            with _once_free(lambda: draft.open("r+b")) as file:
                os.fsync(file.fileno())

    def rename_all(self) -> None:
        """Replace each file by its draft. If one rename is refused, take back the others."""
        paths = self.paths
        for path in paths[:-1]:  # the last rename never has to be taken back
            self._keep_earlier(path)
        try:
            for path in paths:
                with explained(path):
                    _rename(self._drafts[path], path)
                self.replaced.append(path)
        except WriteError:
            for path in reversed(self.replaced.copy()):
                with suppress(OSError):
                    self._take_back(path)
            raise

    def print(self) -> None:
        """Copy any draft for stdout there."""
        for path in filter(is_stdout, self._drafts):
            _print(self._drafts[path])

    def discard(self) -> None:
        """Delete the drafts that are left, and the second names of the earlier files."""
        for file in (*self._drafts.values(), *self._earlier.values()):
            with suppress(OSError):
                delete(file)

    def _keep_earlier(self, path: Path) -> None:
        """Give the file that is about to be replaced a second name, so that it can be put back."""
        target = real_path(path)
        if not target.exists():
            return
        kept = _name_beside(target)
        self._earlier[path] = kept
        try:
            if sys.platform == "win32":  # a link to a file that is held open could not be deleted
                shutil.copy2(target, kept)
            else:
                os.link(target, kept)
        except OSError:  # this disk has no links or no room, so there is no taking back
            delete(kept)

    def _take_back(self, path: Path) -> None:
        if path in self._earlier:
            _rename(self._earlier[path], path)
        else:
            delete(real_path(path))
        self.replaced.remove(path)


@contextmanager
def drafting(publish: Callable[[Drafts], None] = Drafts.rename_all) -> Iterator[Drafts]:
    """Yield empty drafts. Only if the block ends well does `publish` put them in place."""
    drafts = Drafts()
    try:
        yield drafts
        publish(drafts)
        drafts.print()
    finally:
        drafts.discard()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield the draft of a single file, which replaces it if the block ends well."""
    with drafting() as drafts, drafts.of(path) as draft:
        yield draft


def open_text(draft: Path) -> TextIO:
    """Open a draft for writing UTF-8, with LF line ends on every system."""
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
    """Yield the path, and then the target of each link on the way to its file."""
    for _ in range(MAX_LINKS):
        yield os.path.abspath(path)  # noqa: PTH100 - `resolve` would skip the hops
        if not os.path.islink(path):  # noqa: PTH114 - this one never raises
            return
        path = path.parent / path.readlink()


def _new_draft(path: Path) -> Path:
    """Make an empty draft for the path. Raise OSError if the path cannot be replaced."""
    if is_stdout(path):
        handle, name = tempfile.mkstemp(".part", ".qttt-")
        os.close(handle)
        return Path(name)
    target = real_path(path)  # write through a link, and on the same disk
    is_descriptor = any(_DESCRIPTOR.fullmatch(hop) for hop in _hops(path))
    if target.is_file() and not is_descriptor:
        _once_free(lambda: target.open("r+b").close())  # not read-only, nor open in Excel
    elif path.exists():
        raise OSError(errno.EINVAL, "it is a folder" if path.is_dir() else "it is not a file")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
    except FileExistsError:
        raise OSError(errno.ENOTDIR, f"{path.parent} is a file, not a folder") from None
    draft = _name_beside(target)
    draft.touch(exist_ok=False)  # unlike tempfile's, with ordinary permissions
    copy_access(target, draft)
    return draft


def _name_beside(target: Path) -> Path:
    return target.with_name(f".qttt-{os.urandom(6).hex()}.part")


def _rename(file: Path, path: Path) -> None:
    _once_free(lambda: file.replace(real_path(path)))


def delete(path: Path) -> None:
    """Delete a file if it is there."""
    _once_free(lambda: path.unlink(missing_ok=True))


def _once_free(action: Callable[[], T]) -> T:
    """Do something to a file, waiting a moment if it is open elsewhere.

    Windows refuses such a file, even if only a virus scanner or OneDrive has it. So do its disks
    when another system uses them, through WSL or a share.
    """
    return patiently(action, PermissionError, QUIET_WAIT, "another program to close a file")


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Turn an OSError in the block into a WriteError about this path."""
    try:
        yield
    except OSError as error:
        cause = str(error.strerror or error)
        if sys.platform == "win32" and isinstance(error, PermissionError):
            cause = f"{cause.rstrip('.')}; if it is open in Excel or another program, close it"
        raise WriteError(f"cannot write to {path}: {cause}") from error
