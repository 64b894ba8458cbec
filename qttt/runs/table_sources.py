"""Whether a table is ours or someone else's, and so which reader it goes to."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from qttt.checks import named
from qttt.errors import FileError, InputError, readable, warn
from qttt.foreign.container import Lines
from qttt.foreign.layout import Layout
from qttt.foreign.limits import MAX_MEBIBYTES
from qttt.foreign.reading import NoTableInText, other_reading, read_foreign
from qttt.formats.folder import TABLE_NAMES
from qttt.formats.reader.files import TableFiles
from qttt.formats.reader.kinds import kind_of
from qttt.formats.reader.merge import table_of_sheet
from qttt.formats.reader.ours import is_ours
from qttt.formats.reader.text import Sheet
from qttt.game.board import Board, lead
from qttt.progress import tell
from qttt.table.player import Player
from qttt.table.qtable import QTable, column_names, origin_of
from qttt.words import listed


def open_files(
    paths: list[Path], size: str | None, win: int | None, given: Layout | None
) -> Player:
    """Our own reader goes first, and its word on a damaged file of ours is final."""
    kinds, name = set(map(kind_of, paths)), listed(paths)
    has_our_names = all(path.name in TABLE_NAMES.values() for path in paths)
    if kinds <= {"text", "arrays"} and (kinds != {"text"} or (given and not has_our_names)):
        return open_foreign(paths, name, size, win, given)
    try:
        files = TableFiles(paths, size, win)
        with readable(paths[0]):
            is_short = sum(path.stat().st_size for path in paths) <= MAX_MEBIBYTES << 20
        if kinds == {"text"} and (files.board == Board() or (is_short and not has_our_names)):
            table = files.tabulate()
            if given and not files.info.get("method"):
                return open_foreign(paths, name, size, win, given)
            _notice_another_seat(table, name)
    except FileError as ours:
        if kinds != {"text"} or Board.parse(size, win) != Board():
            raise
        if not given and (has_our_names or any(map(is_ours, paths))):
            raise
        try:
            return open_foreign(paths, name, size, win, given)
        except NoTableInText:
            raise ours from None
    if given:
        warn(f"{named('layout')} is not used for {name}, which qttt wrote")
    return files


def open_frame(frame: Any, size: str | None, win: int | None, given: Layout | None) -> QTable:
    """A DataFrame is read as the CSV that it would make."""
    board, name = Board.parse(size, win), "the DataFrame"
    header = [str(frame.index.name or ""), *map(str, frame.columns)]
    rows = [header, *map(list, frame.astype(object).where(frame.notna(), "").itertuples(name=None))]
    if given or header[-board.cells :] != column_names(board) or "State" not in header:
        return open_foreign([Lines(rows)], name, size, win, given)
    table = table_of_sheet(Sheet(name, enumerate(([*map(str, row)] for row in rows), 1)), board)
    _notice_another_seat(table, name)
    return table


def open_foreign(
    contents: Sequence[Any], name: str, size: str | None, win: int | None, given: Layout | None
) -> QTable:
    if Board.parse(size, win) != Board():
        raise InputError(f"{name} is not in qttt's own layout, and others are read only for 3x3")
    table = read_foreign(contents, name, given or Layout())
    if origin := origin_of(table):
        tell(origin.account)
    return table


def _notice_another_seat(table: QTable, name: str) -> None:
    """Our spelling with another seat reads without a hitch, and would get a false verdict."""
    if table.board != Board() or not (origin := origin_of(table)):
        return
    is_certain = (lead(origin.marks) == -1).any()  # O never leads in a table of ours
    if (is_certain or not table.info.get("method")) and (layout := other_reading(origin)):
        first = (layout.marks or "")[0].lower()
        seat = "is always the mover" if layout.seat == "mover" else "opens"
        advice = f"{first} {seat}, unlike in qttt's tables; read it with {layout.as_option()}"
        if is_certain:
            raise FileError(f"in {name}, {advice}")
        warn(f"in {name} it looks as if {advice}")
