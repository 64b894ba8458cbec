"""`--net mlp`, the simple network: predict a game's final score from any of its positions."""

from functools import partial

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from qttt.arrays import Floats
from qttt.game.rollout import Games
from qttt.neural.afterstate import AfterstateLearner
from qttt.neural.layers import dense

WIDTH = 160
BATCH = 256
LEARNING_RATE = 8e-3
# Both are indexed by a mark: EMPTY, O, X.
INPUT = np.array([0, -1, 1], dtype=np.int8)
FINAL_SCORE = np.array([0.5, 0.0, 1.0])


class Mlp(AfterstateLearner):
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
        rate = LEARNING_RATE * min(0.02 + 20 * progress, 1 - 0.9 * progress)
        loss = partial(binary_cross_entropy_with_logits, reduction="sum")
        for batch in np.array_split(self.rng.permutation(len(marks)), len(marks) // BATCH + 1):
            self.step(loss, INPUT[marks[batch]], scores[batch], rate)
