"""Networks as players, and the line network, whose weights fit a board of any size."""

from abc import abstractmethod
from math import inf
from pathlib import Path

import numpy as np

from qttt.arrays import Floats, Ints, keep_freed_memory
from qttt.checks import whole
from qttt.five.line_net import Weights, move_values
from qttt.five.search import Search, Searcher, TreeSearch
from qttt.five.tree import Tree
from qttt.game.board import EMPTY, Board, own_view, sides_to_move
from qttt.game.levels import THINKING
from qttt.game.rewards import DISCOUNT
from qttt.table.qtable import NETWORK, BasePlayer, QTable
from qttt.table.values import rounded

CELLS_A_BATCH = 1_800  # over all its positions: few enough for the features to stay in the cache


class Network(BasePlayer):
    """Scores moves from -1 (a loss for the mover) to 1 (a win), with no search."""

    noun = "network"
    is_network = True
    is_symmetric = True
    discount = DISCOUNT  # by which its values shrink with each move, which a search must match
    training = ""  # how much it has had, if it comes from `train`
    compiles = False  # whether its first search may take seconds to compile
    most_positions = 100_000  # for each move: its search has then about filled its memory

    def __init__(self, board: Board, net: str) -> None:
        super().__init__(board, {"method": NETWORK, "net": net})
        self._table: QTable | None = None

    @abstractmethod
    def quick_score(self, marks: Ints) -> Floats:
        """A quicker `score`, whose last decimal may differ."""

    def score(self, marks: Ints) -> Floats:
        return rounded(self.quick_score(marks))

    def tabulate(self) -> QTable:
        if self._table is None:
            self._table = super().tabulate()
        return self._table

    def searching(self, positions: int, seconds: float = inf) -> BasePlayer:
        positions = whole("search", positions, 0, self.most_positions)
        return Search(self, self.new_search, positions, seconds)

    def at_its_best(self) -> BasePlayer:
        return self.searching(self.most_positions, THINKING)

    def new_search(self) -> Searcher:
        return TreeSearch(Tree(self.board, self.quick_score, self.discount))

    def page_arrays(self) -> dict[str, np.ndarray]:
        """The arrays that a page needs to run it. There are none if no page can."""
        return {}


class LineNetwork(Network):
    def __init__(self, weights: Weights, board: Board, discount: float) -> None:
        super().__init__(board, "q")
        keep_freed_memory()
        self.discount = discount
        self._weights = weights
        self._double = {name: each.astype(np.float64) for name, each in weights.items()}

    @classmethod
    def of_five(cls, path: Path) -> "LineNetwork":
        """Open the arrays that come with qttt."""
        with np.load(path) as saved:
            weights = dict(saved)
        discount = float(weights.pop("discount"))
        return cls(weights, Board(15, 15, 5), discount)

    def score(self, marks: Ints) -> Floats:
        """Score the moves in double precision, in which equal moves really tie.

        So every machine, and the exported page, plays the same move.
        """
        return rounded(self._values(self._double, marks))

    def quick_score(self, marks: Ints) -> Floats:
        return self._values(self._weights, marks)

    def _values(self, weights: Weights, marks: Ints) -> Floats:
        views = own_view(marks, sides_to_move(marks))
        values = np.empty(marks.shape)
        size = CELLS_A_BATCH // self.board.cells
        for start in range(0, len(marks), size):
            batch = slice(start, start + size)
            values[batch] = move_values(weights, self.board, views[batch])
        return np.where(marks == EMPTY, values, np.nan)

    def line_weights(self) -> dict[str, Floats]:
        """Its layers, by name."""
        return dict(self._weights)

    def page_arrays(self) -> dict[str, np.ndarray]:
        return {name: layer.astype(np.float32) for name, layer in self._weights.items()}

    def on_board(self, board: Board) -> "LineNetwork":
        board.require_playable_size()
        return LineNetwork(self._weights, board, self.discount)
