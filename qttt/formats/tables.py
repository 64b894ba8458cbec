"""The exporter: `q-table-x.csv` and `q-table-o.csv`, written with pandas."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

import numpy as np

from qttt.arrays import Floats, Ints
from qttt.errors import FileError, InputError, warn
from qttt.formats.dialects import Dialect
from qttt.formats.fields import lines, numbers, picked
from qttt.formats.folder import TABLE_NAMES, has_tables, rename_together, table_paths
from qttt.formats.info import INFO_NAME, info_text, read_info
from qttt.formats.safe import Drafts, check_writable, drafting
from qttt.game.board import EMPTY, Board
from qttt.parallel import in_order
from qttt.progress import chunks
from qttt.table.qtable import DECIMALS, QTable, column_names, rounded, rows_of, top_valued


def write_tables(table: QTable, folder: Path, dialect: Dialect) -> list[Path]:
    """Write a file for each side that the table has, and the info file; return their paths."""
    check_writable(table_paths(folder))
    with replacing_tables(folder, table.board) as drafts:
        return draft_tables(table, folder, dialect, drafts)


@contextmanager
def replacing_tables(folder: Path, board: Board) -> Iterator[Drafts]:
    """Drafts for the folder's tables, and for any other files of the same run."""
    earlier = board_beside(folder) if has_tables(folder) else None
    with drafting(partial(rename_together, folder)) as drafts:
        yield drafts
    if earlier not in (None, board):
        warn(f"replaced the tables of {earlier} in {folder.resolve()} by those of {board}")


def draft_tables(table: QTable, folder: Path, dialect: Dialect, drafts: Drafts) -> list[Path]:
    sides = {}  # path -> its rows
    for side, name in TABLE_NAMES.items():
        if len(rows := rows_of(table).of_side(side)):
            sides[folder / name] = rows
        elif (folder / name).exists():
            raise InputError(f"{folder / name} belongs to another table; choose another folder")
    sizes = {}
    for path, rows in sides.items():
        with drafts.of(path) as draft:
            sizes[path.name] = write_rows(table, rows, draft, dialect, path.name)
    with drafts.of(folder / INFO_NAME) as draft:
        draft.write_bytes(info_text(table, sizes).encode())
    return [*sides, folder / INFO_NAME]


def board_beside(folder: Path) -> Board | None:
    """The board that the folder's info file gives, if it has a sound one."""
    with suppress(FileError):
        return read_info(folder / INFO_NAME).board
    return None


def write_rows(table: QTable, rows: Ints, draft: Path, dialect: Dialect, name: str) -> int:
    """Write a header and these rows of the table. Returns the size of the file."""
    board, stored = table.board, rows_of(table)
    spell = rows_by_pandas if board.is_small else rows_in_bulk

    def written(part: slice) -> tuple[bytes, int, int, int]:
        marks, values = stored.marks(rows[part]), stored.values[rows[part]]
        gaps = np.isnan(values) & (marks == EMPTY)
        values[gaps] = 0
        outbid = blurred = 0
        if dialect.occupied != "-":
            outbid = int((np.fmax.reduce(values, axis=1) <= float(dialect.occupied)).sum())
        if board.is_tiny:  # where other people's tables, with more decimals, come in
            blurred = int((top_valued(values) != top_valued(rounded(values))).any(axis=1).sum())
        return spell(marks, values, board, dialect), int(gaps.sum()), outbid, blurred

    counts = np.zeros(3, dtype=int)
    with draft.open("wb") as file:
        file.write(header_line(board, dialect))
        for text, *found in in_order(written, chunks(len(rows), f"Writing {name}", size=8_192)):
            file.write(text)
            counts += found
    problems = (
        "legal move(s) have no value, and are written as 0 like a move never tried",
        f"position(s) have no value above {dialect.occupied}: skip occupied cells",
        "position(s) have best moves that become ties at six decimals",
    )
    for count, problem in zip(counts.tolist(), problems, strict=True):
        if count:
            warn(f"{name}: {count:,} {problem}")
    return draft.stat().st_size


def header_line(board: Board, dialect: Dialect) -> bytes:
    return (dialect.separator.join(["State", *column_names(board)]) + "\n").encode()


def rows_by_pandas(marks: Ints, values: Floats, board: Board, dialect: Dialect) -> bytes:
    import pandas as pd  # slower to import than a table is to learn, so only on demand

    texts, codes = _fields(values, dialect)
    fields = np.array(texts, dtype=object)[codes]
    frame = pd.DataFrame(fields, index=dialect.states(marks, board.cols), dtype=object, copy=False)
    return frame.to_csv(sep=dialect.separator, header=False, lineterminator="\n").encode()


def rows_in_bulk(marks: Ints, values: Floats, board: Board, dialect: Dialect) -> bytes:
    """The bytes of `rows_by_pandas`, several times as fast."""
    texts, codes = _fields(values, dialect)
    states = picked(dialect.letters + dialect.row_gap, dialect.with_gaps(marks, board.cols))
    return lines(states, picked([dialect.separator + text for text in texts], codes), "\n")


def _fields(values: Floats, dialect: Dialect) -> tuple[list[str], Ints]:
    texts, codes = numbers(values, partial(dialect.number, decimals=DECIMALS))
    return [*texts, dialect.occupied], codes
