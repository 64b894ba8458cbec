"""A saved network as a player, with or without a search."""

from pathlib import Path

from qttt.checks import named, whole
from qttt.errors import InputError
from qttt.sources.paths import FIVE_FILE
from qttt.table.abilities import Searchable
from qttt.table.player import Player
from qttt.table.traits import traits_of

MAX_SEARCH = 100_000  # positions for each move


def open_network(path: Path) -> Player:
    if path == FIVE_FILE:
        from qttt.five.network import LineNetwork

        return LineNetwork.of_five(path)
    from qttt.neural.network import network_of
    from qttt.neural.saving import load_learner

    return network_of(load_learner(path))


def with_search(player: Player, positions: int | None) -> Player:
    """`player` looking at this many positions for each move; as it is for None or 0."""
    if positions is None or not (positions := whole("search", positions, 0, MAX_SEARCH)):
        return player
    if not isinstance(player, Searchable):
        raise InputError(
            f"{named('search')} applies to networks, not to a {traits_of(player).noun}"
        )
    from qttt.five.search import Search

    return Search(player, positions)
