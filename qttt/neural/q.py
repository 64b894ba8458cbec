"""`--net q`: the table's negamax rule, with a network in the table's place.

The network scores all the moves of a position in one pass: Q = tanh(output / 2). `lookahead.py` has
the rule.
"""

from dataclasses import replace

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from qttt.arrays import Floats, Ints
from qttt.game.board import EMPTY, Board, own_view, sides_to_move
from qttt.game.rollout import Games
from qttt.neural.hyperparameters import hyperparameters_for
from qttt.neural.layers import Planes, dense
from qttt.neural.learner import Learner, Replay
from qttt.neural.line_net import LineNet
from qttt.neural.lookahead import Lookahead

HIDDEN_WIDTH = 128  # of the dense network
SHORT_OPENING = 6  # random moves that a game starts with: fewer than this
REVIVAL_SAMPLE = 128  # positions that must all leave a unit at 0 for it to count as dead
CELLS_A_ROUND = 2_304  # games times cells: enough for full batches, and fresh weights often


class Q(Learner):
    name = "q"
    default_games = 80_000

    def __init__(self, board: Board, device: torch.device, seed: int) -> None:
        self.hyper = hyperparameters_for(board)
        super().__init__(board, device, seed)
        self.replay = Replay(self.hyper.replay_capacity)
        self.discount = self.hyper.discount
        if isinstance(self.model, LineNet):
            self.fits_any_size = True
            self.matrices = self.model.matrices()

    def build(self) -> nn.Module:
        if not self.board.is_tiny:
            return LineNet(self.board)
        layers = dense(3 * self.board.cells, HIDDEN_WIDTH, HIDDEN_WIDTH, self.board.cells)
        return nn.Sequential(Planes(self.board, (1, -1, 0)), nn.Flatten(), layers)

    @property
    def games_per_round(self) -> int:
        return int(np.clip(CELLS_A_ROUND // self.board.cells, 8, 128))

    def move_to(self, board: Board) -> None:
        assert isinstance(self.model, LineNet)
        self.board = board
        self.replay = Replay(self.hyper.replay_capacity)
        self.model.lay_out(board)

    def move_values(self, views: Tensor) -> Tensor:
        """Score the moves. A dense network's errors are averaged out over the symmetries."""
        if isinstance(self.model, LineNet):
            return self._one_pass(views)
        symmetries = self.board.symmetries
        values = self._one_pass(views[:, symmetries.tolist()].flatten(0, 1))
        starts = self.board.cells * np.arange(len(symmetries))  # of each image's values in a row
        turned_back = starts[:, None] + np.argsort(symmetries)  # (symmetries, cells)
        return values.reshape(-1, symmetries.size)[:, turned_back.tolist()].mean(dim=1)

    def _one_pass(self, views: Tensor) -> Tensor:
        return torch.tanh(self.model(views) / 2)

    def predict(self, marks: Ints) -> Floats:
        return self.score_with(self._one_pass, marks)

    def openings(self, games: int) -> Ints:
        """(games,): how many random moves to start with, to meet what good play never reaches."""
        long = min(self.hyper.opening_limit, int(self.hyper.opening_fill * self.board.cells))
        is_long = self.rng.random(games) < self.hyper.long_openings
        limits = np.where(is_long, long, min(long, SHORT_OPENING))
        return np.asarray(self.rng.integers(limits))

    def opening_odds(self) -> Floats | None:
        if self.hyper.opening_spread is None:
            return None
        rows, cols = np.divmod(np.arange(self.board.cells), self.board.cols)
        # The middle of the openings is anywhere in the central half of the rows and columns.
        row, col = self.rng.uniform(0.25, 0.75, size=2) * [rows.max(), cols.max()]
        squares = (rows - row) ** 2 + (cols - col) ** 2
        return np.asarray(np.exp(-squares / (2 * self.hyper.opening_spread**2)))

    def epsilon(self, expected: Floats) -> float:
        return self.hyper.epsilon

    def train_round(self, count: int, progress: float) -> Games:
        mean_weight = self.hyper.mean_weight * self.draw_rate
        hyper = replace(self.hyper, discount=self.discount, mean_weight=mean_weight)
        lookahead = Lookahead(self.board, self.predict, hyper, self.rng)
        games = self.self_play(count, lookahead.targets)
        self.draw_rate = float(np.mean(games.winner == EMPTY))
        added = self._remember(*lookahead.examples(games))
        if isinstance(self.model, LineNet):
            rows = self.rng.integers(len(self.replay), size=REVIVAL_SAMPLE)
            self.model.revive(self.tensor(self.replay.columns["views"][rows]))
        rate = self.hyper.learning_rate * min(1, 0.02 + 2 * (1 - progress))
        for _ in range(self.hyper.replay_ratio * added // self.hyper.batch_size + 1):
            self.step(_loss, *self._batch(), rate)
        return games

    def _remember(self, marks: Ints, targets: Floats) -> int:
        """Add each distinct position to the replay buffer, and return how many there are."""
        views = own_view(marks, sides_to_move(marks))
        as_bytes = views.view(f"V{self.board.cells}")  # one item for each position
        _, distinct = np.unique(as_bytes, return_index=True)
        self.replay.add(views=views[distinct], targets=targets[distinct].astype(np.float16))
        return len(distinct)

    def _batch(self) -> tuple[Ints, Floats]:
        """Views and their targets, each (batch, cells), turned or reflected at random."""
        rows = self.rng.integers(len(self.replay), size=self.hyper.batch_size)
        turned = rows[:, None], self.random_symmetries(len(rows))
        return self.replay.columns["views"][turned], self.replay.columns["targets"][turned]


def _loss(outputs: Tensor, targets: Tensor) -> Tensor:
    """Cross-entropy, which unlike squared error keeps its slope near values of 1 and -1."""
    known = (~targets.isnan()).float()
    chances = (targets.nan_to_num() + 1) / 2
    return binary_cross_entropy_with_logits(outputs, chances, known, reduction="sum")
