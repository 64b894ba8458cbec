"""A network as a player, like a table."""

from functools import cached_property

from qttt.arrays import Floats, Ints
from qttt.game.board import Board
from qttt.neural.conv import Conv
from qttt.neural.learner import Learner
from qttt.neural.line_net import LineNet
from qttt.neural.mlp import Mlp
from qttt.neural.q import Q
from qttt.table.player import ask_everywhere
from qttt.table.qtable import Info, QTable, rounded
from qttt.table.traits import NETWORK, SEARCH, Traits

LEARNERS: dict[str, type[Learner]] = {learner.name: learner for learner in (Q, Mlp, Conv)}


class Network:
    """Scores moves from -1 (a loss for the mover) to 1 (a win), with no search."""

    def __init__(self, learner: Learner) -> None:
        self._learner = learner
        self.board = learner.board
        self.info: Info = {"method": NETWORK, "net": learner.name}

    def __repr__(self) -> str:
        return f"<{self._learner.name} network on {self.board}>"

    def score(self, marks: Ints) -> Floats:
        return rounded(self._exact.score(marks))

    def tabulate(self) -> QTable:
        return self._table

    @property
    def _traits(self) -> Traits:
        return Traits(
            "network",
            one_at_a_time=True,
            is_network=True,
            discount=self._learner.discount,
            has_weights=True,
            usual_search=SEARCH // self._learner.passes,
            quick_score=self._learner.score,
            line_weights=self._line_weights if self._has_lines else None,
            tabulate=self.tabulate,
            resized=self._resized if self._learner.fits_any_size else None,
        )

    @property
    def _has_lines(self) -> bool:
        return isinstance(self._learner.model, LineNet)

    @cached_property
    def _exact(self) -> Learner:
        """In single precision, rounding errors would choose among a line network's equal moves.

        In double they tie, so that every machine, and the exported page, plays the same move.
        """
        return self._learner.in_double_precision() if self._has_lines else self._learner

    def _line_weights(self) -> dict[str, Floats]:
        layers = self._learner.model.state_dict().items()
        return {name: weights.cpu().numpy() for name, weights in layers}

    def _resized(self, board: Board) -> "Network":
        board.require_playable_size()
        return Network(self._learner.copy(board))

    @cached_property
    def _table(self) -> QTable:
        return ask_everywhere(self, symmetric=self._learner.symmetric)


def learner_of(network: Network) -> Learner:
    return network._learner
