"""A learner's network as a player. A line network leaves torch behind, and plays in `five/`."""

import torch

from qttt.arrays import Floats, Ints
from qttt.five.network import USUAL_SEARCH, LineNetwork, Network
from qttt.game.board import Board
from qttt.neural.conv import Conv
from qttt.neural.learner import Learner
from qttt.neural.line_net import LineNet
from qttt.neural.mlp import Mlp
from qttt.neural.q import Q

LEARNERS: dict[str, type[Learner]] = {learner.name: learner for learner in (Q, Mlp, Conv)}


class TorchNetwork(Network):
    def __init__(self, learner: Learner) -> None:
        super().__init__(learner.board, learner.name)
        self.learner, self.is_symmetric = learner, learner.symmetric
        self.discount, self.usual_search = learner.discount, USUAL_SEARCH // learner.passes

    def quick_score(self, marks: Ints) -> Floats:
        return self.learner.score(marks)


def network_of(learner: Learner) -> Network:
    if not isinstance(learner.model, LineNet):
        return TorchNetwork(learner)
    layers = learner.model.state_dict().items()
    weights = {name: each.cpu().numpy().copy() for name, each in layers}
    return LineNetwork(weights, learner.board, learner.discount)


def learner_of(network: Network) -> Learner:
    """Return a learner on the CPU with the network's weights."""
    cpu = torch.device("cpu")
    if isinstance(network, TorchNetwork):
        return network.learner.copy(network.board, cpu)
    # A learner gets this kind of model only on a board that is not tiny.
    side = max(network.board.win, 4)
    learner = Q(Board(side, side, network.board.win), cpu, seed=0)
    weights = {name: torch.tensor(each) for name, each in (network.line_weights() or {}).items()}
    learner.model.load_state_dict(weights)
    learner.move_to(network.board)
    return learner
