"""How a table was read, in words and with one row drawn, so that its owner can check it."""

from textwrap import indent

import numpy as np

from qttt.foreign import shape
from qttt.foreign.layout import Layout, spelled
from qttt.foreign.spelling import BOARD, Spelled, learned
from qttt.game.board import EMPTY, O, X, sides_to_move, swapped
from qttt.game.drawing import draw
from qttt.game.state import to_states


def account_of(layout: Layout, entries: shape.Entries, name: str, rows: Spelled) -> str:
    first, second, empty = map(spelled, layout.marks or ())
    of_positions = not entries.moves.shape[1]
    held = "the move to play" if entries.only_moves else "values of moves"
    parts = [
        "values of the positions after a move" if of_positions else held,
        f"{first} is always the mover and {second} the opponent"
        if layout.seat == "mover"
        else f"{first} opens and {second} replies",
        f"{empty} is empty",
        {"x": "it plays first only", "o": "it plays second only"}.get(layout.side or ""),
        layout.digits and f"the first cell is the {layout.digits}est digit in base 3",
        {"from-0": "moves count from 0", "from-1": "moves count from 1"}.get(layout.moves or ""),
        {"row-col": "moves are (row, column)", "col-row": "moves are (column, row)"}.get(
            layout.moves or ""
        ),
        {
            "x": "the second player takes the lowest value",
            "o": "the first player takes the lowest value",
            "next": "both players take the lowest value",
        }.get(layout.view or ""),
        layout.wins == "fixed" and "every won board has the same value",
        layout.symmetry == "yes" and "mirror images share a row",
        "an absent move is left out"
        if layout.absent == "none"
        else f"an absent move is {layout.absent}",
    ]
    words = "; ".join(part for part in parts if part)
    return f"Read {name} as: {words}.\nThat is {layout.as_option()}\n{_example(layout, rows)}"


def _example(layout: Layout, rows: Spelled) -> str:
    """A row that is easy to check: lopsided, well learned, and if possible with a win in it."""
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
