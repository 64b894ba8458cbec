"""How a course's functions are called, and signs that one is called wrongly.

>>> signature = Signature.parse("board=rows,marks=X/O/None,moves=row-col")
>>> signature.arguments("x---o----", Board())
([['X', None, None], [None, 'O', None], [None, None, None]], 'X')
>>> signature.numbering.cell_of((1, 2), Board())
5

An agent whose answers would all be legal if they counted from 0 is told to try `moves=from-0`.
"""

from dataclasses import dataclass, field
from itertools import product
from typing import Any
from urllib.parse import unquote

import numpy as np

from qttt.agents.evidence import ENOUGH
from qttt.agents.layout import Layout, layout_option
from qttt.agents.numbering import NUMBERINGS, Numbering
from qttt.arrays import Floats, Ints
from qttt.checks import named
from qttt.errors import InputError, listed, warn
from qttt.game.board import SIDE_NAMES, SIDES, Board, other, sides_to_move
from qttt.table.values import top_valued

Mark = str | float | None
PARTS = ("board", "marks", "moves", "seat")  # of a layout, which apply to a function
NAMED_MARKS: dict[str, Mark] = {"none": None, "space": " ", "blank": ""}
# Of the cases. A minimax that does not hurry its wins has 0.3, and 0.7 with its marks swapped.
STEADILY = 0.6


@dataclass(frozen=True)
class Signature:
    """The parts of a layout that apply to a function. With none, a function is passed the state."""

    parts: dict[str, str] = field(default_factory=dict)
    marks: tuple[Mark, ...] = ("x", "o", "-")  # the first player's, the other mark, and empty

    @classmethod
    def parse(cls, layout: str | None) -> "Signature":
        parsed = Layout.parse(layout)
        parts = {key: part for key, part in vars(parsed).items() if part and key != "typed_marks"}
        if parsed.marks:
            parts["marks"] = parsed.typed_marks
        unused = [key for key in parts if key not in PARTS]
        if unused:
            warn(f"{named('layout')} is for a function here, which has no use for {listed(unused)}")
        marks = tuple(map(_mark, parts.get("marks", "x/o/-").split("/")))
        signature = cls({key: parts[key] for key in PARTS if key in parts}, marks)
        if signature.form == "string" and None in marks:
            raise InputError(f"a string cannot hold None; add board=list to {named('layout')}")
        return signature

    @property
    def form(self) -> str:
        return self.parts.get("board", "string")

    @property
    def is_numpy(self) -> bool:
        return self.form in ("array", "grid")

    @property
    def numbering(self) -> Numbering:
        return NUMBERINGS[self.parts.get("moves", "from-1")]

    def arguments(self, state: str, board: Board) -> tuple[Any, Mark]:
        """Return the board and the mover's mark. A numpy array is still a list here."""
        first, second, empty = self.marks
        is_o_to_move = state.count("x") > state.count("o")
        if is_o_to_move and self.parts.get("seat") == "mover":
            first, second = second, first
        mark_of = {"x": first, "o": second, "-": empty}
        cells = [mark_of[letter] for letter in state]
        mover = second if is_o_to_move else first
        if self.form == "string":
            return "".join(map(str, cells)), str(mover)
        if self.form in ("rows", "grid"):
            return [cells[at : at + board.cols] for at in range(0, len(cells), board.cols)], mover
        return cells, mover

    def call(self, name: str, state: str, board: Board, takes_mark: bool) -> str:
        """The call for a state as Python source."""
        given, mark = self.arguments(state, board)
        first = f"np.array({given!r})" if self.is_numpy else repr(given)
        return f"{name}({first}, {mark!r})" if takes_mark else f"{name}({first})"

    def with_parts(self, **parts: str) -> str:
        """Write the layout with these parts in place of its own."""
        changed = {"board": self.form} | self.parts | parts
        return ",".join(f"{key}={changed[key]}" for key in PARTS if key in changed)


def _mark(word: str) -> Mark:
    """Convert a mark as it is typed to what the function is passed."""
    word = unquote(word)
    digits = word.removeprefix("-").replace(".", "", 1)
    if digits.isdecimal():
        return float(word) if "." in word else int(word)
    return NAMED_MARKS.get(word.lower(), word)


def other_numbering(moves: dict[str, Any], signature: Signature | None, board: Board) -> str:
    """Name a numbering in which all of these answers are legal, if there is one.

    A program has no signature, so it is told only the numbering.
    """
    fitting = _numbering_that_fits(moves, board)
    if len(moves) < ENOUGH or fitting is None:
        return ""
    hint = f"all {len(moves):,} of its answers would be legal as a {fitting}"
    for word, numbering in NUMBERINGS.items():
        if signature and numbering == fitting:
            return f"{hint}: try {layout_option(signature.with_parts(moves=word))}"
    return hint


def _numbering_that_fits(moves: dict[str, Any], board: Board) -> Numbering | None:
    for is_pair, first, by_columns in product((False, True), (0, 1), (False, True)):
        numbering = Numbering(is_pair, first, by_columns)
        if all(_is_legal(numbering, state, move, board) for state, move in moves.items()):
            return numbering
    return None


def _is_legal(numbering: Numbering, state: str, move: Any, board: Board) -> bool:
    try:
        return state[numbering.cell_of(move, board)] == "-"
    except (TypeError, ValueError, OverflowError):
        return False


def swapped_marks(marks: Ints, values: Floats, signature: Signature | None, board: Board) -> str:
    """Say if it steadily plays the opponent's winning cell over its own."""
    movers = sides_to_move(marks)
    top = top_valued(values)
    own = board.winning_moves(marks, movers)
    theirs = board.winning_moves(marks, other(movers))
    has_both = own.any(axis=1) & theirs.any(axis=1) & ~(own & theirs).any(axis=1)
    plays_theirs = np.asarray((top & theirs).any(axis=1) & ~(top & own).any(axis=1))
    sides = []
    for side in SIDES.values():
        cases = plays_theirs[has_both & (movers == side)]
        if len(cases) >= ENOUGH and cases.mean() > STEADILY:
            sides.append(side)
    if not sides:
        return ""
    hint = (
        f"As {listed(SIDE_NAMES[side] for side in sides)}, where both players could win at "
        "once, it steadily plays the opponent's winning cell over its own. Either it blocks before "
        "it looks for a win, or it takes the opponent's mark for its own"
    )
    if signature is None:
        return f"{hint}."
    return f"{hint}. To swap the marks: use {layout_option(_with_swap(signature, sides))}"


def _with_swap(signature: Signature, sides: list[int]) -> str:
    """Write the layout that swaps the marks for these sides, and for no other."""
    first, second, empty = signature.parts.get("marks", "x/o/-").split("/")
    if SIDES["x"] in sides:
        first, second = second, first
    marks = f"{first}/{second}/{empty}"
    if len(sides) == len(SIDES):
        return signature.with_parts(marks=marks)
    is_mover = signature.parts.get("seat") == "mover"
    return signature.with_parts(marks=marks, seat="alternate" if is_mover else "mover")
