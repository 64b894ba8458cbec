"""A workbook as rows of fields."""

import json
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from qttt.errors import FileError, QtttError, require_extra
from qttt.formats.info import FORMAT_VERSION, Recorded
from qttt.formats.reader.text import Sheet, require_size
from qttt.game.board import Board
from qttt.progress import report
from qttt.table.header import board_from

if TYPE_CHECKING:
    from openpyxl import Workbook

MAX_COLUMNS = 64  # that are looked at


def workbook_record(path: Path) -> Recorded | None:
    """What our own workbooks record in their properties."""
    with _opened(path) as book:
        properties: Any = book.custom_doc_props  # type: ignore[attr-defined]
        header = {entry.name: entry.value for entry in properties}
    if "format_version" not in header:
        return None
    try:
        info = dict(json.loads(header.get("info")))  # type: ignore[arg-type]
    except (TypeError, ValueError):  # a workbook need not say how its table was made
        info = {}
    return Recorded(board_from(header, path, FORMAT_VERSION), info, {})


def workbook_sheets(path: Path, board: Board) -> Iterator[Sheet]:
    """The sheets named X and O or, in a workbook without them, all that have something in them."""
    with _opened(path, board) as book:
        named = [sheet for sheet in book.worksheets if sheet.title.lower() in ("x", "o")]
        for sheet in named or [s for s in book.worksheets if any(any(r) for r in s.values)]:
            yield Sheet(f"{path}, sheet {sheet.title}", _rows(sheet, path))


def _rows(sheet: Any, path: Path) -> Iterator[tuple[int, list[str]]]:
    count = sheet.max_row or 1
    sheet.reset_dimensions()  # some programs record a wrong size, which would cut rows off
    with _explained(path):
        for line, row in enumerate(sheet.iter_rows(max_col=MAX_COLUMNS, values_only=True), 1):
            if not line % 4_096:
                report(f"Reading sheet {sheet.title}", min(1, line / count))
            yield line, ["" if value is None else str(value) for value in row]


@contextmanager
def _opened(path: Path, board: Board | None = None) -> Iterator["Workbook"]:
    require_extra("openpyxl", "xlsx", "reading a workbook")
    from openpyxl import load_workbook

    with path.open("rb") as file, _explained(path):
        with zipfile.ZipFile(file) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
        if board:
            require_size(path, unpacked, board, unpacked=True)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about styles and such, which are not read
            book = load_workbook(file, read_only=True, data_only=True)
        yield book


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except (QtttError, Warning):
        raise
    except Exception as error:  # openpyxl passes on whatever zip and XML parsers raise
        raise FileError(f"{path} is a damaged workbook ({type(error).__name__})") from error
