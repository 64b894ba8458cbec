"""A network's `move_values` as an ONNX file."""

import logging
import warnings

import torch
from torch import Tensor, nn

from qttt.five.network import Network
from qttt.neural.learner import Learner
from qttt.neural.network import learner_of

OCCUPIED = -2.0
# The lowest versions reach the most runtimes. torch writes no operator set below 18, and
# older releases of onnx fail to convert these networks any lower.
OPSET = 18
IR_VERSION = 8


class Exported(nn.Module):
    """From positions, (positions, cells) of 1, -1 and 0 as the mover sees them, to values."""

    def __init__(self, learner: Learner) -> None:
        super().__init__()
        self.model = learner.model
        self.move_values = learner.move_values

    def forward(self, position: Tensor) -> Tensor:
        return torch.where(position == 0, self.move_values(position), OCCUPIED)


def onnx_bytes(network: Network, metadata: dict[str, str]) -> bytes:
    example = torch.zeros(2, network.board.cells)
    logger = logging.getLogger("torch.onnx")
    level = logger.level
    logger.setLevel(logging.ERROR)  # it remarks on optional packages that are not installed
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            program = torch.onnx.export(
                Exported(learner_of(network)).eval(),
                (example,),
                input_names=["position"],
                output_names=["values"],
                dynamic_shapes=[{0: "positions"}],
                opset_version=OPSET,
                verbose=False,
            )
    finally:
        logger.setLevel(level)
    assert program is not None
    model = program.model_proto
    model.ir_version = IR_VERSION
    for key, value in metadata.items():
        model.metadata_props.add(key=key, value=value)
    graph = model.graph
    for part in (graph, *graph.node, *graph.input, *graph.output, *graph.value_info):
        del part.metadata_props[:]  # stack traces, with the paths of this computer in them
    return bytes(model.SerializeToString())
