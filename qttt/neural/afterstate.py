"""Networks that value the position after a move, and so take a pass for each move."""

from abc import abstractmethod

import numpy as np
import torch
from torch import Tensor

from qttt.arrays import Floats, Ints
from qttt.five.forced import after_moves
from qttt.game.board import EMPTY, own_view, sides_to_move
from qttt.game.rollout import Games
from qttt.neural.learner import Learner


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
