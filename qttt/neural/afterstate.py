"""Networks that value the position after a move, and so take a pass for each move."""

from abc import abstractmethod
from functools import cached_property, partial

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, mse_loss

from qttt.arrays import Floats, Ints
from qttt.five.forced import after_moves
from qttt.game.board import EMPTY, Board, own_view, sides_to_move
from qttt.game.rollout import Games
from qttt.neural.layers import Planes, dense, image_layout
from qttt.neural.learner import Learner, Replay

WIDTH = 160
MLP_BATCH = 256
MLP_LEARNING_RATE = 8e-3
# Both are indexed by a mark: EMPTY, O, X.
INPUT = np.array([0, -1, 1], dtype=np.int8)
FINAL_SCORE = np.array([0.5, 0.0, 1.0])
CAPACITY = 20_000  # distinct positions remembered; with more, old and weak play lingers
CONV_BATCH = 128
REPLAY_RATIO = 4  # examples trained on for each position played
CONV_LEARNING_RATE = 5e-4
WIN, DRAW, LOSS = range(3)  # the places of a position's counts, for the side that has just moved
WORTH = np.array([1, 0, -1])  # of each of those
SHORT_OF_A_WIN = 0.999  # so that no estimate equals a game that is really won


class AfterstateLearner(Learner):
    @abstractmethod
    def value_after(self, views: Tensor) -> Tensor:
        """(positions,): the value for the side that has just moved, as whose views they are."""

    @abstractmethod
    def learn(self, games: Games, progress: float) -> None:
        """Update the model from one round."""

    def move_values(self, views: Tensor) -> Tensor:
        moves = torch.eye(self.board.cells, device=views.device)
        after = (views[:, None] + moves).clamp(max=1)  # (positions, moves, cells)
        return self.value_after(after.flatten(0, 1)).reshape(-1, self.board.cells)

    def score(self, marks: Ints) -> Floats:
        """Only the legal moves go through the network."""
        rows, cells = np.nonzero(marks == EMPTY)
        views = own_view(after_moves(marks, rows, cells), sides_to_move(marks)[rows])
        values = np.full(marks.shape, np.nan)
        values[rows, cells] = self.evaluate(self.value_after, views)
        return values

    def train_round(self, count: int, progress: float) -> Games:
        games = self.self_play(count, self.score)
        self.learn(games, progress)
        return games


