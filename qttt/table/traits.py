"""What a player is, and what it can do besides scoring moves."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from qttt.arrays import Floats, Ints
from qttt.game.board import Board
from qttt.game.rewards import DISCOUNT

if TYPE_CHECKING:
    from qttt.table.player import Player
    from qttt.table.qtable import QTable

NETWORK = "network"  # the method that a table's info records, if a network's values filled it
ASKED = "asked"  # a key in the info of a table that holds the answers of such code
SEARCH = 600  # passes through a network for each move against a person: under a second


@dataclass(frozen=True)
class Traits:
    noun: str = "player"  # what messages call it
    # Whether a game goes on at random where it has no values. Someone else's agent meets
    # positions that it never saw, while a gap in our own tables is damage.
    guesses: bool = False
    # Whether its values can depend on the batch, as a network's last decimal does.
    one_at_a_time: bool = False
    is_asked: bool = False  # whether it is someone's code, which may answer otherwise next time
    is_network: bool = False  # with or without a search
    discount: float = DISCOUNT  # by which its values shrink with each move, for a search to match
    has_weights: bool = False  # that can be exported
    usual_search: int = 0  # positions for each move against a person; 0 if it cannot search
    # A quicker `score` whose last decimal may differ, for a search.
    quick_score: Callable[[Ints], Floats] | None = None
    # The weights by name, if it is the network that convolves along lines.
    line_weights: Callable[[], dict[str, Floats]] | None = None
    # A quicker way to its table than being asked about every position.
    tabulate: Callable[[], "QTable"] | None = None
    # Given its values: +n or -n where they prove a win or a loss within n moves, else 0. A player
    # that has this looks ahead, and is too slow to be asked about every position.
    proved: Callable[[Floats], Ints] | None = None
    # Its cell in each position, if it finds that sooner than its values.
    choose: Callable[[Ints], Ints] | None = None
    resized: Callable[[Board], "Player"] | None = None  # itself on a board of another size


def traits_of(player: object) -> Traits:
    """Our own players have `_traits`. Anyone else's need only a board, info and score."""
    return getattr(player, "_traits", Traits())


def table_traits(info: Mapping[str, Any], tabulate: Callable[[], "QTable"]) -> Traits:
    return Traits("table", guesses="layout" in info, tabulate=tabulate)
