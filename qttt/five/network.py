"""A line network as a player. Its weights fit a board of any size with the same win length."""

from functools import cached_property
from pathlib import Path

import numpy as np

from qttt.arrays import Floats, Ints
from qttt.five.line_net import Weights, move_values
from qttt.game.board import EMPTY, Board, own_view, sides_to_move
from qttt.parallel import keep_freed_memory
from qttt.table.abilities import SEARCH
from qttt.table.player import ask_everywhere
from qttt.table.provenance import NETWORK, Info
from qttt.table.qtable import QTable, rounded
from qttt.table.traits import Traits

CELLS_A_BATCH = 1_800  # over all its positions: few enough for the features to stay in the cache


class LineNetwork:
    """Scores moves from -1 (a loss for the mover) to 1 (a win), with no search."""

    _traits = Traits(noun="network", one_at_a_time=True, is_network=True)
    usual_search = SEARCH

    def __init__(self, weights: Weights, board: Board, discount: float) -> None:
        keep_freed_memory()
        self._weights, self.board, self.discount = weights, board, discount
        self._double = {name: each.astype(np.float64) for name, each in weights.items()}
        self.info: Info = {"method": NETWORK, "net": "q"}

    @classmethod
    def of_five(cls, path: Path) -> "LineNetwork":
        """Open the arrays that come with qttt."""
        with np.load(path) as saved:
            weights = dict(saved)
        discount = float(weights.pop("discount"))
        return cls(weights, Board(15, 15, 5), discount)

    def __repr__(self) -> str:
        return f"<q network on {self.board}>"

    def score(self, marks: Ints) -> Floats:
        """In single precision, rounding errors would choose among a line network's equal moves.

        In double they tie, so that every machine, and the exported page, plays the same move.
        """
        return rounded(self._values(self._double, marks))

    def quick_score(self, marks: Ints) -> Floats:
        return self._values(self._weights, marks)

    def _values(self, weights: Weights, marks: Ints) -> Floats:
        views, values = own_view(marks, sides_to_move(marks)), np.empty(marks.shape)
        size = CELLS_A_BATCH // self.board.cells
        for batch in (slice(start, start + size) for start in range(0, len(marks), size)):
            values[batch] = move_values(weights, self.board, views[batch])
        return np.where(marks == EMPTY, values, np.nan)

    def line_weights(self) -> dict[str, Floats]:
        return dict(self._weights)

    def on_board(self, board: Board) -> "LineNetwork":
        board.require_playable_size()
        return LineNetwork(self._weights, board, self.discount)

    def tabulate(self) -> QTable:
        return self._table

    @cached_property
    def _table(self) -> QTable:
        return ask_everywhere(self, symmetric=True)
