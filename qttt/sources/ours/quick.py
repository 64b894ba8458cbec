"""A big file just as we write it, read several times as fast.

A block is parsed on trust, and accepted only if writing it again gives its very bytes. So this
path has no rules of its own, and anything that is not ours is left to the forgiving reader.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import numpy as np
import pandas as pd

from qttt.arrays import Floats, Ints
from qttt.formats.dialects import DIALECTS, Dialect
from qttt.formats.exporter import Style, header_line, rows_in_bulk
from qttt.formats.fields import Column
from qttt.formats.text import Sheet
from qttt.game.board import EMPTY, Board
from qttt.game.keys import encode
from qttt.parallel import in_order
from qttt.progress import report
from qttt.sources.ours.rows import Chunk

BLOCK = 1 << 19  # bytes


def quick_chunks(path: Path, board: Board) -> list[Chunk] | None:
    with path.open("rb") as file:
        header = file.readline(1_024)
        sample = file.readline(1_024) + file.readline(1_024)  # the first has no occupied cell
        fitting = (d for d in DIALECTS.values() if header_line(board, d) == header)
        if not (dialect := next((d for d in fitting if _parsed(sample, board, d)), None)):
            return None
        file.seek(len(header))
        sheet, line, chunks = Sheet(str(path), iter(())), 2, []
        for block in in_order(lambda b: _parsed(b, board, dialect), _blocks(file, path)):
            if block is None:
                return None
            lines = np.arange(line, line + len(block[0]), dtype=np.int32)
            line += len(lines)
            keys, values, codes = block
            chunks.append(
                Chunk(
                    sheet=sheet,
                    lines=lines,
                    keys=keys,
                    values=values,
                    codes=codes,
                    skipped=0,
                    unvalued=0,
                    has_points=True,
                )
            )
    return chunks


def _blocks(file: BinaryIO, path: Path) -> Iterator[bytes]:
    size = path.stat().st_size
    while block := file.read(BLOCK):
        report(f"Reading {path.name}", file.tell() / size)
        yield block + file.readline(1_024)


def _parsed(block: bytes, board: Board, dialect: Dialect) -> tuple[Ints, Floats, Ints] | None:
    """The keys, values and codes of a Chunk of whole lines, if we write just those."""
    data = np.frombuffer(block + bytes(32), dtype=np.uint8)  # room to read past a cut-off line
    starts = np.append(0, np.flatnonzero(data == ord("\n"))[:-1] + 1)
    places = np.arange(board.cells)
    places += places // board.cols * len(dialect.row_gap)
    mark_of = np.zeros(256, dtype=np.int8)
    mark_of[list(dialect.letters.encode())] = range(len(dialect.letters))
    marks = mark_of.take(data.take(starts[:, None] + places))
    legal, points = marks == EMPTY, np.flatnonzero(data == ord(dialect.decimal))
    if len(points) != np.count_nonzero(legal) or not board.in_play(marks).all():
        return None
    values = np.full(marks.shape, np.nan)
    values.put(np.flatnonzero(legal), numbers := _numbers(data, points))
    filler = re.search(rb"[,;](-9*)[,;\n]", block)
    style = Style(dialect, filler=filler[1].decode() if filler else "")
    if rows_in_bulk(marks, values, board, style) != block:
        return None
    codes, distinct = pd.factorize(numbers)
    return encode(marks), distinct, codes.astype(np.min_scalar_type(-len(distinct)))


def _numbers(data: Column, points: Ints) -> Floats:
    """The numbers around these decimal points. Few are distinct, so each is worked out once."""
    words = np.ndarray(len(data) - 7, np.uint64, data, strides=(1,))  # the 8 bytes from each one on
    codes, distinct = pd.factorize(words[np.maximum(points - 1, 0)])  # units, point, six decimals
    digits = distinct.view(np.uint8).reshape(-1, 8).astype(float) - ord("0")
    millionths = (digits @ [1e6, 0, 1e5, 1e4, 1e3, 1e2, 1e1, 1]).take(codes)
    negative = np.zeros(len(points), dtype=bool)
    longer = np.arange(len(points))  # the numbers that may go on to the left
    for place in range(1, 7):
        before = data.take(points.take(longer) - 1 - place, mode="clip")
        negative[longer[before == ord("-")]] = True
        digit = before - np.uint8(ord("0"))
        longer = longer[is_digit := digit < 10]
        millionths[longer] += digit[is_digit] * (1e6 * 10**place)
    return np.asarray(np.where(negative, -millionths, millionths) / 1e6)
