"""A foreign table as marks and values, on its way through `spelling`, `seat` and `view`."""

from dataclasses import dataclass, replace

import numpy as np

from qttt.arrays import Bools, Floats, Ints
from qttt.game.board import EMPTY, Board, O, X
from qttt.sources.foreign.layout import Layout
from qttt.sources.foreign.values import learned

BOARD = Board()
SURE = 3  # standard errors: chance gives as much in one table of several hundred


@dataclass(frozen=True)
class Spelled:
    """Until the seat is known, X and O are just the first and second of `layout.marks`."""

    layout: Layout
    marks: Ints  # (rows, 9)
    turns: Ints  # (rows,) which of two marks is saved beside the state, or 0 throughout
    values: Floats  # (rows, 9) of moves, or (rows, 1) of the positions; NaN where none is saved
    left_out: tuple[str, ...] = ()
    other_view: str | None = None  # that the file cannot rule out

    @property
    def of_moves(self) -> bool:
        return bool(self.values.shape[1] > 1)

    @property
    def is_won(self) -> Bools:
        return np.asarray(BOARD.has_line(self.marks == X) | BOARD.has_line(self.marks == O))

    @property
    def legal(self) -> Bools:
        """(rows, 9): the moves that can be made."""
        return np.asarray((self.marks == EMPTY) & ~self.is_won[:, None])

    @property
    def known(self) -> Bools:
        """(rows,): those with a learned value, which for moves has to be at a legal one."""
        values = np.where(self.legal, self.values, np.nan) if self.of_moves else self.values
        return np.asarray(learned(values).any(axis=1))

    def keeping(self, rows: Bools | Ints) -> "Spelled":
        return replace(
            self, marks=self.marks[rows], turns=self.turns[rows], values=self.values[rows]
        )

    def read_as(self, **choices: object) -> "Spelled":
        return replace(self, layout=replace(self.layout, **choices))  # type: ignore[arg-type]


def higher(first: Floats, second: Floats) -> int:
    """1 or -1 if the first or the second is higher by more than chance explains, else 0."""
    samples = [sample[np.isfinite(sample)] for sample in (first, second)]
    if not all(map(len, samples)):
        return 0
    gap = samples[0].mean() - samples[1].mean()
    noise = np.sqrt(sum(sample.var() / len(sample) for sample in samples))
    return int(np.sign(gap)) if abs(gap) > SURE * noise + 1e-12 * abs(samples[0].mean()) else 0
