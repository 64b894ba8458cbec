"""`export`: a table or a network in another format."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple, Unpack

from qttt.checks import StrPath, named, one_of, path_of
from qttt.errors import InputError, listed, printable, require_extra
from qttt.exports.onnx_file import write_onnx
from qttt.exports.pages import arrays_of, write_network_page, write_page
from qttt.exports.sqlite_file import require_no_log, write_sqlite
from qttt.exports.subject import Subject
from qttt.exports.text import write_c, write_joined_csv, write_json, write_moves
from qttt.exports.workbook import write_workbook
from qttt.files.dialects import DEFAULT_DIALECT, DIALECTS, Dialect
from qttt.files.exporter import Style
from qttt.files.folder import draft_tables
from qttt.files.outputs import Outputs
from qttt.files.safe import is_stdout
from qttt.game.board import SMALL_CELLS, Board
from qttt.game.graph import count_positions
from qttt.sources.kinds import (
    FIVE,
    FIVE_PATTERNS,
    Opening,
    Source,
    files_read,
    is_path,
    is_shipped,
    name_of,
    paths_of,
)
from qttt.sources.open import open_sources
from qttt.table.qtable import BasePlayer

MAX_SHEET_ROWS = 1_048_575  # below the header
MAX_PAGE_POSITIONS = 200_000  # about 7 MB


class Format(NamedTuple):
    summary: str  # for --help
    write: Callable[[Subject, Path], None]
    dialects: Sequence[str] = ()
    is_text: bool = True  # so it may go to stdout
    needs: Sequence[str] = ()  # the modules that the extra of the same name brings


FORMATS = {
    "csv": Format("the two tables again, in any dialect", write_joined_csv, list(DIALECTS)),
    "moves": Format("a CSV with one answer a row", write_moves, list(DIALECTS)[:3]),
    "json": Format("one object, keyed by state", write_json),
    "sqlite": Format("a database of answers and values", write_sqlite, is_text=False),
    "c": Format("a C99 header with a look-up function", write_c),
    "xlsx": Format(
        "a workbook with a look-up sheet", write_workbook, is_text=False, needs=["xlsxwriter"]
    ),
    "html": Format("an offline page, to play against a table or a network", write_page),
    "onnx": Format(
        "a network, for onnxruntime",
        write_onnx,
        is_text=False,
        needs=["torch", "onnx", "onnxscript"],
    ),
}


def export(
    source: Source,
    format: str,
    path: StrPath,
    *,
    dialect: str | None = None,
    force: bool = False,
    **opening: Unpack[Opening],
) -> list[Path]:
    """Write `source` in a format of `qttt export`, and return the paths of the files."""
    form = FORMATS[one_of("format", format, FORMATS)]
    out = path_of("path", path)
    spelling = _dialect_for(format, dialect)
    if is_stdout(out) and not form.is_text:
        raise InputError(f"{format} is not text, so it must be written to a file")

    is_folder = format == "csv" and _names_a_folder(out)
    files = paths_of([source]) if is_path(source) else []
    if is_folder:  # it gets an info file of its own; no other export may take that one's place
        outputs = Outputs.checked([], force, table_folder=out, sources=files)
    else:
        outputs = Outputs.checked([out], force, sources=files_read([source]))

    player = open_sources([source], **opening)
    write = _writer_for(format, player)
    require_extra(format, f"the {format} format", *form.needs)
    if is_folder:
        table = player.tabulate()
        with outputs.writing() as drafts:
            return draft_tables(table, out, Style.of(table, spelling), drafts)
    with outputs.writing() as drafts, drafts.of(out) as draft:
        write(Subject(player, spelling, printable(_title_of(source, files))), draft)
        if format == "sqlite":
            require_no_log(out)
    return [out]


def _dialect_for(format: str, dialect: str | None) -> Dialect:
    if dialect is None:
        return DIALECTS[DEFAULT_DIALECT]
    allowed = FORMATS[format].dialects
    if not allowed:
        raise InputError(f"{named('dialect')} applies to csv and moves, not to {format}")
    return DIALECTS[one_of("dialect", dialect, allowed)]


def _names_a_folder(out: Path) -> bool:
    if is_stdout(out):
        return False
    return out.is_dir() or out.suffix.lower() != ".csv"


def _title_of(source: Source, files: list[Path]) -> str:
    """The source's name in an export. That gets passed on, so it has no folder and no argument."""
    if files and not is_shipped(source):
        return listed(file.name for file in files)
    return name_of(source)


def _writer_for(format: str, player: BasePlayer) -> Callable[[Subject, Path], None]:
    """Return the function that writes the export, or refuse it before the table is read."""
    board = player.board
    if format == "onnx":
        if player.info.get("net") == "patterns":
            raise InputError(f"{FIVE_PATTERNS} has no onnx form; use {FIVE}, which has")
        if player.is_search or not player.is_network:
            raise InputError(f"onnx holds a network, not a {player.noun}; `qttt train` makes one")
        return write_onnx
    if format == "html" and not board.is_tiny and arrays_of(player):
        return write_network_page
    if format == "html" and player.is_network and not board.fits_table:
        raise InputError(f"on {board.size}, a page can run only a q network, with no search")
    board.require_table_size()
    problem = _why_too_large(format, board)
    if problem:
        raise InputError(f"{board} is too large: {problem}; `qttt export sqlite` can hold it")
    return FORMATS[format].write


def _why_too_large(format: str, board: Board) -> str | None:
    if board.is_small:
        return None
    counts = count_positions(board).values()
    if format == "xlsx" and max(counts) > MAX_SHEET_ROWS:
        return f"a sheet holds {MAX_SHEET_ROWS:,} rows, and it needs {max(counts):,}"
    if format == "html" and sum(counts) > MAX_PAGE_POSITIONS:
        return f"a page holds {MAX_PAGE_POSITIONS:,} positions, and it has {sum(counts):,}"
    return f"a C header stops at {SMALL_CELLS} cells" if format == "c" else None
