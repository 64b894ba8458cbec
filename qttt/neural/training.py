"""The self-play loop that all three kinds of network share."""

from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass, field
from time import monotonic
from typing import Any

from qttt.errors import warn
from qttt.game.board import Board
from qttt.game.rollout import Games
from qttt.neural.contest import margin
from qttt.neural.devices import at_full_speed
from qttt.neural.learner import Learner
from qttt.words import counted

DEFAULT_MINUTES = 10  # of a run on a board that is not tiny, unless told otherwise
# A network that fits any size starts on smaller boards, where games are quick and marks meet.
# Each stage is how much longer than a winning line the sides are, and the progress it lasts to.
STAGES = ((2, 0.1), (4, 0.3), (6, 0.85))
FEWEST_PAIRS, MOST_PAIRS = 20, 100  # of games in a contest
GAMES_A_PAIR = 40  # of training, so that contests take a small part of the time
ROUT = 0.7  # the share of a contest by which the latest weights lose only if they have collapsed
LARGEST_WEIGHT = 1_000  # those of sound runs stay well under 100
KEPT = "the best weights so far are the ones that play"
Weights = dict[str, Any]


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
            tiny = learner.board.is_tiny
            games, minutes = (learner.default_games, None) if tiny else (None, DEFAULT_MINUTES)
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
        learner, run = self.learner, self.run
        while run.progress < 1:
            started, tenth = monotonic(), run.tenth
            if (stage := stage_board(self.board, run.progress)).cells > learner.board.cells:
                learner.move_to(stage)
            count = learner.games_per_round
            if run.goal_games is not None:  # end a round at each tenth, where it is measured
                count = min(count, -(-run.goal_games * (tenth + 1) // 10) - run.games)
            with at_full_speed(learner):
                games = learner.train_round(count, run.progress)
            run.games += count
            run.seconds += monotonic() - started
            if learner.fits_any_size and run.tenth > tenth:
                self._keep_the_best()
            yield games

    def _keep_the_best(self) -> None:
        """Strength can dip, so the latest weights replace the best only if they hold their own."""
        weights, where = self.learner.model.state_dict(), f"after {counted(self.run.games, 'game')}"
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
    for room, until in STAGES:
        if progress < until:
            side = board.win + room
            return Board(min(board.rows, side), min(board.cols, side), board.win)
    return board
