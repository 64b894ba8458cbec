"""The tuned rule, for many episodes at once. `stepwise.py` is the same rule, one move at a time.

    alpha = gamma = min(i / N, 0.9)            i: the episode, from 0; N: all episodes
    Q[s][a] = (1 - alpha) * Q[s][a] + alpha * (reward + gamma * -max Q[s'])

Values are from the mover's side. s' is the opponent's position, and the opponent's gain is the
mover's loss: hence the minus, the only sign flip there is.
"""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from qttt.arrays import Floats, in_order
from qttt.checks import named
from qttt.errors import listed
from qttt.game.board import Board
from qttt.game.rewards import DISCOUNT, Rewards
from qttt.learn.episodes import Memory, Visits, batches, default_episodes, midpoint, self_play
from qttt.learn.method import Method, Settings, epsilon_at
from qttt.progress import track

LEAST_ALPHA = 0.5  # which halves a move's error at each visit, so that a few dozen visits settle it


def update(
    q: Floats, visits: Floats, reward: Floats, next_best: Floats, alpha: float, gamma: float
) -> Floats:
    """The rule, applied `visits` times to each move while its target stands still."""
    step: Floats = 1 - (1 - alpha) ** visits  # alpha for one visit, 0 for none
    return (1 - step) * q + step * (reward + gamma * -next_best)


def learn(
    memory: Memory, batch: list[Visits], alpha: float, gamma: float, rewards: Rewards
) -> None:
    """Learn from the last move to the first, so that a result travels up its whole game."""
    for depth in reversed(range(len(batch))):
        layer, q, tried = memory.graph.layers[depth], memory.q[depth], memory.tried[depth]
        rows = batch[depth].rows
        visits = layer.share(batch[depth].counts, rows)  # (rows, moves), like all that follow
        reward = np.where(layer.wins[rows], rewards.win, rewards.penalty)
        next_best = memory.best[depth + 1][layer.child[rows]]
        if rewards.sign > 0:  # the minus is switched off
            next_best = -next_best
        q[rows] = values = update(q[rows], visits, reward, next_best, alpha, gamma)
        tried[rows] = known = tried[rows] | (visits > 0)
        memory.best[depth][rows] = np.where(known, values, -np.inf).max(axis=1)  # of moves tried


def train(memory: Memory, settings: Settings) -> Iterator[int]:
    """Train `memory` in place, and yield the number of episodes played after each batch."""
    episodes, rewards = settings["episodes"], Rewards.of(memory.graph.board, settings)
    rng = np.random.default_rng(settings["seed"])
    plan = batches(episodes)

    def play(batch: range) -> list[Visits]:
        epsilon = epsilon_at(settings["epsilon"], midpoint(batch) / episodes)
        return self_play(memory, len(batch), epsilon, rng)

    # Random games do not depend on what is learned, so another core can draw them meanwhile.
    is_ahead = settings["epsilon"] == 1 and not memory.graph.board.is_small
    each: Any = partial(in_order, threads=1) if is_ahead else map
    for batch, visits in zip(track(plan, "Learning"), each(play, plan), strict=True):
        schedule = min(midpoint(batch) / episodes, DISCOUNT)
        alpha, gamma = settings.get("alpha", schedule), settings.get("gamma", schedule)
        learn(memory, visits, alpha, gamma, rewards)
        yield batch.stop


def advice(board: Board, settings: Settings) -> str:
    """Name each setting that is too low for the values to settle, and a value that is enough."""
    changes = []
    enough = default_episodes(board)
    if not settings["symmetry"]:
        enough *= 10  # a move no longer shares the visits of its images, which are up to eight
    if settings["episodes"] < enough:
        changes.append(f"{named('episodes')} to {enough:,}")
    if settings["epsilon"] != 1:
        changes.append(f"{named('epsilon')} to 1")
    if settings.get("alpha", DISCOUNT) < LEAST_ALPHA:
        changes.append(f"{named('alpha')} to {DISCOUNT}")
    return f"Raise {listed(changes)}." if changes else ""


METHOD = Method(
    name="tuned",
    summary="negamax Q-learning by self-play",
    defaults={"episodes": default_episodes, "seed": 0, "symmetry": True, "epsilon": 1.0}
    | dict.fromkeys(["alpha", "gamma", "reward", "penalty", "negate"]),
    train=train,
    aim=Rewards.of,
    advice=advice,
    # With a constant alpha of 1, a value settles on a line's after one visit, right or wrong.
    tells_outcomes=lambda settings: settings.get("alpha", 0) <= DISCOUNT,
)
