"""A network as a player, like a table."""

from functools import cached_property

import numpy as np

from qttt.arrays import Floats, Ints
from qttt.game.graph import build_graph
from qttt.game.keys import decode
from qttt.neural.conv import Conv
from qttt.neural.mlp import Mlp
from qttt.neural.q import Q
from qttt.neural.recipe import Recipe
from qttt.progress import track
from qttt.table import Info, QTable, rounded, table_from_graph

RECIPES: dict[str, type[Recipe]] = {recipe.name: recipe for recipe in (Q, Mlp, Conv)}


class Network:
    """Scores moves from -1 (a loss for the mover) to 1 (a win), with no search."""

    def __init__(self, recipe: Recipe) -> None:
        self._recipe = recipe
        self.board = recipe.board
        self.info: Info = {"method": "network", "net": recipe.name}

    def __repr__(self) -> str:
        return f"<{self._recipe.name} network on {self.board}>"

    def score(self, marks: Ints) -> Floats:
        return rounded(self._recipe.score(marks))

    def tabulate(self) -> QTable:
        return self._table

    @cached_property
    def _table(self) -> QTable:
        graph = build_graph(self.board, symmetry=self._recipe.symmetric)
        marks = decode(np.concatenate([layer.keys for layer in graph.layers]), self.board.cells)
        parts = np.array_split(marks, len(marks) // 2_048 + 1)
        legal = np.concatenate(
            [self.score(part)[part == 0] for part in track(parts, "Asking the network")]
        )
        ends = np.cumsum([layer.cells.size for layer in graph.layers])
        return table_from_graph(graph, np.split(legal, ends[:-1]), self.info)
