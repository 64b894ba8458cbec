"""What a table's file held besides the table: the evidence for signs of a bug."""

from collections.abc import Sequence
from dataclasses import dataclass

from qttt.arrays import Floats, Ints
from qttt.words import listed

MAX_NAMED = 8  # of the things left out, in the line for people; the report has them all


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
    # Readings that the file cannot rule out: another `view`, or leaving absent moves out.
    other_view: str | None = None
    counts_absent_as_zero: bool = False
    in_words: str = ""  # the layout alone, as the account begins


def left_out_line(names: Sequence[str]) -> str:
    more = [f"{len(names) - MAX_NAMED:,} more"] if len(names) > MAX_NAMED else []
    return f"Left out: {listed([*names[:MAX_NAMED], *more])}."
