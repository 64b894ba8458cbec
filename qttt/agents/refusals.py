"""Why a file cannot be read: the cause, an entry as it was found, and what to do next."""

from qttt.errors import InputError
from qttt.files.kinds import ASK_IT, OR_ASK_IT

# Limits well above any real table. A small file can describe a huge or endless structure.
MAX_DEPTH = 32
MAX_ENTRIES = 400_000  # a table with every cell of every arrangement of marks has 177,147
MAX_ITEMS = 3_000_000  # marks, numbers and containers
UNRECOGNISED = "its layout was not recognised"
SAVE_ALONE = "save the table in a file of its own"


class Unreadable(InputError):
    """A refusal of a file. `row` is the entry at fault, if any, which a later step shows."""

    def __init__(self, cause: str, advice: str = ASK_IT, row: int | None = None) -> None:
        super().__init__(cause)
        self.cause = cause
        self.advice = advice
        self.row = row
        self.entry = ""  # that entry in words

    def __str__(self) -> str:
        advice = self.advice if self.advice == ASK_IT else f"{self.advice} {OR_ASK_IT}"
        return "; ".join(filter(None, (self.cause, self.entry, advice)))


def unrecognised(sign: str = "", advice: str = ASK_IT, row: int | None = None) -> Unreadable:
    """A refusal whose cause may be qttt's own misreading. `sign` is what went wrong with that."""
    cause = f"{UNRECOGNISED} (in the nearest one, {sign})" if sign else UNRECOGNISED
    return Unreadable(cause, advice, row)


class NoTable(Unreadable):
    """Nothing here looks like a table. Other refusals are about something that does."""


def require_at_most(limit: int, count: int, what: str) -> None:
    if count > limit:
        raise Unreadable(f"it has more than {limit:,} {what}, the limit", SAVE_ALONE)


def deeper(depth: int) -> int:
    """Return the next depth of nesting, or refuse the file if that is past the limit."""
    if depth >= MAX_DEPTH:
        raise Unreadable(f"it is nested more than {MAX_DEPTH} deep, the limit", SAVE_ALONE)
    return depth + 1
