"""The tuned rule, for many episodes at once. `stepwise.py` is the same rule, one move at a time.

    alpha = gamma = min(i / N, 0.9)            i: the episode, from 0; N: all episodes
    Q[s][a] = (1 - alpha) * Q[s][a] + alpha * (reward + gamma * -max Q[s'])

Values are from the mover's side. s' is the opponent's position, and the opponent's gain is the
mover's loss: hence the minus, the only sign flip there is.
"""

from collections.abc import Iterator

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


def update(q: Floats, visits: Floats, target: Floats, alpha: float) -> Floats:
    """Move each value towards its target, `visits` times, while the target stands still."""
    step: Floats = 1 - (1 - alpha) ** visits  # alpha for one visit, 0 for none
    return (1 - step) * q + step * target


def learn(
    memory: Memory, batch: list[Visits], alpha: float, gamma: float, rewards: Rewards
) -> None:
    """Learn from the last move to the first, so that a result travels up its whole game."""
    for depth in reversed(range(len(batch))):
        layer = memory.graph.layers[depth]
        rows = batch[depth].rows

        # Each of these is (rows, moves).
        visits = layer.share(batch[depth].counts, rows)
        reward = np.where(layer.wins[rows], rewards.win, rewards.penalty)
        next_max = memory.best[depth + 1][layer.child[rows]]
        target = reward + gamma * rewards.sign * next_max
        values = update(memory.q[depth][rows], visits, target, alpha)
        is_tried = memory.tried[depth][rows] | (visits > 0)

        memory.q[depth][rows] = values
        memory.tried[depth][rows] = is_tried
        memory.best[depth][rows] = np.where(is_tried, values, -np.inf).max(axis=1)


def _games(memory: Memory, settings: Settings, plan: list[range]) -> Iterator[list[Visits]]:
    """Play each batch of the plan as it is needed."""
    rng = np.random.default_rng(settings["seed"])

    def play(batch: range) -> list[Visits]:
        epsilon = epsilon_at(settings["epsilon"], midpoint(batch) / settings["episodes"])
        return self_play(memory, len(batch), epsilon, rng)

    # Random games do not depend on what is learned, so another core can draw them meanwhile.
    if settings["epsilon"] == 1 and not memory.graph.board.is_small:
        return in_order(play, plan, threads=1)
    return map(play, plan)


def train(memory: Memory, settings: Settings) -> Iterator[int]:
    """Train `memory` in place, and yield the number of episodes played after each batch."""
    episodes = settings["episodes"]
    rewards = Rewards.of(memory.graph.board, settings)
    plan = batches(episodes)
    games = _games(memory, settings, plan)
    for batch, visits in zip(track(plan, "Learning"), games, strict=True):
        schedule = min(midpoint(batch) / episodes, DISCOUNT)
        alpha = settings.get("alpha", schedule)
        gamma = settings.get("gamma", schedule)
        learn(memory, visits, alpha, gamma, rewards)
        yield batch.stop


def enough_episodes(board: Board, settings: Settings) -> int:
    """The length of a run after which the values have settled."""
    if settings["symmetry"]:
        return default_episodes(board)
    return 10 * default_episodes(board)  # a move no longer shares the visits of up to 8 images


def advice(board: Board, settings: Settings) -> str:
    """Name each setting that is too low for the values to settle, and a value that is enough."""
    changes = []
    enough = enough_episodes(board, settings)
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
    defaults={
        "episodes": default_episodes,
        "seed": 0,
        "symmetry": True,
        "epsilon": 1.0,
        "alpha": None,
        "gamma": None,
        "reward": None,
        "penalty": None,
        "negate": None,
    },
    train=train,
    aim=Rewards.of,
    advice=advice,
    # With a constant alpha of 1, a value settles on a line's after one visit, right or wrong.
    tells_outcomes=lambda settings: settings.get("alpha", 0) <= DISCOUNT,
)
