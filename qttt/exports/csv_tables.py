"""`export csv`: the two tables again, or both sides in one file."""

from pathlib import Path

import numpy as np

from qttt.errors import warn
from qttt.exports.export import Export, Subject
from qttt.formats.dialects import DIALECTS
from qttt.formats.exporter import Style, write_csv
from qttt.formats.info import INFO_NAME
from qttt.formats.safe import is_stdout
from qttt.formats.tables import board_beside, write_tables
from qttt.game.board import Board


def write(subject: Subject, draft: Path) -> None:
    table = subject.table
    write_csv(table, np.arange(len(table)), draft, Style.of(table, subject.dialect))


def check(board: Board, path: Path) -> None:
    if not is_stdout(path) and (beside := board_beside(path.parent)) not in (None, board):
        warn(
            f"{path} is for {board}, but the {INFO_NAME} beside it is for {beside}; "
            f"read it with --board {board.size} --win {board.win}"
        )


EXPORT = Export(
    name="csv",
    summary="the two tables again, in any dialect",
    write=write,
    dialects=tuple(DIALECTS),
    check=check,
    write_folder=lambda subject, folder: write_tables(subject.table, folder, subject.dialect),
)
