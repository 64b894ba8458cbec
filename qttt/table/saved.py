"""What a table's source held, before anything was dropped or filled in."""

from collections.abc import Sequence
from dataclasses import dataclass

from qttt.arrays import Floats, Ints

MAX_NAMED = 8  # of the things left out, in the line for people; the report has them all


@dataclass(frozen=True, eq=False)
class Saved:
    marks: Ints  # (rows, cells) every row, finished games too, as if X had opened
    # (rows, cells) at occupied cells too, and NaN where there was none. For code that uses chance,
    # it is how often each move was made.
    values: Floats
    left_out: tuple[str, ...] = ()  # the columns and parts of the file that were not used


def left_out_line(names: Sequence[str]) -> str:
    """The line that tells a person what was left out."""
    shown = list(names[:MAX_NAMED])
    if len(names) > MAX_NAMED:
        shown.append(f"{len(names) - MAX_NAMED:,} more")
    return f"Left out: {'; '.join(shown)}."
