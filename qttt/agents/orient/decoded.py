"""Someone else's table as arrays of marks and values, which each step of orienting refines."""

from collections import Counter
from dataclasses import dataclass, field, replace

import numpy as np

from qttt.agents.columns.entries import Ledger
from qttt.agents.evidence import ENOUGH, NEARLY_ALL, ODD_SHARE, informative
from qttt.agents.layout import Layout
from qttt.arrays import Bools, Floats, Ints
from qttt.game.board import EMPTY, Board, O, X, lead

BOARD_3X3 = Board()
# Times the span of the untouched random values. A normal start strays further in a bigger sample,
# though not by this much.
RANDOM_MARGIN = 0.5


@dataclass(frozen=True)
class Doubt:
    """Another reading that the file cannot rule out."""

    why: str  # a sentence or two, for the report
    layout: Layout  # the parts in which it differs
    is_for_low_wins: bool = False  # whether it is worth a word only where wins are rated low


@dataclass(frozen=True)
class DecodedTable:
    """Rows of marks and values. Until the turns are settled, X is just the layout's first mark."""

    layout: Layout
    marks: Ints  # (rows, 9)
    turns: Ints  # (rows,) which of two marks is saved beside the state, or 0 throughout
    values: Floats  # (rows, 9) of moves, or (rows, 1) of the positions; NaN where none is saved
    sizes: Ints  # (rows,) how many entries of the file each row has still to account for
    ledger: Ledger = field(default_factory=Counter)  # the entries that were left out
    doubts: tuple[Doubt, ...] = ()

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

    @property
    def within_a_random_start(self) -> Bools:
        """Flag the values that are like any random numbers that are left at occupied cells."""
        untouched = self.values[self.marks != EMPTY] if self.has_move_values else np.zeros(0)
        untouched = untouched[np.isfinite(untouched)]
        if len(untouched) < ENOUGH or len(np.unique(untouched)) < NEARLY_ALL * len(untouched):
            return np.zeros(self.values.shape, dtype=bool)
        margin = RANDOM_MARGIN * np.ptp(untouched)
        is_high_enough = self.values >= untouched.min() - margin
        return np.asarray(is_high_enough & (self.values <= untouched.max() + margin))

    @property
    def rows_in_use(self) -> Bools:
        """(rows,): flag the rows that the agent has met, or all rows if none shows that.

        A table that was filled in advance has boards that no game reaches. There the value of a
        finished board may be its start, given by rule, and shows nothing. Nor does a random start.
        """
        rows = self.learned_rows
        is_random = self.within_a_random_start
        if is_random.any():
            beyond_the_start = rows & (self.legal & ~is_random).any(axis=1)
            rows = beyond_the_start if beyond_the_start.sum() >= ENOUGH else rows
        is_filled_in_advance = (abs(lead(self.marks)) > 1).mean() > ODD_SHARE
        is_going = ~self.is_won & ~self.marks.all(axis=1)
        if is_filled_in_advance and (rows & is_going).any():
            rows = rows & is_going
        return rows if rows.any() else ~rows

    def select(self, rows: Bools | Ints) -> "DecodedTable":
        return replace(
            self,
            marks=self.marks[rows],
            turns=self.turns[rows],
            values=self.values[rows],
            sizes=self.sizes[rows],
        )

    def book(self, rows: Bools, reason: str) -> "DecodedTable":
        """Count these rows as left out of the verdict. Later steps may still look at them."""
        ledger = self.ledger + Counter({reason: int(self.sizes[rows].sum())})
        return replace(self, sizes=np.where(rows, 0, self.sizes), ledger=ledger)

    def drop(self, rows: Bools, reason: str) -> "DecodedTable":
        """Remove these rows, and count them as left out."""
        return self.book(rows, reason).select(~rows)

    def keep_only(self, rows: Ints, reason: str) -> "DecodedTable":
        """Keep these rows, in this order, and count the others as left out."""
        is_kept = np.isin(np.arange(len(self.marks)), rows)
        return self.book(~is_kept, reason).select(rows)

    def with_doubt(self, doubt: Doubt) -> "DecodedTable":
        return replace(self, doubts=(*self.doubts, doubt))

    def with_layout(self, **choices: object) -> "DecodedTable":
        """Return the table with these parts of its layout settled."""
        return replace(self, layout=replace(self.layout, **choices))  # type: ignore[arg-type]
