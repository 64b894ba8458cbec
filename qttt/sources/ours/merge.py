"""One table from any number of files: duplicates checked, oddities counted in warnings."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby

import numpy as np

from qttt.arrays import Bools, Floats, Ints
from qttt.checks import named
from qttt.errors import FileError, readable, warn
from qttt.formats.container import Container, Kind
from qttt.formats.info import INFO_NAME, Recorded
from qttt.formats.text import Sheet, text_sheet
from qttt.formats.workbook import unpacked_size, workbook_sheets
from qttt.game.board import EMPTY, Board
from qttt.game.graph import count_positions
from qttt.game.keys import decode
from qttt.game.rewards import Rewards
from qttt.game.state import to_states
from qttt.progress import track
from qttt.sources.ours.exported import database_sheet, json_sheet
from qttt.sources.ours.recognise import COLUMNS, is_our_sheet
from qttt.sources.ours.rows import Chunk, read_chunks
from qttt.table.origin import Origin
from qttt.table.qtable import QTable
from qttt.words import counted, listed

POINT_LOST = 1_000  # with the default rewards, no method's values come near this
STRAY_ROWS = 0.02  # the share of a table that may be rows which someone added
MAX_LINE = 65_536  # characters


@dataclass(frozen=True)
class SavedRows:
    """The rows of any number of files, before they are merged into one table."""

    chunks: list[Chunk]
    name: str  # of the files, for messages
    board: Board
    record: Recorded | None = None
    left_out: tuple[str, ...] = ()  # worksheets that hold no table

    @cached_property
    def origin(self) -> Origin | None:
        """On a tiny board, every row as it was saved."""
        if not (saved := [chunk.saved for chunk in self.chunks if chunk.saved]):
            return None
        spare_columns = dict.fromkeys(name for each in saved for name in each.left_out)
        marks = np.vstack([each.marks for each in saved])
        values = _without_filler(marks, np.vstack([each.values for each in saved]))
        return Origin(marks, values, left_out=(*spare_columns, *self.left_out))


def _without_filler(marks: Ints, values: Floats) -> Floats:
    """One number in all the occupied cells, below every value, says no more than a dash does."""
    is_occupied = marks != EMPTY
    fillers = np.unique(values[is_occupied])
    if len(fillers) == 1 and not (values[~is_occupied] <= fillers[0]).any():
        return np.where(is_occupied, np.nan, values)
    return values


def read_rows(containers: Sequence[Container], board: Board, record: Recorded | None) -> SavedRows:
    chunks: list[Chunk] = []
    left_out: list[str] = []
    for container in containers:
        with readable(container.path):
            _require_size(container, board)
            if container.kind is Kind.WORKBOOK:
                titles, others = _worksheets(container)
                chunks += _workbook_chunks(container, board, titles)
                left_out += [] if record else [f"sheet {title}" for title in others]
            else:
                chunks += _chunks(container, board)
    name = listed(file.path for file in containers)
    saved = SavedRows(
        chunks=chunks, name=name, board=board, record=record, left_out=tuple(left_out)
    )
    is_text = all(file.kind is Kind.ROWS for file in containers)
    if not record or (is_text and not (record.is_unchanged and record.digests)):
        for _, own in groupby(chunks, lambda chunk: chunk.sheet.name):
            _require_decimal_points(replace(saved, chunks=list(own)))
    return saved


def rows_of_sheet(sheet: Sheet, board: Board) -> SavedRows:
    board.require_table_size()
    return SavedRows(chunks=list(read_chunks(sheet, board)), name=sheet.name, board=board)


def merged(saved: SavedRows) -> QTable:
    chunks, names, board = saved.chunks, saved.name, saved.board
    info = saved.record.claims if saved.record else {}
    all_keys = np.concatenate([chunk.keys for chunk in chunks])
    keys, rows = _sorted(all_keys)
    values = np.empty((len(keys), board.cells))
    rows_of = np.split(rows, np.cumsum([len(chunk.keys) for chunk in chunks])[:-1])
    for chunk, at in track(list(zip(chunks, rows_of, strict=True)), "Sorting rows"):
        values[at] = chunk.by_cell(board.cells)
    if len(keys) < len(all_keys):
        for chunk, at in zip(chunks, rows_of, strict=True):
            own = chunk.by_cell(board.cells)
            same = (values[at] == own) | (np.isnan(values[at]) & np.isnan(own))
            if not same.all():
                raise _disagreement(chunks, chunk, int(same.all(axis=1).argmin()), board)
    valued: Bools = np.ones(len(keys), dtype=bool)
    if any(chunk.unvalued for chunk in chunks):
        valued = np.asarray(~np.isnan(values).all(axis=1))
    if not valued.any():
        raise FileError(f"{names}: no row has values for a position in play on {board}")
    if not valued.all():  # a row without any value says no more than a missing one
        keys, values = keys[valued], values[valued]
    _warn(chunks, names)
    origin = saved.origin
    if origin and (skipped := len(origin.marks) - len(keys)):
        rows_line = f"{counted(skipped, 'row')} repeated, with no value, or not in play"
        origin = replace(origin, left_out=(*origin.left_out, rows_line))
    return QTable(board, keys, values, info, origin)


def _sorted(all_keys: Ints) -> tuple[Ints, Ints]:
    """The distinct keys, and the place of each key among them. Sorted files merge in one pass."""
    order = np.argsort(all_keys, kind="stable")
    is_new = np.diff(all_keys[order], prepend=-1) > 0
    rows = np.empty(len(order), dtype=np.int32)
    rows[order] = np.cumsum(is_new, dtype=np.int32) - 1
    return all_keys[order[is_new]], rows


def _require_size(container: Container, board: Board) -> None:
    """Limits well above any real table, even padded, joined and in UTF-16, or as XML."""
    mebibytes = 16 if board.is_tiny else 512 if board.cells <= 14 else 8_192
    size, unit = container.size, "MiB"
    if container.kind is Kind.WORKBOOK:
        mebibytes, size, unit = 4 * mebibytes, unpacked_size(container), "MiB unpacked"
    if size > mebibytes << 20 and container.kind is not Kind.EXPORT:  # which has its own limit
        raise FileError(
            f"{container.path} is larger than {mebibytes:,} {unit}, the limit for a {board.size} "
            f"table; if it is for a bigger board, give {named('board')} and {named('win')}"
        )


def _chunks(container: Container, board: Board) -> list[Chunk]:
    if container.kind is not Kind.ROWS:
        read = json_sheet if container.kind is Kind.EXPORT else database_sheet
        return list(read_chunks(read(container, board), board))
    if not board.is_small:
        from qttt.sources.ours.quick import quick_chunks  # and so pandas, which is slow

        if chunks := quick_chunks(container.path, board):
            return chunks
    return list(read_chunks(text_sheet(container, board.cells, MAX_LINE), board))


def _worksheets(container: Container) -> tuple[list[str], list[str]]:
    """The titles of the sheets that hold the table, and of the rest. X and O do, if there."""
    is_ours = {sheet.title: is_our_sheet(sheet) for sheet in workbook_sheets(container, COLUMNS)}
    titles = [title for title in is_ours if title.lower() in ("x", "o")]
    if not (titles := titles or [title for title in is_ours if is_ours[title]]):
        raise FileError(f"{container.path}: no sheet has a table")
    return titles, [title for title in is_ours if title not in titles]


def _workbook_chunks(container: Container, board: Board, titles: list[str]) -> Iterator[Chunk]:
    for sheet in workbook_sheets(container, COLUMNS):
        if sheet.title in titles:
            yield from read_chunks(sheet, board)


def _disagreement(chunks: list[Chunk], chunk: Chunk, row: int, board: Board) -> FileError:
    """The row differs from the last row with its state, which is the one that was kept."""
    key: Ints = chunk.keys[row : row + 1]
    last = next(other for other in reversed(chunks) if key in other.keys)
    where = "line" if last.sheet is chunk.sheet else f"{chunk.sheet.name}, line"
    return last.sheet.error(
        int(last.lines[last.keys == key][-1]),
        f"{to_states(decode(key, board.cells))[0]} is a duplicate, "
        f"and its values disagree with {where} {chunk.lines[row]}",
    )


def require_its_game(saved: SavedRows) -> None:
    """Refuse rows that were made for another game than the one that they are read as."""
    board, chunks = saved.board, saved.chunks
    kept, skipped = sum(len(c.keys) for c in chunks), sum(c.skipped for c in chunks)
    # Other people's tables may have rows for finished games. Ours never do.
    may_be_longer = saved.record or board.win < max(board.rows, board.cols)
    if may_be_longer and skipped > STRAY_ROWS * (kept + skipped):
        raise _misfit(saved, f"{skipped:,} rows are of finished or unreachable positions")
    if board.win == 2 or kept == sum(count_positions(board).values()):
        return
    shorter = replace(board, win=board.win - 1)
    if all(shorter.in_play(decode(chunk.keys, board.cells)).all() for chunk in chunks):
        for win in range(2, board.win):
            game = replace(board, win=win)
            # Even one side's table has a third of the rows. With fewer, no line may be chance.
            fits = all(game.in_play(decode(chunk.keys, board.cells)).all() for chunk in chunks)
            if (
                fits
                and count_positions(game) != count_positions(board)
                and 3 * kept > sum(count_positions(game).values())
            ):
                raise _misfit(saved, f"none of its {kept:,} positions has {win} in a row")


def _misfit(saved: SavedRows, sign: str) -> FileError:
    flags = f"{named('board')} and {named('win')}"
    claim = "as its info file says" if saved.record else "as it is read"
    advice = f"delete {INFO_NAME}, and give {flags}" if saved.record else f"give {flags}"
    return FileError(f"{saved.name} is not for {saved.board}, {claim}: {sign}; {advice}")


def _require_decimal_points(saved: SavedRows) -> None:
    """A spreadsheet that takes the point for a thousands separator turns -7.471 into -7471."""
    info, board = saved.record.info if saved.record else {}, saved.board
    least = POINT_LOST * (
        Rewards.of(board, info).reach(board) / Rewards.of(board, {}).reach(board) or 1
    )
    large = np.concatenate([c.values[np.abs(c.values) >= least] for c in saved.chunks])
    if not len(large) or (large % 1).any() or any(c.has_points for c in saved.chunks):
        return
    cause = (
        f"{saved.chunks[0].sheet.name}: values such as {large[0]:.0f} have no decimal point, as "
        "when a spreadsheet takes it for a thousands separator"
    )
    if not saved.record and not any(chunk.has_header for chunk in saved.chunks):
        return warn(cause)  # nothing shows that the table is ours, and its values may be meant so
    raise FileError(
        f"{cause}; write the tables again with {named('dialect', 'excel-semicolon')}, or if the "
        f"values are meant so, give {named('layout', 'view=mover')}"
    )


def _warn(chunks: list[Chunk], names: str) -> None:
    if count := sum(chunk.skipped for chunk in chunks):
        warn(f"{names}: skipped {count:,} row(s) of finished or unreachable positions")
    if count := sum(chunk.unvalued for chunk in chunks):
        warn(f"{names}: {count:,} legal move(s) have no value; choosing among the rest")
