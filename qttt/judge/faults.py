"""Wrong positions: what kind of fault each is, and whether the table's own play can meet it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from qttt.arrays import Bools, Ints
from qttt.game.board import LETTERS, SIDES
from qttt.game.keys import decode
from qttt.game.state import to_states
from qttt.judge.audit import Audit
from qttt.judge.outcomes import RESULT_OF_SIGN
from qttt.judge.solver import HORIZON, decisive_grade

# A fault is of the first kind that fits. A fork is a move with two threats, which wins next turn.
KINDS = ("missed_win", "missed_block", "missed_fork", "allowed_fork", "other")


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
