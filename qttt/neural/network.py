"""A network as a player, like a table."""

from copy import copy, deepcopy
from functools import cached_property

from qttt.arrays import Floats, Ints
from qttt.game.board import Board
from qttt.neural.conv import Conv
from qttt.neural.learner import Learner
from qttt.neural.mlp import Mlp
from qttt.neural.q import Q
from qttt.table.player import Player, ask_everywhere
from qttt.table.qtable import Info, QTable, rounded

LEARNERS: dict[str, type[Learner]] = {learner.name: learner for learner in (Q, Mlp, Conv)}


class Network:
    """Scores moves from -1 (a loss for the mover) to 1 (a win), with no search."""

    def __init__(self, learner: Learner) -> None:
        self._learner = learner
        self.board = learner.board
        self.info: Info = {"method": "network", "net": learner.name}

    def __repr__(self) -> str:
        return f"<{self._learner.name} network on {self.board}>"

    def score(self, marks: Ints) -> Floats:
        return rounded(self._learner.score(marks))

    def tabulate(self) -> QTable:
        return self._table

    @cached_property
    def _table(self) -> QTable:
        return ask_everywhere(self, symmetric=self._learner.symmetric)


def resized(network: Player, rows: int, cols: int) -> Network | None:
    """The same weights on a board of another size, if they fit any."""
    if not isinstance(network, Network) or not network._learner.fits_any_size:
        return None
    board = Board(rows, cols, network.board.win)
    board.require_playable_size()
    learner = network._learner
    moved = copy(learner)
    moved.model = deepcopy(learner.model)
    moved.move_to(board)
    return Network(moved)


def learner_of(network: Network) -> Learner:
    return network._learner
