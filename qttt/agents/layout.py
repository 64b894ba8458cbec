"""The choices that make up a reading of a table, and the `--layout` text that states them.

>>> layout = Layout.parse("marks=x/o/*,seat=mover")
>>> layout.marks, str(layout)
(('X', 'O', '*'), 'marks=X/O/*,seat=mover')
"""

import shlex
from contextlib import suppress
from dataclasses import dataclass, field, fields, replace
from math import isfinite
from typing import Any
from urllib.parse import quote, unquote

from qttt.agents.columns.tokens import Token
from qttt.agents.refusals import Unreadable
from qttt.checks import named, once_each, text
from qttt.errors import InputError, listed, quoted

CHOICES = {
    "board": ("string", "list", "rows", "array", "grid"),
    "seat": ("alternate", "mover"),
    "side": ("both", "x", "o"),
    "moves": ("from-0", "from-1", "row-col", "col-row"),
    "view": ("mover", "x", "o", "next"),
    "wins": ("learned", "fixed"),
    "digits": ("high", "low"),
    "symmetry": ("yes", "no"),
    "ties": ("any", "first"),
}
_NAMES: dict[Token, str] = {" ": "space", "": "blank"}
ROW_BY_ROW = "123456789"
MAX_OFFERED = 4  # readings in one refusal
EXAMPLE = "marks=1/2/0,seat=mover"


@dataclass(frozen=True)
class Layout:
    """A part is None if it is still to be worked out, or does not apply to the table."""

    board: str | None = None  # what a function is passed; a table has no use for it
    table: str | None = None  # which of several in the file
    column: str | None = None  # which of several holds the values, or the first of nine
    marks: tuple[Token, ...] | None = None  # the first player's, the other mark, and empty
    seat: str | None = None  # the marks alternate, or the first is always the mover's
    side: str | None = None
    moves: str | None = None
    cells: str | None = None  # the cell of each move in turn, if they do not go row by row
    digits: str | None = None  # which end of a number the first cell is
    view: str | None = None  # for whom a high value is good
    wins: str | None = None  # whether all won boards have one value, even those not saved
    symmetry: str | None = None  # whether only one image of each position is saved
    absent: str | None = None  # the value of a move that is not saved, or "none"

    ties: str | None = None  # which of its equal moves the agent may play
    typed_marks: str | None = field(default=None, compare=False)  # a function needs their case

    @classmethod
    def parse(cls, given: str | None) -> "Layout":
        """The layout that a `--layout` text states."""
        if given is None:
            return cls()
        names = [each.name for each in fields(cls) if each.name != "typed_marks"]
        pairs = []
        for part in text("layout", given, EXAMPLE).split(","):
            if not part:
                continue
            key, _, value = (word.strip() for word in part.partition("="))
            if key not in names or not value:
                raise _refusal(f"has parts such as {EXAMPLE}, named {listed(names, 'or')}", part)
            pairs.append((key, value))
        typed = once_each(named("layout"), pairs)
        parts = {key: _value(key, value) for key, value in typed.items()}
        return cls(**parts, typed_marks=typed.get("marks"))

    def __str__(self) -> str:
        parts = []
        for name, value in vars(self).items():
            if value is None or name == "typed_marks":
                continue
            if name in ("table", "column"):
                value = _escaped(value)
            elif name == "marks":
                value = "/".join(_escaped(symbol_name(mark)) for mark in value)
            parts.append(f"{name}={value}")
        return ",".join(parts)

    def updated(self, other: "Layout") -> "Layout":
        """Return this layout, with the parts that `other` states in place of its own."""
        return replace(self, **{name: part for name, part in vars(other).items() if part})

    def as_option(self) -> str:
        return layout_option(str(self))


def apart_from_ties(layout: str) -> tuple[str | None, str | None]:
    """Split a layout into the parts that say how to read a source, and its ties, which do not."""
    ties = Layout.parse(layout).ties
    rest = [part for part in layout.split(",") if part.partition("=")[0].strip() != "ties"]
    return ",".join(rest) or None, ties


def layout_option(layout: str) -> str:
    """Write a layout as the caller would pass it: a quoted flag, or a keyword in Python."""
    is_flag = named("layout").startswith("--")
    return named("layout", shlex.quote(layout) if is_flag else layout)


def symbol_name(symbol: Token) -> str:
    return f"{symbol:g}" if isinstance(symbol, float) else str(_NAMES.get(symbol, symbol))


def ambiguous(cause: str, readings: list[Layout]) -> Unreadable:
    """Make a refusal that offers these readings for the user to choose from."""
    options = listed((reading.as_option() for reading in readings[:MAX_OFFERED]), "or")
    return Unreadable(cause, f"choose {options}")


def _escaped(name: str) -> str:
    """Percent-encode the characters that part a layout, and those that cannot be seen or typed."""
    escaped = ""
    for character in name:
        is_plain = character.isprintable() and character not in "%,/= "
        escaped += character if is_plain else quote(character, safe="", errors="replace")
    return escaped


def _value(key: str, value: str) -> Any:
    """Check and convert the value of one part of a layout."""
    if key in ("table", "column"):
        return unquote(value)
    if key == "cells":
        if sorted(value) != sorted(ROW_BY_ROW):
            raise _refusal("needs cells as 1 to 9 once each, such as 789456123", value)
        return value
    if key == "marks":
        marks = tuple(_symbol(unquote(mark)) for mark in value.split("/"))
        if len(marks) != 3 or len(set(marks)) != 3:
            raise _refusal("needs marks as FIRST/OTHER/EMPTY, such as X/O/space", value)
        return marks
    if key == "absent":
        number = _symbol(value)
        if value.lower() != "none" and not isinstance(number, float):
            raise _refusal("needs a number or none for absent", value)
        return value.lower()
    if value.lower() not in CHOICES[key]:
        raise _refusal(f"needs {listed(CHOICES[key], 'or')} for {key}", value)
    return value.lower()


def _symbol(word: str) -> Token:
    """Convert a mark as it is typed to the token that the reader uses for it."""
    with suppress(ValueError):
        if isfinite(float(word)):
            return float(word)
    symbol_named = {name: symbol for symbol, name in _NAMES.items()}
    return symbol_named.get(word.lower(), word.upper())


def _refusal(wanted: str, given: str) -> InputError:
    return InputError(f"{named('layout')} {wanted}, not {quoted(given)}")
