"""What kind of file a path holds, going by its content."""

import re
import zipfile
from pathlib import Path
from typing import Literal

from qttt.errors import FileError, readable

Kind = Literal["text", "workbook", "network", "json", "database", "arrays"]
_OUR_JSON = re.compile(
    rb'(\xef\xbb\xbf)?\s*{\s*"board":\s*"\d+x\d+",(\s*"win":\s*\d+,)?\s*"positions"'
)
_ZIP_NAME = slice(30, None)  # where the name of an archive's first member starts


def kind_of(path: Path) -> Kind:
    """All the rest is "text", which may yet turn out to be someone's pickle."""
    with readable(path):
        if not path.is_file():
            raise FileError(f"{path} is not an ordinary file")
        with path.open("rb") as file:
            head = file.read(512)
        if path.suffix in (".pt", ".pth"):
            return "network"
        if head.startswith(b"SQLite format 3\0"):
            return "database"
        if _OUR_JSON.match(head):
            return "json"
        return _kind_of_archive(path, head) if head.startswith(b"PK\3\4") else "text"


def _kind_of_archive(path: Path, head: bytes) -> Kind:
    first = head[_ZIP_NAME][: int.from_bytes(head[26:28], "little")]
    if first.endswith(b"/data.pkl"):
        return "network"
    if first.endswith(b".npy"):
        return "arrays"
    if first == b"mimetype" and b"opendocument" in head:
        raise FileError(f"{path} is an OpenDocument file; save it as CSV or .xlsx")
    try:
        with zipfile.ZipFile(path) as archive:
            is_workbook = "[Content_Types].xml" in archive.namelist()
    except (zipfile.BadZipFile, ValueError, NotImplementedError):  # cut off, so go by the start
        is_workbook = path.suffix.lower() != ".zip" and not re.search(rb"\.(csv|json)$", first)
    if not is_workbook:
        raise FileError(f"{path} is a zip archive, not a table; unpack it first")
    return "workbook"
