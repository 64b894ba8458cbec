"""The one door: a path or an object in, a Player out.

It alone decides whether a source is ours or someone else's. `qttt.agents` is imported only for
someone else's, so the main job never loads it.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from qttt.checks import named, path_of, refusal, whole
from qttt.errors import InputError, warn
from qttt.formats.container import ASK_IT, Container, Folder, Kind, container_of
from qttt.formats.text import Sheet
from qttt.game.board import Board
from qttt.sources.code import open_code, refuse_python
from qttt.sources.kinds import Source, is_path, is_run, name_of
from qttt.sources.networks import open_network
from qttt.sources.ours.files import TableFiles, agreed_board, own_record, stamps
from qttt.sources.ours.merge import SavedRows, merged, rows_of_sheet
from qttt.sources.ours.recognise import has_our_rows, is_our_sheet, takes_its_wins
from qttt.sources.paths import SHIPPED_FILES, files_at
from qttt.table.qtable import BasePlayer, OutsidePlayer
from qttt.words import listed


@dataclass(frozen=True)
class Options:
    """What the caller has said about the source. None is something left unsaid."""

    size: str | None
    win: int | None
    layout: str | None

    @property
    def board(self) -> Board:
        return Board.parse(self.size, self.win)


def open_sources(
    sources: Sequence[Source],
    board: str | None = None,
    win: int | None = None,
    layout: str | None = None,
    function: str | None = None,
    timeout: float | None = None,
) -> BasePlayer:
    """One player from all the sources; with none, from the current folder."""
    options = Options(size=board, win=None if win is None else whole("win", win), layout=layout)
    if layout is not None:
        from qttt.agents.layout import Layout

        Layout.parse(layout)  # a mistyped layout is refused even where it would not be used
    if code := next((source for source in sources if is_run(source, function)), None):
        if len(sources) > 1:
            raise InputError(f"{name_of(code)} is code, and cannot be joined with other sources")
        return open_code(code, options.board, function, timeout, layout)
    for option, value in (("function", function), ("timeout", timeout)):
        if value is not None:
            warn(f"{named(option)} is for a Python file or a program, so it is not used")
    if len(sources) == 1 and not is_path(sources[0]):
        return _open_object(sources[0], options)
    return _open_paths(sources or ["."], options)


def _open_paths(sources: Sequence[Source], options: Options) -> BasePlayer:
    paths = [path for source in sources for path in files_at(path_of("source", source))]
    for name, path in SHIPPED_FILES.items():
        if path in paths:
            return _open_network(path, name, len(paths), options)
    before = stamps(paths)
    files = [Folder(path) if path.is_dir() else container_of(path) for path in paths]
    containers = [file for file in files if isinstance(file, Container)]
    for file in containers:
        refuse_python(file)
    if networks := [file.path for file in containers if file.kind is Kind.NETWORK]:
        return _open_network(networks[0], networks[0], len(paths), options)
    if containers == files and (ours := _open_ours(containers, before, options)):
        return ours
    return _open_foreign(files, listed(paths), options)


def _open_network(path: Path, name: object, sources: int, options: Options) -> BasePlayer:
    if sources > 1:
        raise InputError(f"{name} is a network, and cannot be joined with other sources")
    return _as_asked(open_network(path), name, options)


def _open_ours(
    containers: list[Container], before: list[object], options: Options
) -> BasePlayer | None:
    """None for someone else's files, and for ours if the layout is to say how they are read."""
    records = {file.path: record for file in containers if (record := own_record(file))}
    known = [path for path, record in records.items() if record.is_unchanged]
    if not all(file.path in known or has_our_rows(file) for file in containers):
        return None
    files = TableFiles(containers, records, before, options.size, options.win)
    if options.layout is not None:
        is_text = all(file.kind is Kind.ROWS for file in containers)
        says_how_made = files.info.get("method") or (records and not is_text)
        if files.board == Board() and not says_how_made:
            return None
        name = listed(file.path for file in containers)
        warn(f"{named('layout')} is not used for {name}, which qttt wrote")
    return _table_of(files.read_rows()) if files.board.is_tiny else files


def _table_of(rows: SavedRows) -> BasePlayer:
    """Rows in our spelling may still mean something else, such as that O takes the lowest value.

    Read as ours, they would get a false verdict without any error. So unless a record says that
    qttt wrote them, or they take their wins as ours do, the foreign reader has a look.
    """
    origin = rows.origin
    is_known = rows.record and rows.record.is_unchanged
    if origin and not is_known and rows.board == Board() and not takes_its_wins(origin):
        from qttt.agents.reading import reinterpret_if_not_ours

        if table := reinterpret_if_not_ours(origin, rows.name):
            return table
    return merged(rows)


def _open_foreign(contents: Sequence[Any], name: str, options: Options) -> BasePlayer:
    from qttt.agents.layout import Layout
    from qttt.agents.reading import read_foreign

    if options.board != Board():
        cause = "is not in qttt's own layout, and others are read only for 3x3"
        raise InputError(f"{name} {cause}; {ASK_IT}")
    if (layout := Layout.parse(options.layout)).board:
        raise InputError(f"board= in {named('layout')} is for a function, and {name} is none")
    return read_foreign(contents, name, layout)


def _open_object(source: Source, options: Options) -> BasePlayer:
    name = name_of(source)
    if hasattr(source, "columns") and hasattr(source, "itertuples"):  # a DataFrame
        if options.layout is None and is_our_sheet(_sheet_of(source, name)):
            return _table_of(rows_of_sheet(_sheet_of(source, name), options.board))
        return _open_foreign([_sheet_of(source, name)], name, options)
    if isinstance(getattr(source, "board", None), Board) and hasattr(source, "score"):
        player = source if isinstance(source, BasePlayer) else OutsidePlayer(source)
        return _as_asked(player, "the player", options)
    if hasattr(source, "to_dict") and hasattr(source, "index"):  # a Series
        source = source.to_dict()
    if isinstance(source, Mapping | list | np.ndarray):
        return _open_foreign([source], name, options)
    if callable(source):
        return open_code(source, options.board, layout=options.layout)
    raise refusal("source", "a path, a table, a dict, an array or a function", source)


def _sheet_of(frame: Any, name: str) -> Sheet:
    """A DataFrame is read as the CSV that it would make."""
    header = [frame.index.name or "", *frame.columns]
    rows = [header, *frame.astype(object).where(frame.notna(), "").itertuples(name=None)]
    return Sheet(name, enumerate((list(map(str, row)) for row in rows), 1))


def _as_asked(player: BasePlayer, name: object, options: Options) -> BasePlayer:
    """A network that fits any size moves to the one asked for. Anything else has to agree."""
    if options.layout is not None:
        warn(f"{named('layout')} is for reading a saved table, so it is not used for {name}")
    has_same_win = options.win in (None, player.board.win)
    if options.size is not None and has_same_win:
        asked = Board.parse(options.size)
        player = player.on_board(Board(asked.rows, asked.cols, player.board.win))
    agreed_board(player.board, name, options.size, options.win)
    return player
