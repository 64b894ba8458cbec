"""Say how a table was read, so that its owner can check it.

The layout `marks=1/2/0,seat=mover` is put as: 1 is always the mover and 2 the opponent; 0 is empty.
"""

from collections.abc import Iterator
from textwrap import indent

import numpy as np

from qttt.agents.columns.entries import Entries
from qttt.agents.evidence import informative
from qttt.agents.layout import Layout, symbol_name
from qttt.agents.orient.decoded import BOARD_3X3, DecodedTable
from qttt.game.board import EMPTY, O, X, sides_to_move, swapped
from qttt.game.notation import draw
from qttt.game.state import shown_state
from qttt.table.saved import left_out_line

# The choices that are worth a word, by the part of the layout and its value.
_WORDS = {
    ("side", "x"): "it plays first only",
    ("side", "o"): "it plays second only",
    ("digits", "high"): "the first cell is the highest digit",
    ("digits", "low"): "the first cell is the lowest digit",
    ("moves", "from-0"): "moves count from 0",
    ("moves", "from-1"): "moves count from 1",
    ("moves", "row-col"): "moves are (row, column)",
    ("moves", "col-row"): "moves are (column, row)",
    ("view", "x"): "the second player takes the lowest value",
    ("view", "o"): "the first player takes the lowest value",
    ("view", "next"): "both players take the lowest value",
    ("wins", "fixed"): "every won board has the same value",
    ("symmetry", "yes"): "mirror images share a row",
}


def account_of(table: DecodedTable, entries: Entries, name: str, left_out: tuple[str, ...]) -> str:
    """The reading in words and as a layout, what was left out, and one row to check it by."""
    lines = [f"Read {name} as: {in_words(table, entries)}.", f"That is {table.layout.as_option()}"]
    if left_out:
        lines.append(left_out_line(left_out))
    lines.append(_example(table))
    return "\n".join(lines)


def has_our_marks(layout: Layout) -> bool:
    """Whether the file calls the first player X and the second O, as qttt does."""
    return layout.seat == "alternate" and (layout.marks or ())[:2] == ("X", "O")


def in_words(table: DecodedTable, entries: Entries) -> str:
    return "; ".join(_clauses(table, entries))


def _clauses(table: DecodedTable, entries: Entries) -> Iterator[str]:
    layout = table.layout
    first, second, empty = map(symbol_name, layout.marks or ())
    if not entries.moves.shape[1]:
        yield "values of the positions after a move"
    else:
        yield "the move to play" if entries.only_moves else "values of moves"
    if layout.seat == "mover":
        yield f"{first} is always the mover and {second} the opponent"
    else:
        yield f"{first} opens and {second} replies"
    yield f"{empty} is empty"
    yield from (_WORDS[choice] for choice in vars(layout).items() if choice in _WORDS)
    if layout.cells:
        yield f"in order, the moves are cells {' '.join(layout.cells)}"
    yield f"an absent move is {'left out' if layout.absent == 'none' else layout.absent}"


def _example(table: DecodedTable) -> str:
    """Draw one row in the file's own symbols."""
    layout = table.layout
    row = _easiest_to_check(table)
    marks = table.marks[row]
    side = int(sides_to_move(marks))
    names = dict(zip((X, O, EMPTY), map(symbol_name, layout.marks or ()), strict=True))
    is_swapped = layout.seat == "mover" and side == O
    shown = swapped(marks) if is_swapped else marks

    labels = {}
    for cell, (mark, value) in enumerate(zip(shown.tolist(), table.values[row], strict=True), 1):
        if mark != EMPTY:
            labels[cell] = f"[{names[mark]}]"
        else:
            labels[cell] = "absent" if np.isnan(value) else f"{value:.4g}"
    picture = draw("-" * BOARD_3X3.cells, BOARD_3X3, labels)

    mover = names[X] if is_swapped else names[side]
    if not has_our_marks(layout):
        seat = "first" if side == X else "second"
        mover = f"the {seat} player ({mover})"
    caption = f"One row, with {mover} to move, which qttt calls {shown_state(marks)}:"
    return f"{caption}\n{indent(picture, '  ')}"


def _easiest_to_check(table: DecodedTable) -> int:
    """The row that best shows a wrong reading: one with a win, no symmetry and many values."""
    marks = table.marks
    is_learned = informative(np.where(marks == EMPTY, table.values, np.nan))
    wins = BOARD_3X3.winning_moves(marks, sides_to_move(marks))
    has_a_win = (is_learned & wins).any(axis=1)
    images = marks[:, BOARD_3X3.symmetries[1:]]  # (rows, 7, cells)
    is_asymmetric = (images != marks[:, None]).any(axis=2).all(axis=1)
    merit = 9 * has_a_win + 3 * is_asymmetric + is_learned.sum(axis=1)
    return int(merit.argmax())
