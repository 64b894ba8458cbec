"""The ways to spell a CSV.

The default is right in a spreadsheet and in a first attempt at a program. Its empty square is `_`,
as Excel takes a leading `-` for a formula. Its occupied cell is a number below every value, as most
languages read `-` or an empty field as 0, which beats a draw.
"""

from dataclasses import dataclass

import numpy as np

from qttt.arrays import Ints
from qttt.checks import one_of
from qttt.game.state import to_states


@dataclass(frozen=True)
class Dialect:
    separator: str = ","
    decimal: str = "."
    letters: str = "_ox"  # empty, O and X in a state
    row_gap: str = ""  # between the board's rows in a state
    has_dashes: bool = False  # whether an occupied cell is `-`, and not a number

    def states(self, marks: Ints, cols: int) -> list[str]:
        """Spell the positions, (positions, cells), of a board with so many columns."""
        return to_states(self.with_gaps(marks, cols), self.letters + self.row_gap)

    def with_gaps(self, marks: Ints, cols: int) -> Ints:
        """The marks with any gap between rows put in, as places in `letters + row_gap`."""
        if not self.row_gap:
            return marks
        row_starts = np.arange(cols, marks.shape[1], cols)
        return np.insert(marks, row_starts, len(self.letters), axis=1)


DEFAULT_DIALECT = "excel"
DIALECTS = {
    "excel": Dialect(),
    "excel-semicolon": Dialect(separator=";", decimal=","),
    "plain": Dialect(letters="-ox", has_dashes=True),
    "spaced": Dialect(letters="-ox", has_dashes=True, row_gap=" "),
    "numeric": Dialect(letters="-ox"),
}


def dialect_named(name: str) -> Dialect:
    return DIALECTS[one_of("dialect", name, DIALECTS)]
