"""Limits well above any real table. A small file can describe a huge or endless structure."""

from qttt.agents.refusals import Unreadable

MAX_DEPTH = 32
MAX_ENTRIES = 400_000  # a table with every cell of every arrangement of marks has 177,147
MAX_ITEMS = 3_000_000  # marks, numbers and containers
SAVE_ALONE = "save the table in a file of its own"


class Budget:
    """Counts the work done on a file, and refuses the file when that passes a limit."""

    def __init__(self, limit: int, what: str, advice: str = SAVE_ALONE) -> None:
        self._left, self._cause = limit, f"it has more than {limit:,} {what}, the limit"
        self._advice = advice

    def spend(self, amount: int = 1) -> None:
        self._left -= amount
        if self._left < 0:
            raise Unreadable(self._cause, self._advice)


def deeper(depth: int) -> int:
    """Return the next depth of nesting, or refuse the file if that is past the limit."""
    if depth >= MAX_DEPTH:
        raise Unreadable(f"it is nested more than {MAX_DEPTH} deep, the limit", SAVE_ALONE)
    return depth + 1
