"""How a table was read, in words and with one row drawn, so that its owner can check it."""

from collections.abc import Iterator
from textwrap import indent

import numpy as np

from qttt.game.board import EMPTY, O, X, sides_to_move, swapped
from qttt.game.drawing import draw
from qttt.game.state import to_states
from qttt.sources.foreign.entries import Entries
from qttt.sources.foreign.layout import spelled
from qttt.sources.foreign.rows import BOARD, Spelled
from qttt.sources.foreign.values import learned
from qttt.table.origin import left_out_line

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


def account_of(rows: Spelled, entries: Entries, name: str) -> str:
    lines = [
        f"Read {name} as: {in_words(rows, entries)}.",
        f"That is {rows.layout.as_option()}",
        *([left_out_line(rows.left_out)] if rows.left_out else []),
        _example(rows),
    ]
    return "\n".join(lines)


def in_words(rows: Spelled, entries: Entries) -> str:
    return "; ".join(_clauses(rows, entries))


def _clauses(rows: Spelled, entries: Entries) -> Iterator[str]:
    layout = rows.layout
    first, second, empty = map(spelled, layout.marks or ())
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


def _example(rows: Spelled) -> str:
    """A row that is easy to check: lopsided, well learned, and if possible with a win in it."""
    layout = rows.layout
    marks, values = rows.marks, np.where(rows.marks == EMPTY, rows.values, np.nan)
    known, sides = learned(values), sides_to_move(marks)
    merit = 9 * (known & BOARD.winning_moves(marks, sides)).any(axis=1) + known.sum(axis=1)
    merit += 3 * ((marks[:, BOARD.symmetries[1:]] != marks[:, None]).any(axis=2).all(axis=1))
    row = int(merit.argmax())
    is_swapped = layout.seat == "mover" and sides[row] == O
    shown = swapped(marks[row]) if is_swapped else marks[row]
    names = dict(zip((X, O, EMPTY), map(spelled, layout.marks or ()), strict=True))
    labels = {
        cell: f"[{names[mark]}]" if mark else "absent" if value != value else f"{value:.4g}"
        for cell, (mark, value) in enumerate(
            zip(shown.tolist(), values[row].tolist(), strict=True), 1
        )
    }
    mover = names[X if is_swapped else int(sides[row])]
    caption = f"One row, with {mover} to move, which qttt calls {to_states(marks[row, None])[0]}:"
    return f"{caption}\n{indent(draw('-' * BOARD.cells, BOARD, labels), '  ')}"
