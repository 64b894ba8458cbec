"""An engine's game: the stones on the board, and the search that goes with them."""

import numpy as np

from qttt.arrays import Ints
from qttt.errors import InputError
from qttt.five.network import Network
from qttt.five.search import Limits, Searcher
from qttt.game.board import other, side_after
from qttt.game.state import winner
from qttt.judge.choice import choose

OWN, OPPONENTS = 1, 2  # whose a stone is, as the protocol numbers it
Stones = dict[int, int]  # by cell, from 0: OWN or OPPONENTS


def search_for(network: Network) -> Searcher:
    """Make a search, and run it once, as its first step is by far its slowest."""
    search = network.new_search()
    search.scores(np.zeros(network.board.cells, dtype=np.int8), Limits(deadline=0))
    return search


class Game:
    def __init__(self, network: Network) -> None:
        self.board, self.stones = network.board, Stones()
        self._network, self._search = network, search_for(network)

    def play(self, stones: Stones, limits: Limits) -> int:
        """Take up this position, and make a move in it."""
        marks = self._marks(stones)
        if marks.all() or winner(marks, self.board) is not None:
            raise InputError("the game is over")
        limits = limits if stones else Limits(deadline=0)  # the centre needs no time
        values = self._search.scores(marks, limits)
        cell = int(choose(self._network, marks[None], values[None])[0])
        self.stones = stones | {cell: OWN}
        return cell

    def _marks(self, stones: Stones) -> Ints:
        """(cells,): the engine's stones get the mark of the side to move."""
        marks, side = np.zeros(self.board.cells, dtype=np.int8), side_after(len(stones))
        for cell, owner in stones.items():
            marks[cell] = side if owner == OWN else other(side)
        return marks
