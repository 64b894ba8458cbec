"""A course's own signature: what its functions are passed, and how they number their moves.

>>> signature = Signature.parse("board=rows,marks=X/O/None,moves=row-col")
>>> signature.arguments("x---o----", Board())
([['X', None, None], [None, 'O', None], [None, None, None]], 'X')
>>> signature.numbering.cell_of((1, 2), Board())
5
"""

from dataclasses import dataclass, field
from numbers import Real
from typing import Any
from urllib.parse import unquote

from qttt.agents.layout import Layout
from qttt.checks import named
from qttt.errors import InputError, warn
from qttt.game.board import Board
from qttt.words import listed

Mark = str | float | None
PARTS = ("board", "marks", "moves", "seat")  # of a layout, which apply to a function
NAMED_MARKS: dict[str, Mark] = {"none": None, "space": " ", "blank": ""}


@dataclass(frozen=True)
class Numbering:
    """A way to name a cell: by one number or by two."""

    is_pair: bool
    first: int  # the number that it counts from
    by_columns: bool = False

    def cell_of(self, move: Any, board: Board) -> int:
        """Return the cell from 0, or raise ValueError or TypeError if the move names none."""
        if self.is_pair:
            outer, inner = (_whole(each) - self.first for each in move)
        else:
            length = board.rows if self.by_columns else board.cols
            outer, inner = divmod(_whole(move) - self.first, length)
        row, col = (inner, outer) if self.by_columns else (outer, inner)
        if row not in range(board.rows) or col not in range(board.cols):
            raise ValueError(move)
        return row * board.cols + col

    def __str__(self) -> str:
        if self.is_pair:
            kind = "(column, row)" if self.by_columns else "(row, column)"
        else:
            kind = "cell, column by column" if self.by_columns else "cell"
        return f"{kind}, counted from {self.first}"


NUMBERINGS = {
    "from-0": Numbering(is_pair=False, first=0),
    "from-1": Numbering(is_pair=False, first=1),
    "row-col": Numbering(is_pair=True, first=0),
    "col-row": Numbering(is_pair=True, first=0, by_columns=True),
}


@dataclass(frozen=True)
class Signature:
    """The parts of a layout, as they were typed. With none, a function is passed the state."""

    parts: dict[str, str] = field(default_factory=dict)
    marks: tuple[Mark, ...] = ("x", "o", "-")  # the first player's, the other mark, and empty

    @classmethod
    def parse(cls, layout: str | None) -> "Signature":
        Layout.parse(layout)  # which refuses a mistyped part, but forgets the case of the marks
        typed = (part.split("=", 1) for part in (layout or "").split(",") if part)
        parts = {key.strip(): value.strip() for key, value in typed}
        if unused := [key for key in parts if key not in PARTS]:
            warn(f"{named('layout')} is for a function here, which has no use for {listed(unused)}")
        marks = tuple(map(_mark, parts.get("marks", "x/o/-").split("/")))
        signature = cls({key: parts[key] for key in PARTS if key in parts}, marks)
        if signature.form == "string" and None in marks:
            raise InputError(f"a string cannot hold None; add board=list to {named('layout')}")
        return signature

    @property
    def form(self) -> str:
        return self.parts.get("board", "string").lower()

    @property
    def is_numpy(self) -> bool:
        return self.form in ("array", "grid")

    @property
    def numbering(self) -> Numbering:
        return NUMBERINGS[self.parts.get("moves", "from-1").lower()]

    def arguments(self, state: str, board: Board) -> tuple[Any, Mark]:
        """Return the board and the mover's mark. A numpy array is still a list here."""
        first, second, empty = self.marks
        is_o_to_move = (len(state) - state.count("-")) % 2
        if is_o_to_move and self.parts.get("seat", "").lower() == "mover":
            first, second = second, first
        mark_of = {"x": first, "o": second, "-": empty}
        cells, mover = [mark_of[letter] for letter in state], second if is_o_to_move else first
        if self.form == "string":
            return "".join(map(str, cells)), str(mover)
        if self.form in ("rows", "grid"):
            return [cells[at : at + board.cols] for at in range(0, len(cells), board.cols)], mover
        return cells, mover

    def with_parts(self, **parts: str) -> str:
        """Write the layout with these parts in place of its own."""
        changed = {"board": self.form} | self.parts | parts
        return ",".join(f"{key}={changed[key]}" for key in PARTS if key in changed)


def _mark(word: str) -> Mark:
    """Convert a mark as it is typed to what the function is passed."""
    word = unquote(word)
    if word.removeprefix("-").replace(".", "", 1).isdecimal():
        return float(word) if "." in word else int(word)
    return NAMED_MARKS.get(word.lower(), word)


def _whole(number: Any) -> int:
    if not isinstance(number, Real) or float(number) % 1 != 0:
        raise ValueError(number)
    return int(float(number))
