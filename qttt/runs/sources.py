"""Opening a SOURCE: our own tables, someone else's, a network, or an agent in Python."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from qttt.checks import named, path_of, refusal, whole
from qttt.errors import InputError
from qttt.foreign.function import Function
from qttt.foreign.layout import Layout
from qttt.formats.reader.files import agreed_board, files_of
from qttt.formats.reader.kinds import kind_of
from qttt.game.board import Board
from qttt.runs.table_sources import open_files, open_foreign, open_frame
from qttt.table.player import Player

Source = Any  # a path, a Player, a dict, a list, an array, a DataFrame or a function
MAX_SEARCH = 100_000  # positions for each move


def open_sources(
    sources: Sequence[Source],
    board: str | None = None,
    win: int | None = None,
    layout: str | None = None,
) -> Player:
    """One player from all the sources; with none, from the current folder."""
    win = None if win is None else whole("win", win)
    given = None if layout is None else Layout.parse(layout)
    if len(sources) == 1 and not is_path(source := sources[0]):
        return _in_python(source, board, win, given)
    paths = paths_of(sources or ["."])
    if not (networks := [path for path in paths if kind_of(path) == "network"]):
        return open_files(paths, board, win, given)
    if len(paths) > 1:
        raise InputError(f"{networks[0]} is a network, and cannot be joined with other sources")
    from qttt.neural.network import Network
    from qttt.neural.saving import load_learner

    return _on_board(Network(load_learner(networks[0])), networks[0], board, win)


def is_path(source: Source) -> bool:
    return isinstance(source, str | os.PathLike)


def paths_of(sources: Sequence[Source]) -> list[Path]:
    """The files behind sources that are all paths."""
    return [path for source in sources for path in files_of(path_of("source", source))]


def name_of(source: Source) -> str:
    if is_path(source):
        return os.fsdecode(source)
    return f"the {'function' if callable(source) else type(source).__name__}"


def is_network(player: Player) -> bool:
    """Without importing torch, which takes seconds."""
    return type(player).__module__ == "qttt.neural.network"


def with_search(player: Player, positions: int | None) -> Player:
    """`player` looking at this many positions for each move; as it is for None or 0."""
    if positions is None or not (positions := whole("search", positions, 0, MAX_SEARCH)):
        return player
    if not is_network(player):
        raise InputError(f"{named('search')} applies to networks, not to tables")
    from qttt.neural.search import Search

    return Search(player, positions)


def _in_python(source: Source, size: str | None, win: int | None, given: Layout | None) -> Player:
    if hasattr(source, "columns") and hasattr(source, "itertuples"):
        return open_frame(source, size, win, given)
    if isinstance(getattr(source, "board", None), Board) and hasattr(source, "score"):
        return _on_board(source, "the player", size, win)
    if hasattr(source, "to_dict") and hasattr(source, "index"):  # a Series
        source = source.to_dict()
    if isinstance(source, Mapping | list | np.ndarray):
        return open_foreign([source], name_of(source), size, win, given)
    if callable(source):
        return Function(source, Board.parse(size, win))
    raise refusal("source", "a path, a table, a dict, an array or a function", source)


def _on_board(player: Player, name: object, size: str | None, win: int | None) -> Player:
    """A network that fits any size moves to the one asked for. Anything else has to agree."""
    if size is not None and is_network(player) and win in (None, player.board.win):
        from qttt.neural.network import resized

        asked = Board.parse(size)
        if moved := resized(player, asked.rows, asked.cols):
            return moved
    agreed_board(player.board, name, size, win)
    return player
