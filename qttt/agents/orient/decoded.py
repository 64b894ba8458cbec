"""Someone else's table as arrays of marks and values, which each step of orienting refines."""

from dataclasses import dataclass, replace

import numpy as np

from qttt.agents.filler import informative
from qttt.agents.layout import Layout
from qttt.arrays import Bools, Floats, Ints
from qttt.game.board import EMPTY, Board, O, X

BOARD_3X3 = Board()


@dataclass(frozen=True)
class DecodedTable:
    """Until the turns are settled, X and O are just the first and second of `layout.marks`."""

    layout: Layout
    marks: Ints  # (rows, 9)
    turns: Ints  # (rows,) which of two marks is saved beside the state, or 0 throughout
    values: Floats  # (rows, 9) of moves, or (rows, 1) of the positions; NaN where none is saved
    left_out: tuple[str, ...] = ()
    other_view: str | None = None  # that the file cannot rule out

    @property
    def has_move_values(self) -> bool:
        """Whether it has a value for each move, as opposed to one for each position."""
        return bool(self.values.shape[1] > 1)

    @property
    def is_won(self) -> Bools:
        return np.asarray(BOARD_3X3.has_line(self.marks == X) | BOARD_3X3.has_line(self.marks == O))

    @property
    def legal(self) -> Bools:
        """(rows, 9): the moves that can be made."""
        return np.asarray((self.marks == EMPTY) & ~self.is_won[:, None])

    @property
    def learned_rows(self) -> Bools:
        """(rows,): flag the rows with a learned value, which for moves must be at a legal one."""
        values = np.where(self.legal, self.values, np.nan) if self.has_move_values else self.values
        return np.asarray(informative(values).any(axis=1))

    def select(self, rows: Bools | Ints) -> "DecodedTable":
        return replace(
            self, marks=self.marks[rows], turns=self.turns[rows], values=self.values[rows]
        )

    def with_layout(self, **choices: object) -> "DecodedTable":
        """Return the table with these parts of its layout settled."""
        return replace(self, layout=replace(self.layout, **choices))  # type: ignore[arg-type]
