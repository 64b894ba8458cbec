"""The q network for boards of more than 9 cells.

It is a convolution whose neighbourhoods are the board's lines instead of squares. The rules say
which cells make a line; what any pattern on a line is worth has to be learned. All lines share
their weights, so the network treats rotations and reflections alike by construction, and the
same weights fit every board with the same win length.

Features are (cells or lines, positions, channels), so that a sum over a line adds long rows.
This is for training; `five/line_net.py` plays with the same weights.
"""

import torch
from torch import Tensor, nn
from torch.nn.functional import linear

from qttt.five.line_net import EXCHANGES, LINES_SHARE
from qttt.game.board import Board
from qttt.neural.layers import Incidence, maximum

CHANNELS = 32


class Exchange(nn.Module):
    """Each line sums its cells. Then each cell sums its lines, and sees the maximum of all."""

    def __init__(self, win: int) -> None:
        super().__init__()
        self.win = float(win)  # before 2.13, torch cannot export a weight divided by an int
        self.to_line = nn.Linear(CHANNELS, CHANNELS)
        self.from_lines = nn.Linear(CHANNELS, CHANNELS)
        self.from_board = nn.Linear(CHANNELS, CHANNELS)
        self.from_self = nn.Linear(CHANNELS, CHANNELS)
        self.out = nn.Linear(CHANNELS, CHANNELS)

    def forward(self, cells: Tensor, incidence: Incidence) -> Tensor:
        lines = self._line_inputs(cells, incidence).relu_()
        hidden = self._hidden_inputs(cells, lines.view(-1, *cells.shape[1:]), incidence).relu_()
        updated = cells.flatten(0, 1) + self.out.bias
        updated.addmm_(hidden, self.out.weight.T)  # in all, cells + self.out(hidden)
        return updated.view_as(cells)

    def revive(self, cells: Tensor, incidence: Incidence) -> None:
        lines = self._line_inputs(cells, incidence).view(-1, *cells.shape[1:])
        _revive(lines.flatten(0, 1), [self.to_line], [self.from_lines, self.from_board])
        hidden = self._hidden_inputs(cells, lines.relu(), incidence)
        _revive(hidden, [self.from_self, self.from_lines, self.from_board], [self.out])

    def _line_inputs(self, cells: Tensor, incidence: Incidence) -> Tensor:
        """(lines, positions * channels). Cells are fewer, so they are weighted before the sum."""
        messages = linear(cells, self.to_line.weight, self.to_line.bias / self.win)
        return incidence.sum_by_line(messages.flatten(1))

    def _hidden_inputs(self, cells: Tensor, lines: Tensor, incidence: Incidence) -> Tensor:
        """(cells * positions, channels)."""
        sums = incidence.sum_by_cell(lines.flatten(1)).view(-1, CHANNELS)
        bias = self.from_board.bias + self.from_self.bias + self.from_lines.bias
        shared = linear(maximum(lines), self.from_board.weight, bias)  # (positions, channels)
        hidden = shared.repeat(len(cells), 1)
        hidden.addmm_(cells.flatten(0, 1), self.from_self.weight.T)
        return hidden.addmm_(sums, self.from_lines.weight.T, alpha=LINES_SHARE)


def _revive(inputs: Tensor, incoming: list[nn.Linear], outgoing: list[nn.Linear]) -> None:
    """Make each unit that `inputs` leave at 0 active again, with no effect on the next layer yet.

    Its inputs are first scaled down to at most 1 on average. A revived unit then stays small;
    otherwise large units kill those after them, which come back larger still.
    """
    highest = inputs.amax(dim=0)
    mean = inputs.mean(dim=0)
    dead = highest <= 0
    scale = 1 / mean[dead].abs().clamp(min=1)
    for layer in incoming:
        layer.weight[dead] *= scale[:, None]
        layer.bias[dead] *= scale
    incoming[0].bias[dead] -= scale * ((highest + mean) / 2)[dead]
    for layer in outgoing:
        layer.weight[:, dead] = 0


class LineNet(nn.Module):
    def __init__(self, board: Board) -> None:
        super().__init__()
        self.embed = nn.Linear(3, CHANNELS)
        self.exchanges = nn.ModuleList(Exchange(board.win) for _ in range(EXCHANGES))
        self.head = nn.Linear(CHANNELS, 1)
        self.lay_out(board)
        self._start_well(board.win)

    @torch.no_grad()
    def _start_well(self, win: int) -> None:
        """Set starting weights from which units soon tell full lines from others.

        From torch's usual start that takes hundreds of steps. So the first lines' thresholds are
        spread over the upper half of what a line can sum to, and each exchange starts by changing
        little.
        """
        self.embed.weight.mul_(3)
        first = self.get_submodule("exchanges.0.to_line")
        assert isinstance(first, nn.Linear)
        low, high = (win * linear(self.embed(torch.eye(3)), first.weight)).aminmax(dim=0)
        first.bias.copy_((high - low) * (0.1 + 0.4 * torch.rand(CHANNELS)) - high)
        for name, weights in self.named_parameters():
            if ".out." in name:
                weights.mul_(0.2 if name.endswith("weight") else 0)

    def matrices(self) -> list[Tensor]:
        return [weights for weights in self.exchanges.parameters() if weights.dim() == 2]

    def lay_out(self, board: Board) -> None:
        """Play on `board` from now on, with the same weights."""
        self.incidence = Incidence(board).to(self.head.weight.device)

    def forward(self, view: Tensor) -> Tensor:
        """(positions, cells): an output for each cell of `view`, which holds 1, -1 and 0."""
        cells = self._embedded(view)
        for exchange in self.exchanges:
            cells = exchange(cells, self.incidence)
        outputs: Tensor = self.head(cells)
        return outputs[..., 0].T

    @torch.no_grad()
    def revive(self, view: Tensor) -> None:
        """Bring back the units that none of these positions fires, leaving their outputs alone.

        Such a unit gets no gradient. Left alone, nine in ten of the first lines' units die.
        """
        cells = self._embedded(view)
        for exchange in self.exchanges:
            assert isinstance(exchange, Exchange)
            exchange.revive(cells, self.incidence)
            cells = exchange(cells, self.incidence)

    def _embedded(self, view: Tensor) -> Tensor:
        planes = torch.stack([view.T.eq(mark) for mark in (1, -1, 0)], dim=-1)
        cells: Tensor = self.embed(planes.to(view.dtype))  # (cells, positions, channels)
        return cells
