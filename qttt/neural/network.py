"""A learner's network as a player. A line network leaves torch behind, and plays in `five/`."""

from functools import cached_property

import torch

from qttt.arrays import Floats, Ints
from qttt.five.network import LineNetwork
from qttt.game.board import Board
from qttt.neural.conv import Conv
from qttt.neural.learner import Learner
from qttt.neural.line_net import LineNet
from qttt.neural.mlp import Mlp
from qttt.neural.q import Q
from qttt.table.abilities import SEARCH
from qttt.table.player import ask_everywhere
from qttt.table.provenance import NETWORK, Info
from qttt.table.qtable import QTable, rounded
from qttt.table.traits import Traits

LEARNERS: dict[str, type[Learner]] = {learner.name: learner for learner in (Q, Mlp, Conv)}


class Network:
    """Scores moves from -1 (a loss for the mover) to 1 (a win), with no search."""

    _traits = Traits(noun="network", one_at_a_time=True, is_network=True)

    def __init__(self, learner: Learner) -> None:
        self._learner = learner
        self.board = learner.board
        self.info: Info = {"method": NETWORK, "net": learner.name}
        self.discount, self.usual_search = learner.discount, SEARCH // learner.passes

    def __repr__(self) -> str:
        return f"<{self._learner.name} network on {self.board}>"

    def score(self, marks: Ints) -> Floats:
        return rounded(self._learner.score(marks))

    def quick_score(self, marks: Ints) -> Floats:
        return self._learner.score(marks)

    def tabulate(self) -> QTable:
        return self._table

    @cached_property
    def _table(self) -> QTable:
        return ask_everywhere(self, symmetric=self._learner.symmetric)


def network_of(learner: Learner) -> Network | LineNetwork:
    if not isinstance(learner.model, LineNet):
        return Network(learner)
    layers = learner.model.state_dict().items()
    weights = {name: each.cpu().numpy().copy() for name, each in layers}
    return LineNetwork(weights, learner.board, learner.discount)


def learner_of(network: Network | LineNetwork) -> Learner:
    """Return a learner on the CPU with the network's weights."""
    cpu = torch.device("cpu")
    if isinstance(network, Network):
        return network._learner.copy(network.board, cpu)
    # A learner gets this kind of model only on a board that is not tiny.
    side = max(network.board.win, 4)
    learner = Q(Board(side, side, network.board.win), cpu, seed=0)
    weights = {name: torch.tensor(each) for name, each in network.line_weights().items()}
    learner.model.load_state_dict(weights)
    learner.move_to(network.board)
    return learner
