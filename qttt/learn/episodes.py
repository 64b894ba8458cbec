"""Playing episodes in batches, as counts.

A batch of games is never played one by one. If 900 games reach a position, one multinomial draw
says how many of them take each move, and those counts flow on to the next layer. The counts
have the distribution that single games would give, and the cost does not grow with their number.
"""

from collections.abc import Callable
from dataclasses import dataclass
from math import comb

import numpy as np

from qttt.arrays import Bools, Floats, Ints
from qttt.game.board import Board
from qttt.game.graph import Graph
from qttt.table.values import top_valued

MAX_EPISODES = 10**15  # counts are summed as floats, which are exact up to 9 * 10**15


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
        shapes = [layer.cells.shape for layer in graph.layers]
        best = [np.zeros(positions + 1) for positions, _ in [*shapes, (0, 0), (0, 0)]]
        return cls(graph, [np.zeros(s) for s in shapes], [np.zeros(s, bool) for s in shapes], best)

    def untried(self) -> int:
        """How many moves of the whole table no episode has taken."""
        layers = zip(self.graph.layers, self.tried, strict=True)
        return sum(int((~tried).sum(axis=1) @ layer.copies) for layer, tried in layers)


def default_episodes(board: Board) -> int:
    """The power of ten, at least a million, at which random play reaches the fixed point.

    It takes the rarest move about 200 times or more. A tenth of those visits come at the final
    alpha of 0.9, where each one removes nine tenths of the error that is left.
    """
    return int(10 ** max(6, len(str(190 * rarest_move_odds(board)))))


def rarest_move_odds(board: Board) -> int:
    """Random play takes the rarest move about once in this many episodes."""
    cells = board.cells
    return max(comb(cells, n) * comb(n, n // 2) * (cells - n) for n in range(cells))


def batches(episodes: int) -> list[range]:
    """Cut the run into tenths, and the first tenth into batches that triple in size.

    Most is learned from the first few episodes, so that is where small batches matter. The last
    tenth is just the stretch in which the tuned rule's alpha and gamma have stopped rising.
    """
    edges = {episodes * tenth // 10 for tenth in range(11)}
    edges |= {episodes // 10 // 3**power for power in range(episodes.bit_length())}
    ordered = sorted(edges)
    return list(map(range, ordered, ordered[1:]))


def midpoint(batch: range) -> float:
    """The episode number that sets the schedules for a whole batch."""
    return (batch.start + batch.stop - 1) / 2


def draw_moves(games: Ints, q: Floats, epsilon: float, rng: np.random.Generator) -> Ints:
    """(positions, moves): share out each position's games, epsilon-greedily on its values."""
    moves = q.shape[1]
    if epsilon == 1:
        return rng.multinomial(games, np.full(moves, 1 / moves))
    top = top_valued(q)
    return rng.multinomial(games, epsilon / moves + (1 - epsilon) * top / top.sum(axis=1)[:, None])


def arrivals(child: Ints, counts: Ints) -> tuple[Ints, Ints]:
    """The rows of the next layer that these moves reach, and how many games reach each."""
    games = np.bincount(child.ravel() + 1, counts.ravel())[1:]  # bin 0 holds the finished games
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
