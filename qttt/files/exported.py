"""Reading our own workbooks, JSON and SQLite exports back: what they record, and their rows."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from itertools import groupby
from pathlib import Path
from typing import Any

from qttt.errors import FileError
from qttt.files.database import connect
from qttt.files.info import FORMAT_VERSION, board_from
from qttt.files.kinds import OR_ASK_IT, Container, Kind
from qttt.files.recorded import VALUES_DIGEST, Recorded
from qttt.files.sheets import Fields, Sheet, properties_of
from qttt.game.board import Board
from qttt.table.values import column_names

MAX_JSON_MEBIBYTES = 64  # it is parsed whole, which takes ten times that in memory


def record_in(file: Container) -> Recorded | None:
    """What an export says about its table. None for any other file, and a database of 1.0.0."""
    header = _header_of(file)
    if "format_version" not in header:
        return None
    try:
        info = dict(json.loads(header["info"]))
    except (KeyError, TypeError, ValueError):  # only a workbook may say how its table was made
        info = {}
    board = board_from(header, file.path, FORMAT_VERSION)
    return Recorded(board, info, values_digest=header.get(VALUES_DIGEST))


def _header_of(file: Container) -> dict[str, Any]:
    if file.kind is Kind.EXPORT:
        return {"format_version": 1, **_parsed(file)}
    if file.kind is Kind.WORKBOOK:
        return properties_of(file)
    if file.kind is Kind.DATABASE:
        with _opened(file.path) as database:
            has_info = database.execute("PRAGMA table_info(info)").fetchone()
            if has_info:
                return dict(database.execute("SELECT * FROM info").fetchone() or {})
    return {}


def exported_sheet(file: Container, board: Board) -> Sheet:
    """A JSON or SQLite export as the rows that a CSV would have."""
    read = _json_values if file.kind is Kind.EXPORT else _database_values
    cells = [str(cell + 1) for cell in range(board.cells)]

    def rows() -> Iterator[Fields]:
        yield ["State", *column_names(board)]
        for state, values in read(file):
            fields = [str(values.get(cell, "")) for cell in cells]
            yield [str(state), *fields]

    return Sheet(str(file.path), enumerate(rows(), 1))


def _json_values(file: Container) -> Iterable[tuple[Any, dict[str, Any]]]:
    """Each state, and its values by cell."""
    try:
        positions = _parsed(file)["positions"]
        return [(state, {**answer["values"]}) for state, answer in positions.items()]
    except (KeyError, TypeError, AttributeError) as error:
        raise FileError(f"{file.path} is damaged: a position has no values") from error


def _database_values(file: Container) -> Iterable[tuple[Any, dict[str, Any]]]:
    """Each state, and its values by cell."""
    with _opened(file.path) as database:
        found = database.execute("SELECT state, cell, value FROM q ORDER BY state")
        for state, entries in groupby(found, lambda entry: entry["state"]):
            yield state, {str(entry["cell"]): entry["value"] for entry in entries}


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
    """Open a database for reading, if it is one of our exports."""
    try:
        with closing(connect(path, "ro")) as database:
            columns = {row[1] for row in database.execute("PRAGMA table_info(q)")}
            if not columns >= {"state", "cell", "value"}:
                cause = "a database that `qttt export sqlite` did not write"
                raise FileError(f"{path} is {cause}; save its table as CSV {OR_ASK_IT}")
            database.row_factory = sqlite3.Row
            yield database
    except (sqlite3.Error, UnicodeError) as error:
        raise FileError(f"{path} is a damaged database: {error}") from error
