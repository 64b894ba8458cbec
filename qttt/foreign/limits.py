"""Limits well above any real table. A small file can describe a huge or endless structure."""

from qttt.errors import InputError

MAX_MEBIBYTES = 16  # of a file, and of what it unpacks to
MAX_LITERAL_MEBIBYTES = 4  # Python's parser takes over 100 times the text in memory
MAX_DEPTH = 32
MAX_ENTRIES = 400_000  # a table with every cell of every arrangement of marks has 177,147
MAX_ITEMS = 3_000_000  # marks, numbers, containers and steps of a pickle


class NoTable(InputError):
    """Nothing in this content looks like a table. Other errors are about one that does."""


class Budget:
    def __init__(self, limit: int, what: str) -> None:
        self._left, self._message = limit, f"it has more than {limit:,} {what}, the limit"

    def spend(self, amount: int = 1) -> None:
        self._left -= amount
        if self._left < 0:
            raise InputError(self._message)


def deeper(depth: int) -> int:
    if depth >= MAX_DEPTH:
        raise InputError(f"it is nested more than {MAX_DEPTH} deep, the limit")
    return depth + 1
