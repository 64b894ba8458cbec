"""A text file as rows of fields, whatever its encoding, line ends and separator."""

import csv
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

from qttt.checks import named
from qttt.errors import FileError
from qttt.game.board import Board
from qttt.progress import report

MAX_LINE = 65_536  # characters
SAMPLE = 1 << 16  # bytes that decide the encoding and the separator
SEPARATOR_LINE = re.compile(r'\ufeff?"?sep=(.?)"?[,;\t]*\s*', re.IGNORECASE)


@dataclass(frozen=True)
class Sheet:
    """The rows of a text file or of one worksheet, each with its line number."""

    name: str
    rows: Iterator[tuple[int, list[str]]]
    ends_mid_line: bool = False

    def error(self, line: int, cause: str) -> FileError:
        return FileError(f"{self.name}, line {line}: {cause}")


def require_size(path: Path, size: int, board: Board, *, unpacked: bool = False) -> None:
    """Limits well above any real table, even padded, joined and in UTF-16, or as XML."""
    mebibytes = (16 if board.is_tiny else 512 if board.cells <= 14 else 8_192) * (
        4 if unpacked else 1
    )
    if size > mebibytes << 20:
        raise FileError(
            f"{path} is larger than {mebibytes:,} MiB{' unpacked' if unpacked else ''}, the limit "
            f"for a {board.size} table; if it is for a bigger board, give {named('board')} and "
            f"{named('win')}"
        )


def text_sheet(path: Path, board: Board) -> Sheet:
    size = path.stat().st_size
    require_size(path, size, board)
    with path.open("rb") as file:
        head = file.read(SAMPLE)
        file.seek(max(0, size - 4))
        ends_mid_line = not file.read().rstrip(b"\0").endswith((b"\n", b"\r"))
    # UTF-16 with no BOM shows only in ASCII text, and a title may be in any script: ask past it.
    past_title = head[len(head) // 4 * 4 - 4 :]
    encoding = max(map(json.detect_encoding, (head, past_title)), key="utf-8".__ne__)
    sample = head.decode(encoding, errors="replace")
    if control := re.search(r"[\x00-\x08]", sample):
        line = sample.count("\n", 0, control.start()) + 1
        raise FileError(f"{path}, line {line}: binary data, where a CSV table should be")
    separator = _separator(sample.splitlines()[:200], board)
    padded_quotes = bool(re.search(re.escape(separator) + r' +"[^"\n]*[^\s"]', sample))

    def rows() -> Iterator[tuple[int, list[str]]]:
        # Marks and numbers are ASCII, so a byte of some legacy encoding can only be in a note.
        with path.open(encoding=encoding, errors="replace", newline="") as file:
            lines = _lines(file, path, size)
            reader = csv.reader(lines, delimiter=separator, skipinitialspace=padded_quotes)
            start = 1
            try:
                for row in reader:
                    if reader.line_num > start and _swallows_rows(row, separator, board):
                        raise csv.Error
                    yield start, row
                    start = reader.line_num + 1
            except csv.Error as error:
                raise FileError(f"{path}, line {start}: a quote is never closed") from error

    return Sheet(str(path), rows(), ends_mid_line)


def _lines(file: TextIO, path: Path, size: int) -> Iterator[str]:
    number, stage = 0, f"Reading {path.name}"
    while line := file.readline(MAX_LINE + len("\r\n")):
        number += 1
        if len(line) > MAX_LINE and len(line.rstrip("\r\n")) > MAX_LINE:
            raise FileError(
                f"{path}, line {number}: longer than {MAX_LINE:,} characters, the limit"
            )
        if not number & 0x7FFF:
            report(stage, file.buffer.tell() / size)
        yield line


def _swallows_rows(row: list[str], separator: str, board: Board) -> bool:
    """A note may have line breaks, but not whole rows of the table in it."""
    lines = (line for field in row for line in field.splitlines()[1:])
    return any(line.count(separator) >= board.cells for line in lines)


def _separator(lines: list[str], board: Board) -> str:
    """The one that gives most lines enough fields. The comma loses ties: it may be a decimal."""
    declared = SEPARATOR_LINE.fullmatch(lines[0]) if lines else None
    if declared and declared[1] in ("\t", ";", ",", "|"):
        return declared[1]
    for needed in (board.cells, 2):
        fits = {mark: sum(line.count(mark) >= needed for line in lines) for mark in "\t;|,"}
        if any(fits.values()):
            return max(fits, key=fits.__getitem__)
    return ","
