"""The single-file formats of `qttt export`, and which boards each can hold."""

from importlib import import_module
from pathlib import Path

from qttt.errors import InputError, require_extra
from qttt.formats.safe import replacing
from qttt.game.board import Board
from qttt.game.graph import count_positions
from qttt.policy import SMALL_CELLS
from qttt.table import QTable

# Each module has `write(table, draft, title)`, and is imported only when it is used.
MODULES = {
    "moves": "moves_csv",
    "json": "json_file",
    "sqlite": "sqlite_file",
    "c": "c_header",
    "xlsx": "workbook",
    "html": "page",
}
MAX_SHEET_ROWS = 1_048_575  # below the header
MAX_PAGE_POSITIONS = 200_000  # about 7 MB
MAX_HEADER_CELLS = 12  # 260 KiB


def require_fit(kind: str, board: Board) -> None:
    """Refuse, before the table is read, an export that cannot be made."""
    board.require_table_size()
    problem = None
    if kind == "c" and board.cells > MAX_HEADER_CELLS:
        problem = f"a C header stops at {MAX_HEADER_CELLS} cells"
    elif kind in ("xlsx", "html") and board.cells > SMALL_CELLS:
        counts = count_positions(board).values()
        if kind == "xlsx" and max(counts) > MAX_SHEET_ROWS:
            problem = f"a sheet holds {MAX_SHEET_ROWS:,} rows, and it needs {max(counts):,}"
        if kind == "html" and sum(counts) > MAX_PAGE_POSITIONS:
            problem = f"a page holds {MAX_PAGE_POSITIONS:,} positions, and it has {sum(counts):,}"
    if problem:
        raise InputError(f"{board} is too large: {problem}; `qttt export sqlite` can hold it")
    if kind == "xlsx":
        require_extra("xlsxwriter", "xlsx", "a workbook")


def write_export(kind: str, table: QTable, path: Path, title: str) -> None:
    """`title` names the source, for the formats that people look at."""
    write = import_module(f"qttt.formats.{MODULES[kind]}").write
    with replacing([path]) as (draft,):
        write(table, draft, title.encode(errors="replace").decode())  # a file name may not be UTF-8
