"""The self-play loop that all three recipes share."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from time import monotonic

import numpy as np
import torch

from qttt.arrays import Ints
from qttt.errors import InputError, quoted
from qttt.game.board import EMPTY
from qttt.game.rollout import Games, pick_any, play_games
from qttt.neural.recipe import Recipe
from qttt.policy import top_valued

DEFAULT_MINUTES = 10  # of a run on more than 9 cells, unless told otherwise


@dataclass
class Run:
    """How far training has come, and the totals at which it stops: whichever comes first."""

    games: int = 0
    seconds: float = 0.0
    goal_games: int | None = None
    goal_seconds: float | None = None
    curve: list[dict[str, float]] = field(default_factory=list)  # kept here to outlive a resume

    def extend(self, games: int | None, minutes: float | None) -> None:
        """Aim this many games or minutes beyond what is done."""
        self.goal_games = None if games is None else self.games + games
        self.goal_seconds = None if minutes is None else self.seconds + 60 * minutes

    @property
    def progress(self) -> float:
        goals = ((self.games, self.goal_games), (self.seconds, self.goal_seconds))
        return min(1.0, max(done / goal for done, goal in goals if goal))

    @property
    def tenth(self) -> int:
        """How many tenths of the run are complete."""
        return int(10 * self.progress + 1e-12)


def new_run(recipe: Recipe, games: int | None = None, minutes: float | None = None) -> Run:
    run = Run()
    if games is None and minutes is None:
        small = recipe.board.cells <= 9
        games, minutes = (recipe.default_games, None) if small else (None, DEFAULT_MINUTES)
    run.extend(games, minutes)
    return run


def self_play(recipe: Recipe, count: int) -> Games:
    """One round: the network plays both sides, with the recipe's share of random moves."""

    def move(marks: Ints) -> Ints:
        values = recipe.predict(marks)
        share = recipe.random_share(np.fmax.reduce(values, axis=1))
        explores = recipe.rng.random(len(marks)) < share
        return pick_any(np.where(explores[:, None], marks == EMPTY, top_valued(values)), recipe.rng)

    return play_games(recipe.board, move, move, recipe.openings(count), recipe.rng)


def train(recipe: Recipe, run: Run) -> Iterator[Games]:
    """Train until `run` reaches its goal, and yield each round's games once they are learned.

    Between rounds the recipe is whole and may be saved; time spent there is not counted.
    """
    while run.progress < 1:
        started = monotonic()
        count = recipe.games_per_round
        if run.goal_games is not None:  # end a round at each tenth, where the curve is measured
            count = min(count, -(-run.goal_games * (run.tenth + 1) // 10) - run.games)
        with _at_full_speed(recipe):
            games = self_play(recipe, count)
            recipe.learn(games, run.progress)
        run.games += count
        run.seconds += monotonic() - started
        yield games


def choose_device(name: str | None) -> torch.device:
    """The named device, or by default a GPU when torch sees one."""
    if name is None:
        name = "cuda" if torch.cuda.is_available() else "mps" if torch.mps.is_available() else "cpu"
    try:
        device = torch.device(name)
        torch.ones(1, device=device).cpu()
    except Exception as error:  # torch has a different error for each way that a device is absent
        raise InputError(f"torch cannot use the device {quoted(name)}; try --device cpu") from error
    return device


@contextmanager
def _at_full_speed(recipe: Recipe) -> Iterator[None]:
    """Heavy models gain from bfloat16 where the hardware has it; light ones lose from threads."""
    threads = torch.get_num_threads()
    if not recipe.heavy:
        torch.set_num_threads(1)
    elif recipe.device.type == "cpu":
        recipe.bf16 = getattr(torch.cpu, "_is_avx512_bf16_supported", bool)()
    elif recipe.device.type == "cuda":
        recipe.bf16 = torch.cuda.is_bf16_supported(including_emulation=False)
    try:
        yield
    finally:
        recipe.bf16 = False
        torch.set_num_threads(threads)
