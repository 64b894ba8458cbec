"""The ways to spell a CSV table. Each exists because some program misreads the plain one."""

from dataclasses import dataclass

import numpy as np

from qttt.arrays import Ints
from qttt.checks import one_of
from qttt.game.state import to_states


@dataclass(frozen=True)
class Dialect:
    separator: str = ","
    decimal: str = "."
    occupied: str = "-"  # the field of an occupied cell
    letters: str = "-ox"  # empty, O and X in a state
    row_gap: str = ""  # between the board's rows in a state

    def number(self, value: float, decimals: int) -> str:
        return f"{value:z.{decimals}f}".replace(".", self.decimal)  # z: never -0.000000

    def states(self, marks: Ints, cols: int) -> list[str]:
        return to_states(self.with_gaps(marks, cols), self.letters + self.row_gap)

    def with_gaps(self, marks: Ints, cols: int) -> Ints:
        """`marks` as places in `letters + row_gap`."""
        if not self.row_gap:
            return marks
        return np.insert(marks, np.arange(cols, marks.shape[1], cols), len(self.letters), axis=1)


DIALECTS = {
    "plain": Dialect(),
    "spaced": Dialect(row_gap=" "),
    "numeric": Dialect(occupied="-99"),  # awk and SQL read "-" as 0, which beats a draw
    "excel": Dialect(letters="_ox"),  # Excel takes a leading "-" for a formula
    "excel-semicolon": Dialect(letters="_ox", separator=";", decimal=","),
}


def dialect_named(name: str) -> Dialect:
    return DIALECTS[one_of("dialect", name, DIALECTS)]
