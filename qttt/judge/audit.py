"""The proof: every position of a table, judged against the exact solver."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np

from qttt.arrays import Bools, Floats, Ints
from qttt.game.graph import Graph
from qttt.judge.chances import best_traps
from qttt.judge.outcomes import Oracle, oracle
from qttt.judge.solver import solve
from qttt.table.qtable import QTable, rows_of
from qttt.table.values import rounded, top_valued


class Audit:
    """Values laid over the solved game. Each list has an array for each layer."""

    def __init__(self, graph: Graph, grades: list[Ints], values: Iterable[Floats]) -> None:
        self.graph = graph
        self.grades = grades  # (positions, moves)
        # Someone's code plays its first top-valued move, as it has no table to search.
        self.takes_first = False
        self.top = [top_valued(layer) for layer in values]  # (positions, moves)

    @classmethod
    def of_table(cls, table: QTable, solved: Oracle | None = None) -> "Audit":
        solved = solved or oracle(table.board)
        audit = cls(solved.graph, solved.by_layer, rows_of(table).on_graph(solved.graph))
        audit.takes_first = "asked" in table.info
        return audit

    @classmethod
    def of_values(cls, graph: Graph, q: list[Floats]) -> "Audit":
        """The table that `q` fills, judged on the learner's own graph: enough for `count_wrong`."""
        return cls(graph, solve(graph), map(rounded, q))

    @cached_property
    def missing(self) -> list[Bools]:
        """(positions,): whether no move has a value."""
        return [~np.asarray(top.any(axis=1)) for top in self.top]

    @cached_property
    def wrong(self) -> list[Bools]:
        """(positions,): whether any top-valued move gives up the result.

        Any, because a reader may break the tie either way.
        """
        results = map(np.sign, self.grades)
        return [
            np.asarray((top & (result < result.max(axis=1, keepdims=True))).any(axis=1))
            for top, result in zip(self.top, results, strict=True)
        ]

    def slow(self, depth: int) -> Bools:
        """(positions,): whether it keeps the win, and may pass over a quicker one."""
        grades = self.grades[depth]
        slower = self.top[depth] & (grades > 0) & (grades < grades.max(axis=1, keepdims=True))
        return np.asarray(slower.any(axis=1) & ~self.wrong[depth])

    def depths(self, side: int) -> list[int]:
        return [depth for depth, layer in enumerate(self.graph.layers) if layer.side == side]

    def has(self, side: int) -> bool:
        return not all(self.missing[depth].all() for depth in self.depths(side))

    def count_wrong(self) -> int:
        layers = zip(self.graph.layers, self.wrong, strict=True)
        return sum(int(layer.copies[wrong].sum()) for layer, wrong in layers)

    def possible(self, side: int) -> dict[int, Bools]:
        """For each layer of `side`, (positions, moves): what it may play, however ties fall."""
        return {d: self.top[d] | self.missing[d][:, None] for d in self.depths(side)}

    def moves(self, side: int) -> dict[int, Ints]:
        """For each layer of `side`, (positions,): the move that `qttt move` plays.

        That is the first top-valued one. Only a side with no wrong position, on a small board,
        picks the one that beats a random opponent most often. That tie-break searches the game,
        and would make even a blank table strong.
        """
        may_search = self.graph.board.is_small and not self.takes_first
        if may_search and not any(self.wrong[d].any() for d in self.depths(side)):
            return best_traps(self.graph, side, self.top)
        return self.first_moves(side)

    def first_moves(self, side: int) -> dict[int, Ints]:
        return {depth: self.top[depth].argmax(axis=1) for depth in self.depths(side)}

    def played(self, moves: dict[int, Ints]) -> dict[int, Bools]:
        """Such moves as `possible` gives them."""
        return {
            d: (np.arange(self.top[d].shape[1])[:, None] == move).T | self.missing[d][:, None]
            for d, move in moves.items()
        }
