"""A big CSV that is just as we wrote it: bisecting it for a few rows, or reading it with pandas.

Anything unexpected raises NotAsWritten, and is left to the forgiving reader.
"""

import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from qttt.files.dialects import DIALECTS, Dialect
from qttt.files.exporter import header_line
from qttt.files.reader import Chunk
from qttt.game.board import EMPTY, Board
from qttt.game.state import plain_marks
from qttt.table.values import column_names

BLOCK = 4_096  # bytes that are searched in one go
CHUNK_ROWS = 1 << 15
TWO_ROWS = 1_024  # bytes: wherever a read of so many starts, a whole row is in it
MAX_LANDMARKS = 1 << 15  # that are remembered, which takes a few megabytes
_ROW = r"""
    ( [-_ox\ ]{{1,32}} )                                  # the state
    ( (?: {separator} (?: -9* | -?\d+ {decimal} \d{{6}} ) ){{{cells}}} )  # a filler or a value each
    \n
"""


class NotAsWritten(Exception):
    """The file must be read in full. So a re-saved file is slow, but never misread."""


class SortedFile:
    def __init__(self, path: Path, board: Board, size: int | None) -> None:
        """`size` is the one that the file was written with, if that is known."""
        self._path = path
        self._board = board
        self._size = size
        self._stamp: object = None  # of the file when it was last surveyed
        # For some offsets, the start and the state of the next row. Searches share their steps.
        self._landmarks: dict[int, tuple[int, bytes]] = {}

    def rows(self, states: list[str]) -> list[list[float] | None]:
        """The values of each state, with NaN where occupied. None for a state that is not found."""
        with self._opened() as file:
            return [self._values(file, state) for state in states]

    def chunks(self) -> list[Chunk]:
        """Read all its rows, several times as fast as the forgiving reader does."""
        import pandas as pd  # slow to import, so only on demand

        chunks = []
        line = 2  # below the header
        with self._opened() as file:
            file.seek(0)
            types: Any = dict.fromkeys(column_names(self._board), float) | {"State": object}
            for frame in pd.read_csv(
                file,
                chunksize=CHUNK_ROWS,
                sep=self._dialect.separator,
                decimal=self._dialect.decimal,
                dtype=types,
                keep_default_na=False,
                na_values=["-"],
                na_filter=self._has_dashes,  # looking for them takes a tenth of the time
                skip_blank_lines=False,
            ):
                chunks.append(self._chunk_of(frame, line))
                line += len(frame)
        return chunks

    def _chunk_of(self, frame: Any, first_line: int) -> Chunk:
        import pandas as pd

        states = frame.pop("State")
        if self._is_spaced:
            states = states.str.replace(" ", "")
        marks = plain_marks(states.tolist(), self._board)
        if marks is None:
            raise NotAsWritten
        codes, distinct = pd.factorize(frame.to_numpy()[marks == EMPTY], use_na_sentinel=False)
        if not np.isfinite(distinct).all():
            raise NotAsWritten
        return Chunk(
            name=str(self._path),
            lines=np.arange(first_line, first_line + len(frame), dtype=np.int32),
            marks=marks,
            distinct=distinct,
            at_empty_cells=codes.astype(np.min_scalar_type(len(distinct))),
            at_occupied_cells=None,
            in_play=self._board.in_play(marks),
        )

    @contextmanager
    def _opened(self) -> Iterator[BinaryIO]:
        """Open the file, and survey it if it is new or has changed."""
        try:
            with self._path.open("rb", buffering=0) as file:
                status = self._path.stat()
                stamp = (status.st_size, status.st_mtime_ns)
                if stamp != self._stamp:
                    self._survey(file, status.st_size)
                    self._stamp = stamp
                yield file
        except (OSError, ValueError, TypeError) as error:
            raise NotAsWritten from error

    def _survey(self, file: BinaryIO, size: int) -> None:
        """Learn how the file is spelled, and check what is cheap to check."""
        if self._size not in (None, size):
            raise NotAsWritten
        header, _, first_rows = file.read(TWO_ROWS).partition(b"\n")
        self._dialect = self._dialect_of(header + b"\n")
        self._row = self._pattern_of_a_row()
        self._empty = "_" if b"_" in first_rows else "-"
        self._is_spaced = b" " in first_rows
        self._has_dashes = b"-\n" in first_rows  # for occupied cells
        self._span = (len(header) + 1, size)  # where the rows start and end
        self._landmarks = {}
        self._require_a_sorted_end(file, size)

    def _dialect_of(self, header: bytes) -> Dialect:
        for dialect in DIALECTS.values():
            if header_line(self._board, dialect) == header:
                return dialect
        raise NotAsWritten

    def _pattern_of_a_row(self) -> re.Pattern[bytes]:
        pattern = _ROW.format(
            separator=self._dialect.separator,
            decimal=re.escape(self._dialect.decimal),
            cells=self._board.cells,
        )
        return re.compile(pattern.encode(), re.VERBOSE)

    def _require_a_sorted_end(self, file: BinaryIO, size: int) -> None:
        """Check that no row was appended: the last rows are in order, and bisecting finds them."""
        file.seek(max(0, size - BLOCK))
        whole_lines = file.read().splitlines(keepends=True)[1:]
        states = [self._state(line) for line in whole_lines]
        if not states or any(first >= second for first, second in pairwise(states)):
            raise NotAsWritten
        _, end = self._bisect(file, states[-1])
        if end != size:
            raise NotAsWritten

    def _state(self, line: bytes) -> bytes:
        """The plain state of the row that starts here."""
        found = self._row.match(line)
        if not found:
            raise NotAsWritten
        return found[1].replace(b"_", b"-").replace(b" ", b"")

    def _bisect(self, file: BinaryIO, state: bytes) -> tuple[int, int]:
        """The starts of two rows, at most a block apart, with the state's row between them."""
        low, high = self._span
        while high - low > BLOCK:
            start, state_there = self._row_after(file, (low + high) // 2)
            if state_there <= state:
                low = start
            else:
                high = start
        return low, high

    def _row_after(self, file: BinaryIO, offset: int) -> tuple[int, bytes]:
        """The start and the state of the first whole row after this offset."""
        if offset in self._landmarks:
            return self._landmarks[offset]
        file.seek(offset)
        rest_of_a_row, _, line = file.read(TWO_ROWS).partition(b"\n")
        landmark = offset + len(rest_of_a_row) + 1, self._state(line)
        if len(self._landmarks) < MAX_LANDMARKS:
            self._landmarks[offset] = landmark
        return landmark

    def _values(self, file: BinaryIO, state: str) -> list[float] | None:
        low, high = self._bisect(file, state.encode())
        file.seek(low - 1)  # from the line end before the first row
        block = file.read(high - low + 1)
        start = f"\n{self._spelled(state)}{self._dialect.separator}".encode()
        if block.count(start) != 1:
            return None
        found = self._row.match(block, block.index(start) + 1)
        if not found:
            raise NotAsWritten

        values = []
        fields = found[2].decode().split(self._dialect.separator)[1:]
        for letter, field in zip(state, fields, strict=True):
            if letter != "-":
                values.append(math.nan)
            elif not field.strip("-9"):  # a legal move with no value
                raise NotAsWritten
            else:
                values.append(float(field.replace(",", ".")))
        return values

    def _spelled(self, state: str) -> str:
        """A plain state as this file has it."""
        spelled = state.replace("-", self._empty)
        if not self._is_spaced:
            return spelled
        cols = self._board.cols
        return " ".join(spelled[start : start + cols] for start in range(0, len(spelled), cols))
