"""A big CSV that is just as we wrote it: bisecting it for a few rows, or reading it with pandas.

Anything unexpected raises NotAsWritten, and is left to the forgiving reader.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from qttt.files.dialects import DIALECTS
from qttt.files.exporter import header_line
from qttt.files.reader import Chunk
from qttt.game.board import EMPTY, Board
from qttt.game.state import plain_marks
from qttt.table.values import column_names

BLOCK = 4_096  # bytes that are searched in one go
CHUNK_ROWS = 1 << 16
MAX_ROW = 512  # bytes
MAX_LANDMARKS = 1 << 15
_PLAIN = bytes.maketrans(b"_", b"-")


class NotAsWritten(Exception):
    """The file must be read in full. So a re-saved file is slow, but never misread."""


class SortedFile:
    def __init__(self, path: Path, board: Board, size: int | None) -> None:
        """`size` is the one that the file was written with, if that is known."""
        self._path, self._board, self._size = path, board, size
        self._stamp: object = None
        self._landmarks: dict[int, tuple[int, bytes]] = {}  # offset -> the next row's start, state

    def rows(self, states: list[str]) -> list[list[float] | None]:
        """The values of each state, NaN where occupied; None for a state that is not found."""
        with self._opened() as file:
            return [self._values(file, state) for state in states]

    def chunks(self) -> list[Chunk]:
        """All its rows, several times as fast as the forgiving reader gives them."""
        import pandas as pd  # slow to import, so only on demand

        chunks, board, line = [], self._board, 2
        with self._opened() as file:
            file.seek(0)
            options: dict[str, Any] = {
                "sep": self._dialect.separator,
                "decimal": self._dialect.decimal,
            }
            options["dtype"] = dict.fromkeys(column_names(board), float) | {"State": object}
            options |= {"keep_default_na": False, "na_values": ["-"], "skip_blank_lines": False}
            for frame in pd.read_csv(file, chunksize=CHUNK_ROWS, **options):
                states = frame.pop("State")
                marks = plain_marks(
                    (states.str.replace(" ", "") if self._spaced else states).tolist(), board
                )
                values, lines = (
                    np.ascontiguousarray(frame),
                    np.arange(line, line := line + len(frame)),
                )
                if marks is None or not (np.isfinite(values) | (marks != EMPTY)).all():
                    raise NotAsWritten
                chunks.append(Chunk(str(self._path), lines, marks, values, board.in_play(marks)))
        return chunks

    @contextmanager
    def _opened(self) -> Iterator[BinaryIO]:
        try:
            with self._path.open("rb", buffering=0) as file:
                status = self._path.stat()
                if self._stamp != (stamp := (status.st_size, status.st_mtime_ns, status.st_ino)):
                    self._survey(file, status.st_size)
                    self._stamp = stamp
                yield file
        except (OSError, ValueError, TypeError) as error:
            raise NotAsWritten from error

    def _survey(self, file: BinaryIO, size: int) -> None:
        """Check what is cheap to check: the size, the header, and that no row was appended."""
        header, _, rest = file.read(MAX_ROW * 2).partition(b"\n")
        written = (d for d in DIALECTS.values() if header_line(self._board, d) == header + b"\n")
        if self._size not in (None, size) or not (dialect := next(written, None)):
            raise NotAsWritten
        self._dialect, self._separator = dialect, dialect.separator.encode()
        value = rb"(?:-9*|-?\d+%b\d{6})" % re.escape(dialect.decimal.encode())
        row = rb"([-_ox ]{1,32})((?:%b%b){%d})\n" % (self._separator, value, self._board.cells)
        self._row = re.compile(row)
        self._empty, self._spaced = b"_" if b"_" in rest else b"-", b" " in rest
        self._span, self._landmarks = (len(header) + 1, size), {}
        file.seek(max(0, size - BLOCK))
        last = [self._state(line) for line in file.read().splitlines(keepends=True)[1:]]
        if not last or any(a >= b for a, b in pairwise(last)):
            raise NotAsWritten
        if self._bisect(file, last[-1])[1] != size:
            raise NotAsWritten

    def _state(self, line: bytes) -> bytes:
        if not (found := self._row.match(line)):
            raise NotAsWritten
        return found[1].translate(_PLAIN, delete=b" ")

    def _bisect(self, file: BinaryIO, state: bytes) -> tuple[int, int]:
        """The starts of two rows, at most a block apart, with the state's row between them."""
        low, high = self._span
        while high - low > BLOCK:
            middle = (low + high) // 2
            if not (landmark := self._landmarks.get(middle)):
                file.seek(middle)
                before, _, line = file.read(MAX_ROW * 2).partition(b"\n")
                landmark = middle + len(before) + 1, self._state(line)
                if len(self._landmarks) < MAX_LANDMARKS:
                    self._landmarks[middle] = landmark
            low, high = (landmark[0], high) if landmark[1] <= state else (low, landmark[0])
        return low, high

    def _values(self, file: BinaryIO, state: str) -> list[float] | None:
        low, high = self._bisect(file, state.encode())
        file.seek(low - 1)
        block, spelled = file.read(high - low + 1), state.encode().replace(b"-", self._empty)
        if self._spaced:
            cols = self._board.cols
            spelled = b" ".join(spelled[at : at + cols] for at in range(0, len(spelled), cols))
        start = b"\n" + spelled + self._separator
        if block.count(start) != 1:
            return None
        if not (found := self._row.match(block, block.index(start) + 1)):
            raise NotAsWritten
        values = []
        for letter, field in zip(state, found[2].split(self._separator)[1:], strict=True):
            if letter == "-" and not field.strip(b"-9"):
                raise NotAsWritten
            values.append(float(field.replace(b",", b".") if letter == "-" else "nan"))
        return values
