"""One row of a huge table without reading it: our files are sorted, so bisect them."""

import mmap
import re
from pathlib import Path

from qttt.game.board import Board
from qttt.table import column_names

_PLAIN = bytes.maketrans(b"_", b"-")


def seek_row(path: Path, board: Board, state: str) -> list[float] | None:
    """The values of `state`, NaN where occupied; None unless the file looks just as we write it.

    None means "read the whole file", so a re-saved file is slow but never misread.
    """
    try:
        with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            fields = _bisect(data, board, state.encode())
    except (OSError, ValueError):
        return None
    if fields is None:
        return None
    values = []
    for letter, field in zip(state, fields, strict=True):
        if letter == "-" and field in (b"-", b"-99"):
            return None
        values.append(float(field.replace(b",", b".") if letter == "-" else "nan"))
    return values


def _bisect(data: mmap.mmap, board: Board, wanted: bytes) -> list[bytes] | None:
    separator = data[5:6]
    header = separator.join(name.encode() for name in ["State", *column_names(board)]) + b"\n"
    if separator not in (b",", b";") or data[: len(header)] != header or data[-1:] != b"\n":
        return None
    value = rb"(?:-|-99|-?\d{1,3}%b\d{6})" % (rb"\." if separator == b"," else b",")
    row = re.compile(rb"([-_ox ]{1,32})((?:%b%b){%d})\n" % (separator, value, board.cells))
    low, high = len(header), len(data)  # both are starts of lines
    while low < high:
        start = data.rfind(b"\n", low - 1, (low + high) // 2) + 1
        if not (found := row.match(data[start : start + 512])):
            return None
        state = found[1].translate(_PLAIN, delete=b" ")
        if state == wanted:
            return found[2].split(separator)[1:]
        low, high = (start + found.end(), high) if state < wanted else (low, start)
    return None
