"""The classic rule: the textbook agent, which treats a random opponent as part of the world.

    Q[s][a] += alpha * (reward + gamma * max Q[next] - Q[s][a])

`next` is the agent's own next turn, after the opponent's reply, so no sign flips. Unless it is
set, the share of random moves falls from 1 to 0 over the run. Each side has episodes of its own.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from qttt.arrays import Floats, Ints
from qttt.checks import named
from qttt.game.board import Board
from qttt.game.graph import OVER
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

WIN, LOSS = 100.0, -100.0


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
    rows: Ints = np.array([0])
    games: Ints = np.array([count])
    if first:
        rows, games = arrivals(layers[0].child, draw_moves(games, memory.q[0], 1, rng))
    turns = []
    for depth in range(first, len(layers), 2):
        if not len(rows):
            break
        counts = draw_moves(games, memory.q[depth][rows], epsilon, rng)
        child = layers[depth].child[rows].ravel()
        answered = np.flatnonzero((counts.ravel() > 0) & (child != OVER))
        theirs = layers[min(depth + 1, len(layers) - 1)]  # after the last layer none is answered
        options = theirs.cells.shape[1]
        replies = rng.multinomial(counts.ravel()[answered], np.full(options, 1 / options))
        next_rows = theirs.child[child[answered]]
        losses = np.einsum("ij,ij->i", replies, theirs.wins[child[answered]])
        turns.append(Turn(depth, Visits(rows, counts), answered, replies, next_rows, losses))
        rows, games = arrivals(next_rows, replies)
    return turns


def learn(memory: Memory, turns: list[Turn], alpha: float, gamma: float) -> None:
    """Learn from the last turn to the first. Visits of one move differ, so they are averaged."""
    for turn in reversed(turns):
        layer, q, best = memory.graph.layers[turn.depth], memory.q[turn.depth], memory.best
        rows, counts = turn.visits.rows, turn.visits.counts
        # (rows, moves): the totals over all visits of each move
        rewards, next_bests = WIN * counts * layer.wins[rows], np.zeros(counts.shape)
        rewards.ravel()[turn.answered] = LOSS * turn.losses
        reached = best[turn.depth + 2][turn.next_rows]
        next_bests.ravel()[turn.answered] = np.einsum("ij,ij->i", turn.replies, reached)
        visits = layer.share(counts, rows)
        reward, next_best = (layer.share(t, rows) / visits.clip(1) for t in (rewards, next_bests))
        q[rows] = values = update(q[rows], visits, reward, next_best, alpha, gamma)
        memory.tried[turn.depth][rows] |= visits > 0
        best[turn.depth][rows] = values.max(axis=1)


def train(memory: Memory, settings: Settings) -> Iterator[int]:
    """Train `memory` in place, and yield the episodes played by each side after each batch."""
    episodes, alpha, gamma = settings["episodes"], settings["alpha"], settings["gamma"]
    rng = np.random.default_rng(settings["seed"])
    for batch in track(batches(episodes), "Learning"):
        epsilon = epsilon_at(settings.get("epsilon", "1..0"), midpoint(batch) / episodes)
        for first in (0, 1):
            learn(memory, play(memory, first, len(batch), epsilon, rng), alpha, gamma)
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
