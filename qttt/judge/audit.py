"""The proof: every position of a table against the exact solver, and the faults that it finds."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from qttt.arrays import Bools, Floats, Ints
from qttt.game.board import LETTERS, SIDES
from qttt.game.graph import Graph
from qttt.game.keys import decode
from qttt.game.state import to_states
from qttt.judge.chances import best_traps
from qttt.judge.solver import HORIZON, RESULT_OF_SIGN, Oracle, decisive_grade, oracle, solve
from qttt.table.qtable import QTable, rows_of
from qttt.table.values import rounded, top_valued

# A fault is of the first kind that fits. A fork is a move with two threats, which wins next turn.
KINDS = ("missed_win", "missed_block", "missed_fork", "allowed_fork", "other")


class Audit:
    """Values laid over the solved game. Each list has an array for each layer."""

    def __init__(self, graph: Graph, grades: list[Ints], values: Iterable[Floats]) -> None:
        self.graph = graph
        self.grades = grades  # (positions, moves)
        # Someone's code plays its first top-valued move, as it has no table to search.
        self.takes_first = self.is_first_only = False
        self.top = [top_valued(layer) for layer in values]  # (positions, moves)

    @classmethod
    def of_table(
        cls, table: QTable, solved: Oracle | None = None, *, first_only: bool = False
    ) -> "Audit":
        """With `first_only`, the agent is known to play the first of its equal moves."""
        solved = solved or oracle(table.board)
        audit = cls(solved.graph, solved.by_layer, rows_of(table).on_graph(solved.graph))
        audit.takes_first, audit.is_first_only = "asked" in table.info, first_only
        if first_only and "samples" not in table.info:  # or it was seen to play all of them
            audit.top = [top & (top.cumsum(axis=1, dtype=np.int8) == 1) for top in audit.top]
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


@dataclass(frozen=True)
class Fault:
    """A top-valued move that gives up the minimax result. Cells count from 1."""

    state: str
    move: int
    outcome: str  # what the move leads to
    optimal: list[int]  # the cells that keep the minimax result
    optimal_outcome: str
    kind: str


def state_at(audit: Audit, depth: int, row: int) -> str:
    keys = audit.graph.layers[depth].keys[row : row + 1]
    return to_states(decode(keys, audit.graph.board.cells))[0]


def fault_at(audit: Audit, depth: int, row: int) -> Fault:
    return next(_faults(audit, depth, np.array([row])))


def all_faults(audit: Audit) -> Iterator[tuple[Fault, str, bool]]:
    """Every wrong position, with its side to move and whether the table can meet it."""
    for side in SIDES.values():
        for depth, met in reached(audit, side).items():
            rows = np.flatnonzero(audit.wrong[depth])
            for fault, is_met in zip(_faults(audit, depth, rows), met[rows].tolist(), strict=True):
                yield fault, LETTERS[side], is_met


def kinds_of_fault(audit: Audit, depth: int, rows: Ints) -> Ints:
    """(rows,): for wrong positions of one layer, the place in KINDS of each one's worst move."""
    grades = audit.grades[depth][rows]
    best, worst = grades.max(axis=1), _top_grades(audit, depth, rows).min(axis=1)
    # The best move wins at once; the worst loses at once; then the same a turn later.
    fits = [grade == decisive_grade(n) for n, grade in enumerate((best, worst, best, worst), 1)]
    return np.select(fits, range(len(fits)), len(fits))


def reached(audit: Audit, side: int) -> dict[int, Bools]:
    """For each layer of `side`, (positions,): whether some opponent can lead it there."""
    possible, found = audit.possible(side), {}
    here = np.ones(1, dtype=bool)
    for depth, layer in enumerate(audit.graph.layers):
        here = here[: len(layer.keys)]
        children = layer.child[here]
        if depth in possible:
            found[depth], children = here, children[possible[depth][here]]
        here = np.zeros(layer.child.max() + 2, dtype=bool)  # OVER picks the spare last entry
        here[children] = True
    return found


def _top_grades(audit: Audit, depth: int, rows: Ints) -> Ints:
    """(rows, moves): the grades of the top-valued moves; above every grade at the others."""
    return np.where(audit.top[depth][rows], audit.grades[depth][rows], HORIZON)


def _faults(audit: Audit, depth: int, rows: Ints) -> Iterator[Fault]:
    layer = audit.graph.layers[depth]
    for state, cells, results, worst, kind in zip(
        to_states(decode(layer.keys[rows], audit.graph.board.cells)),
        layer.cells[rows] + 1,
        np.sign(audit.grades[depth][rows]),
        _top_grades(audit, depth, rows).argmin(axis=1),
        kinds_of_fault(audit, depth, rows),
        strict=True,
    ):
        best = results.max()
        outcome, optimal = RESULT_OF_SIGN[results[worst]], cells[results == best].tolist()
        yield Fault(state, int(cells[worst]), outcome, optimal, RESULT_OF_SIGN[best], KINDS[kind])


def plays_perfectly(audit: Audit, side: int) -> bool:
    """Whether it has no wrong position, and no missing one that its own play can meet."""
    depths = audit.depths(side)
    if any(audit.wrong[depth].any() for depth in depths):
        return False
    has_gaps = any(audit.missing[depth].any() for depth in depths)
    return not has_gaps or not any(
        (audit.missing[d] & met).any() for d, met in reached(audit, side).items()
    )
