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
from qttt.errors import InputError, listed, warn
from qttt.files.kinds import ASK_IT, Container, Folder, Kind, container_of
from qttt.files.merge import SavedRows
from qttt.files.reader import SheetReader, is_our_sheet
from qttt.files.sheets import Sheet
from qttt.files.tables import TableFiles, agreed_board, is_ours, records_of, stamps
from qttt.game.board import EMPTY, SIDES, Board, lead, sides_to_move
from qttt.sources.code import open_code, refuse_python
from qttt.sources.kinds import (
    FIVE,
    FIVE_PATTERNS,
    SHIPPED_FILES,
    Source,
    files_at,
    is_path,
    is_run,
    name_of,
)
from qttt.table.qtable import BasePlayer, OutsidePlayer
from qttt.table.saved import Saved
from qttt.table.values import top_valued

# Of the wins at hand. Read from the wrong seat or view, even a perfect table takes far fewer.
WINS_TAKEN = 0.95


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
    if layout is not None:
        from qttt.agents.layout import apart_from_ties

        layout, ties = apart_from_ties(layout)  # which refuses a mistyped one, even if it is unused
        if ties:
            warn(f"ties= in {named('layout')} is for verify, so it is not used")
    options = Options(size=board, win=None if win is None else whole("win", win), layout=layout)
    code = [source for source in sources if is_run(source, function)]
    if code and len(sources) > 1:
        raise InputError(f"{name_of(code[0])} is code, and cannot be joined with other sources")
    if code:
        return open_code(code[0], options.board, function, timeout, layout)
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
    networks = [file.path for file in containers if file.kind is Kind.NETWORK]
    if networks:
        return _open_network(networks[0], networks[0], len(paths), options)
    if containers == files:  # and none is a stranger's folder
        ours = _open_ours(containers, before, options)
        if ours:
            return ours
    return _open_foreign(files, listed(paths), options)


def _open_network(path: Path, name: object, sources: int, options: Options) -> BasePlayer:
    if sources > 1:
        raise InputError(f"{name} is a network, and cannot be joined with other sources")
    return _as_asked(open_network(path), name, options)


def _open_ours(files: list[Container], before: list[object], options: Options) -> BasePlayer | None:
    """Open files in qttt's spelling. Return None for others, or if the layout is to read them."""
    records = records_of(files)
    if not all(is_ours(file, records) for file in files):
        return None
    ours = TableFiles(files, records, before, options.size, options.win)
    if options.layout is not None:
        is_text = all(file.kind is Kind.ROWS for file in files)
        if ours.board == Board() and not ours.info.get("method") and (is_text or not records):
            return None
        name = listed(file.path for file in files)
        warn(f"{named('layout')} is not used for {name}, which qttt wrote")
    return _table_of(ours.read_rows()) if ours.board.is_tiny else ours


def _table_of(rows: SavedRows) -> BasePlayer:
    """Make a table of rows that are in our spelling.

    They may still mean something else, such as that O takes the lowest value. Read as ours, they
    would get a false verdict without any error. So unless qttt wrote them, or they take their wins
    as ours do, the foreign reader has a look.
    """
    if rows.record:
        is_own = rows.record.is_unchanged
    else:
        is_own = all(chunk.is_as_written for chunk in rows.chunks)
    if rows.board == Board() and rows.saved and not is_own and not _takes_its_wins(rows.saved):
        from qttt.agents.reading import reinterpret_if_not_ours

        table = reinterpret_if_not_ours(rows.saved, rows.name)
        if table:
            return table
    return rows.merged()


def _takes_its_wins(saved: Saved) -> bool:
    """Whether, read as ours, each side nearly always plays a winning move where it has one.

    This counts moves, so a few wild values cannot sway it as they would sway a mean.
    """
    board = Board()
    marks = saved.marks
    if not np.isin(lead(marks), (0, 1)).all():
        return False
    sides = sides_to_move(marks)
    wins = board.winning_moves(marks, sides)
    top = top_valued(np.where(marks == EMPTY, saved.values, np.nan))
    has_a_win = wins.any(axis=1) & top.any(axis=1) & board.in_play(marks)
    takes_it = ~np.asarray((top & ~wins).any(axis=1))

    shares = []
    for side in SIDES.values():
        rows = has_a_win & (sides == side)
        if rows.any():
            shares.append(takes_it[rows].mean())
    return bool(shares and min(shares) > WINS_TAKEN)


def _open_foreign(contents: Sequence[Any], name: str, options: Options) -> BasePlayer:
    from qttt.agents.layout import Layout
    from qttt.agents.reading import read_foreign

    if options.board != Board():
        cause = "is not in qttt's own layout, and others are read only for 3x3"
        raise InputError(f"{name} {cause}; {ASK_IT}")
    layout = Layout.parse(options.layout)
    if layout.board:
        raise InputError(f"board= in {named('layout')} is for a function, and {name} is none")
    return read_foreign(contents, name, layout)


def _open_object(source: Source, options: Options) -> BasePlayer:
    name = name_of(source)
    if hasattr(source, "columns") and hasattr(source, "itertuples"):  # a DataFrame
        if options.layout is None and is_our_sheet(_sheet_of(source, name)):
            options.board.require_table_size()
            chunks = SheetReader(_sheet_of(source, name), options.board).chunks()
            return _table_of(SavedRows(chunks, name, options.board))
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
    """The rows of the CSV that a DataFrame would make."""
    header = [frame.index.name or "", *frame.columns]
    without_nan = frame.astype(object).where(frame.notna(), "")
    rows = [header, *without_nan.itertuples(name=None)]
    return Sheet(name, enumerate((list(map(str, row)) for row in rows), 1))


def _as_asked(player: BasePlayer, name: object, options: Options) -> BasePlayer:
    """Return the player on the board that was asked for. Only some networks can change size."""
    if options.layout is not None:
        warn(f"{named('layout')} is for reading a saved table, so it is not used for {name}")
    has_same_win = options.win in (None, player.board.win)
    if options.size is not None and has_same_win:
        asked = Board.parse(options.size)
        player = player.on_board(Board(asked.rows, asked.cols, player.board.win))
    agreed_board(player.board, name, options.size, options.win)
    return player


def open_network(path: Path) -> BasePlayer:
    if path == SHIPPED_FILES[FIVE]:
        from qttt.five.network import LineNetwork

        return LineNetwork.of_five(path)
    if path == SHIPPED_FILES[FIVE_PATTERNS]:
        from qttt.five.pattern_player import PatternTable

        return PatternTable.open(path)
    from qttt.neural.network import load_learner, network_of

    return network_of(load_learner(path))


def with_search(player: BasePlayer, positions: int | None) -> BasePlayer:
    """`player` looking at this many positions for each move; as it is for None or 0."""
    if positions is None:
        return player
    positions = whole("search", positions, 0)
    return player.searching(positions) if positions else player
