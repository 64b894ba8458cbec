"""The exporter: rows of a table as a CSV file, written by pandas."""

from dataclasses import dataclass
from itertools import count
from math import floor
from pathlib import Path

import numpy as np

from qttt.arrays import Floats, Ints, in_order
from qttt.files.dialects import Dialect
from qttt.files.fields import lines, numbers, picked
from qttt.game.board import EMPTY, Board
from qttt.progress import chunks
from qttt.table.qtable import QTable, rows_of
from qttt.table.values import DECIMALS, column_names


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
        float_format=style.number,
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
        stored = rows_of(table)

        def survey(part: slice) -> tuple[int, bool]:
            values, legal = stored.values[part], stored.marks(part) == EMPTY
            return _decimals_needed(values), bool((np.isnan(values) & legal).any())

        needs, has_gaps = zip(*in_order(survey, chunks(len(table), "Checking ties")), strict=True)
        lowest = round(float(np.nanmin(stored.values)), max(needs))
        # Taking 1 from a huge float would leave it as it is.
        gap = float(floor(lowest - max(1, abs(lowest) / 1e9)))
        return cls(dialect, max(needs), gap if any(has_gaps) else lowest, gap)

    def number(self, value: object) -> str:
        return f"{value:z.{self.decimals}f}".replace(".", self.dialect.decimal)  # z: never -0.0

    @property
    def filler(self) -> str:
        """The field of an occupied cell: a dash, or a number below every value.

        The number is spelled as the values are. A spreadsheet that takes the values for text then
        takes it for text too, and shows an error where it would otherwise pick an occupied cell.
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
    pairs = set(zip(best[is_close].tolist(), second[is_close].tolist(), strict=True))
    return next(n for n in count(DECIMALS) if all(round(a, n) > round(b, n) for a, b in pairs))


def _marks_and_values(table: QTable, rows: Ints, style: Style) -> tuple[Ints, Floats]:
    marks, values = rows_of(table).marks(rows), rows_of(table).values[rows]
    values[np.isnan(values) & (marks == EMPTY)] = style.gap
    return marks, values


def write_in_bulk(table: QTable, rows: Ints, path: Path, style: Style) -> None:
    """Write the same bytes several times as fast, for tables with millions of rows."""

    def spell(part: slice) -> bytes:
        return rows_in_bulk(*_marks_and_values(table, rows[part], style), table.board, style)

    with path.open("wb") as file:
        file.write(header_line(table.board, style.dialect))
        file.writelines(in_order(spell, chunks(len(rows), "Writing rows", size=8_192)))


def header_line(board: Board, dialect: Dialect) -> bytes:
    return (dialect.separator.join(["State", *column_names(board)]) + "\n").encode()


def rows_in_bulk(marks: Ints, values: Floats, board: Board, style: Style) -> bytes:
    dialect = style.dialect
    texts, codes = numbers(values, style.number)
    fields = [dialect.separator + text for text in (*texts, style.filler)]
    states = picked(dialect.letters + dialect.row_gap, dialect.with_gaps(marks, board.cols))
    return lines(states, picked(fields, codes), "\n")
