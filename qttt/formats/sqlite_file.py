"""`export sqlite`: the answers, and the values of legal moves only."""

import sqlite3
from contextlib import closing
from itertools import islice
from pathlib import Path

from qttt.judge.answers import all_answers
from qttt.table import QTable

SCHEMA = """
PRAGMA journal_mode = OFF;  -- this is a draft: it replaces the real file only once it is whole
PRAGMA synchronous = OFF;
CREATE TABLE positions (
    state TEXT PRIMARY KEY, turn TEXT NOT NULL, move INTEGER NOT NULL, outcome TEXT NOT NULL
) WITHOUT ROWID;
CREATE TABLE q (
    state TEXT NOT NULL REFERENCES positions, cell INTEGER NOT NULL, value REAL NOT NULL,
    PRIMARY KEY (state, cell)
) WITHOUT ROWID;
"""


def write(table: QTable, draft: Path, title: str) -> None:
    answers = all_answers(table, "Writing the database")
    try:
        with closing(sqlite3.connect(draft)) as database, database:
            database.executescript(SCHEMA)
            while batch := list(islice(answers, 4_096)):
                database.executemany(
                    "INSERT INTO positions VALUES (?, ?, ?, ?)",
                    [(a.state, a.turn, a.move, a.outcome) for a in batch],
                )
                database.executemany(
                    "INSERT INTO q VALUES (?, ?, ?)",
                    [(a.state, cell, value) for a in batch for cell, value in a.values.items()],
                )
    except sqlite3.OperationalError as error:  # how SQLite reports a full disk
        raise OSError(str(error)) from error
