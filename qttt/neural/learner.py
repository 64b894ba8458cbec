"""What the three kinds of network share: a model, its optimiser, and ways to feed it positions."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cached_property
from math import ceil
from typing import Any, ClassVar

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from qttt.arrays import Floats, Ints, keep_freed_memory
from qttt.game.board import EMPTY, Board, own_view, sides_to_move
from qttt.game.rewards import DISCOUNT
from qttt.game.rollout import Games, pick_any, play_games
from qttt.neural.layers import orthogonal_step
from qttt.table.values import top_valued

Loss = Callable[[Tensor, Tensor], Tensor]  # from outputs and targets, the sum of the errors
# The cells, over all its positions, that go through a model together: on a CPU, few enough for the
# features to stay in the cache.
CELLS_A_BATCH = 8_192
CELLS_A_GPU_BATCH = 640_000
# Convolutions are compiled and kept for each batch size, so their sizes are multiples of this.
BATCH_MULTIPLE = 32


class Learner(ABC):
    """One way to learn by self-play. The loop in `training` calls `train_round`."""

    name: ClassVar[str]
    symmetric: ClassVar[bool] = True  # whether `score` is the same for a position's mirror images
    default_games: ClassVar[int]  # the length of a run on a tiny board, unless told otherwise
    is_large: ClassVar[bool] = False  # enough to gain from threads and from bfloat16
    discount = DISCOUNT  # for each move, in training and in a search
    fits_any_size = False  # whether `move_to` works

    def __init__(self, board: Board, device: torch.device, seed: int) -> None:
        keep_freed_memory()
        self.board = board
        self.device = device
        self._built_for = board  # which `move_to` leaves alone
        self.rng = np.random.default_rng(seed)
        # Build on the CPU and seed that generator alone: `torch.manual_seed` would seed GPUs too.
        with torch.random.fork_rng(devices=[]), torch.device("cpu"):
            torch.default_generator.manual_seed(int(self.rng.integers(2**63)))
            self.model = self.build().to(device).eval()
        self.replay = Replay(capacity=0)
        self.draw_rate = 0.0  # in the latest round, for a learner that goes by it
        self.matrices: list[Tensor] = []  # the weights that take orthogonal steps, not AdamW's
        self.bf16 = False  # training turns it on where it pays; playing never uses it

    @abstractmethod
    def build(self) -> nn.Module:
        """A fresh model for `self.board`."""

    @property
    @abstractmethod
    def games_per_round(self) -> int:
        """How many games are played between two updates."""

    @abstractmethod
    def move_values(self, views: Tensor) -> Tensor:
        """(positions, cells): each move's value for the mover, from -1 to 1.

        `views` are as `own_view` gives them. This is in torch alone, so that it can be exported.
        """

    @abstractmethod
    def epsilon(self, expected: Floats) -> Floats | float:
        """How often self-play moves at random, given the best value in each position."""

    @abstractmethod
    def train_round(self, count: int, progress: float) -> Games:
        """Play `count` games and learn from them. `progress` runs from 0 to 1 over the run."""

    def score(self, marks: Ints) -> Floats:
        """(positions, cells): `move_values`, with NaN at occupied cells."""
        return self.score_with(self.move_values, marks)

    def score_with(self, function: Callable[[Tensor], Tensor], marks: Ints) -> Floats:
        values = self.evaluate(function, own_view(marks, sides_to_move(marks)))
        return np.where(marks == EMPTY, values.astype(float), np.nan)

    def self_play(self, count: int, score: Callable[[Ints], Floats]) -> Games:
        """Games in which both sides are epsilon-greedy by `score`."""

        def move(marks: Ints) -> Ints:
            values = score(marks)
            explores = self.rng.random(len(marks)) < self.epsilon(np.nanmax(values, axis=1))
            allowed = np.where(explores[:, None], marks == EMPTY, top_valued(values))
            return pick_any(allowed, self.rng)

        openings = self.openings(count)
        odds = self.opening_odds()
        return play_games(self.board, move, move, openings, self.rng, odds)

    def openings(self, games: int) -> Ints:
        """(games,): how many random moves each self-play game starts with."""
        return np.zeros(games, dtype=np.int64)

    def opening_odds(self) -> Floats | None:
        """(cells,): how likely each cell is for those moves; None if all are alike."""
        return None

    def move_to(self, board: Board) -> None:
        """Play and learn on a board of another size, with the same weights."""
        raise NotImplementedError

    def copy(self, board: Board, device: torch.device | None = None) -> "Learner":
        """The same weights, to play with. `board` is its own, unless it fits any size."""
        twin = type(self)(self._built_for, device or self.device, seed=0)
        twin.model.load_state_dict(self.model.state_dict())
        twin.discount = self.discount
        if board != twin.board:
            twin.move_to(board)
        return twin

    @cached_property
    def optimiser(self) -> torch.optim.Optimizer:
        return torch.optim.AdamW(self.model.parameters(), weight_decay=0.01, fused=True)

    @cached_property
    def momentum(self) -> Tensor:
        return torch.zeros_like(torch.stack(self.matrices))

    def tensor(self, array: Any) -> Tensor:
        return torch.as_tensor(array, device=self.device, dtype=torch.float32)

    def evaluate(self, function: Callable[[Tensor], Tensor], inputs: Ints) -> Floats:
        """`function` of `inputs`, (positions, cells), in batches of bounded size."""
        count = max(1, len(inputs))  # even with no inputs, the outputs need their shape
        padded = np.zeros((self._round_up(count), self.board.cells), dtype=np.int8)
        padded[: len(inputs)] = inputs
        cells = CELLS_A_BATCH if self.device.type == "cpu" else CELLS_A_GPU_BATCH
        size = self._round_up(cells // self.board.cells)
        with torch.inference_mode():
            batches = (padded[start : start + size] for start in range(0, len(padded), size))
            outputs = torch.cat([self._apply(function, batch) for batch in batches])
        return outputs.cpu().numpy()[: len(inputs)]

    def step(self, loss: Loss, inputs: Ints, targets: Floats, rate: float) -> None:
        """One gradient step on the mean loss over the targets that are not NaN."""
        weights = list(self.model.parameters())
        error = loss(self._apply(self.model, inputs), self.tensor(targets))
        known = int(np.count_nonzero(~np.isnan(targets)))
        gradients = torch.autograd.grad(error / known, weights)
        for weight, gradient in zip(weights, gradients, strict=True):
            # The fused step needs each gradient laid out in memory as its weight is.
            weight.grad = torch.empty_like(weight).copy_(gradient)
        if self.matrices:
            orthogonal_step(self.matrices, self.momentum, rate)
        for group in self.optimiser.param_groups:
            group["lr"] = rate
        self.optimiser.step()

    def random_symmetries(self, count: int) -> Ints:
        """(count, cells): for `np.take_along_axis`, to turn each row of a batch at random."""
        return np.asarray(self.rng.choice(self.board.symmetries, count))

    def _apply(self, function: Callable[[Tensor], Tensor], inputs: Ints) -> Tensor:
        with torch.autocast(self.device.type, torch.bfloat16, enabled=self.bf16):
            return function(self.tensor(inputs)).float()

    def _round_up(self, count: int) -> int:
        if not self.is_large:
            return count
        return ceil(count / BATCH_MULTIPLE) * BATCH_MULTIPLE


class Replay:
    """A replay buffer. Once it is full, each new example takes the place of the oldest."""

    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self.added = 0  # examples ever added
        self.columns: dict[str, NDArray[Any]] = {}  # each (capacity, ...)

    def __len__(self) -> int:
        return min(self.added, self.capacity)

    def next_rows(self, count: int) -> Ints:
        """The rows that the next `count` examples will take."""
        return (self.added + np.arange(count)) % self.capacity

    def add(self, **examples: NDArray[Any]) -> None:
        """Add examples, given as an array for each column."""
        any_column = next(iter(examples.values()))
        rows = self.next_rows(len(any_column))
        for name, array in examples.items():
            if name not in self.columns:
                self.columns[name] = np.zeros((self.capacity, *array.shape[1:]), array.dtype)
            self.columns[name][rows] = array
        self.added += len(rows)

    def restore(self, added: int, columns: dict[str, NDArray[Any]]) -> None:
        """Take back the first `len(self)` rows of each column, as a checkpoint holds them."""
        if columns:
            self.add(**columns)
        self.added = added
