"""The exporter: rows of a table as a CSV file, written by pandas."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from qttt.arrays import Floats, Ints, in_order
from qttt.files.dialects import Dialect
from qttt.files.fields import lines, numbers, picked
from qttt.game.board import EMPTY, Board
from qttt.progress import chunks
from qttt.table.qtable import QTable, rows_of
from qttt.table.values import DECIMALS, column_names, value_for_gaps


def write_csv(table: QTable, rows: Ints, path: Path, style: "Style") -> None:
    """Write these rows of the table: a state, and then the value of playing each cell."""
    if not table.board.is_small:
        return write_in_bulk(table, rows, path, style)
    import pandas as pd  # slower to import than a table is to learn, so only on demand

    marks, values = _marks_and_values(table, rows, style)
    states = pd.Index(style.dialect.states(marks, table.board.cols), name="State")
    frame = pd.DataFrame(values, index=states, columns=column_names(table.board))
    frame.to_csv(
        path,
        sep=style.dialect.separator,
        float_format=cache(style.number),  # a table has few different values
        na_rep=style.filler,  # occupied cells are NaN
        lineterminator="\n",
    )


@dataclass(frozen=True)
class Style:
    """How one table's numbers are written, in both of its files. The best moves never change."""

    dialect: Dialect
    decimals: int = DECIMALS
    lowest: float = 0.0  # no number in the table is below this
    gap: float = 0.0  # the value of a legal move that has none

    @classmethod
    def of(cls, table: QTable, dialect: Dialect) -> "Style":
        """The style that keeps this table's best moves apart from the others."""
        stored = rows_of(table)
        return cls.of_rows(stored.marks(), stored.values, dialect)

    @classmethod
    def of_rows(cls, marks: Ints, values: Floats, dialect: Dialect) -> "Style":
        """The style for a table of these rows, and of any mirror images of them."""

        def survey(part: slice) -> tuple[int, bool]:
            is_gap = np.isnan(values[part]) & (marks[part] == EMPTY)
            return _decimals_needed(values[part]), bool(is_gap.any())

        surveys = list(in_order(survey, chunks(len(marks), "Checking ties")))
        decimals = max(needed for needed, _ in surveys)
        has_gaps = any(has_gap for _, has_gap in surveys)

        lowest = round(float(np.nanmin(values)), decimals)
        gap = value_for_gaps(lowest)
        return cls(dialect, decimals, gap if has_gaps else lowest, gap)

    def number(self, value: object) -> str:
        """The field for a value."""
        text = f"{value:z.{self.decimals}f}"  # with z, it is never -0.0
        return text.replace(".", self.dialect.decimal)

    @property
    def filler(self) -> str:
        """The field of an occupied cell: a dash, or a number below every value.

        The number has as many decimals as the values. So it stays below them in a spreadsheet
        that drops the decimal points, and it is text in one that takes every value for text.
        """
        if self.dialect.has_dashes:
            return "-"
        nines = -99
        while float(nines) >= self.lowest:
            nines = 10 * nines - 9
        return f"{nines}{self.dialect.decimal}{'0' * self.decimals}"


def _decimals_needed(values: Floats) -> int:
    """Six, or as many more as keep each row's best value apart from its second best."""
    best = np.fmax.reduce(values, axis=1)
    second = np.fmax.reduce(values, axis=1, where=values < best[:, None], initial=-np.inf)
    is_close = best - second < 2 * 10.0**-DECIMALS
    close_pairs = set(zip(best[is_close].tolist(), second[is_close].tolist(), strict=True))

    decimals = DECIMALS
    while any(round(high, decimals) == round(low, decimals) for high, low in close_pairs):
        decimals += 1
    return decimals


def _marks_and_values(table: QTable, rows: Ints, style: Style) -> tuple[Ints, Floats]:
    """The positions of these rows, and their values with any gaps filled."""
    stored = rows_of(table)
    marks = stored.marks(rows)
    values = stored.values[rows]
    values[np.isnan(values) & (marks == EMPTY)] = style.gap
    return marks, values


def write_in_bulk(table: QTable, rows: Ints, path: Path, style: Style) -> None:
    """Write the same bytes several times as fast, for tables with millions of rows."""

    def spell(part: slice) -> bytes:
        marks, values = _marks_and_values(table, rows[part], style)
        return rows_in_bulk(marks, values, table.board, style)

    with path.open("wb") as file:
        file.write(header_line(table.board, style.dialect))
        file.writelines(in_order(spell, chunks(len(rows), "Writing rows", size=8_192)))


def header_line(board: Board, dialect: Dialect) -> bytes:
    return (dialect.separator.join(["State", *column_names(board)]) + "\n").encode()


def rows_in_bulk(marks: Ints, values: Floats, board: Board, style: Style) -> bytes:
    """The lines of the CSV for these positions and their values."""
    dialect = style.dialect
    states = picked(dialect.letters + dialect.row_gap, dialect.with_gaps(marks, board.cols))
    texts, codes = numbers(values, style.number)
    # An occupied cell has the code -1, which picks the last of these: the filler.
    fields = [dialect.separator + text for text in (*texts, style.filler)]
    return lines(states, picked(fields, codes), "\n")
