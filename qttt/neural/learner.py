"""What the three kinds of network share: a model, its optimiser, and ways to feed it positions."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from functools import cached_property
from itertools import pairwise
from math import ceil
from typing import Any, ClassVar, Literal

import numpy as np
import torch
from torch import Tensor, nn

from qttt.arrays import Floats, Ints
from qttt.game.board import EMPTY, Board, sides_to_move
from qttt.game.rollout import Games
from qttt.neural.orthogonal import orthogonal_step
from qttt.neural.replay import Replay

Loss = Callable[[Tensor, Tensor], Tensor]  # from outputs and targets, the sum of the errors
# How a model uses several cores: not at all, within each of torch's operations, or by giving
# each core its own parts of a batch.
Cores = Literal["one", "operations", "parts"]


class Learner(ABC):
    """One way to learn by self-play. The loop in `training` plays the games and calls `learn`."""

    name: ClassVar[str]
    symmetric: ClassVar[bool] = True  # whether `score` is the same for a position's mirror images
    default_games: ClassVar[int]  # the length of a run on a tiny board, unless told otherwise
    cores: Cores = "one"
    fits_any_size = False  # whether `move_to` works

    def __init__(self, board: Board, device: torch.device, seed: int) -> None:
        self.board, self.device = board, device
        self.rng = np.random.default_rng(seed)
        # Build on the CPU and seed that generator alone: `torch.manual_seed` would seed GPUs too.
        with torch.random.fork_rng(devices=[]), torch.device("cpu"):
            torch.default_generator.manual_seed(int(self.rng.integers(2**63)))
            self.model = self.build().to(device).eval()
        self.replay = Replay(capacity=0)
        self.matrices: list[Tensor] = []  # the weights that take orthogonal steps, not AdamW's
        # Training changes these two where it pays. Playing is always in float32.
        self.bf16 = False
        self.map: Callable[..., Iterable[Any]] = map

    @abstractmethod
    def build(self) -> nn.Module:
        """A fresh model for `self.board`."""

    @property
    @abstractmethod
    def games_per_round(self) -> int:
        """How many games are played between two calls of `learn`."""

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

    @property
    def passes(self) -> int:
        """Through the model, to score one position: by default, one for each move."""
        return self.board.cells

    def openings(self, games: int) -> Ints:
        """(games,): how many random moves each self-play game starts with."""
        return np.zeros(games, dtype=np.int64)

    def opening_odds(self) -> Floats | None:
        """(cells,): how likely each cell is for those moves; None if all are alike."""
        return None

    def move_to(self, board: Board) -> None:
        """Play and learn on a board of another size, with the same weights."""
        raise NotImplementedError

    @cached_property
    def optimiser(self) -> torch.optim.Optimizer:
        return torch.optim.AdamW(self.model.parameters(), weight_decay=0.01, fused=True)

    @cached_property
    def momentum(self) -> Tensor:
        return torch.zeros_like(torch.stack(self.matrices))

    def tensor(self, array: Any) -> Tensor:
        return torch.as_tensor(array, device=self.device, dtype=torch.float32)

    def forward(self, inputs: Ints) -> Tensor:
        with torch.autocast(self.device.type, torch.bfloat16, enabled=self.bf16):
            outputs: Tensor = self.model(self.tensor(inputs))
        return outputs.float()

    def evaluate(self, inputs: Ints) -> Floats:
        """The model's outputs for `inputs`, (positions, cells), in parts of bounded size."""
        # Convolutions are compiled and kept for each batch size, so give them only a few sizes.
        spare = -len(inputs) % 32 if self.cores == "operations" else 0
        padded = np.pad(inputs, ((0, spare), (0, 0))) if spare else inputs
        if not len(inputs):
            padded = np.zeros((1, self.board.cells), dtype=np.int8)

        def outputs(part: slice) -> Floats:
            with torch.inference_mode():
                return self.forward(padded[part]).cpu().numpy()

        return np.concatenate(list(self.map(outputs, self._parts(len(padded)))))[: len(inputs)]

    def step(self, loss: Loss, inputs: Ints, targets: Floats, rate: float) -> None:
        """One gradient step on the mean loss over the targets that are not NaN."""
        weights, count = list(self.model.parameters()), int((targets == targets).sum())

        def gradients(part: slice) -> tuple[Tensor, ...]:
            error = loss(self.forward(inputs[part]), self.tensor(targets[part]))
            return torch.autograd.grad(error / count, weights)

        parts = self._parts(len(inputs)) if self.cores == "parts" else [slice(None)]
        for weight, *shares in zip(weights, *self.map(gradients, parts), strict=True):
            weight.grad = torch.empty_like(weight).copy_(sum(shares[1:], shares[0]))
        if self.matrices:
            orthogonal_step(self.matrices, self.momentum, rate)
        for group in self.optimiser.param_groups:
            group["lr"] = rate
        self.optimiser.step()

    def random_symmetries(self, count: int) -> Ints:
        """(count, cells): for `np.take_along_axis`, to turn each row of a batch at random."""
        return np.asarray(self.rng.choice(self.board.symmetries, count))

    def _parts(self, count: int) -> list[slice]:
        """On a CPU, a big model's parts are small enough to stay in the cache."""
        cells, cores = self.board.cells, self.cores if self.device.type == "cpu" else "one"
        if cores == "parts":  # equal parts keep all the cores busy
            size = ceil(count / max(ceil(count / max(32, 4_096 // cells)), 1 + (count >= 48)))
        else:
            size = 32 * max(1, (500 if cores == "operations" else 20_000) // cells)
        return [slice(start, start + size) for start in range(0, count, size)]


def image_layout(device: torch.device) -> torch.memory_format:
    """Channels last is the fast one, but torch's Apple GPU back end is reported to misread it."""
    return torch.contiguous_format if device.type == "mps" else torch.channels_last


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
        images = planes.view(self.shape).permute(0, 3, 1, 2)  # channels last
        return images if image_layout(view.device) == torch.channels_last else images.contiguous()


def dense(*widths: int) -> nn.Sequential:
    """Fully connected layers with ReLUs between them."""
    parts: list[nn.Module] = []
    for inputs, outputs in pairwise(widths):
        parts += [nn.Linear(inputs, outputs), nn.ReLU()]
    return nn.Sequential(*parts[:-1])
