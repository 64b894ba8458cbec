"""The tuned rule as its formula reads: one episode, and then one move, at a time.

    alpha = gamma = min(i / N, 0.9)            i: the episode, from 0; N: all episodes
    Q[s][a] = (1 - alpha) * Q[s][a] + alpha * (reward + gamma * -max Q[s'])

Values are from the mover's side. s' is the opponent's position, and the opponent's gain is the
mover's loss: hence the minus, the only sign flip there is.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from random import Random

from qttt.checks import named
from qttt.game.board import Board
from qttt.game.rewards import DISCOUNT, Rewards
from qttt.learn import tuned
from qttt.learn.episodes import Memory, batches
from qttt.learn.method import Settings, epsilon_at
from qttt.learn.moves import (
    MAX_EPISODES,
    Chance,
    Game,
    Guide,
    Move,
    Table,
    default_episodes,
    game_of,
    greedy,
    limit,
    store,
)
from qttt.progress import report

REPORT_EVERY = 10_000  # episodes, which take about a tenth of a second


def train(memory: Memory, settings: Settings) -> Iterator[int]:
    """Train `memory` in place. Now and then, yield the number of episodes played."""
    game = game_of(memory.graph)
    rewards = Rewards.of(memory.graph.board, settings)
    episodes = settings["episodes"]
    random = Random(settings["seed"]).random
    guide = Guide(random) if settings.get("explore") == "guided" else None
    pauses = {batch.stop for batch in batches(episodes)}
    q: Table = defaultdict(dict)  # q[s][a], for the moves tried; the others are worth 0

    for i in range(episodes):
        schedule = min(i / episodes, DISCOUNT)
        alpha = settings.get("alpha", schedule)
        gamma = settings.get("gamma", schedule)
        epsilon = epsilon_at(settings["epsilon"], i / episodes)
        played = play_episode(game, q, epsilon, random, guide)

        # Learn from its last move to its first, so that the result travels up the whole game.
        for move in reversed(played):
            reward = rewards.win if move.wins else rewards.penalty
            replies = q[move.next_s]
            next_max = max(replies.values()) if replies else 0.0
            old = q[move.s].get(move.a, 0.0)
            new = (1 - alpha) * old + alpha * (reward + gamma * rewards.sign * next_max)
            q[move.s][move.a] = new

            if guide:
                guide.learned(move, game[move.next_state], alpha)
            if memory.trace:
                memory.trace(i, move, alpha, gamma, reward, next_max, old, new)

        if i % REPORT_EVERY == 0:
            report("Learning", i / episodes)
        if i + 1 in pauses:  # for a learning curve, and at the end
            store(q, game, memory)
            yield i + 1


def play_episode(
    game: Game, q: Table, epsilon: float, random: Chance, guide: Guide | None
) -> list[Move]:
    """Play one game, as both sides, and return its moves. Epsilon is the share that explore."""
    played = []
    moves = game[game.start]
    while moves:
        if epsilon < 1 and random() >= epsilon:
            move = greedy(moves, q, random)
        elif guide:
            move = guide.choose(moves)
        else:
            move = moves[int(random() * len(moves))]
        played.append(move)
        moves = game[move.next_state]
    return played


def advice(board: Board, settings: Settings) -> str:
    """The tuned rule's advice, with whatever else must change for so long a run."""
    enough = tuned.enough_episodes(board, settings)
    sentences = [tuned.advice(board, settings)]
    if enough > MAX_EPISODES:
        sentences.append(f"That is too many for this method, so use {named('method', 'tuned')}.")
        if "explore" in settings:
            sentences.append(f"Drop {named('explore')}, which that method lacks.")
    if settings.get("trace") and settings["episodes"] < enough:
        sentences.append(f"Drop {named('trace')}, which writes about 1 kB for each episode.")
    return " ".join(sentences)


METHOD = replace(
    tuned.METHOD,
    name="stepwise",
    summary="the same rule, one move at a time",
    defaults={**tuned.METHOD.defaults, "episodes": default_episodes, "explore": None},
    train=train,
    advice=advice,
    limit=limit,
    traces=True,
)
