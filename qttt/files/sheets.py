"""A text file or a worksheet as rows of fields, whatever its line ends and separator."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from qttt.errors import FileError, QtttError, readable, require_extra
from qttt.files.kinds import HEAD, Container, Kind
from qttt.files.text import blocks_of, text_of, without_boms
from qttt.progress import report

if TYPE_CHECKING:
    from openpyxl import Workbook

Fields = list[str]  # of one row
SEPARATORS = "\t;|,"  # the comma comes last, as it may be a decimal mark
SAMPLE_LINES = 200  # in which the separator is looked for
SEPARATOR_LINE = re.compile(
    r"""
    "? sep= (.?) "?    # Excel's way to name the separator, as in sep=;
    [,;\t]* \s*        # and the empty fields that it adds when it saves the line again
    """,
    re.IGNORECASE | re.VERBOSE,
)
_ENCLOSED = re.compile(  # a separator in here is not one
    r"""
    " [^"]* "               # quotes
    | \( [^()\n]* \)        # a tuple
    | \[ [^\[\]\n]* \]      # a list
    """,
    re.VERBOSE,
)
_PADDED_QUOTE = r"""
    \ + "               # spaces before a quote
    [^"\n]* [^\s"]      # that has some text in it
"""


@dataclass(frozen=True)
class Sheet:
    """The rows of a text file or of one worksheet, each with its line number."""

    name: str
    rows: Iterator[tuple[int, Fields]]
    ends_mid_line: bool = False
    title: str = ""  # of a worksheet

    def error(self, line: int, cause: str) -> FileError:
        return FileError(f"{self.name}, line {line}: {cause}")


def text_sheet(container: Container, cells: int, longest_line: int) -> Sheet:
    """Return the rows of a text file, split at the separator that it uses.

    `cells` is the size of the board: a row with a value for each has as many separators.
    """
    with readable(container.path), container.open() as file:
        sample = text_of(file.read(HEAD), container.encoding)
        file.seek(max(0, container.size - 4))
        ends_mid_line = not file.read().rstrip(b"\0").endswith((b"\n", b"\r"))
    separator = separator_of(sample, cells)
    padded_quotes = bool(re.search(re.escape(separator) + _PADDED_QUOTE, sample, re.VERBOSE))

    def rows() -> Iterator[tuple[int, Fields]]:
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
    path = container.path
    done = 0
    with readable(path), container.open() as file:
        for block in blocks_of(file, container.encoding, longest):
            lines = io.StringIO(block, newline="").readlines()
            if max(map(len, lines), default=0) > longest:
                _refuse_long_lines(lines, done + 1, longest, path)
            if done:  # a file of one block is read in a moment
                report(f"Reading {path.name}", file.tell() / container.size)
            yield from lines
            done += len(lines)


def _refuse_long_lines(lines: list[str], first: int, longest: int, path: Path) -> None:
    for number, line in enumerate(lines, first):
        if len(line.rstrip("\r\n")) > longest:
            raise FileError(f"{path}, line {number}: longer than {longest:,} characters, the limit")


def _swallows_rows(row: Fields, separator: str, cells: int) -> bool:
    """Whether a quoted field holds whole rows of the table, and not just a note's line breaks."""
    for field in row:
        later_lines = field.splitlines()[1:]
        if any(line.count(separator) >= cells for line in later_lines):
            return True
    return False


def separator_of(sample: str, needed: int) -> str:
    """The separator that the text declares, or else the one that most lines have `needed` times."""
    first_line = next(iter(sample.splitlines()), "")
    declared = SEPARATOR_LINE.fullmatch(first_line)
    if declared and declared[1] in list(SEPARATORS):
        return declared[1]

    lines = _ENCLOSED.sub("", sample).splitlines()[:SAMPLE_LINES]
    without_bars = SEPARATORS.replace("|", "")  # a few bars may be a state's own
    return _commonest(SEPARATORS, lines, needed) or _commonest(without_bars, lines, 1) or ","


def _commonest(separators: str, lines: list[str], needed: int) -> str | None:
    """The first separator that stands `needed` times in about as many lines as any other does."""
    counts = {each: sum(line.count(each) >= needed for line in lines) for each in separators}
    most = max(counts.values())
    if most <= len(lines) // 10:  # so few lines are only titles
        return None
    return next(each for each in separators if counts[each] >= 0.9 * most)


def unpacked_size(container: Container) -> int:
    """The size in bytes of all that a workbook holds."""
    with _explained(container), container.open() as file, zipfile.ZipFile(file) as archive:
        return sum(member.file_size for member in archive.infolist())


def properties_of(container: Container) -> dict[str, Any]:
    """A workbook's custom properties, by name."""
    with _opened(container) as book:
        properties: Any = book.custom_doc_props
        return {entry.name: entry.value for entry in properties}


def workbook_sheets(container: Container, columns: int | None) -> Iterator[Sheet]:
    """The sheets that have something in them, each cut to this many columns."""
    with _opened(container) as book:
        for sheet in book.worksheets:
            count = sheet.max_row or 1
            sheet.reset_dimensions()  # some programs record a wrong size, which would cut rows off
            if any(any(row) for row in sheet.values):
                rows = _rows(container, sheet, count, columns)
                yield Sheet(f"{container.path}, sheet {sheet.title}", rows, title=sheet.title)


def _rows(
    container: Container, sheet: Any, count: int, columns: int | None
) -> Iterator[tuple[int, Fields]]:
    with _explained(container):
        for line, row in enumerate(sheet.iter_rows(max_col=columns, values_only=True), 1):
            if line % 4_096 == 0:
                report(f"Reading sheet {sheet.title}", min(1, line / count))
            yield line, ["" if value is None else without_boms(str(value)) for value in row]


@contextmanager
def _opened(container: Container) -> Iterator["Workbook"]:
    require_extra("xlsx", "reading a workbook", "openpyxl")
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
