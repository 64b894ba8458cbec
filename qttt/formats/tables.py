"""The exporter: `q-table-x.csv` and `q-table-o.csv`, written with pandas."""

import warnings
from pathlib import Path

import numpy as np

from qttt.arrays import Ints
from qttt.errors import InputError, QtttWarning
from qttt.formats.dialects import Dialect
from qttt.formats.info import INFO_NAME, info_text
from qttt.formats.safe import open_text, replacing
from qttt.game.board import EMPTY, O, X
from qttt.game.state import to_states
from qttt.progress import chunks
from qttt.table import DECIMALS, QTable, column_names

TABLE_NAMES = {X: "q-table-x.csv", O: "q-table-o.csv"}


def table_paths(folder: Path) -> list[Path]:
    return [folder / name for name in (*TABLE_NAMES.values(), INFO_NAME)]


def write_tables(table: QTable, folder: Path, dialect: Dialect) -> list[Path]:
    """Write a file for each side that the table has, and the info file; return their paths."""
    rows_of = {}
    for side, name in TABLE_NAMES.items():
        if len(rows := table.rows_of(side)):
            rows_of[folder / name] = rows
        elif (folder / name).exists():
            raise InputError(f"{folder / name} belongs to another table; choose another folder")
    paths = [*rows_of, folder / INFO_NAME]
    with replacing(paths) as drafts:
        for draft, (path, rows) in zip(drafts, rows_of.items(), strict=False):
            _write_rows(table, rows, draft, dialect, path.name)
        drafts[-1].write_bytes(info_text(table).encode())
    return paths


def write_joined(table: QTable, path: Path, dialect: Dialect) -> None:
    """Write both sides into one file."""
    with replacing([path]) as (draft,):
        _write_rows(table, np.arange(len(table)), draft, dialect, path.name)


def _write_rows(table: QTable, rows: Ints, draft: Path, dialect: Dialect, name: str) -> None:
    import pandas as pd  # slower to import than a table is to learn, so only on demand

    unvalued = outbid = 0
    with open_text(draft) as file:
        file.write(dialect.separator.join(["State", *column_names(table.board)]) + "\n")
        for part in chunks(len(rows), f"Writing {name}", size=8_192):
            marks, values = table.marks(rows[part]), table.values(rows[part])
            gaps = np.isnan(values) & (marks == EMPTY)
            values[gaps] = 0
            unvalued += int(gaps.sum())
            if dialect.occupied != "-":
                outbid += int((np.fmax.reduce(values, axis=1) <= float(dialect.occupied)).sum())
            # Few values are distinct, so format each once. NaN gets the code -1: the last text.
            codes, distinct = pd.factorize(values.ravel())
            texts = [_number(value, dialect) for value in distinct.tolist()] + [dialect.occupied]
            fields = np.empty((len(marks), 1 + table.board.cells), dtype=object)
            fields[:, 0] = _states(marks, table.board.cols, dialect)
            fields[:, 1:] = np.array(texts, dtype=object)[codes.reshape(values.shape)]
            frame = pd.DataFrame(fields, dtype=object, copy=False)
            frame.to_csv(
                file, sep=dialect.separator, header=False, index=False, lineterminator="\n"
            )
    for count, problem in (
        (unvalued, "legal move(s) have no value, and are written as 0 like a move never tried"),
        (outbid, f"position(s) have no value above {dialect.occupied}: skip occupied cells"),
    ):
        if count:
            warnings.warn(f"{name}: {count:,} {problem}", QtttWarning, stacklevel=3)


def _number(value: float, dialect: Dialect) -> str:
    return f"{value:z.{DECIMALS}f}".replace(".", dialect.decimal)  # z: never -0.000000


def _states(marks: Ints, cols: int, dialect: Dialect) -> list[str]:
    if dialect.row_gap:
        marks = np.insert(
            marks, np.arange(cols, marks.shape[1], cols), len(dialect.letters), axis=1
        )
    return to_states(marks, dialect.letters + dialect.row_gap)
