"""Playing episodes in batches, as counts.

A batch of games is never played one by one. If 900 games reach a position, one multinomial draw
says how many of them take each move, and those counts flow on to the next layer. The counts
have the distribution that single games would give, and the cost does not grow with their number.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from math import comb

import numpy as np

from qttt.arrays import Bools, Floats, Ints
from qttt.game.board import Board
from qttt.game.graph import Graph
from qttt.table.values import top_valued

MAX_EPISODES = 10**15  # counts are summed as floats, which are exact up to 9 * 10**15
# Visits of the rarest move that settle its value. A tenth of them come at the final alpha of 0.9,
# where each one removes nine tenths of the error that is left.
ENOUGH_VISITS = 190


@dataclass(frozen=True)
class Visits:
    """What one batch did in one layer."""

    rows: Ints  # (reached,) the positions that some game reached
    counts: Ints  # (reached, moves) how many games took each move


@dataclass(frozen=True)
class Memory:
    """What a learner knows. Each list has an array for each layer."""

    graph: Graph
    q: list[Floats]  # (positions, moves)
    tried: list[Bools]  # (positions, moves)
    # (positions + 1,) max Q. A finished game is worth 0: that is the last entry of each array,
    # which OVER picks, and the two arrays past the last layer.
    best: list[Floats]
    trace: Callable[..., None] | None = None  # told of every update, by a method that traces

    @classmethod
    def blank(cls, graph: Graph) -> "Memory":
        """The memory before any episode: every value is 0, and no move is tried."""
        shapes = [layer.cells.shape for layer in graph.layers]
        best = [np.zeros(positions + 1) for positions, _ in shapes]
        past_the_end = [np.zeros(1), np.zeros(1)]
        return cls(
            graph,
            q=[np.zeros(shape) for shape in shapes],
            tried=[np.zeros(shape, dtype=bool) for shape in shapes],
            best=best + past_the_end,
        )

    def untried(self) -> int:
        """How many moves of the whole table no episode has taken."""
        count = 0
        for layer, tried in zip(self.graph.layers, self.tried, strict=True):
            per_position = (~tried).sum(axis=1)
            count += int(per_position @ layer.copies)
        return count


def default_episodes(board: Board) -> int:
    """The power of ten, at least a million, at which random play reaches the final values."""
    needed = ENOUGH_VISITS * rarest_move_odds(board)
    episodes = 1_000_000
    while episodes <= needed:
        episodes *= 10
    return episodes


def rarest_move_odds(board: Board) -> int:
    """Random play takes the rarest move about once in this many episodes.

    It spreads its games evenly over a layer, so that is the number of moves in the widest one.
    """
    widths = []
    for marks in range(board.cells):
        positions = comb(board.cells, marks) * comb(marks, marks // 2)
        widths.append(positions * (board.cells - marks))
    return max(widths)


def batches(episodes: int) -> list[range]:
    """Cut the run into tenths, and the first tenth into batches that triple in size.

    Most is learned from the first few episodes, so that is where small batches matter. The last
    tenth is just the stretch in which the tuned rule's alpha and gamma have stopped rising.
    """
    edges = {episodes * tenth // 10 for tenth in range(11)}
    edge = episodes // 10
    while edge:
        edge //= 3
        edges.add(edge)
    return [range(start, stop) for start, stop in pairwise(sorted(edges))]


def midpoint(batch: range) -> float:
    """The episode number that sets the schedules for a whole batch."""
    return (batch.start + batch.stop - 1) / 2


def draw_moves(games: Ints, q: Floats, epsilon: float, rng: np.random.Generator) -> Ints:
    """(positions, moves): share out each position's games, epsilon-greedily on its values."""
    moves = q.shape[1]
    if epsilon == 1:
        return rng.multinomial(games, np.full(moves, 1 / moves))
    top = top_valued(q)
    ties = top.sum(axis=1, keepdims=True)
    odds = epsilon / moves + (1 - epsilon) * top / ties
    return rng.multinomial(games, odds)


def arrivals(child: Ints, counts: Ints) -> tuple[Ints, Ints]:
    """The rows of the next layer that these moves reach, and how many games reach each."""
    # OVER is -1, so adding 1 puts the finished games in bin 0, which is then dropped.
    games = np.bincount(child.ravel() + 1, weights=counts.ravel())[1:]
    rows = np.flatnonzero(games)
    return rows, games[rows].astype(np.int64)


def self_play(memory: Memory, count: int, epsilon: float, rng: np.random.Generator) -> list[Visits]:
    """Play `count` episodes from the empty board. Returns an entry for each layer reached."""
    rows: Ints = np.array([0])
    games: Ints = np.array([count])
    visits = []
    for layer, q in zip(memory.graph.layers, memory.q, strict=True):
        if not len(rows):
            break
        counts = draw_moves(games, q[rows], epsilon, rng)
        visits.append(Visits(rows, counts))
        rows, games = arrivals(layer.child[rows], counts)
    return visits
