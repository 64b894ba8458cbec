"""A network that looks ahead, as a player. `tree.py` has the search itself."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from math import inf
from time import monotonic
from typing import Protocol

import numpy as np

from qttt.arrays import Floats, Ints
from qttt.five.tree import LEAVES, PROVED, Node, Tree
from qttt.table.qtable import BasePlayer
from qttt.table.values import rounded

STEP = 1e-4  # a proved win scores 1, less this for each further move; a proved loss the opposite
ESTIMATE = 0.97  # no estimate is beyond this
TIE_BREAK = STEP / 10  # too little to be taken for a move more
UNSEARCHED_GAP = 0.05  # below the best move, so that nobody takes such a move for nearly as good
HOPELESS_MOVES = 5  # an estimate is hopeless if it is worse than a loss so many moves away
SLOWDOWN = 2  # how many times as long as the last one a step of the search may take
NODE_BYTES = 1_800  # for a position in the tree
NODE_BYTES_A_CELL = 8  # and for each of its cells
MEMORY = 340_000_000  # bytes for the whole process, a little less than Gomocup allows
PROCESS_BYTES = 60_000_000  # for Python, numpy and a pass through the network
TREE_BYTES = 150_000_000  # at most, as a larger tree takes too long to prune between moves


@dataclass(frozen=True)
class Limits:
    """What a search for one move may use."""

    deadline: float = inf  # on the monotonic clock
    positions: float = inf
    memory: int = MEMORY  # for the whole process

    def for_a_tree(self, taken: int) -> int:
        """The bytes that a tree may have, when the rest of the process has `taken` so many."""
        return min(self.memory - taken, TREE_BYTES)


class Searcher(Protocol):
    """A search with its memory. `scores` are (cells,), from -1 to 1, and NaN at occupied cells."""

    def scores(self, marks: Ints, limits: Limits) -> Floats:
        """Score the next move of a game. The search stops once the move to play is certain."""

    def scores_afresh(self, marks: Ints, limits: Limits) -> Floats:
        """Score a position on its own, with proofs. With no deadline, the result repeats."""


class Search(BasePlayer):
    """A network that looks at up to so many positions for each move, for up to so long."""

    is_network = True
    is_search = True

    def __init__(
        self, network: BasePlayer, new: Callable[[], Searcher], positions: int, seconds: float = inf
    ) -> None:
        super().__init__(network.board, {**network.info, "search": positions})
        self.noun = f"searched {network.noun}"
        self._searcher = cache(new)
        self._positions = positions
        self._seconds = seconds

    def score(self, marks: Ints) -> Floats:
        searcher = self._searcher()  # which may compile, and so comes before the clock is read
        rows = [
            searcher.scores_afresh(row, Limits(monotonic() + self._seconds, self._positions))
            for row in marks
        ]
        return np.array(rows).reshape(marks.shape)

    def proved(self, values: Floats) -> Ints:
        moves = np.sign(values) * (1 + np.rint((1 - abs(values)) / STEP))
        return np.where(abs(values) > ESTIMATE + STEP, moves, 0).astype(int)

    def best_cells(self, marks: Ints) -> Ints:
        """(positions,): the cell to play. Where the rules leave one move, there is no search."""
        urgent = self.board.urgent_moves(marks)
        cells = urgent.argmax(axis=1)
        is_free = urgent.sum(axis=1) > 1
        cells[is_free] = super().best_cells(marks[is_free])
        return np.asarray(cells)


@dataclass
class TreeSearch:
    """A Searcher that keeps its tree from one move of a game to the next."""

    tree: Tree

    def scores_afresh(self, marks: Ints, limits: Limits) -> Floats:
        tree = self.tree.emptied()
        root = tree.root_at(marks)
        while not root.is_solved:
            left = limits.positions - max(1, len(tree))
            if left <= 0:
                break
            tree.grow(root, int(min(LEAVES, left)))
            if monotonic() > limits.deadline:
                break
        return scores_at(tree, root)

    def scores(self, marks: Ints, limits: Limits) -> Floats:
        tree = self.tree
        leaves = 1  # at first, so that a slow network is found out in time
        step_started = monotonic()
        root = tree.root_at(marks)
        node_bytes = NODE_BYTES + NODE_BYTES_A_CELL * tree.board.cells
        fit = limits.for_a_tree(PROCESS_BYTES) // node_bytes
        most = min(fit, len(tree) - 1 + limits.positions)  # the root is one of them
        while not root.is_solved and not root.has_one_choice and len(tree) < most:
            now = monotonic()
            if now + SLOWDOWN * (now - step_started) > limits.deadline:
                break
            tree.grow(root, int(min(leaves, most - len(tree))))
            leaves = min(2 * leaves, LEAVES)
            step_started = now
        return scores_at(tree, root)


def scores_at(tree: Tree, root: Node) -> Floats:
    """(cells,): from -1 to 1, with proved results at the two ends; NaN at occupied cells."""
    found = np.concatenate([root.values, root.first_sight[len(root.values) :]])  # (moves,)
    is_proved = abs(found) > 1
    further_moves = PROVED - abs(found) - 1  # of a proved move
    proofs = np.sign(found) * (1 - further_moves * STEP)
    scores = np.where(is_proved, proofs, _estimates(root, found))
    if (found < -1).any():
        _resist(tree, root, scores, np.where(found < -1, further_moves, -1))
    by_cell = np.full(len(root.marks), np.nan)
    by_cell[root.cells] = scores
    return rounded(by_cell)


def _estimates(root: Node, found: Floats) -> Floats:
    """(moves,): those that were searched outrank those that were never looked at."""
    is_searched = np.pad(root.visits, (0, len(found) - len(root.visits))) > 0
    estimates = found.clip(TIE_BREAK - ESTIMATE, ESTIMATE)
    candidates = is_searched & (found >= -1)
    if candidates.any():
        ceiling = max(estimates[candidates].max() - UNSEARCHED_GAP, -ESTIMATE)
        return np.where(is_searched, estimates, estimates.clip(max=ceiling))
    return estimates


def _resist(tree: Tree, root: Node, scores: Floats, delays: Floats) -> None:
    """Raise the best of the losing moves, as the opponent may yet go wrong.

    `delays`, (moves,), is how many moves follow each one that is proved to lose, else -1. The
    best is the slowest, then a block, then the network's favourite.
    """
    _, threats = tree.board.wins_and_threats(root.marks[None])
    slowest = delays == delays.max()
    slowest_blocks = slowest & threats[0, root.cells]
    best = np.argmax(slowest_blocks if slowest_blocks.any() else slowest)
    highest = scores.max()
    scores[best] += TIE_BREAK
    # Once the sensible moves are proved to lose, the rest may lack a proof only for want of time.
    is_hopeless = -ESTIMATE <= highest < -(tree.discount**HOPELESS_MOVES)
    as_estimate = -(tree.discount ** delays[best])
    if is_hopeless and delays[best] > 1 and as_estimate > highest:  # never a loss at once
        scores[best] = as_estimate
