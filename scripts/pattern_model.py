"""The pattern table in torch, to be fitted.

A small network makes each row from the pattern's cells and the counts in its five windows, so
that a rare pattern gets a sensible row.
"""

import numpy as np
import torch
from pattern_look_ups import Scores, Total, rows_of_cells
from torch import Tensor, nn
from torch.nn.functional import one_hot

from qttt.five import patterns
from qttt.five.patterns import FEATURES, HIDDEN, UNIT, WALL, Table
from qttt.game.board import EMPTY, O, X

ROW_HIDDEN = 64
SUM_SCALE = 1 / 8  # brings the sum of the features over a board to about 1
LARGEST_ROW = 31  # so that the sum of four fits 16 bits
VALUE_WEIGHT = 4  # of its squared error, beside the cross-entropy of the moves


class Model(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        digits = torch.tensor(patterns.patterns()).long()
        self.inputs, self.has_stone = _described(digits), ((digits == X) | (digits == O)).any(dim=1)
        self.maker = _dense(self.inputs.shape[1], ROW_HIDDEN, FEATURES)
        self.own = nn.Parameter(torch.zeros(len(digits), FEATURES))  # what is special to each row
        self.head = _dense(FEATURES, HIDDEN, FEATURES + 1)

    def rows(self) -> Tensor:
        """A row with no stone is never above 0, so a cell with none in sight has no features."""
        rows = (self.maker(self.inputs) + self.own).clamp(-LARGEST_ROW, LARGEST_ROW)
        return torch.where(self.has_stone[:, None], rows, -rows.abs())

    def loss(self, examples: np.ndarray) -> tuple[Tensor, Tensor]:
        """Return the squared error of the values, and the cross-entropy of the moves."""
        marks = np.ascontiguousarray(examples["marks"])
        rows, numbers = self.rows(), rows_of_cells(marks)
        outputs = self.head(SUM_SCALE * Total.apply(rows, numbers))
        scores = Scores.apply(rows, numbers, outputs[:, :-1].contiguous())
        chances = scores.masked_fill(torch.tensor(marks != EMPTY), -1e4).log_softmax(dim=1)
        target = {name: torch.tensor(examples[name].copy()) for name in examples.dtype.names}
        error = (outputs[:, -1].tanh() - target["value"]).square()
        entropy = -(target["shares"] * chances.gather(1, target["cells"].long())).sum(dim=1)
        return error.mean(), entropy.mean()

    @torch.no_grad()
    def table(self) -> Table:
        table = {"rows": (UNIT * self.rows()).round().short().numpy()}
        for name, layer, scale in zip("123", self.head[::2], (SUM_SCALE, 1, 1), strict=True):
            table[f"{name}.weight"] = (scale * layer.weight.T).numpy().copy()
            table[f"{name}.bias"] = layer.bias.numpy().copy()
        return table


def _dense(inputs: int, hidden: int, outputs: int) -> nn.Sequential:
    first, second = nn.Linear(inputs, hidden), nn.Linear(hidden, hidden)
    return nn.Sequential(first, nn.ReLU(), second, nn.ReLU(), nn.Linear(hidden, outputs))


def _described(digits: Tensor) -> Tensor:
    """(rows, inputs): the same for a pattern and its mirror image."""
    cells, windows = one_hot(digits, WALL + 1), digits.unfold(1, 4, 1)  # five, of four neighbours
    parts = [(cells[:, :4] + cells[:, 4:].flip(1)).flatten(1)]
    for side in (X, O):
        is_open = ((windows == side) | (windows == EMPTY)).all(dim=2)
        counts = one_hot((windows == side).sum(dim=2), 5) * is_open[..., None]  # (rows, windows, 5)
        parts.append((counts + counts.flip(1))[:, :3].flatten(1))
        parts += [(counts.sum(dim=1) >= least) for least in (1, 2, 3)]
    return torch.cat([part.float() for part in parts], dim=1)
