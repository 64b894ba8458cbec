"""A network's whole `score` as one torch graph, so that it can leave as an ONNX file.

The learners do in numpy what lies around their models: averaging over symmetries, or trying each
move. Here those steps are torch's, and a test holds the two to the same values.
"""

import logging
import warnings
from copy import deepcopy

import numpy as np
import torch
from torch import Tensor, nn

from qttt.neural.conv import SHORT_OF_A_WIN, Conv
from qttt.neural.learner import Learner
from qttt.neural.network import Network, learner_of
from qttt.neural.q import Q

OCCUPIED = -2.0


class Scorer(nn.Module):
    """From positions, (positions, cells) of 1, -1 and 0 as the mover sees them, to values."""

    def __init__(self, learner: Learner) -> None:
        super().__init__()
        board, self.model, self.cells = (
            learner.board,
            deepcopy(learner.model).cpu(),
            learner.board.cells,
        )
        self.values_of = {Q: self._q, Conv: self._conv}.get(type(learner), self._mlp)
        symmetries = board.symmetries[: learner.hyper.images if isinstance(learner, Q) else None]
        self.symmetries, self.lines = torch.tensor(symmetries), torch.tensor(board.lines)
        images = np.arange(len(symmetries))[:, None]
        self.turned_back = torch.tensor(np.argsort(symmetries) + self.cells * images)
        self.moves = torch.eye(self.cells)

    def forward(self, position: Tensor) -> Tensor:
        return torch.where(position == 0, self.values_of(position), OCCUPIED)

    def _q(self, position: Tensor) -> Tensor:
        values = torch.tanh(self.model(position[:, self.symmetries].flatten(0, 1)) / 2)
        return values.reshape(-1, self.symmetries.numel())[:, self.turned_back].mean(dim=1)

    def _mlp(self, position: Tensor) -> Tensor:
        for_x = 1 + 2 * position.sum(dim=1, keepdim=True)  # 1 if the mover opened, else -1
        after = self._after(position) * for_x[..., None]
        return for_x * torch.tanh(self.model(after)[..., 0] / 2)

    def _conv(self, position: Tensor) -> Tensor:
        after = least = self._after(position).flatten(0, 1)  # (positions * cells, cells)
        for symmetry in self.symmetries[1:]:
            image = after[:, symmetry]
            first_difference = (image != least).float().argmax(dim=1, keepdim=True)
            least = torch.where((image - least).gather(1, first_difference) < 0, image, least)
        values = self.model(least)[:, 0] * SHORT_OF_A_WIN * (1 - after.abs().amin(dim=1))
        won = after[:, self.lines].amin(dim=2).amax(dim=1) == 1
        return torch.where(won, 1.0, values).reshape(-1, self.cells)

    def _after(self, position: Tensor) -> Tensor:
        """(positions, cells, cells): the position after each move."""
        return (position[:, None] + self.moves).clamp(max=1)


def onnx_bytes(network: Network, metadata: dict[str, str]) -> bytes:
    example = torch.zeros(2, network.board.cells)
    logger = logging.getLogger("torch.onnx")
    level = logger.level
    logger.setLevel(logging.ERROR)  # it remarks on optional packages that are not installed
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            program = torch.onnx.export(
                Scorer(learner_of(network)).eval(),
                (example,),
                input_names=["position"],
                output_names=["values"],
                dynamic_shapes=[{0: "positions"}],
                verbose=False,
            )
    finally:
        logger.setLevel(level)
    assert program is not None
    model = program.model_proto
    for key, value in metadata.items():
        model.metadata_props.add(key=key, value=value)
    graph = model.graph
    for part in (graph, *graph.node, *graph.input, *graph.output, *graph.value_info):
        del part.metadata_props[:]  # stack traces, with the paths of this computer in them
    return bytes(model.SerializeToString())
