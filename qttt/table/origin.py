"""What a table's file held besides the table: the evidence for signs of a bug."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from qttt.arrays import Floats, Ints
from qttt.game.board import O, X

OUR_NAMES = {X: "X", O: "O"}
MAX_NAMED = 8  # of the things left out, in the line for people; the report has them all


@dataclass(frozen=True)
class OtherReading:
    """A reading of someone else's table that the file cannot rule out."""

    why: str
    layout: str  # the parts of a layout that choose it
    # Reads the file that way, and gives the keys and values of its rows; None if that fails.
    read: Callable[[], tuple[Ints, Floats] | None]


@dataclass(frozen=True, eq=False)
class Origin:
    marks: Ints  # (rows, cells) every saved row, finished games too, as if X had opened
    values: Floats  # (rows, cells) as saved, at occupied cells too; NaN where there was none
    # For an agent that was sampled, `values` has how often it made each move.
    # For someone else's table: how it was read, as `layout` takes it and in words.
    layout: str | None = None
    account: str = ""
    left_out: tuple[str, ...] = ()  # the columns and parts of the file that were not used
    notes: tuple[str, ...] = ()  # for the report: how an agent was asked
    other_readings: tuple[OtherReading, ...] = ()
    has_our_marks: bool = True  # whether the file, too, calls the first player X
    in_words: str = ""  # the layout alone, as the account begins
    of_positions: bool = False  # whether each move has the value of the position that it leads to
    # For someone's code: why it has no answer as a side, and the keys that there was no time for.
    failures: Mapping[int, str] = field(default_factory=dict)
    unasked: Ints = field(default_factory=lambda: np.zeros(0, dtype=int))

    @property
    def side_names(self) -> dict[int, str]:
        """What to call the sides, so that a file's own X and O are never contradicted."""
        return OUR_NAMES if self.has_our_marks else {X: "the first player", O: "the second player"}


def left_out_line(names: Sequence[str]) -> str:
    more = [f"{len(names) - MAX_NAMED:,} more"] if len(names) > MAX_NAMED else []
    return f"Left out: {'; '.join([*names[:MAX_NAMED], *more])}."
