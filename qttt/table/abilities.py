"""What some players can do besides scoring moves. Ask with `isinstance`."""

from collections.abc import Sequence
from typing import Protocol, runtime_checkable

from qttt.arrays import Floats, Ints
from qttt.game.board import Board
from qttt.table.player import Player
from qttt.table.qtable import QTable

SEARCH = 600  # passes through a network for each move against a person: under a second


@runtime_checkable
class Searchable(Player, Protocol):
    """A network that a search can be put on top of."""

    @property
    def discount(self) -> float:
        """The factor by which its values shrink with each move, which the search must match."""

    @property
    def usual_search(self) -> int:
        """How many positions to search for each move against a person."""

    def quick_score(self, marks: Ints) -> Floats:
        """A quicker `score`, whose last decimal may differ."""


@runtime_checkable
class SearchesItself(Player, Protocol):
    """A player that brings a search of its own."""

    def searching(self, positions: int, seconds: float = ...) -> Player:
        """The same player, looking at up to so many positions for up to so long."""


@runtime_checkable
class Searching(Player, Protocol):
    """A player that looks ahead, and so is too slow to be asked about every position."""

    def proved(self, values: Floats) -> Ints:
        """For its values: +n or -n where they prove a win or a loss within n moves, else 0."""

    def best_cells(self, marks: Ints) -> Ints:
        """(positions,): the cell to play, which it may know sooner than all the values."""


@runtime_checkable
class Resizable(Player, Protocol):
    def on_board(self, board: Board) -> Player:
        """The same player, on a board of another size."""


@runtime_checkable
class HasLineWeights(Player, Protocol):
    """The network that convolves along lines, which a page can run."""

    def line_weights(self) -> dict[str, Floats]:
        """The weights of its layers, by name."""


@runtime_checkable
class Surveyed(Player, Protocol):
    """Someone's code, which may be slow, or may fail on a side that nobody needs."""

    def survey(self, seconds: float | None, needed: Sequence[int]) -> QTable:
        """Ask about every position for up to so long, and about the `needed` sides first."""
