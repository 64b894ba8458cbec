"""The classic rule: the textbook agent, which treats a random opponent as part of the world.

    Q[s][a] += alpha * (reward + gamma * max Q[next] - Q[s][a])

`next` is the agent's own next turn, after the opponent's reply, so no sign flips. Unless it is
set, the share of random moves falls from 1 to 0 over the run. Each side has episodes of its own.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from qttt.arrays import Bools, Floats, Ints
from qttt.checks import named
from qttt.game.board import Board
from qttt.game.graph import OVER, Layer
from qttt.game.rewards import AgainstRandom
from qttt.learn.episodes import (
    Memory,
    Visits,
    arrivals,
    batches,
    default_episodes,
    draw_moves,
    midpoint,
)
from qttt.learn.method import Method, Settings, epsilon_at
from qttt.progress import track

WIN = 100.0
LOSS = -100.0


def update(
    q: Floats, visits: Floats, reward: Floats, next_best: Floats, alpha: float, gamma: float
) -> Floats:
    """The rule, applied `visits` times to each move; `reward` and `next_best` are their means."""
    step = 1 - (1 - alpha) ** visits  # alpha for one visit, 0 for none
    return q + step * (reward + gamma * next_best - q)


@dataclass(frozen=True)
class Turn:
    """What one batch did in one of the agent's layers."""

    depth: int
    visits: Visits
    answered: Ints  # (answered,) flat indices into visits.counts: moves that the opponent met
    replies: Ints  # (answered, replies) how many games took each reply
    next_rows: Ints  # (answered, replies) the agent's next position, or OVER
    losses: Ints  # (answered,) how many of the replies won the game


def play(
    memory: Memory, first: int, count: int, epsilon: float, rng: np.random.Generator
) -> list[Turn]:
    """Play `count` episodes as the side whose first move is move number `first`, 0 or 1."""
    layers = memory.graph.layers
    rows: Ints = np.array([0])  # the positions that some game has reached
    games: Ints = np.array([count])  # and how many games are at each
    if first == 1:
        openings = draw_moves(games, memory.q[0], 1, rng)
        rows, games = arrivals(layers[0].child, openings)

    turns = []
    for depth in range(first, len(layers), 2):
        if not len(rows):
            break
        counts = draw_moves(games, memory.q[depth][rows], epsilon, rng)
        turn = _with_replies(layers, depth, Visits(rows, counts), rng)
        turns.append(turn)
        rows, games = arrivals(turn.next_rows, turn.replies)
    return turns


def _with_replies(
    layers: list[Layer], depth: int, visits: Visits, rng: np.random.Generator
) -> Turn:
    """Let the opponent reply at random to each of the agent's moves that did not end the game."""
    counts = visits.counts.ravel()
    child = layers[depth].child[visits.rows].ravel()
    answered = np.flatnonzero((counts > 0) & (child != OVER))

    their_layer = layers[min(depth + 1, len(layers) - 1)]  # after the last layer none is answered
    their_rows = child[answered]
    options = their_layer.cells.shape[1]
    replies = rng.multinomial(counts[answered], np.full(options, 1 / options))
    losses = _row_sums(replies, their_layer.wins[their_rows])
    return Turn(depth, visits, answered, replies, their_layer.child[their_rows], losses)


def _row_sums(counts: Ints, amounts: Floats | Bools) -> Any:
    """(rows,): the sum of `counts * amounts` along each row."""
    return np.einsum("ij,ij->i", counts, amounts)


def learn(memory: Memory, turns: list[Turn], alpha: float, gamma: float) -> None:
    """Learn from the last turn to the first. Visits of one move differ, so they are averaged."""
    for turn in reversed(turns):
        depth = turn.depth
        layer = memory.graph.layers[depth]
        rows = turn.visits.rows

        # Each of these is (rows, moves).
        total_reward, total_next_best = _totals(memory, turn)
        visits = layer.share(turn.visits.counts, rows)
        reward = layer.share(total_reward, rows) / visits.clip(min=1)
        next_best = layer.share(total_next_best, rows) / visits.clip(min=1)
        values = update(memory.q[depth][rows], visits, reward, next_best, alpha, gamma)

        memory.q[depth][rows] = values
        memory.tried[depth][rows] |= visits > 0
        memory.best[depth][rows] = values.max(axis=1)


def _totals(memory: Memory, turn: Turn) -> tuple[Floats, Floats]:
    """Two of (rows, moves): the reward and max Q[next], each summed over all visits of a move."""
    counts = turn.visits.counts
    wins = memory.graph.layers[turn.depth].wins[turn.visits.rows]
    reward = WIN * counts * wins
    reward.ravel()[turn.answered] = LOSS * turn.losses

    after_each_reply = memory.best[turn.depth + 2][turn.next_rows]  # (answered, replies)
    next_best = np.zeros(counts.shape)
    next_best.ravel()[turn.answered] = _row_sums(turn.replies, after_each_reply)
    return reward, next_best


def train(memory: Memory, settings: Settings) -> Iterator[int]:
    """Train `memory` in place, and yield the episodes played by each side after each batch."""
    episodes = settings["episodes"]
    rng = np.random.default_rng(settings["seed"])
    for batch in track(batches(episodes), "Learning"):
        epsilon = epsilon_at(settings.get("epsilon", "1..0"), midpoint(batch) / episodes)
        for first in (0, 1):
            turns = play(memory, first, len(batch), epsilon, rng)
            learn(memory, turns, settings["alpha"], settings["gamma"])
        yield batch.stop


def advice(board: Board, settings: Settings) -> str:
    """No setting makes this rule perfect, so name the method that is."""
    return (
        "The classic agent aims to beat random play, not to be perfect. "
        f"For a perfect table, use {named('method', 'tuned')}."
    )


METHOD = Method(
    name="classic",
    summary="the textbook agent, against a random opponent",
    defaults={
        "episodes": default_episodes,
        "seed": 0,
        "symmetry": True,
        "alpha": 0.1,
        "gamma": 0.9,
        "epsilon": None,
    },
    train=train,
    aim=lambda board, settings: AgainstRandom(WIN, LOSS, settings["gamma"]),
    advice=advice,
    episodes_note=" a side",
)
