"""Signs that an agent is called wrongly, and does not merely play badly. None changes a verdict.

An agent whose answers would all be legal if they counted from 0 is told to try `moves=from-0`.
"""

from itertools import product
from typing import Any

import numpy as np

from qttt.agents.ask.signature import NUMBERINGS, Numbering, Signature
from qttt.agents.evidence import ENOUGH
from qttt.agents.layout import layout_option
from qttt.arrays import Floats, Ints
from qttt.game.board import LETTERS, SIDES, Board, other, sides_to_move
from qttt.table.values import top_valued
from qttt.words import listed

# Of the cases. A minimax that does not hurry its wins has 0.3, and 0.7 with its marks swapped.
STEADILY = 0.6
USUAL = "board=rows,marks=X/O/None,moves=row-col"
ANOTHER = "board=list,marks=1/-1/0,moves=from-0"


def what_was_passed(signature: Signature, state: str, board: Board) -> str:
    """For a function that has failed from its first call on."""
    passed = repr(signature.arguments(state, board)[0])[:120]
    passed = f"numpy.array({passed})" if signature.is_numpy else passed
    layout = layout_option(ANOTHER if signature.form == "rows" else USUAL)
    return f"it was passed {passed}, and if it takes another board, try a layout such as {layout}"


def other_numbering(moves: dict[str, Any], signature: Signature | None, board: Board) -> str:
    """Name a numbering in which all of these answers are legal, if there is one.

    A program has no signature, so it is told only the numbering.
    """
    every = (Numbering(*each) for each in product((False, True), (0, 1), (False, True)))
    fitting = [each for each in every if all(_is_legal(each, *one, board) for one in moves.items())]
    if len(moves) < ENOUGH or not fitting:
        return ""
    hint = f"all {len(moves):,} of its answers would be legal as a {fitting[0]}"
    word = next((word for word, each in NUMBERINGS.items() if each == fitting[0]), None)
    if signature and word:
        return f"{hint}: try {layout_option(signature.with_parts(moves=word))}"
    return hint


def _is_legal(numbering: Numbering, state: str, move: Any, board: Board) -> bool:
    try:
        return state[numbering.cell_of(move, board)] == "-"
    except (TypeError, ValueError, OverflowError):
        return False


def swapped_marks(marks: Ints, values: Floats, signature: Signature | None, board: Board) -> str:
    """Say if it steadily plays the opponent's winning cell over its own."""
    movers, top = sides_to_move(marks), top_valued(values)
    own, theirs = board.winning_moves(marks, movers), board.winning_moves(marks, other(movers))
    has_both = own.any(axis=1) & theirs.any(axis=1) & ~(own & theirs).any(axis=1)
    plays_theirs = np.asarray((top & theirs).any(axis=1) & ~(top & own).any(axis=1))
    cases = {side: plays_theirs[has_both & (movers == side)] for side in SIDES.values()}
    sides = [s for s, each in cases.items() if len(each) >= ENOUGH and np.mean(each) > STEADILY]
    if not sides:
        return ""
    hint = (
        f"As {listed(LETTERS[side].upper() for side in sides)}, where both players could win at "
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
    is_mover = signature.parts.get("seat", "").lower() == "mover"
    return signature.with_parts(marks=marks, seat="alternate" if is_mover else "mover")
