"""Telling whether two paths lead to one file, on disks whose file numbers may mean nothing.

A file's number, `st_ino`, finds hard links and names that differ only in letter case. But WebDAV
and sshfs drives on Windows give every file the number 0, and a VirtualBox share may give a file a
new number each time that it is asked. So the real path always counts too.
"""

import os
from pathlib import Path


def real_path(path: Path) -> Path:
    """The file that is written for this path, which may be a link."""
    return Path(os.path.realpath(path))


def full_name(path: Path) -> str:
    """The real path, spelled so that it can be compared with another."""
    return os.path.normcase(real_path(path))


def same_file(a: Path, b: Path) -> bool:
    """Whether two paths lead to one file, which need not exist yet."""
    if full_name(a) == full_name(b):
        return True
    try:
        return a.stat().st_ino != 0 and a.samefile(b)
    except OSError:
        return False


def is_still_at(path: Path, handle: int) -> bool:
    """Whether an open file is still the one at its path, as far as the disk can tell."""
    if os.path.samestat(os.fstat(handle), path.stat()):
        return True
    numbers_drift = not os.path.samestat(path.parent.stat(), path.parent.stat())
    return numbers_drift
