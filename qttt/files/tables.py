"""Our own table files as one player: which board they are for, and reading no more than needed."""

from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

import numpy as np

from qttt.arrays import Floats, Ints, in_order
from qttt.checks import named
from qttt.errors import FileError, InputError, listed, readable
from qttt.files.big import NotAsWritten, SortedFile
from qttt.files.exported import exported_sheet, record_in
from qttt.files.folder import TABLE_NAMES, stamp
from qttt.files.info import INFO_NAME, read_info
from qttt.files.kinds import Container, Kind, container_of
from qttt.files.merge import SavedRows
from qttt.files.reader import MAX_COLUMNS, SAMPLE, Chunk, SheetReader, cells_in_header, is_our_sheet
from qttt.files.recorded import Recorded
from qttt.files.sheets import text_sheet, unpacked_size, workbook_sheets
from qttt.game.board import MAX_TABLE_CELLS, SIDES, Board, O, X, other, side_after
from qttt.game.state import to_states
from qttt.progress import track
from qttt.table.qtable import BasePlayer, QTable
from qttt.table.traits import EDITED, NO_TRAITS

MAX_SEEKS = 200_000  # for more states at once, reading the whole table is quicker
MAX_LINE = 65_536  # characters
LONGEST_LINE = 1 << 24  # of anyone's file: a table with a column for each state has very long ones
Records = dict[Path, Recorded]


def stamps(paths: list[Path]) -> list[object]:
    """Return something that changes when these tables are replaced. A mix of runs is refused."""
    folders = dict.fromkeys(path.parent for path in paths if path.name in TABLE_NAMES.values())
    with readable(paths[0]):
        return [stamp(folder) for folder in folders]


def _record_of_a_table(file: Container) -> Recorded | None:
    """The record in the info file, if this is one of a folder's two tables."""
    info = file.path.with_name(INFO_NAME)
    if file.kind is not Kind.ROWS or file.path.name not in TABLE_NAMES.values():
        return None
    if not info.is_file():
        return None
    record = read_info(info)
    # A look-up in a big table should not wait for a digest. The info file is written last, so a
    # table that is no newer has most likely not been edited. `confirmed` makes sure.
    is_newer = file.path.stat().st_mtime_ns > info.stat().st_mtime_ns
    return record.of_csv(file.path, by_digest=record.board.is_small or is_newer)


def records_of(files: list[Container]) -> Records:
    """What the files that qttt wrote say about their table, or their info file does."""
    records = {}
    for file in files:
        with readable(file.path):
            record = record_in(file) or _record_of_a_table(file)
        if record:
            records[file.path] = record
    return records


def is_ours(file: Container, records: Records) -> bool:
    """Whether qttt wrote it, or its rows are spelled as ours are."""
    if file.kind is Kind.DATABASE or (file.path in records and records[file.path].is_unchanged):
        return True
    if file.kind is Kind.WORKBOOK:
        return any(map(is_our_sheet, workbook_sheets(file, MAX_COLUMNS)))
    return file.kind is Kind.ROWS and is_our_sheet(text_sheet(file, 9, LONGEST_LINE))


def agreed_board(recorded: Board, name: object, size: str | None, win: int | None) -> Board:
    """Return the board that a source records. Refuse it if the caller has asked for another."""
    asked = recorded if size is None else Board.parse(size)
    if asked.size != recorded.size or win not in (None, recorded.win):
        raise InputError(
            f"{name} is for {recorded}, which {named('board')} or {named('win')} contradicts"
        )
    return recorded


