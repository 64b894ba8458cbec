"""A network as a player, like a table."""

from functools import cached_property

from qttt.arrays import Floats, Ints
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


class LineNetwork(Network):
    """The network that convolves along lines, whose weights fit a board of any size."""

    def score(self, marks: Ints) -> Floats:
        return rounded(self._exact.score(marks))

    def line_weights(self) -> dict[str, Floats]:
        layers = self._learner.model.state_dict().items()
        return {name: weights.cpu().numpy() for name, weights in layers}

    def on_board(self, board: Board) -> "LineNetwork":
        board.require_playable_size()
        return LineNetwork(self._learner.copy(board))

    @cached_property
    def _exact(self) -> Learner:
        """In single precision, rounding errors would choose among a line network's equal moves.

        In double they tie, so that every machine, and the exported page, plays the same move.
        """
        return self._learner.in_double_precision()


def network_of(learner: Learner) -> Network:
    return LineNetwork(learner) if isinstance(learner.model, LineNet) else Network(learner)


def learner_of(network: Network) -> Learner:
    return network._learner
