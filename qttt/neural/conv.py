"""`--net conv`, the zero-knowledge value network: how good is this position for who just moved?"""

from functools import cached_property, partial

import numpy as np
import torch
from torch import nn
from torch.nn.functional import mse_loss

from qttt.arrays import Floats, Ints
from qttt.game.board import EMPTY, Board, sides_to_move
from qttt.game.rollout import Games
from qttt.neural.learner import Learner, Planes, dense, image_layout, own_view, score_candidates
from qttt.neural.replay import Replay

CAPACITY = 20_000  # distinct positions remembered; with more, old and weak play lingers
BATCH = 128
REUSE = 4  # examples trained on for each position played
LEARNING_RATE = 5e-4
WORTH = np.array([1, 0, -1])  # of the three counts: wins, draws, losses
SHORT_OF_A_WIN = 0.999  # so that no estimate equals a game that is really won


class Conv(Learner):
    name = "conv"
    cores = "operations"
    default_games = 4_000

    def __init__(self, board: Board, device: torch.device, seed: int) -> None:
        super().__init__(board, device, seed)
        self.replay = Replay(CAPACITY)

    def build(self) -> nn.Module:
        rows, cols = (self.board.rows + 1) // 2, (self.board.cols + 1) // 2  # after pooling
        # The last convolution is unpadded, except along a side too short for its kernel.
        padding = (int(rows < 3), int(cols < 3))
        left = (rows + 2 * padding[0] - 2) * (cols + 2 * padding[1] - 2)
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

    def predict(self, marks: Ints) -> Floats:
        def value_after(after: Ints, movers: Ints) -> Floats:
            views = self._canonical(own_view(after, movers))
            values = self.evaluate(views)[:, 0] * SHORT_OF_A_WIN
            values[views.all(axis=1)] = 0  # the rules score a finished game
            values[self.board.has_line(views == 1)] = 1
            return values

        return score_candidates(marks, value_after)

    def random_share(self, expected: Floats) -> Floats:
        return np.select([expected > 1 / 3, expected < -1 / 3], [0.05, 0.5], 0.25)

    def learn(self, games: Games, progress: float) -> None:
        marks, game = games.positions()
        waiting, winner = sides_to_move(marks), games.winner[game]
        result = np.select([winner == EMPTY, winner == waiting], [1, 2], 0)  # of who just moved
        self._count(self._canonical(-own_view(marks, waiting)), result)
        for _ in range(REUSE * len(marks) // BATCH + 1):
            rows = self.rng.integers(len(self.replay), size=BATCH)
            views, counts = (self.replay.columns[name][rows] for name in ("views", "counts"))
            labels = (counts @ WORTH / counts.sum(axis=1))[:, None]
            turned = np.take_along_axis(views, self.random_symmetries(BATCH), axis=1)
            rate = LEARNING_RATE * (1 - 0.9 * progress)
            self.step(partial(mse_loss, reduction="sum"), turned, labels, rate)

    def _canonical(self, views: Ints) -> Ints:
        """One image for all the symmetries of each position, so that they share their counts."""
        images = np.ascontiguousarray(views[:, self.board.symmetries])
        first = (images + 2).view(f"S{self.board.cells}")[..., 0].argmin(axis=1)
        return np.asarray(images[np.arange(len(views)), first])

    @cached_property
    def _row_of(self) -> dict[bytes, int]:
        stored = self.replay.columns.get("views", np.zeros(0))[: len(self.replay)]
        return {view.tobytes(): row for row, view in enumerate(stored)}

    def _count(self, views: Ints, results: Ints) -> None:
        """Add one win, draw or loss to each position; a new one takes the place of the oldest."""
        row_of, replay = self._row_of, self.replay
        for view, result in zip(views, results, strict=True):
            if (key := view.tobytes()) not in row_of:
                row = int(replay.next_rows(1)[0])
                if len(replay) == replay.capacity:
                    del row_of[replay.columns["views"][row].tobytes()]
                replay.add(views=view[None], counts=np.zeros((1, 3), dtype=np.int64))
                row_of[key] = row
            replay.columns["counts"][row_of[key], result] += 1
