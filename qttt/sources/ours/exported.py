"""Our own workbooks, JSON and SQLite exports: what they record, and their rows of fields."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from itertools import groupby
from pathlib import Path
from typing import Any

from qttt.errors import FileError
from qttt.formats.container import OR_ASK_IT, Container
from qttt.formats.info import FORMAT_VERSION, Recorded
from qttt.formats.text import Sheet
from qttt.formats.workbook import properties_of
from qttt.game.board import Board
from qttt.table.header import board_from
from qttt.table.values import column_names

MAX_JSON_MEBIBYTES = 64  # it is parsed whole, which takes ten times that in memory


def workbook_record(container: Container) -> Recorded | None:
    if "format_version" not in (header := properties_of(container)):
        return None
    try:
        info = dict(json.loads(header.get("info")))  # type: ignore[arg-type]
    except (TypeError, ValueError):  # a workbook need not say how its table was made
        info = {}
    return Recorded(board_from(header, container.path, FORMAT_VERSION), info)


def json_record(container: Container) -> Recorded:
    header = {"format_version": 1, **_parsed(container)}
    return Recorded(board_from(header, container.path, FORMAT_VERSION), {})


def json_sheet(container: Container, board: Board) -> Sheet:
    try:
        positions = _parsed(container)["positions"].items()
        rows = [(state, list(position["values"].items())) for state, position in positions]
    except (KeyError, TypeError, AttributeError) as error:
        raise FileError(f"{container.path} is damaged: a position has no values") from error
    return _sheet(container.path, board, rows)


def database_record(container: Container) -> Recorded | None:
    with _opened(container.path) as database:
        names = ("format_version", "board", "win")
        recorded = {row[1] for row in database.execute("PRAGMA table_info(info)")}
        if not recorded >= set(names):  # version 1.0.0 wrote no such table
            return None
        row = database.execute(f"SELECT {', '.join(names)} FROM info").fetchone() or ()
    header = dict(zip(names, row, strict=False))
    return Recorded(board_from(header, container.path, FORMAT_VERSION), {})


def database_sheet(container: Container, board: Board) -> Sheet:
    def rows() -> Iterator[tuple[Any, Iterable[tuple[Any, Any]]]]:
        with _opened(container.path) as database:
            found = database.execute("SELECT state, cell, value FROM q ORDER BY state")
            for state, entries in groupby(found, lambda entry: entry[0]):
                yield state, [entry[1:] for entry in entries]

    return _sheet(container.path, board, rows())


def _sheet(
    path: Path, board: Board, rows: Iterable[tuple[Any, Iterable[tuple[Any, Any]]]]
) -> Sheet:
    def fields() -> Iterator[tuple[int, list[str]]]:
        yield 1, ["State", *column_names(board)]
        for line, (state, values) in enumerate(rows, 2):
            by_cell = {str(cell): str(value) for cell, value in values}
            yield line, [str(state), *(by_cell.get(str(n + 1), "") for n in range(board.cells))]

    return Sheet(str(path), fields())


def _parsed(container: Container) -> Any:
    if container.size > MAX_JSON_MEBIBYTES << 20:
        raise FileError(
            f"{container.path} is larger than {MAX_JSON_MEBIBYTES} MiB, the limit for reading JSON"
        )
    try:
        with container.open() as file:
            return json.load(file)
    except (ValueError, RecursionError) as error:
        raise FileError(f"{container.path} is damaged: it is not valid JSON") from error


@contextmanager
def _opened(path: Path) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as database:
            columns = {row[1] for row in database.execute("PRAGMA table_info(q)")}
            if not columns >= {"state", "cell", "value"}:
                cause = "a database that `qttt export sqlite` did not write"
                raise FileError(f"{path} is {cause}; save its table as CSV {OR_ASK_IT}")
            yield database
    except (sqlite3.Error, UnicodeError) as error:
        raise FileError(f"{path} is a damaged database: {error}") from error
