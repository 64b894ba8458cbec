"""The self-play loop that all three kinds of network share."""

from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass, field
from math import ceil
from time import monotonic
from typing import Any

import numpy as np
import torch

from qttt.arrays import Ints
from qttt.checks import named
from qttt.errors import InputError, counted, quoted, warn
from qttt.game.board import Board, O, X
from qttt.game.rollout import Games, Mover, pick_any, play_games
from qttt.neural.learner import Learner

DEFAULT_MINUTES = 10  # of a run on a board that is not tiny, unless told otherwise
FEWEST_PAIRS = 20  # of games in a contest
MOST_PAIRS = 100
GAMES_A_PAIR = 40  # of training, so that contests take a small part of the time
ROUT = 0.7  # the share of a contest by which the latest weights lose only if they have collapsed
LARGEST_WEIGHT = 1_000  # those of sound runs stay well under 100
KEPT = "the best weights so far are the ones that play"
Weights = dict[str, Any]


@dataclass(frozen=True)
class Stage:
    """A part of the run that is played on a smaller board, where games are quick and marks meet."""

    room: int  # a side has this many more cells than a winning line: 2 makes 7x7 for five in a row
    until: float  # the share of the run that is done when the stage ends


# A network that fits any size goes through these, and spends the rest of the run on its own board.
STAGES = (Stage(room=2, until=0.1), Stage(room=4, until=0.3), Stage(room=6, until=0.85))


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


@dataclass
class Training:
    board: Board  # the one that the network is for; the learner may still be on a smaller one
    learner: Learner
    run: Run
    best: Weights | None = None  # the strongest so far, where the run keeps them

    @classmethod
    def start(cls, learner: Learner, games: int | None, minutes: float | None) -> "Training":
        training = cls(learner.board, learner, Run())
        if games is None and minutes is None:
            if learner.board.is_tiny:
                games = learner.default_games
            else:
                minutes = DEFAULT_MINUTES
        training.run.extend(games, minutes)
        if learner.fits_any_size:
            learner.move_to(stage_board(training.board, 0))
        return training

    def player(self, weights: Weights | None = None) -> Learner:
        """A copy on the full board, with these weights or the latest."""
        copy = self.learner.copy(self.board)
        if weights:
            copy.model.load_state_dict(weights)
        return copy

    def rounds(self) -> Iterator[Games]:
        """Train until the run reaches its goal, and yield each round's games once learned.

        Between rounds everything is whole and may be saved; time spent there is not counted.
        """
        learner = self.learner
        run = self.run
        while run.progress < 1:
            started = monotonic()
            tenth = run.tenth
            stage = stage_board(self.board, run.progress)
            if stage.cells > learner.board.cells:
                learner.move_to(stage)
            count = learner.games_per_round
            if run.goal_games is not None:  # end a round at each tenth, where it is measured
                next_tenth = ceil(run.goal_games * (tenth + 1) / 10)
                count = min(count, next_tenth - run.games)
            with at_full_speed(learner):
                games = learner.train_round(count, run.progress)
            run.games += count
            run.seconds += monotonic() - started
            if learner.fits_any_size and run.tenth > tenth:
                self._keep_the_best()
            yield games

    def _keep_the_best(self) -> None:
        """Make the latest weights the best if they hold their own, as strength can dip."""
        weights = self.learner.model.state_dict()
        where = f"after {counted(self.run.games, 'game')}"
        if not all(layer.abs().max() < LARGEST_WEIGHT for layer in weights.values()):
            warn(f"training has diverged {where}: some weights are past {LARGEST_WEIGHT:,}; {KEPT}")
            return
        pairs = min(MOST_PAIRS, self.run.games // GAMES_A_PAIR)
        is_contested = self.best is not None and pairs >= FEWEST_PAIRS
        ahead = margin(self.player(), self.player(self.best), pairs) if is_contested else 0
        if ahead >= 0:
            self.best = deepcopy(weights)
        elif ahead < -ROUT * 2 * pairs:
            warn(f"training has diverged {where}: the network plays far worse than it did; {KEPT}")


def stage_board(board: Board, progress: float) -> Board:
    """The board to train on at this point of the run."""
    for stage in STAGES:
        if progress < stage.until:
            side = board.win + stage.room
            return Board(min(board.rows, side), min(board.cols, side), board.win)
    return board


def choose_device(name: str | None) -> torch.device:
    """The named device, or by default a GPU when torch sees one."""
    if name is None:
        name = _fastest_device()
    try:
        device = torch.device(name)
        torch.ones(1, device=device).cpu()
    except Exception as error:  # torch has a different error for each way that a device is absent
        cause = f"torch cannot use the device {quoted(name)}; try {named('device', 'cpu')}"
        raise InputError(cause) from error
    return device


def _fastest_device() -> str:
    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.mps.is_available() else "cpu"


@contextmanager
def at_full_speed(learner: Learner) -> Iterator[None]:
    """Inside the block, a small model has one thread, and a large one any fast bfloat16."""
    threads = torch.get_num_threads()
    if learner.is_large:
        learner.bf16 = _has_bf16(learner.device)
    else:
        torch.set_num_threads(1)
    try:
        yield
    finally:
        learner.bf16 = False
        torch.set_num_threads(threads)


def _has_bf16(device: torch.device) -> bool:
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    is_supported = getattr(torch.cpu, "_is_avx512_bf16_supported", lambda: False)
    return device.type == "cpu" and bool(is_supported())


def margin(first: Learner, second: Learner, pairs: int) -> int:
    """The first's wins less its losses, over pairs of games that share a random opening.

    On a drawn board a much weaker network draws too. So there the two are also compared by how
    often they beat an opponent that moves at random wherever the rules force nothing.
    """
    openings = first.openings(pairs)
    ahead, draws = _play(first, _greedy(second), openings)
    if draws > pairs:  # over half of the games
        from_empty = np.zeros(pairs, dtype=np.int64)
        ahead += _play(first, _careless(first), from_empty)[0]
        ahead -= _play(second, _careless(second), from_empty)[0]
    return ahead


def _play(learner: Learner, opponent: Mover, openings: Ints) -> tuple[int, int]:
    """The learner's wins less its losses, and its draws, playing each opening from both sides."""
    own = _greedy(learner)
    odds = learner.opening_odds()

    def winners(x: Mover, o: Mover) -> Ints:
        return play_games(learner.board, x, o, openings, np.random.default_rng(0), odds).winner

    as_x = winners(own, opponent)
    as_o = winners(opponent, own)
    wins = (as_x == X).sum() + (as_o == O).sum()
    losses = (as_x == O).sum() + (as_o == X).sum()
    return int(wins - losses), int(2 * len(openings) - wins - losses)


def _greedy(learner: Learner) -> Mover:
    return lambda marks: np.nanargmax(learner.score(marks), axis=1)


def _careless(learner: Learner) -> Mover:
    rng = np.random.default_rng(0)
    return lambda marks: pick_any(learner.board.urgent_moves(marks), rng)
