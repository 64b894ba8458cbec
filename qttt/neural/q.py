"""`--net q`: the table's negamax rule, with a network in the table's place.

    Q[s][a] -> 1 for a win, 0 for a full board, else 0.9 * -max Q[s']

The network scores all the moves of a position in one pass: Q = tanh(output / 2).
"""

from functools import partial

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from qttt.arrays import Bools, Floats, Ints
from qttt.game.board import EMPTY, MAX_TABLE_CELLS, Board, sides_to_move
from qttt.game.rewards import DISCOUNT
from qttt.game.rollout import Games
from qttt.neural.line_net import LineNet
from qttt.neural.recipe import Planes, Recipe, after_moves, dense, own_view
from qttt.neural.replay import Replay

BATCH = 256
LEARNING_RATE = 4e-3  # for the first half of the run; then it falls to almost 0
FAVOURITES, OTHERS = 3, 3  # on a big board, how many of a position's moves get a target
# On a board too big for a table, the weight of the mean reply beside the best one. Without it a
# well-trained network sees that every sound move draws, and stops setting traps.
SLIPS = 0.25


class Q(Recipe):
    name = "q"
    default_games = 80_000

    def __init__(self, board: Board, device: torch.device, seed: int) -> None:
        self.heavy = board.cells > 9
        super().__init__(board, device, seed)
        self.games_per_round = int(np.clip(90_000 // board.cells**2, 2, 128))
        self.replay = Replay(50_000 if self.heavy else 5_000)
        self.reuse = 4 if self.heavy else 8  # examples trained on for each position labelled

    def build(self) -> nn.Module:
        if self.heavy:
            return LineNet(self.board)
        layers = dense(3 * self.board.cells, 128, 128, self.board.cells)
        return nn.Sequential(Planes(self.board, (1, -1, 0)), nn.Flatten(), layers)

    def predict(self, marks: Ints) -> Floats:
        outputs = self.evaluate(own_view(marks, sides_to_move(marks)))
        return np.where(marks == EMPTY, np.tanh(outputs / 2), np.nan)

    def score(self, marks: Ints) -> Floats:
        """The mean over the position's symmetries, which evens out the small network's errors."""
        symmetries = self.board.symmetries[: 1 if self.heavy else None]
        images = marks[:, symmetries]  # (positions, symmetries, cells)
        values = self.predict(images.reshape(-1, self.board.cells)).reshape(images.shape)
        turned_back = np.take_along_axis(values, np.argsort(symmetries)[None], axis=2)
        return np.asarray(turned_back.mean(axis=1, dtype=float))

    def openings(self, games: int) -> Ints:
        """Random openings show it the positions that good play never reaches."""
        cells = self.board.cells
        return self.rng.integers(2 * cells // 3 if self.heavy else cells, size=games)

    def random_share(self, expected: Floats) -> float:
        return 0.1

    def targets(self, marks: Ints) -> Floats:
        """(positions, cells): the rule's value for the moves looked at, NaN for the rest."""
        legal = marks == EMPTY
        wins = self.board.winning_moves(marks, sides_to_move(marks))
        fills = legal & (legal.sum(axis=1, keepdims=True) == 1)
        targets = np.select([wins, fills], [1.0, 0.0], np.nan)
        rows, cells = np.nonzero(self._looked_at(marks) & ~wins & ~fills)
        replies = self.predict(after_moves(marks, rows, cells))
        slips = SLIPS if self.board.cells > MAX_TABLE_CELLS else 0
        next_best = (1 - slips) * np.nanmax(replies, axis=1) + slips * np.nanmean(replies, axis=1)
        targets[rows, cells] = DISCOUNT * -next_best
        return targets

    def learn(self, games: Games, progress: float) -> None:
        marks, _ = games.positions()
        marks = np.vstack([np.zeros_like(marks[:1]), marks[self.board.in_play(marks)]])
        marks = np.unique(marks, axis=0)
        views = own_view(marks, sides_to_move(marks))
        self.replay.add(views=views, targets=self.targets(marks).astype(np.float16))
        rate = LEARNING_RATE * min(1, 0.02 + 2 * (1 - progress))
        for _ in range(self.reuse * len(marks) // BATCH + 1):
            rows = self.rng.integers(len(self.replay), size=BATCH)
            turn = self.random_symmetries(BATCH)
            views, targets = (
                np.take_along_axis(self.replay.columns[name][rows], turn, axis=1)
                for name in ("views", "targets")
            )
            self.step(partial(_loss, targets=self.tensor(targets)), views, rate)

    def _looked_at(self, marks: Ints) -> Bools:
        """(positions, cells): the moves to make targets for.

        Each target costs a pass through the network. On a big board, a few favourites and a few
        random moves of many positions teach more than every move of a few.
        """
        legal: Bools = marks == EMPTY
        if self.heavy:
            priority = np.where(legal, self.rng.random(marks.shape), -1)
            np.put_along_axis(priority, np.argsort(-self.predict(marks))[:, :FAVOURITES], 1, axis=1)
            np.put_along_axis(legal, np.argsort(-priority)[:, FAVOURITES + OTHERS :], False, axis=1)
        return legal


def _loss(outputs: Tensor, targets: Tensor) -> Tensor:
    """Cross-entropy, which unlike squared error keeps its slope near values of 1 and -1."""
    known = (~targets.isnan()).float()
    chances = (targets.nan_to_num() + 1) / 2
    return binary_cross_entropy_with_logits(outputs, chances, known, reduction="sum") / known.sum()
