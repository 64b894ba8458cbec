"""Why a file cannot be read: the cause, an entry as it was found, and what to do next."""

from qttt.errors import InputError
from qttt.files.kinds import ASK_IT, OR_ASK_IT


class Unreadable(InputError):
    """A refusal of a file. `row` is the entry at fault, if any, which a later step shows."""

    def __init__(self, cause: str, advice: str = ASK_IT, row: int | None = None) -> None:
        super().__init__(cause)
        self.cause, self.advice, self.row = cause, advice, row
        self.entry = ""

    def __str__(self) -> str:
        advice = self.advice if self.advice == ASK_IT else f"{self.advice} {OR_ASK_IT}"
        return "; ".join(filter(None, (self.cause, self.entry, advice)))


class NoTable(Unreadable):
    """Nothing here looks like a table. Other refusals are about something that does."""