class TableFiles(BasePlayer):
    """A table in one file or more. They are read in full only when bisecting cannot answer."""

    noun = "table"

    def __init__(
        self,
        files: list[Container],
        records: Records,
        before: list[object],
        size: str | None,
        win: int | None,
    ) -> None:
        """`before` is the files' `stamps`, taken before their `records` were read."""
        self._paths = [file.path for file in files]
        self._size = size
        self._win = win
        self._table: QTable | None = None
        self._take(files, records, before)
        if records and not self.board.is_small and self._seems_of_another_game():
            self.tabulate()  # which says why

    def _take(self, files: list[Container], records: Records, before: list[object]) -> None:
        """Take up the files as they now are."""
        self._files = files
        self._records = records
        self._before = before
        board = _board_of(files, records, self._size, self._win)
        board.require_table_size()

        record = self._record
        super().__init__(
            board, record.claims if record else {}, record.traits if record else NO_TRAITS
        )
        sizes = record.sizes if record else {}
        self._sorted = {path: SortedFile(path, board, sizes.get(path.name)) for path in self._paths}

    @property
    def _record(self) -> Recorded | None:
        """One record for all the files. That of an edited one comes first, as it claims least."""
        records = list(self._records.values())
        if not records:
            return None
        record = min(records, key=lambda each: (each.is_unchanged, each.doubt != EDITED))
        is_one_run = [each.info for each in records] == [record.info] * len(self._paths)
        if is_one_run or record.doubt == EDITED:
            return record
        return replace(record, info_fits=None, values_digest=None)

    def confirmed(self) -> BasePlayer:
        is_text = all(file.kind is Kind.ROWS for file in self._files)
        if self._table is not None or self.board.is_small or not is_text:
            return self.tabulate()
        for path in self._records:
            self._compare_digest(path)
        self._take(self._files, self._records, self._before)
        return self

    def _compare_digest(self, path: Path) -> None:
        """Make sure of a big CSV, of which so far only the size and the time may be known."""
        with readable(path):
            self._records[path] = self._records[path].of_csv(path, by_digest=True)

    def score(self, marks: Ints) -> Floats:
        may_seek = self._table is None and not self.board.is_small and len(marks) <= MAX_SEEKS
        if may_seek:
            with suppress(NotAsWritten):
                rows = self._seek(to_states(marks))
                if rows and stamps(self._paths) == self._before:
                    return np.array(rows)
        return self.tabulate().score(marks)

    def tabulate(self) -> QTable:
        if self._table is None:
            self._table = self.read_rows().merged()
            super().__init__(self.board, self._table.info, self._table.traits)  # which are now sure
        return self._table

    def read_rows(self) -> SavedRows:
        """Read every row of the files, and check that the rows fit what is known of them."""
        board = self.board
        now = stamps(self._paths)
        if now != self._before:
            files = [container_of(path) for path in self._paths]
            self._take(files, records_of(files), now)

        read_each = map if board.is_small else in_order  # pandas parses on both cores
        chunks_by_file = read_each(self._chunks_of, track(self._files, "Reading"))
        chunks = list(chain.from_iterable(chunks_by_file))
        if stamps(self._paths) != self._before or self.board != board:
            raise FileError(f"{self._paths[0]} was replaced while it was read; try again")

        record = self._record
        saved = SavedRows(chunks, listed(self._paths), board, record)
        is_text = all(file.kind is Kind.ROWS for file in self._files)
        is_vouched_for = record and (not is_text or (record.is_unchanged and record.digests))
        if not is_vouched_for:
            saved.require_decimal_points()
        if record or self._win is None:
            saved.require_its_game()
        return saved

    def _chunks_of(self, file: Container) -> list[Chunk]:
        path = file.path
        with readable(path):
            _require_size(file, self.board)
            if file.kind is Kind.WORKBOOK:
                return _workbook_chunks(file, self.board, is_own=path in self._records)
            if file.kind is not Kind.ROWS:
                return SheetReader(exported_sheet(file, self.board), self.board).chunks()

            if not self.board.is_small:
                if path in self._records:
                    self._compare_digest(path)
                with suppress(NotAsWritten):
                    return self._sorted[path].chunks()
            return SheetReader(text_sheet(file, self.board.cells, MAX_LINE), self.board).chunks()

    def _seems_of_another_game(self) -> bool:
        """Whether it has a position in which X has won, or lacks one in which X is about to."""
        win = self.board.win
        with suppress(NotAsWritten):
            return not self._has_a_line_of(win - 1) or self._has_a_line_of(win)
        return False

    def _has_a_line_of(self, length: int) -> bool:
        """Whether it has a row in which X holds so many cells of the board's first line."""
        line = self.board.lines[0]
        elsewhere = np.setdiff1d(np.arange(self.board.cells), line)[::-1]
        for o_marks in (length - 1, length):  # with O to move, and with X
            marks = np.zeros((1, self.board.cells), dtype=np.int8)
            marks[0, line[:length]] = X
            marks[0, elsewhere[:o_marks]] = O
            if self._seek(to_states(marks)):
                return True
        return False

    def _seek(self, states: list[str]) -> list[list[float]] | None:
        """The values of the states, found by bisecting. None if that does not find them all."""
        found: dict[str, list[float]] = {}
        for path, file in self._sorted.items():
            asked = [state for state in states if _may_be_in(path, state)]
            for state, row in zip(asked, file.rows(asked), strict=True):
                if row is None:
                    continue
                if state in found and not np.array_equal(found[state], row, equal_nan=True):
                    return None  # two files disagree, which a full read will explain
                found[state] = row
        if found.keys() != set(states):
            return None
        return [found[state] for state in states]


