"""A saved network as a player, with or without a search."""

from pathlib import Path

from qttt.checks import named, whole
from qttt.errors import InputError, require_extra
from qttt.sources.kinds import FIVE, FIVE_PATTERNS
from qttt.sources.paths import SHIPPED_FILES
from qttt.table.abilities import Searchable, SearchesItself
from qttt.table.player import Player
from qttt.table.traits import traits_of

# Positions for each move. Either search has then about filled the memory that it may use.
MAX_SEARCH, MAX_COMPILED_SEARCH = 100_000, 1_000_000
THINKING = 1.0  # seconds for each move against a person


def open_network(path: Path) -> Player:
    if path == SHIPPED_FILES[FIVE]:
        from qttt.five.network import LineNetwork

        return LineNetwork.of_five(path)
    if path == SHIPPED_FILES[FIVE_PATTERNS]:
        require_extra("numba", "jit", FIVE_PATTERNS)
        from qttt.five.pattern_player import PatternTable

        return PatternTable.open(path)
    from qttt.neural.network import network_of
    from qttt.neural.saving import load_learner

    return network_of(load_learner(path))


def with_search(player: Player, positions: int | None) -> Player:
    """`player` looking at this many positions for each move; as it is for None or 0."""
    most = MAX_COMPILED_SEARCH if isinstance(player, SearchesItself) else MAX_SEARCH
    if positions is None or not (positions := whole("search", positions, 0, most)):
        return player
    if isinstance(player, SearchesItself):
        return player.searching(positions)
    if not isinstance(player, Searchable):
        raise InputError(
            f"{named('search')} applies to networks, not to a {traits_of(player).noun}"
        )
    from qttt.five.search import Search

    return Search(player, positions)


def with_usual_search(player: Player) -> Player:
    """`player` at its best against a person, which for a network takes a search."""
    if isinstance(player, SearchesItself):
        return player.searching(MAX_COMPILED_SEARCH, THINKING)
    return with_search(player, player.usual_search) if isinstance(player, Searchable) else player
