"""A workbook as rows of fields."""

import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from qttt.errors import FileError, QtttError, require_extra
from qttt.formats.container import Container
from qttt.formats.text import Sheet
from qttt.progress import report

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
        cause = f"a damaged workbook ({type(error).__name__})"
        raise FileError(f"{container.path} is {cause}") from error
