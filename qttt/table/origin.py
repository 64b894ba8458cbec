"""What a table's file held besides the table: the evidence for signs of a bug."""

from dataclasses import dataclass

from qttt.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Origin:
    marks: Ints  # (rows, cells) every saved row, finished games too, as if X had opened
    values: Floats  # (rows, cells) as saved, at occupied cells too; NaN where there was none
    # For someone else's table: how it was read, as `layout` takes it and in words.
    layout: str | None = None
    account: str = ""
    left_out: tuple[str, ...] = ()  # the columns and parts of the file that were not used
