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
        self.takes_first = False
        self.is_first_only = False  # whether the agent is known to play no other
        self.top = [top_valued(layer) for layer in values]  # (positions, moves)

    @classmethod
    def of_table(
        cls, table: QTable, solved: Oracle | None = None, *, first_only: bool = False
    ) -> "Audit":
        """Audit a table. With `first_only`, its agent plays the first of its equal moves."""
        solved = solved or oracle(table.board)
        audit = cls(solved.graph, solved.by_layer, rows_of(table).on_graph(solved.graph))
        audit.takes_first = table.traits.was_asked
        audit.is_first_only = first_only
        if first_only and not table.traits.samples:  # with samples, it was seen to play all of them
            audit.top = [_first_flags(top) for top in audit.top]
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
        wrong = []
        for top, grades in zip(self.top, self.grades, strict=True):
            results = np.sign(grades)
            gives_up = results < results.max(axis=1, keepdims=True)
            wrong.append(np.asarray((top & gives_up).any(axis=1)))
        return wrong

    def slow(self, depth: int) -> Bools:
        """(positions,): whether it keeps the win, and may pass over a quicker one."""
        grades = self.grades[depth]
        wins_later = (grades > 0) & (grades < grades.max(axis=1, keepdims=True))
        may_win_later = (self.top[depth] & wins_later).any(axis=1)
        return np.asarray(may_win_later & ~self.wrong[depth])

    def depths(self, side: int) -> list[int]:
        """The numbers of the layers in which this side moves."""
        return [depth for depth, layer in enumerate(self.graph.layers) if layer.side == side]

    def has(self, side: int) -> bool:
        """Whether the table has any value for this side."""
        return not all(self.missing[depth].all() for depth in self.depths(side))

    def has_faults(self, side: int) -> bool:
        """Whether this side has any wrong position."""
        return any(self.wrong[depth].any() for depth in self.depths(side))

    def count_wrong(self) -> int:
        """The number of wrong positions, with each of their mirror images."""
        layers = zip(self.graph.layers, self.wrong, strict=True)
        return sum(int(layer.copies[wrong].sum()) for layer, wrong in layers)

    def possible(self, side: int) -> dict[int, Bools]:
        """For each layer of `side`, (positions, moves): what it may play, however ties fall."""
        return {depth: self._or_any_move(self.top[depth], depth) for depth in self.depths(side)}

    def moves(self, side: int) -> dict[int, Ints]:
        """For each layer of `side`, (positions,): the move that `qttt move` plays.

        That is the first top-valued one. Only a side with no wrong position, on a small board,
        picks the one that beats a random opponent most often. That tie-break searches the game,
        and would make even a blank table strong.
        """
        if not self.sets_traps(side):
            return self.first_moves(side)
        return {depth: flags.argmax(axis=1) for depth, flags in self.equal_moves(side).items()}

    def equal_moves(self, side: int) -> dict[int, Bools]:
        """For each layer of `side`, (positions, moves): its move, and any that is just as strong.

        Those are equal both in value and in traps. A side that sets no traps has just its move.
        """
        if self.sets_traps(side):
            return best_traps(self.graph, side, self.top)
        return {depth: _first_flags(self.top[depth]) for depth in self.depths(side)}

    def sets_traps(self, side: int) -> bool:
        """Whether this side picks, among its top-valued moves, the one that wins most often."""
        return self.graph.board.is_small and not self.takes_first and not self.has_faults(side)

    def first_moves(self, side: int) -> dict[int, Ints]:
        """For each layer of `side`, (positions,): the first top-valued move."""
        return {depth: self.top[depth].argmax(axis=1) for depth in self.depths(side)}

    def played(self, moves: dict[int, Ints]) -> dict[int, Bools]:
        """Turn one chosen move per position into a mask of moves, (positions, moves)."""
        masks = {}
        for depth, chosen in moves.items():
            every_move = np.arange(self.top[depth].shape[1])
            mask = (every_move[:, None] == chosen).T  # in Fortran order, as the graph's arrays are
            masks[depth] = self._or_any_move(mask, depth)
        return masks

    def _or_any_move(self, mask: Bools, depth: int) -> Bools:
        """Add every move of the positions that have no values."""
        return mask | self.missing[depth][:, None]


def _first_flags(flags: Bools) -> Bools:
    """Keep only the first flag of each row."""
    return np.asarray(flags & (flags.cumsum(axis=1, dtype=np.int8) == 1))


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
    """The state of a row of a layer."""
    keys = audit.graph.layers[depth].keys[row : row + 1]
    return to_states(decode(keys, audit.graph.board.cells))[0]


def fault_at(audit: Audit, depth: int, row: int) -> Fault:
    """The fault in a wrong position of a layer."""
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
    best = audit.grades[depth][rows].max(axis=1)
    worst = _top_grades(audit, depth, rows).min(axis=1)
    fits = [
        best == decisive_grade(1),  # it could win at once
        worst == decisive_grade(2),  # it may lose at once
        best == decisive_grade(3),  # it could win on its next turn
        worst == decisive_grade(4),  # it may lose after its next turn
    ]
    return np.select(fits, range(len(fits)), default=KINDS.index("other"))


def reached(audit: Audit, side: int) -> dict[int, Bools]:
    """For each layer of `side`, (positions,): whether some opponent can lead it there."""
    return reached_by(audit.graph, side, audit.possible(side))


def reached_by(graph: Graph, side: int, possible: dict[int, Bools]) -> dict[int, Bools]:
    """The same, for a side that plays the `possible` moves, (positions, moves), of its layers."""
    found = {}
    children: Ints = np.array([0])  # at first, the row of the empty board
    for depth, layer in enumerate(graph.layers):
        with_spare = np.zeros(len(layer.keys) + 1, dtype=bool)  # OVER picks the spare last entry
        with_spare[children] = True
        is_reached = with_spare[:-1]

        children = layer.child[is_reached]
        if layer.side == side:
            found[depth] = is_reached
            children = children[possible[depth][is_reached]]
    return found


def _top_grades(audit: Audit, depth: int, rows: Ints) -> Ints:
    """(rows, moves): the grades of the top-valued moves; above every grade at the others."""
    return np.where(audit.top[depth][rows], audit.grades[depth][rows], HORIZON)


def _faults(audit: Audit, depth: int, rows: Ints) -> Iterator[Fault]:
    layer = audit.graph.layers[depth]
    states = to_states(decode(layer.keys[rows], audit.graph.board.cells))
    worst_moves = _top_grades(audit, depth, rows).argmin(axis=1)
    kinds = kinds_of_fault(audit, depth, rows)
    for row, state, worst, kind in zip(rows, states, worst_moves, kinds, strict=True):
        cells = layer.cells[row] + 1
        results = np.sign(audit.grades[depth][row])
        best = results.max()
        yield Fault(
            state=state,
            move=int(cells[worst]),
            outcome=RESULT_OF_SIGN[results[worst]],
            optimal=cells[results == best].tolist(),
            optimal_outcome=RESULT_OF_SIGN[best],
            kind=KINDS[kind],
        )


def plays_perfectly(audit: Audit, side: int) -> bool:
    """Whether it has no wrong position, and no missing one that its own play can meet."""
    if audit.has_faults(side):
        return False
    if not any(audit.missing[depth].any() for depth in audit.depths(side)):
        return True
    met = reached(audit, side)
    return not any((audit.missing[depth] & met[depth]).any() for depth in met)
