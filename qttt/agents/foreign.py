"""A table that another program wrote, and how it was read."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from qttt.table.qtable import QTable


@dataclass(frozen=True)
class OtherReading:
    """A reading of the file that it cannot rule out."""

    why: str
    layout: str  # the parts of a layout that choose it
    read: Callable[[], QTable | None]  # gives the table in that reading, if the file has one
    is_for_low_wins: bool = False  # whether it is worth a word only where wins are rated low


@dataclass(frozen=True)
class Reading:
    in_words: str  # the layout, for people
    account: str  # those words, what was left out, and one row to check them by
    side_names: Mapping[int, str]  # which never contradict the file's own X and O
    signs: Mapping[int, int]  # by side: -1 if it takes the lowest, so that its values were negated
    has_positions: bool  # whether the file has a value for each position, and not for each move
    others: tuple[OtherReading, ...] = ()


class ForeignTable(QTable):
    """A table that another program wrote."""

    reading: Reading


def reading_of(table: QTable) -> Reading | None:
    return table.reading if isinstance(table, ForeignTable) else None