class Mlp(AfterstateLearner):
    """`--net mlp`: predict a game's final score from any of its positions."""

    name = "mlp"
    symmetric = False
    default_games = 400 * 250

    def build(self) -> nn.Module:
        return dense(self.board.cells, WIDTH, WIDTH, 1)

    @property
    def games_per_round(self) -> int:
        return 250

    def value_after(self, views: Tensor) -> Tensor:
        """2 * score - 1, where score = sigmoid(output). X wants it high and O wants it low."""
        sign = 2 * views.sum(dim=1, keepdim=True) - 1  # 1 if X has just moved, -1 if O has
        return (sign * torch.tanh(self.model(sign * views) / 2))[:, 0]

    def epsilon(self, expected: Floats) -> float:
        return 0.2

    def learn(self, games: Games, progress: float) -> None:
        marks, game = games.positions()
        scores = FINAL_SCORE[games.winner[game], None]
        # The rate rises over the first 5% of the run: a full-speed start spoils some seeds.
        rate = MLP_LEARNING_RATE * min(0.02 + 20 * progress, 1 - 0.9 * progress)
        loss = partial(binary_cross_entropy_with_logits, reduction="sum")
        for batch in np.array_split(self.rng.permutation(len(marks)), len(marks) // MLP_BATCH + 1):
            self.step(loss, INPUT[marks[batch]], scores[batch], rate)


class Conv(AfterstateLearner):
    """`--net conv`: how good is this position for who just moved?"""

    name = "conv"
    is_large = True
    default_games = 4_000

    def __init__(self, board: Board, device: torch.device, seed: int) -> None:
        super().__init__(board, device, seed)
        self.replay = Replay(CAPACITY)
        self._lines = torch.tensor(board.lines, device=device)
        self._symmetries = torch.tensor(board.symmetries, device=device)

    def build(self) -> nn.Module:
        rows = (self.board.rows + 1) // 2  # after pooling
        cols = (self.board.cols + 1) // 2
        # The last convolution is unpadded, except along a side too short for its kernel.
        padding = (int(rows < 3), int(cols < 3))
        # Where it is unpadded, it takes a cell off each end of the side.
        left = (rows if padding[0] else rows - 2) * (cols if padding[1] else cols - 2)
        model = nn.Sequential(
            Planes(self.board, (1, -1)),
            *(nn.Conv2d(2, 128, 3, padding=1), nn.ReLU()),
            *(nn.Conv2d(128, 128, 3, padding=1), nn.ReLU()),
            nn.MaxPool2d(2, ceil_mode=True),
            *(nn.Conv2d(128, 256, 3, padding=1), nn.ReLU()),
            *(nn.Conv2d(256, 256, 3, padding=padding), nn.ReLU()),
            nn.Flatten(),
            dense(256 * left, 128, 1),
            nn.Tanh(),
        )
        for part in model.modules():
            if isinstance(part, nn.Conv2d):  # torch's default start fades through a deep stack
                nn.init.kaiming_normal_(part.weight, nonlinearity="relu")
                layout = image_layout(self.device)
                part.weight.data = part.weight.data.contiguous(memory_format=layout)
        return model

    @property
    def games_per_round(self) -> int:
        return int(np.clip(20_000 // self.board.cells**2, 1, 64))

    def value_after(self, views: Tensor) -> Tensor:
        """(positions,): the network's estimate, or the rules' score for a finished game."""
        estimates = self.model(self._canonical(views))[:, 0].float() * SHORT_OF_A_WIN
        is_full = views.abs().amin(dim=1)
        is_won = views[:, self._lines].amin(dim=2).amax(dim=1) == 1
        return torch.where(is_won, 1.0, estimates * (1 - is_full))

    def epsilon(self, expected: Floats) -> Floats:
        return np.select([expected > 1 / 3, expected < -1 / 3], [0.05, 0.5], 0.25)

    def learn(self, games: Games, progress: float) -> None:
        marks, game = games.positions()
        waiting = sides_to_move(marks)
        winner = games.winner[game]
        result = np.select([winner == EMPTY, winner == waiting], [DRAW, LOSS], WIN)
        views = self.evaluate(self._canonical, -own_view(marks, waiting)).astype(np.int8)
        self._count(views, result)
        for _ in range(REPLAY_RATIO * len(marks) // CONV_BATCH + 1):
            rows = self.rng.integers(len(self.replay), size=CONV_BATCH)
            views = self.replay.columns["views"][rows]
            counts = self.replay.columns["counts"][rows]
            labels = (counts @ WORTH / counts.sum(axis=1))[:, None]
            turned = np.take_along_axis(views, self.random_symmetries(CONV_BATCH), axis=1)
            rate = CONV_LEARNING_RATE * (1 - 0.9 * progress)
            self.step(partial(mse_loss, reduction="sum"), turned, labels, rate)

    def _canonical(self, views: Tensor) -> Tensor:
        """The least of each position's symmetries, cell by cell, so that they share counts."""
        least = views
        for symmetry in self._symmetries[1:]:
            image = views[:, symmetry]
            first_difference = (image != least).float().argmax(dim=1, keepdim=True)
            least = torch.where((image - least).gather(1, first_difference) < 0, image, least)
        return least

    @cached_property
    def _row_of(self) -> dict[bytes, int]:
        stored = self.replay.columns.get("views", np.zeros(0))[: len(self.replay)]
        return {view.tobytes(): row for row, view in enumerate(stored)}

    def _count(self, views: Ints, results: Ints) -> None:
        """Add one win, draw or loss to each position; a new one takes the place of the oldest."""
        row_of = self._row_of
        replay = self.replay
        for view, result in zip(views, results, strict=True):
            key = view.tobytes()
            if key not in row_of:
                row = int(replay.next_rows(1)[0])
                if len(replay) == replay.capacity:
                    del row_of[replay.columns["views"][row].tobytes()]
                replay.add(views=view[None], counts=np.zeros((1, 3), dtype=np.int64))
                row_of[key] = row
            replay.columns["counts"][row_of[key], result] += 1
