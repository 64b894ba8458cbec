"""A text file or a worksheet as rows of fields, whatever its line ends and separator."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from qttt.errors import FileError, QtttError, readable, require_extra
from qttt.files.kinds import HEAD, Container, Kind
from qttt.progress import report

SEPARATOR_LINE = re.compile(r'\ufeff?"?sep=(.?)"?[,;\t]*\s*', re.IGNORECASE)
_ENCLOSED = re.compile(r'"[^"]*"|\([^()\n]*\)|\[[^\[\]\n]*\]')  # a separator in here is not one


@dataclass(frozen=True)
class Sheet:
    """The rows of a text file or of one worksheet, each with its line number."""

    name: str
    rows: Iterator[tuple[int, list[str]]]
    ends_mid_line: bool = False
    title: str = ""  # of a worksheet

    def error(self, line: int, cause: str) -> FileError:
        return FileError(f"{self.name}, line {line}: {cause}")


def text_sheet(container: Container, cells: int, longest_line: int) -> Sheet:
    """`cells` is the size of the board: a row with a value for each has as many separators."""
    with readable(container.path), container.open() as file:
        sample = file.read(HEAD).decode(container.encoding, errors="replace")
        file.seek(max(0, container.size - 4))
        ends_mid_line = not file.read().rstrip(b"\0").endswith((b"\n", b"\r"))
    separator = _separator(sample, cells)
    padded_quotes = bool(re.search(re.escape(separator) + r' +"[^"\n]*[^\s"]', sample))

    def rows() -> Iterator[tuple[int, list[str]]]:
        lines = lines_in(container, longest_line)
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=padded_quotes)
        start = 1
        try:
            for row in reader:
                if reader.line_num > start and _swallows_rows(row, separator, cells):
                    raise csv.Error
                if not (len(row) == 1 and row[0].startswith("```")):  # pasted from Markdown
                    yield start, row
                start = reader.line_num + 1
        except csv.Error as error:
            cause = "a quote is never closed, or a field has no end"
            raise FileError(f"{container.path}, line {start}: {cause}") from error

    return Sheet(str(container.path), rows(), ends_mid_line)


def lines_in(container: Container, longest: int) -> Iterator[str]:
    """Yield the lines of a text file, with their ends. One that is too long is refused."""
    path, number = container.path, 0
    # Marks and numbers are ASCII, so a byte of some legacy encoding can only be in a note.
    with (
        readable(path),
        io.TextIOWrapper(container.open(), container.encoding, "replace", newline="") as file,
    ):
        while line := file.readline(longest + len("\r\n")):
            number += 1
            if len(line) > longest and len(line.rstrip("\r\n")) > longest:
                cause = f"longer than {longest:,} characters, the limit"
                raise FileError(f"{path}, line {number}: {cause}")
            if not number & 0x7FFF:
                report(f"Reading {path.name}", file.buffer.tell() / container.size)
            yield line


def _swallows_rows(row: list[str], separator: str, cells: int) -> bool:
    """A note may have line breaks, but not whole rows of the table in it."""
    lines = (line for field in row for line in field.splitlines()[1:])
    return any(line.count(separator) >= cells for line in lines)


def _separator(sample: str, cells: int) -> str:
    """The one that gives most lines enough fields. The comma comes last: it may be a decimal."""
    declared = SEPARATOR_LINE.fullmatch(next(iter(sample.splitlines()), ""))
    if declared and declared[1] in ("\t", ";", ",", "|"):
        return declared[1]
    lines = _ENCLOSED.sub("", sample).splitlines()[:200]
    for needed, marks in ((cells, "\t;|,"), (1, "\t;,")):  # a few bars may be a state's own
        fits = {mark: sum(line.count(mark) >= needed for line in lines) for mark in marks}
        if max(fits.values()) > len(lines) // 10:  # or it is only in a title
            return next(mark for mark in marks if fits[mark] >= 0.9 * max(fits.values()))
    return ","


if TYPE_CHECKING:
    from openpyxl import Workbook


def unpacked_size(container: Container) -> int:
    with _explained(container), container.open() as file, zipfile.ZipFile(file) as archive:
        return sum(member.file_size for member in archive.infolist())


def properties_of(container: Container) -> dict[str, Any]:
    with _opened(container) as book:
        properties: Any = book.custom_doc_props  # type: ignore[attr-defined]
        return {entry.name: entry.value for entry in properties}


def workbook_sheets(container: Container, columns: int | None) -> Iterator[Sheet]:
    """The sheets that have something in them, each cut to this many columns."""
    with _opened(container) as book:
        for sheet in book.worksheets:
            count = sheet.max_row or 1
            sheet.reset_dimensions()  # some programs record a wrong size, which would cut rows off
            if any(map(any, sheet.values)):
                rows = _rows(container, sheet, count, columns)
                yield Sheet(f"{container.path}, sheet {sheet.title}", rows, title=sheet.title)


def _rows(
    container: Container, sheet: Any, count: int, columns: int | None
) -> Iterator[tuple[int, list[str]]]:
    with _explained(container):
        for line, row in enumerate(sheet.iter_rows(max_col=columns, values_only=True), 1):
            if not line % 4_096:
                report(f"Reading sheet {sheet.title}", min(1, line / count))
            yield line, ["" if value is None else str(value) for value in row]


@contextmanager
def _opened(container: Container) -> Iterator["Workbook"]:
    require_extra("openpyxl", "xlsx", "reading a workbook")
    from openpyxl import load_workbook

    with _explained(container), container.open() as file:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about styles and such, which are not read
            book = load_workbook(file, read_only=True, data_only=True)
        yield book


@contextmanager
def _explained(container: Container) -> Iterator[None]:
    try:
        yield
    except (QtttError, Warning):
        raise
    except Exception as error:  # openpyxl passes on whatever zip and XML parsers raise
        cause = "a damaged workbook" if container.kind is Kind.WORKBOOK else "a damaged archive"
        raise FileError(f"{container.path} is {cause}") from error
