"""The q recipe's network for boards of more than 9 cells.

It is a convolution whose neighbourhoods are the board's lines instead of squares. The rules say
which cells make a line; what any pattern on a line is worth has to be learned. All lines share
their weights, so the network treats rotations and reflections alike by construction.
"""

import torch
from torch import Tensor, nn

from qttt.game.board import Board

CHANNELS = 32
EXCHANGES = 4


class Exchange(nn.Module):
    """Each line sums its cells. Then each cell sums its lines, and hears from the whole board."""

    def __init__(self) -> None:
        super().__init__()
        self.to_line, self.from_lines, self.from_board, self.from_self, self.out = (
            nn.Linear(CHANNELS, CHANNELS) for _ in range(5)
        )

    def forward(self, cells: Tensor, members: Tensor) -> Tensor:
        lines = self.to_line(_sum_over(members, cells)).relu_()  # (lines, positions, channels)
        heard = self.from_lines(_sum_over(members.T / 2, lines))  # halved, as there are many
        heard += self.from_self(cells) + self.from_board(lines.amax(dim=0))
        updated: Tensor = cells + self.out(heard.relu_())
        return updated


class LineNet(nn.Module):
    def __init__(self, board: Board) -> None:
        super().__init__()
        members = torch.zeros(len(board.lines), board.cells)  # 1 where the cell is in the line
        members.scatter_(1, torch.tensor(board.lines), 1)
        self.members = nn.Buffer(members, persistent=False)
        self.embed = nn.Linear(3, CHANNELS)
        self.exchanges = nn.ModuleList(Exchange() for _ in range(EXCHANGES))
        self.head = nn.Linear(CHANNELS, 1)

    def forward(self, view: Tensor) -> Tensor:
        """(positions, cells): an output for each cell of `view`, which holds 1, -1 and 0."""
        planes = torch.stack([view.T.eq(mark) for mark in (1, -1, 0)], dim=-1)
        cells = self.embed(planes.to(view.dtype))  # (cells, positions, channels)
        for exchange in self.exchanges:
            cells = exchange(cells, self.members)
        with torch.autocast(view.device.type, enabled=False):  # bfloat16 would tie close values
            outputs: Tensor = self.head(cells.float())
        return outputs[..., 0].T


def _sum_over(weights: Tensor, features: Tensor) -> Tensor:
    return (weights @ features.flatten(1)).view(-1, *features.shape[1:])
