"""A saved network as a player, with or without a search."""

from pathlib import Path

from qttt.checks import whole
from qttt.errors import require_extra
from qttt.sources.kinds import FIVE, FIVE_PATTERNS
from qttt.sources.paths import SHIPPED_FILES
from qttt.table.qtable import BasePlayer


def open_network(path: Path) -> BasePlayer:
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


def with_search(player: BasePlayer, positions: int | None) -> BasePlayer:
    """`player` looking at this many positions for each move; as it is for None or 0."""
    if positions is None or not (positions := whole("search", positions, 0)):
        return player
    return player.searching(positions)
