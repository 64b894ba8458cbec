"""`export sqlite`: the answers, and the values of legal moves only."""

import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from qttt.errors import WriteError
from qttt.exports.subject import Subject
from qttt.files.database import connect
from qttt.files.identity import real_path
from qttt.files.info import FORMAT_VERSION, header_of
from qttt.game.board import LETTERS
from qttt.game.state import to_states
from qttt.judge.answers import Answers
from qttt.judge.solver import RESULT_OF_SIGN

SCHEMA = """
PRAGMA journal_mode = OFF;  -- this is a draft: it replaces the real file only once it is whole
PRAGMA synchronous = OFF;
PRAGMA page_size = 65536;  -- the largest: splitting pages is much of the work of inserting
CREATE TABLE info (format_version INTEGER NOT NULL, board TEXT NOT NULL, win INTEGER NOT NULL);
CREATE TABLE positions (
    state TEXT PRIMARY KEY, turn TEXT NOT NULL, move INTEGER NOT NULL, outcome TEXT NOT NULL
) WITHOUT ROWID;
CREATE TABLE q (
    state TEXT NOT NULL REFERENCES positions, cell INTEGER NOT NULL, value REAL NOT NULL,
    PRIMARY KEY (state, cell)
) WITHOUT ROWID;
"""
ROWS_A_STATEMENT = 200  # SQLite before 3.32 binds at most 999 values
LOG_MAGIC_BYTES = 8  # a log that counts starts with so many, not all zero


def write_sqlite(subject: Subject, draft: Path) -> None:
    try:
        with closing(sqlite3.connect(draft)) as database, database:
            database.executescript(SCHEMA)
            header = header_of(subject.table.board, FORMAT_VERSION)
            database.execute("INSERT INTO info VALUES (:format_version, :board, :win)", header)
            for answers in subject.answers("Writing the database"):
                _insert_answers(database, answers)
    except sqlite3.OperationalError as error:  # how SQLite reports a full disk
        raise OSError(str(error)) from error


def _insert_answers(database: sqlite3.Connection, answers: Answers) -> None:
    states = np.array(to_states(answers.marks), dtype=object)
    turns = np.array(list(LETTERS), dtype=object)[answers.turns]
    outcomes = np.array(RESULT_OF_SIGN, dtype=object)[np.sign(answers.played_grades)]
    _insert(database, "positions", states, turns, answers.cells + 1, outcomes)

    rows, cells = np.nonzero(~np.isnan(answers.values))
    _insert(database, "q", states[rows], cells + 1, answers.values[rows, cells])


def _insert(database: sqlite3.Connection, name: str, *columns: NDArray[Any]) -> None:
    """Insert the columns' rows, many to a statement, which is several times faster than one."""
    width = len(columns)
    flat: list[object] = [None] * (width * len(columns[0]))  # the fields, row after row
    for index, column in enumerate(columns):
        flat[index::width] = column.tolist()

    one_row = "(" + ",".join("?" * width) + ")"
    for start in range(0, len(flat), width * ROWS_A_STATEMENT):
        bound = flat[start : start + width * ROWS_A_STATEMENT]
        rows = ",".join([one_row] * (len(bound) // width))
        database.execute(f"INSERT OR FAIL INTO {name} VALUES {rows}", bound)


def require_no_log(path: Path) -> None:
    """Refuse to replace a database that has a log, which SQLite would replay into the new one."""
    for name in (path, real_path(path)):
        for log in (Path(f"{name}-wal"), Path(f"{name}-journal")):
            if log.exists() and (_has_changes(log) or _is_open(path)):
                raise WriteError(
                    f"cannot write to {path}: {log} shows that a program has the database open, "
                    "or died with it open; close that program, or delete the file"
                )


def _has_changes(log: Path) -> bool:
    """Whether a log holds anything. When all is written, it is emptied or its header zeroed."""
    with log.open("rb") as file:
        return any(file.read(LOG_MAGIC_BYTES))


def _is_open(path: Path) -> bool:
    """Whether another program has the database open. In WAL mode its log may still be empty."""
    try:
        with closing(connect(path, "rw", timeout=0)) as database:
            database.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; ROLLBACK")
    except sqlite3.Error as error:
        return error.sqlite_errorcode == sqlite3.SQLITE_BUSY
    return False
