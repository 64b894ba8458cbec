"""What kind of file a path holds, going by its content."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from qttt.errors import FileError


@contextmanager
def readable(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise FileError(f"cannot read {path}: {error.strerror or error}") from error


def kind_of(path: Path) -> Literal["text", "workbook", "network"]:
    with readable(path):
        if not path.is_file():
            raise FileError(f"{path} is not an ordinary file")
        with path.open("rb") as file:
            head = file.read(512)
    # Workbooks and networks are both zip archives, and a network's first member is its pickle.
    if b"data.pkl" in head or path.suffix in (".pt", ".pth"):
        return "network"
    if head.startswith(b"PK\3\4"):
        if b"opendocument" in head:
            raise FileError(f"{path} is an OpenDocument file; save it as CSV or .xlsx")
        return "workbook"
    return "text"
