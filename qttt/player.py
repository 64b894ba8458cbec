"""What tables and networks have in common. Looking up, playing and matching need only this."""

from typing import Protocol

import numpy as np

from qttt.arrays import Bools, Floats, Ints
from qttt.errors import InputError
from qttt.game.board import LETTERS, Board, sides_to_move
from qttt.game.keys import encode
from qttt.game.state import to_states
from qttt.policy import SMALL_CELLS, top_valued
from qttt.table import Info, QTable


class Player(Protocol):
    @property
    def board(self) -> Board: ...

    @property
    def info(self) -> Info:
        """How the player was made."""

    def score(self, marks: Ints) -> Floats:
        """(positions, cells): each move's value for the mover; NaN where it has none."""

    def tabulate(self) -> QTable:
        """The values of all positions at once."""


def best_moves(player: Player, marks: Ints) -> tuple[Floats, Bools, Ints]:
    """For each position: the values, which of them are top-valued, and the cell to play."""
    table = player.tabulate() if player.board.cells <= SMALL_CELLS else None
    values = (player if table is None else table).score(marks)
    top = top_valued(values)
    if len(unknown := marks[~top.any(axis=1)]):
        side = LETTERS[sides_to_move(unknown)[0]].upper()
        raise InputError(
            f"the table has no values for {to_states(unknown)[0]} ({side} to move); "
            "`qttt generate` writes complete tables for both sides"
        )
    cells = top.argmax(axis=1) if table is None else table.moves[table.find(encode(marks))[0]]
    return values, top, np.asarray(cells)
