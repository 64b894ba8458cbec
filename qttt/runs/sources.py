"""Opening a SOURCE: a folder of tables, a table file, a workbook, a network, or a player."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from qttt.checks import named, path_of, whole
from qttt.errors import InputError
from qttt.formats.reader.files import TableFiles, agreed_board, files_of
from qttt.formats.reader.kinds import kind_of
from qttt.game.board import Board
from qttt.table.player import Player

Source = Any  # a path, or a Player
MAX_SEARCH = 100_000  # positions for each move; the tree takes up to 1 GiB on 15x15


def open_sources(
    sources: Sequence[Source], board: str | None = None, win: int | None = None
) -> Player:
    """One player from all the sources; with none, from the current folder."""
    win = None if win is None else whole("win", win)
    if len(sources) == 1 and _is_player(player := sources[0]):
        return _on_board(player, "the player", board, win)
    paths = paths_of(sources or ["."])
    if networks := [path for path in paths if kind_of(path) == "network"]:
        if len(paths) > 1:
            raise InputError(f"{networks[0]} is a network, and cannot be joined with other sources")
        from qttt.neural.network import Network
        from qttt.neural.saving import load_learner

        return _on_board(Network(load_learner(networks[0])), networks[0], board, win)
    return TableFiles(paths, board, win)


def is_path(source: Source) -> bool:
    return isinstance(source, str | os.PathLike)


def paths_of(sources: Sequence[Source]) -> list[Path]:
    """The files behind sources that are all paths."""
    return [path for source in sources for path in files_of(path_of("source", source))]


def name_of(source: Source) -> str:
    return os.fsdecode(source) if is_path(source) else f"a {type(source).__name__} in Python"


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


def _is_player(source: Source) -> bool:
    return isinstance(getattr(source, "board", None), Board) and hasattr(source, "score")


def _on_board(player: Player, name: object, size: str | None, win: int | None) -> Player:
    """A network that fits any size moves to the one asked for. Anything else has to agree."""
    if size is not None and is_network(player) and win in (None, player.board.win):
        from qttt.neural.network import resized

        asked = Board.parse(size)
        if moved := resized(player, asked.rows, asked.cols):
            return moved
    agreed_board(player.board, name, size, win)
    return player