def _may_be_in(path: Path, state: str) -> bool:
    """Whether a file of this name may hold the state. Each of our two tables has one side."""
    side = side_after(len(state) - state.count("-"))
    return path.name != TABLE_NAMES[other(side)]


def _require_size(file: Container, board: Board) -> None:
    """Refuse a file that is larger than any real table, even padded, joined and in UTF-16."""
    if file.kind is Kind.EXPORT:  # which has its own limit
        return
    if board.is_tiny:
        mebibytes = 16
    elif board.cells <= 14:
        mebibytes = 512
    else:
        mebibytes = 8_192

    size = file.size
    unit = "MiB"
    if file.kind is Kind.WORKBOOK:
        mebibytes *= 4  # XML is wordy
        size = unpacked_size(file)
        unit = "MiB unpacked"
    if size > mebibytes << 20:
        raise FileError(
            f"{file.path} is larger than {mebibytes:,} {unit}, the limit for a {board.size} "
            f"table; if it is for a bigger board, give {named('board')} and {named('win')}"
        )


def _workbook_chunks(file: Container, board: Board, *, is_own: bool) -> list[Chunk]:
    """Read the sheets X and O if the workbook has them, or else all that look like a table."""
    is_table = {sheet.title: is_our_sheet(sheet) for sheet in workbook_sheets(file, MAX_COLUMNS)}
    titles = [title for title in is_table if title.lower() in SIDES]
    if not titles:
        titles = [title for title in is_table if is_table[title]]
    if not titles:
        raise FileError(f"{file.path}: no sheet has a table")

    chunks = []
    for sheet in workbook_sheets(file, MAX_COLUMNS):
        if sheet.title in titles:
            chunks += SheetReader(sheet, board).chunks()
    if not is_own:
        others = [f"sheet {title}" for title in is_table if title not in titles]
        chunks[-1] = replace(chunks[-1], left_out=(*chunks[-1].left_out, *others))
    return chunks


def _board_of(files: list[Container], records: Records, size: str | None, win: int | None) -> Board:
    """The board that the files record, or the caller names, or an info file beside them names.

    The first of these counts. With none of them, it is 3x3.
    """
    if records:
        first_path = next(iter(records))
        return agreed_board(_one_board(records), first_path, size, win)
    if size is not None and win is not None:
        return Board.parse(size, win)

    beside = {}
    for file in files:
        record = _record_beside(file)
        if record:
            beside[file.path] = record
    if not beside:
        return Board.parse(size, win)
    board = _one_board(beside)
    if size is not None and Board.parse(size).size != board.size:
        return Board.parse(size)
    return Board.parse(board.size, board.win if win is None else win)


def _one_board(records: Records) -> Board:
    """The board of all the records. Refuse them if they disagree."""
    first, record = next(iter(records.items()))
    for path, another in records.items():
        if another.board != record.board:
            raise InputError(f"{first} is for {record.board}, but {path} is for {another.board}")
    return record.board


def _record_beside(file: Container) -> Recorded | None:
    """The record of the info file in the same folder, unless the file's header contradicts it."""
    info = file.path.with_name(INFO_NAME)
    with readable(info):
        if not info.is_file():
            return None
    record = read_info(info)
    if file.kind is not Kind.ROWS:
        return record

    for _, row in islice(text_sheet(file, MAX_TABLE_CELLS, MAX_LINE).rows, SAMPLE):
        cells = cells_in_header(row)
        if cells:
            return record if len(cells) == record.board.cells else None
    return record
