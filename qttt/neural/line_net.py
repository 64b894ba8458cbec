"""The q network for boards of more than 9 cells.

It is a convolution whose neighbourhoods are the board's lines instead of squares. The rules say
which cells make a line; what any pattern on a line is worth has to be learned. All lines share
their weights, so the network treats rotations and reflections alike by construction, and the
same weights fit every board with the same win length.
"""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding_bag, linear

from qttt.game.board import Board

CHANNELS = 32
EXCHANGES = 4


class Groups(nn.Module):
    """Sums features, (members, positions, channels), into (groups, positions, channels)."""

    def __init__(self, belongs: Tensor) -> None:
        """`belongs`, (groups, members), is 1 where the member is in the group."""
        super().__init__()
        sizes = belongs.sum(dim=1).long()
        self.belongs = nn.Buffer(belongs, persistent=False)
        self.members = nn.Buffer(belongs.nonzero()[:, 1].contiguous(), persistent=False)
        self.starts = nn.Buffer(sizes.cumsum(0) - sizes, persistent=False)

    def forward(self, features: Tensor, reverse: "Groups") -> Tensor:
        flat = features.flatten(1)
        if features.is_cpu and not torch.compiler.is_exporting():
            sums: Tensor = _Gather.apply(flat, self, reverse)  # type: ignore[no-untyped-call]
        else:
            sums = self.belongs @ flat
        return sums.view(len(self.belongs), -1, CHANNELS)

    def gather(self, flat: Tensor) -> Tensor:
        """`belongs @ flat` without the zeros, which are 98% of the matrix on 15x15."""
        return embedding_bag(self.members, flat.detach().contiguous(), self.starts, mode="sum")


class _Gather(torch.autograd.Function):
    """The gradient of a sum over groups is the reverse sum, far quicker than torch's own."""

    @staticmethod
    def forward(ctx: Any, flat: Tensor, groups: Groups, reverse: Groups) -> Tensor:
        ctx.reverse = reverse
        return groups.gather(flat)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, None, None]:
        return ctx.reverse.gather(gradients[0]), None, None


class Exchange(nn.Module):
    """Each line sums its cells. Then each cell sums its lines, and hears from the whole board."""

    def __init__(self, win: int) -> None:
        super().__init__()
        self.win = float(win)  # before 2.13, torch cannot export a weight divided by an int
        self.to_line, self.from_lines, self.from_board, self.from_self, self.out = (
            nn.Linear(CHANNELS, CHANNELS) for _ in range(5)
        )

    def forward(self, cells: Tensor, by_line: Groups, by_cell: Groups) -> Tensor:
        lines = self._lines(cells, by_line, by_cell).relu()
        updated: Tensor = cells + self.out(self._heard(cells, lines, by_line, by_cell).relu_())
        return updated

    def revive(self, cells: Tensor, by_line: Groups, by_cell: Groups) -> None:
        lines = self._lines(cells, by_line, by_cell)
        _revive(lines, self.to_line, self.from_lines, self.from_board)
        _revive(self._heard(cells, lines.relu(), by_line, by_cell), self.from_self, self.out)

    def _lines(self, cells: Tensor, by_line: Groups, by_cell: Groups) -> Tensor:
        """(lines, positions, channels). Cells are fewer, so they are weighted before the sum."""
        told = linear(cells, self.to_line.weight, self.to_line.bias / self.win)
        lines: Tensor = by_line(told, by_cell)
        return lines

    def _heard(self, cells: Tensor, lines: Tensor, by_line: Groups, by_cell: Groups) -> Tensor:
        """(cells, positions, channels). The lines' share is halved, as a cell is in many."""
        heard: Tensor = self.from_self(cells) + self.from_board(lines.amax(dim=0))
        heard += linear(by_cell(lines, by_line), self.from_lines.weight * 0.5, self.from_lines.bias)
        return heard


def _revive(inputs: Tensor, source: nn.Linear, *readers: nn.Linear) -> None:
    """Lower the threshold of each unit that `inputs` never fire, and let nothing hear it yet."""
    highest, mean = inputs.amax(dim=(0, 1)), inputs.mean(dim=(0, 1))
    dead = highest <= 0
    source.bias[dead] -= ((highest + mean) / 2)[dead]
    for reader in readers:
        reader.weight[:, dead] = 0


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
        """From torch's usual start, a unit takes hundreds of steps to tell full lines from others.

        So the first lines' thresholds are spread over the upper half of what a line can sum to,
        and each exchange starts by changing little.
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
        belongs = torch.zeros(len(board.lines), board.cells)
        belongs.scatter_(1, torch.tensor(board.lines), 1)
        self.by_line, self.by_cell = (
            Groups(matrix).to(self.head.weight.device) for matrix in (belongs, belongs.T)
        )

    def forward(self, view: Tensor) -> Tensor:
        """(positions, cells): an output for each cell of `view`, which holds 1, -1 and 0."""
        cells = self._embedded(view)
        for exchange in self.exchanges:
            cells = exchange(cells, self.by_line, self.by_cell)
        with torch.autocast(view.device.type, enabled=False):  # bfloat16 would tie close values
            outputs: Tensor = self.head(cells.float())
        return outputs[..., 0].T

    @torch.no_grad()
    def revive(self, view: Tensor) -> None:
        """Bring back the units that none of these positions fires, leaving their outputs alone.

        Such a unit gets no gradient. Left alone, nine in ten of the first lines' units die.
        """
        cells = self._embedded(view)
        for exchange in self.exchanges:
            assert isinstance(exchange, Exchange)
            exchange.revive(cells, self.by_line, self.by_cell)
            cells = exchange(cells, self.by_line, self.by_cell)

    def _embedded(self, view: Tensor) -> Tensor:
        planes = torch.stack([view.T.eq(mark) for mark in (1, -1, 0)], dim=-1)
        cells: Tensor = self.embed(planes.to(view.dtype))  # (cells, positions, channels)
        return cells
