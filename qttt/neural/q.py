"""`--net q`: the table's negamax rule, with a network in the table's place.

    Q[s][a] -> 1 for a win, 0 for a full board, else 0.9 * -max Q[s']

The network scores all the moves of a position in one pass: Q = tanh(output / 2).
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from qttt.arrays import Bools, Floats, Ints
from qttt.game.board import EMPTY, Board, O, X, sides_to_move
from qttt.game.rewards import DISCOUNT
from qttt.game.rollout import Games
from qttt.neural.forced import OPEN, follow_forced
from qttt.neural.learner import Cores, Learner, Planes, after_moves, dense, own_view
from qttt.neural.line_net import LineNet
from qttt.neural.replay import Replay

LEARNING_RATE = 4e-3  # for the first half of the run; then it falls to almost 0
FAVOURITES = 3  # of the moves that get a target, those that the network likes best
SHORT_OPENING = 6  # random moves that a game starts with: fewer than this
REVIVAL_SAMPLE = 128  # positions that must all leave a unit silent for it to count as dead
ENDINGS = np.array([np.nan, 0, 1, -DISCOUNT])  # the value of OPEN, FULL, WINS and LOSES


@dataclass(frozen=True)
class Hyper:
    """The hyper-parameters that depend on the board."""

    model: Callable[[Board], nn.Module]
    cores: Cores
    remembered: int  # positions in the replay store
    reuse: int  # examples trained on for each position played
    batch: int
    # The moves of a position that get a target. Each costs a pass through the network, and on a
    # big board a few moves of many positions teach more than every move of a few.
    looked_at: int
    random_share: float  # of the moves of self-play
    long_openings: float  # the share of games whose random opening may be long ...
    longest_opening: Callable[[Board], int]  # ... which is fewer moves than this
    # How many cells from the centre an opening tends to lie; None for anywhere. Marks that are
    # scattered over a big board never meet, and teach little.
    opening_spread: float | None
    # The weight of the mean reply beside the best one, were all of self-play drawn. Without it a
    # well-trained network sees that every sound move draws, and stops setting traps.
    slips: float
    images: int  # how many of a position's symmetries a score is the mean of


def _dense_net(board: Board) -> nn.Module:
    layers = dense(3 * board.cells, 128, 128, board.cells)
    return nn.Sequential(Planes(board, (1, -1, 0)), nn.Flatten(), layers)


# For tiny boards, where the aim is the right move in every position.
DENSE = Hyper(
    model=_dense_net,
    cores="one",
    remembered=5_000,
    reuse=8,
    batch=256,
    looked_at=9,
    random_share=0.1,
    long_openings=1,
    longest_opening=lambda board: board.cells,
    opening_spread=None,
    slips=0,
    images=8,
)
# For the others, where the aim is strength. The line network is symmetric by construction.
LINES = Hyper(
    model=LineNet,
    cores="parts",
    remembered=20_000,
    reuse=2,
    batch=64,
    looked_at=6,
    random_share=0.05,
    long_openings=0.6,
    longest_opening=lambda board: min(16, 2 * board.cells // 3),
    opening_spread=2.2,
    slips=0.1,
    images=1,
)
# The same on a cramped board, where only a slip or a long random opening leads to a win.
CRAMPED = replace(
    LINES,
    long_openings=1,
    longest_opening=lambda board: 5 * board.cells // 6,
    opening_spread=None,
    slips=0.4,
)


class Q(Learner):
    name = "q"
    default_games = 80_000

    def __init__(self, board: Board, device: torch.device, seed: int) -> None:
        self.hyper = DENSE if board.is_tiny else CRAMPED if board.is_cramped else LINES
        super().__init__(board, device, seed)
        self.cores, self.replay = self.hyper.cores, Replay(self.hyper.remembered)
        if isinstance(self.model, LineNet):
            self.fits_any_size, self.matrices = True, self.model.matrices()

    def build(self) -> nn.Module:
        return self.hyper.model(self.board)

    @property
    def games_per_round(self) -> int:
        return int(np.clip(2_304 // self.board.cells, 8, 128))

    @property
    def passes(self) -> int:
        return 1

    def move_to(self, board: Board) -> None:
        assert isinstance(self.model, LineNet)
        self.board, self.replay = board, Replay(self.hyper.remembered)
        self.model.lay_out(board)

    def predict(self, marks: Ints) -> Floats:
        outputs = self.evaluate(own_view(marks, sides_to_move(marks)))
        return np.where(marks == EMPTY, np.tanh(outputs / 2), np.nan)

    def score(self, marks: Ints) -> Floats:
        """The mean over the position's symmetries, which evens out the dense network's errors."""
        symmetries = self.board.symmetries[: self.hyper.images]
        images = marks[:, symmetries]  # (positions, symmetries, cells)
        values = self.predict(images.reshape(-1, self.board.cells)).reshape(images.shape)
        turned_back = np.take_along_axis(values, np.argsort(symmetries)[None], axis=2)
        return np.asarray(turned_back.mean(axis=1, dtype=float))

    def openings(self, games: int) -> Ints:
        """Random openings show it the positions that good play never reaches."""
        long = self.hyper.longest_opening(self.board)
        is_long = self.rng.random(games) < self.hyper.long_openings
        return np.asarray(self.rng.integers(np.where(is_long, long, min(long, SHORT_OPENING))))

    def opening_odds(self) -> Floats | None:
        if self.hyper.opening_spread is None:
            return None
        rows, cols = np.divmod(np.arange(self.board.cells), self.board.cols)
        squares = (rows - rows.mean()) ** 2 + (cols - cols.mean()) ** 2  # from the centre
        return np.asarray(np.exp(-squares / (2 * self.hyper.opening_spread**2)))

    def random_share(self, expected: Floats) -> float:
        return self.hyper.random_share

    def learn(self, games: Games, progress: float) -> None:
        marks, played = games.decisions()
        slips = self.hyper.slips * float(np.mean(games.winner == EMPTY))
        targets = self.targets(marks, played, slips).astype(np.float16)
        views = own_view(marks, sides_to_move(marks))
        distinct = np.unique(views.view(f"V{self.board.cells}"), return_index=True)[1]
        self.replay.add(views=views[distinct], targets=targets[distinct])
        if isinstance(self.model, LineNet):
            rows = self.rng.integers(len(self.replay), size=REVIVAL_SAMPLE)
            self.model.revive(self.tensor(self.replay.columns["views"][rows]))
        rate, batch = LEARNING_RATE * min(1, 0.02 + 2 * (1 - progress)), self.hyper.batch
        for _ in range(self.hyper.reuse * len(distinct) // batch + 1):
            rows, turn = (
                self.rng.integers(len(self.replay), size=batch),
                self.random_symmetries(batch),
            )
            views, targets = (
                np.take_along_axis(self.replay.columns[name][rows], turn, axis=1)
                for name in ("views", "targets")
            )
            self.step(_loss, views, targets, rate)

    def targets(self, marks: Ints, played: Ints, slips: float) -> Floats:
        """(positions, cells): the rule's value for the moves looked at, NaN for the rest.

        `marks` are the positions of whole games in order, and `played` the cell played in each.
        Two short searches sharpen max Q[s']. Forced replies are played out first. And the move
        that the game took gets its value from the next position's own targets, last move first.
        """

        def worth(replies: Floats) -> Floats:
            best = np.fmax.reduce(replies, axis=1)
            return np.asarray((1 - slips) * best + slips * np.nanmean(replies, axis=1))

        values, sides = self.predict(marks), sides_to_move(marks)
        wins = self.board.winning_moves(marks, sides)
        targets = np.where(wins, 1.0, np.nan)
        rows, cells = np.nonzero(self._looked_at(marks, values, played) & ~wins)
        line = follow_forced(self.board, after_moves(marks, rows, cells))
        taken = (cells == played[rows]) & (line.blocks == 0) & (line.end == OPEN)
        ends, asked = ENDINGS[line.end], (line.end == OPEN) & ~taken
        ends[asked] = worth(self.predict(line.marks[asked]))
        targets[rows, cells] = (-DISCOUNT) ** (1 + line.blocks) * ends
        depths = np.count_nonzero(marks[rows[taken]], axis=1)
        for depth in np.unique(depths)[::-1]:
            at = rows[taken][depths == depth]
            replies = np.where(np.isnan(targets[at + 1]), values[at + 1], targets[at + 1])
            targets[at, played[at]] = DISCOUNT * -worth(replies)
        return targets

    def _looked_at(self, marks: Ints, values: Floats, played: Ints) -> Bools:
        """(positions, cells): the move played, any block, the favourites, and random others."""
        legal: Bools = marks == EMPTY
        priority = np.where(legal, self.rng.random(marks.shape), -1)
        np.put_along_axis(priority, np.argsort(-values)[:, :FAVOURITES], 1, axis=1)
        priority[self.board.winning_moves(marks, X + O - sides_to_move(marks))] = 2
        priority[np.arange(len(marks)), played] = 3
        np.put_along_axis(legal, np.argsort(-priority)[:, self.hyper.looked_at :], False, axis=1)
        return legal


def _loss(outputs: Tensor, targets: Tensor) -> Tensor:
    """Cross-entropy, which unlike squared error keeps its slope near values of 1 and -1."""
    known, chances = (~targets.isnan()).float(), (targets.nan_to_num() + 1) / 2
    return binary_cross_entropy_with_logits(outputs, chances, known, reduction="sum")
