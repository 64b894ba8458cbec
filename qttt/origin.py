"""Is this still the table that qttt learned, and if so by which run? Every command asks here.

A file's digests answer that, where it has them. Otherwise the run that it names is repeated, since
the same settings give the same values. Where neither makes it sure, the settings are unknown.
"""

from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from qttt.checks import one_of
from qttt.errors import InputError, counted, listed
from qttt.game.board import Board
from qttt.game.graph import build_graph
from qttt.game.rewards import AgainstRandom, Rewards
from qttt.learn import stepwise
from qttt.learn.episodes import Memory
from qttt.learn.method import Method, Settings
from qttt.methods import METHODS, chosen
from qttt.table.qtable import NETWORK, BasePlayer, QTable, rows_of, table_from_graph
from qttt.table.traits import EDITED, UNCONFIRMED
from qttt.table.values import rounded

MOST_STEPWISE_EPISODES = 1_000_000  # in a run that is repeated; they take about ten seconds
DOUBT_IN_WORDS = {
    EDITED: "Its files were changed after qttt wrote them, so how it was made is unknown.",
    UNCONFIRMED: "qttt cannot tell whether it was edited, so how it was made is unknown.",
}


@dataclass(frozen=True)
class Run:
    """A run of `generate`."""

    board: Board
    method: Method
    settings: Settings

    @property
    def scale(self) -> Rewards | AgainstRandom:
        return self.method.aim(self.board, self.settings)


def run_of(player: BasePlayer) -> Run | None:
    """The run whose very values the player has. None if there is none, or qttt cannot be sure."""
    player = player.confirmed()
    run = _recorded_run(player)
    if run is None or player.traits.doubt is None:
        return run
    is_confirmed = player.board.is_small and tried_moves(player, run) is not None
    return run if is_confirmed else None


def _recorded_run(player: BasePlayer) -> Run | None:
    """The run that a player's info names, if its settings make sense."""
    info = player.info
    with suppress(InputError):
        method = METHODS[one_of("method", info.get("method"), METHODS)]
        given = {key: info.get(key) for key in method.defaults}
        return Run(player.board, *chosen(method.name, player.board, given))
    return None


def tried_moves(player: BasePlayer, run: Run) -> QTable | None:
    """Repeat the run, and return a table with 1 for each move that it tried and 0 for the others.

    It is None if that would take too long, or gives other values than the player has.
    """
    if run.method is stepwise.METHOD and run.settings["episodes"] > MOST_STEPWISE_EPISODES:
        return None
    values, tried = _repeated(run.board, run.method.name, tuple(run.settings.items()))
    own = rows_of(player.tabulate())
    is_same = np.array_equal(values.score(own.marks()), own.values, equal_nan=True)
    return tried if is_same else None


@lru_cache(maxsize=1)  # for someone who asks about many moves of one table
def _repeated(
    board: Board, name: str, pairs: tuple[tuple[str, object], ...]
) -> tuple[QTable, QTable]:
    """The table of a run's values, and the table of which moves it tried."""
    settings = dict(pairs)
    graph = build_graph(board, symmetry=bool(settings.get("symmetry", True)))
    memory = Memory.blank(graph)
    list(METHODS[name].train(memory, settings))
    values = table_from_graph(graph, [rounded(layer) for layer in memory.q], {})
    tried = table_from_graph(graph, [layer.astype(float) for layer in memory.tried], {})
    return values, tried


def telling_scale(player: BasePlayer) -> Rewards | None:
    """The scale on which a table's values show their outcomes, if they do.

    This is for look-ups in a big table, so it goes by what is known without reading the table.
    """
    if player.info.get("method") is None:  # only the default rule's very values will match
        return Rewards.of(player.board, {})
    run = _recorded_run(player)
    if run is None or not run.method.tells_outcomes(run.settings):
        return None
    return run.scale if isinstance(run.scale, Rewards) else None


def how_made(table: QTable) -> str:
    """Say in one sentence where a table's values come from."""
    run = run_of(table)
    if run:
        return _in_words(run)
    if table.traits.doubt:
        return DOUBT_IN_WORDS[table.traits.doubt]
    if table.info.get("method") == NETWORK:
        return f"Scored by the {table.info.get('net')} network."
    if table.traits.was_asked:
        return f"The answers of a {table.info.get('method')}."
    if table.traits.layout:
        return "Made by another program."
    return "Its source does not say how it was made."


def _in_words(run: Run) -> str:
    method = run.method
    settings = run.settings
    if not method.learns:
        return "Solved, not learned."
    episodes = counted(settings["episodes"], "episode") + method.episodes_note
    usual = method.settings(run.board, {}) | {"episodes": settings["episodes"]}
    changed = [f"{name} {value}" for name, value in settings.items() if usual.get(name) != value]
    changes = f", with {listed(changed)}" if changed else ""
    return f"Learned by the {method.name} rule from {episodes}{changes}."
