"""A table's whole strategy as a short list of boards, for a person to follow.

The person wins or blocks by themselves, so the list has only the other positions that the table's
own play can reach. The moves are the table's. The solver only marks those that are wrong.
"""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from qttt.game.board import LETTERS, Board
from qttt.game.state import to_marks
from qttt.judge.audit import Audit, reached_by, state_at
from qttt.judge.chances import Rates, against_random


@dataclass(frozen=True)
class Decision:
    """A position, and what the table does there. Cells count from 0."""

    state: str
    cell: int | None  # None if the table has no value, so that any move may be played
    equal_cells: frozenset[int]  # that cell, and any that the table plays just as readily
    is_wrong: bool  # whether the move gives up a better result
    urgent_cells: frozenset[int]  # that win at once, or if none does, that block a line

    @property
    def is_obvious(self) -> bool:
        """Whether the move simply wins, blocks or takes the last cell."""
        return self.cell in self.urgent_cells or self.state.count("-") == 1

    @property
    def move_number(self) -> int:
        """Which of the side's own moves this is, from 1."""
        return (len(self.state) - self.state.count("-")) // 2 + 1


@dataclass(frozen=True)
class Strategy:
    """How a table plays as one side."""

    turn: str
    decisions: list[Decision]  # in the order that a game meets them
    rates: Rates | None  # against a random opponent; None if the table lacks this side


def strategy_of(audit: Audit, side: int) -> Strategy:
    """List the boards that a person needs in order to play this side as the table does."""
    if not audit.has(side):
        return Strategy(LETTERS[side], [], None)
    board = audit.graph.board
    moves = audit.moves(side)
    equal_moves = audit.equal_moves(side)
    played = audit.played(moves)

    decisions = []
    for depth, is_reached in reached_by(audit.graph, side, played).items():
        layer = audit.graph.layers[depth]
        for row in np.flatnonzero(is_reached)[::-1].tolist():  # marks in the first cells first
            move = int(moves[depth][row])
            state = state_at(audit, depth, row)
            decision = Decision(
                state=state,
                cell=None if audit.missing[depth][row] else int(layer.cells[row, move]),
                equal_cells=frozenset(layer.cells[row, equal_moves[depth][row]].tolist()),
                is_wrong=_is_wrong(audit, depth, row, move),
                urgent_cells=_urgent_cells(state, board),
            )
            decisions.append(decision)
    needed = _needed(decisions, board)
    return Strategy(LETTERS[side], needed, against_random(audit.graph, side, played))


def _is_wrong(audit: Audit, depth: int, row: int, move: int) -> bool:
    results = np.sign(audit.grades[depth][row])
    return bool(results[move] < results.max() and not audit.missing[depth][row])


def _urgent_cells(state: str, board: Board) -> frozenset[int]:
    (wins,), (threats,) = board.wins_and_threats(to_marks([state], board))
    return frozenset(np.flatnonzero(wins if wins.any() else threats).tolist())


def _needed(decisions: list[Decision], board: Board) -> list[Decision]:
    """Leave out what is obvious, and let one board stand for mirror images that are played alike.

    If a position's images are not all played alike, each is kept, even an obvious one. Otherwise
    a person could not know which board to follow.
    """
    images_by_state = defaultdict(list)
    for decision in decisions:
        least_state, _ = _least_image(decision, board)
        images_by_state[least_state].append(decision)

    needed = []
    for images in images_by_state.values():
        if all(decision.is_obvious for decision in images):
            continue
        are_alike = len({_least_image(decision, board) for decision in images}) == 1
        needed += images[:1] if are_alike else images
    return needed


def _least_image(decision: Decision, board: Board) -> tuple[str, tuple[int, ...]]:
    """The state and the moves, turned and mirrored in the one way that all its images agree on."""
    images = []
    for symmetry in board.symmetries.tolist():
        state = "".join(decision.state[cell] for cell in symmetry)
        cells = sorted(symmetry.index(cell) for cell in decision.equal_cells)
        images.append((state, tuple(cells)))
    return min(images)
