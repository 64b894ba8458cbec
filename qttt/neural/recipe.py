"""What the three recipes share: a model, its optimiser, and ways to feed it positions."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cached_property
from itertools import pairwise
from typing import Any, ClassVar

import numpy as np
import torch
from torch import Tensor, nn

from qttt.arrays import Floats, Ints
from qttt.game.board import EMPTY, Board, sides_to_move
from qttt.game.rollout import Games
from qttt.neural.replay import Replay


class Recipe(ABC):
    """One way to learn by self-play. The loop in `training` plays the games and calls `learn`."""

    name: ClassVar[str]
    symmetric: ClassVar[bool] = True  # whether `score` is the same for a position's mirror images
    default_games: ClassVar[int]  # the length of a run on up to 9 cells, unless told otherwise
    games_per_round: int
    heavy = False  # whether the model is big enough to gain from threads and bfloat16

    def __init__(self, board: Board, device: torch.device, seed: int) -> None:
        self.board, self.device = board, device
        self.rng = np.random.default_rng(seed)
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(int(self.rng.integers(2**63)))
            self.model = self.build().to(device).eval()
        self.bf16 = False  # training turns this on where it pays; playing is always in float32
        self.replay = Replay(capacity=0)

    @abstractmethod
    def build(self) -> nn.Module:
        """A fresh model for `self.board`."""

    @abstractmethod
    def predict(self, marks: Ints) -> Floats:
        """(positions, cells): each move's value for the mover, -1 to 1; NaN at occupied cells."""

    @abstractmethod
    def random_share(self, expected: Floats) -> Floats | float:
        """How often self-play moves at random, given the best value in each position."""

    @abstractmethod
    def learn(self, games: Games, progress: float) -> None:
        """Update the model from one round. `progress` runs from 0 to 1 over the whole run."""

    def score(self, marks: Ints) -> Floats:
        """`predict`, with any extra care that is too slow for self-play."""
        return self.predict(marks)

    def openings(self, games: int) -> Ints:
        """(games,): how many random moves each self-play game starts with."""
        return np.zeros(games, dtype=np.int64)

    @cached_property
    def optimiser(self) -> torch.optim.Optimizer:
        return torch.optim.AdamW(self.model.parameters(), weight_decay=0.01, fused=True)

    def tensor(self, array: Any) -> Tensor:
        return torch.as_tensor(array, device=self.device, dtype=torch.float32)

    def forward(self, inputs: Ints) -> Tensor:
        with torch.autocast(self.device.type, torch.bfloat16, enabled=self.bf16):
            outputs: Tensor = self.model(self.tensor(inputs))
        return outputs.float()

    def evaluate(self, inputs: Ints) -> Floats:
        """The model's outputs for `inputs`, (positions, cells), in batches of bounded size."""
        on_cpu = self.device.type == "cpu" and self.heavy
        size = 32 * max(1, (500 if on_cpu else 20_000) // self.board.cells)  # to fit the cache
        # Kernels are compiled and kept for each batch size, so use only a few sizes.
        padded = np.pad(inputs, ((0, -len(inputs) % 32 if len(inputs) else 32), (0, 0)))
        with torch.inference_mode():
            parts = [self.forward(padded[at : at + size]) for at in range(0, len(padded), size)]
        return torch.cat(parts)[: len(inputs)].cpu().numpy()

    def step(self, loss_of: Callable[[Tensor], Tensor], inputs: Ints, rate: float) -> None:
        """One gradient step on the loss of the model's outputs."""
        for group in self.optimiser.param_groups:
            group["lr"] = rate
        self.model.train()
        self.optimiser.zero_grad()
        torch.autograd.backward(loss_of(self.forward(inputs)))
        self.optimiser.step()
        self.model.eval()

    def random_symmetries(self, count: int) -> Ints:
        """(count, cells): for `np.take_along_axis`, to turn each row of a batch at random."""
        return np.asarray(self.rng.choice(self.board.symmetries, count))


def own_view(marks: Ints, sides: Ints) -> Ints:
    """(positions, cells): 1 for the marks of each row's side, -1 for the opponent's, else 0."""
    own = marks == sides[:, None]
    return np.where(own, 1, np.where(marks == EMPTY, 0, -1)).astype(np.int8)


def after_moves(marks: Ints, rows: Ints, cells: Ints) -> Ints:
    """(moves, cells): the position that follows when `cells[i]` is played in `marks[rows[i]]`."""
    after = marks[rows]
    after[np.arange(len(rows)), cells] = sides_to_move(marks)[rows]
    return after


def score_candidates(marks: Ints, value_after: Callable[[Ints, Ints], Floats]) -> Floats:
    """Score all legal moves in one batch, by the positions they lead to and who moved there."""
    rows, cells = np.nonzero(marks == EMPTY)
    values = np.full(marks.shape, np.nan)
    values[rows, cells] = value_after(after_moves(marks, rows, cells), sides_to_move(marks)[rows])
    return values


class Planes(nn.Module):
    """Turns rows of 1, -1 and 0 into one picture plane for each of the given values."""

    def __init__(self, board: Board, values: tuple[int, ...]) -> None:
        super().__init__()
        self.shape, self.values = (-1, board.rows, board.cols, len(values)), values

    def forward(self, view: Tensor) -> Tensor:
        planes = torch.stack([view == value for value in self.values], dim=-1).to(view.dtype)
        return planes.view(self.shape).permute(0, 3, 1, 2)  # channels last, the fast layout


def dense(*widths: int) -> nn.Sequential:
    """Fully connected layers with ReLUs between them."""
    parts: list[nn.Module] = []
    for inputs, outputs in pairwise(widths):
        parts += [nn.Linear(inputs, outputs), nn.ReLU()]
    return nn.Sequential(*parts[:-1])
