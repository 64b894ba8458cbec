"""Opening a SOURCE: our own tables, someone else's, a network, or an agent in Python."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from qttt.checks import named, path_of, refusal, whole
from qttt.errors import FileError, InputError, readable, warn
from qttt.foreign.container import Lines
from qttt.foreign.function import Function
from qttt.foreign.layout import Layout
from qttt.foreign.limits import MAX_MEBIBYTES
from qttt.foreign.reading import NoTableInText, other_reading, read_foreign
from qttt.formats.folder import TABLE_NAMES
from qttt.formats.reader.files import TableFiles, agreed_board, files_of
from qttt.formats.reader.kinds import kind_of
from qttt.formats.reader.merge import table_of_sheet
from qttt.formats.reader.ours import is_ours
from qttt.formats.reader.text import Sheet
from qttt.game.board import Board, lead
from qttt.progress import tell
from qttt.table.player import Player
from qttt.table.qtable import QTable, column_names, origin_of
from qttt.words import listed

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
    kinds = set(map(kind_of, paths))
    if "network" in kinds:
        network = next(path for path in paths if kind_of(path) == "network")
        if len(paths) > 1:
            raise InputError(f"{network} is a network, and cannot be joined with other sources")
        from qttt.neural.network import Network
        from qttt.neural.saving import load_learner

        return _on_board(Network(load_learner(network)), network, board, win)
    is_named_ours = all(path.name in TABLE_NAMES.values() for path in paths)
    # Our own folders, workbooks and exports say how they are laid out.
    if kinds - {"text", "arrays"} or any(Path(source).is_dir() for source in sources or ["."]):
        given = None
    elif given is not None or "arrays" in kinds:
        return _foreign(paths, listed(paths), board, win, given)
    try:
        files = TableFiles(paths, board, win)
        with readable(paths[0]):
            is_short = sum(path.stat().st_size for path in paths) <= MAX_MEBIBYTES << 20
        if kinds == {"text"} and (files.board == Board() or (is_short and not is_named_ours)):
            files.tabulate()
    except FileError as ours:
        may_be_3x3 = Board.parse(board, win if win is not None or board else 3) == Board()
        if kinds != {"text"} or is_named_ours or not may_be_3x3 or any(map(is_ours, paths)):
            raise
        try:
            return _foreign(paths, listed(paths), board, win, None)
        except NoTableInText:
            raise ours from None
    if kinds == {"text"} and files.board == Board():
        _notice_another_seat(files.tabulate(), listed(paths))
    return files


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
    name = name_of(source)
    if hasattr(source, "columns") and hasattr(source, "itertuples"):  # a DataFrame
        board = Board.parse(size, win)
        header = [str(source.index.name or ""), *map(str, source.columns)]
        rows = [["" if f != f or f is None else f for f in row] for row in _frame_rows(source)]
        if given is None and header[-board.cells :] == column_names(board) and "State" in header:
            lines = ([str(field) for field in row] for row in [header, *rows])
            return table_of_sheet(Sheet(name, enumerate(lines, 1)), board)
        return _foreign([Lines([header, *rows])], name, size, win, given)
    if isinstance(getattr(source, "board", None), Board) and hasattr(source, "score"):
        return _on_board(source, "the player", size, win)
    if hasattr(source, "to_dict") and hasattr(source, "index"):  # a Series
        source = source.to_dict()
    if isinstance(source, Mapping | list | np.ndarray):
        return _foreign([source], name, size, win, given)
    if callable(source):
        return Function(source, Board.parse(size, win))
    raise refusal("source", "a path, a table, a dict, an array or a function", source)


def _frame_rows(frame: Any) -> Any:
    return frame.astype(object).where(frame.notna(), None).itertuples(name=None)


def _foreign(
    contents: Sequence[Any], name: str, size: str | None, win: int | None, given: Layout | None
) -> QTable:
    if Board.parse(size, win) != Board():
        raise InputError(f"{name} is not in qttt's own layout, and others are read only for 3x3")
    table = read_foreign(contents, name, given or Layout())
    if origin := origin_of(table):
        tell(origin.account)
    return table


def _notice_another_seat(table: QTable, name: str) -> None:
    """Our spelling with another seat reads without a hitch, and gets a false verdict."""
    if not (origin := origin_of(table)):
        return
    o_leads = (lead(origin.marks) == -1).any()
    if (o_leads or not table.info.get("method")) and (layout := other_reading(origin)):
        first = (layout.marks or "")[0].lower()
        seat = "is always the mover" if layout.seat == "mover" else "opens"
        advice = (
            f"{first} {seat}, where qttt's tables let x open; read it with {layout.as_option()}"
        )
        if o_leads:
            raise FileError(f"in {name}, {advice}")
        warn(f"in {name} it looks as if {advice}")


def _on_board(player: Player, name: object, size: str | None, win: int | None) -> Player:
    """A network that fits any size moves to the one asked for. Anything else has to agree."""
    if size is not None and is_network(player) and win in (None, player.board.win):
        from qttt.neural.network import resized

        asked = Board.parse(size)
        if moved := resized(player, asked.rows, asked.cols):
            return moved
    agreed_board(player.board, name, size, win)
    return player
