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
from qttt.files.info import INFO_NAME, Recorded, read_info
from qttt.files.kinds import Container, Kind, container_of
from qttt.files.merge import SavedRows
from qttt.files.reader import MAX_COLUMNS, SAMPLE, Chunk, SheetReader, cells_in_header, is_our_sheet
from qttt.files.sheets import text_sheet, unpacked_size, workbook_sheets
from qttt.game.board import MAX_TABLE_CELLS, Board, O, X
from qttt.game.state import to_states
from qttt.progress import track
from qttt.table.qtable import BasePlayer, QTable

MAX_SEEKS = 200_000  # for more states at once, reading the whole table is quicker
MAX_LINE = 65_536  # characters
LONGEST_LINE = 1 << 24  # of anyone's file: a table with a column for each state has very long ones
Records = dict[Path, Recorded]


def stamps(paths: list[Path]) -> list[object]:
    """Something that changes when these tables are replaced. Refuses a mix of two runs."""
    folders = dict.fromkeys(path.parent for path in paths if path.name in TABLE_NAMES.values())
    with readable(paths[0]):
        return [stamp(folder) for folder in folders]


def records_of(files: list[Container]) -> Records:
    """What the files that qttt wrote say about their table, or their info file does."""
    records = {}
    for file in files:
        with readable(path := file.path):
            has_info = path.name in TABLE_NAMES.values() and path.with_name(INFO_NAME).is_file()
            if record := record_in(file):
                records[path] = record
            elif has_info and file.kind is Kind.ROWS:
                record = read_info(path.with_name(INFO_NAME))
                # A look-up in a big table must not wait for its digest, so its size has to do.
                records[path] = record.as_of_now(path, by_digest=record.board.is_small)
    return records


def is_ours(file: Container, records: Records) -> bool:
    """Whether qttt wrote it, or its rows are spelled as ours are."""
    if file.kind is Kind.DATABASE or (file.path in records and records[file.path].is_unchanged):
        return True
    if file.kind is Kind.WORKBOOK:
        return any(map(is_our_sheet, workbook_sheets(file, MAX_COLUMNS)))
    return file.kind is Kind.ROWS and is_our_sheet(text_sheet(file, 9, LONGEST_LINE))


def agreed_board(recorded: Board, name: object, size: str | None, win: int | None) -> Board:
    """The board that a source records, unless the caller says otherwise."""
    asked = recorded if size is None else Board.parse(size)
    if asked.size != recorded.size or win not in (None, recorded.win):
        raise InputError(
            f"{name} is for {recorded}, which {named('board')} or {named('win')} contradicts"
        )
    return recorded


class TableFiles(BasePlayer):
    """They are read in full only when bisecting cannot answer."""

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
        self._paths, self._size, self._win = [file.path for file in files], size, win
        self._table: QTable | None = None
        self._take(files, records, before)
        if records and not self.board.is_small and self._seems_of_another_game():
            self.tabulate()  # which says why

    def _take(self, files: list[Container], records: Records, before: list[object]) -> None:
        self._files, self._records, self._before = files, records, before
        self._board = _board_of(files, records, self._size, self._win)
        self.board.require_table_size()
        sizes = self._record.sizes if self._record else {}
        self._sorted = {p: SortedFile(p, self.board, sizes.get(p.name)) for p in self._paths}
        self._info = dict(self._record.claims if self._record else {})

    @property
    def _record(self) -> Recorded | None:
        """That of a changed file, if there is one, since that claims the least."""
        return min(self._records.values(), key=lambda record: record.is_unchanged, default=None)

    def score(self, marks: Ints) -> Floats:
        if self._table is None and not self.board.is_small and len(marks) <= MAX_SEEKS:
            with suppress(NotAsWritten):
                if (rows := self._seek(to_states(marks))) and stamps(self._paths) == self._before:
                    return np.array(rows)
        return self.tabulate().score(marks)

    def tabulate(self) -> QTable:
        self._table = self._table or self.read_rows().merged()
        return self._table

    def read_rows(self) -> SavedRows:
        board = self.board
        if (now := stamps(self._paths)) != self._before:
            files = list(map(container_of, self._paths))
            self._take(files, records_of(files), now)
        each = map if board.is_small else in_order  # pandas lets go of the GIL as it parses
        chunks = list(chain.from_iterable(each(self._chunks_of, track(self._files, "Reading"))))
        if (stamps(self._paths), self.board) != (self._before, board):
            raise FileError(f"{self._paths[0]} was replaced while it was read; try again")
        saved = SavedRows(chunks, listed(self._paths), board, record := self._record)
        is_text = all(file.kind is Kind.ROWS for file in self._files)
        if not record or (is_text and not (record.is_unchanged and record.digests)):
            saved.require_decimal_points()
        if record or self._win is None:
            saved.require_its_game()
        return saved

    def _chunks_of(self, file: Container) -> list[Chunk]:
        with readable(path := file.path):
            _require_size(file, self.board)
            if file.kind is Kind.WORKBOOK:
                return _workbook_chunks(file, self.board, is_own=path in self._records)
            if file.kind is not Kind.ROWS:
                return SheetReader(exported_sheet(file, self.board), self.board).chunks()
            if not self.board.is_small:
                if path in self._records:
                    self._records[path] = self._records[path].as_of_now(path, by_digest=True)
                with suppress(NotAsWritten):
                    return self._sorted[path].chunks()
            return SheetReader(text_sheet(file, self.board.cells, MAX_LINE), self.board).chunks()

    def _seems_of_another_game(self) -> bool:
        """Whether it has a position in which X has won, or lacks one in which X is about to."""
        board, line = self.board, self.board.lines[0]
        elsewhere = np.setdiff1d(np.arange(board.cells), line)[::-1]
        for length in (board.win - 1, board.win):
            marks = np.zeros((2, board.cells), dtype=np.int8)  # with O to move, and with X
            marks[:, line[:length]] = X
            marks[0, elsewhere[: length - 1]] = marks[1, elsewhere[:length]] = O
            with suppress(NotAsWritten):
                if any(self._seek([state]) for state in to_states(marks)) != (length < board.win):
                    return True
        return False

    def _seek(self, states: list[str]) -> list[list[float]] | None:
        rows: dict[str, list[float]] = {}
        for path, file in self._sorted.items():
            side = next(
                (s for s, name in enumerate(TABLE_NAMES.values()) if name == path.name), None
            )
            asked = [s for s in states if side in (None, (len(s) - s.count("-")) % 2)]
            for state, row in zip(asked, file.rows(asked), strict=True):
                if row and rows.setdefault(state, row) is not row and str(rows[state]) != str(row):
                    return None  # two files disagree, which a full read will explain
        return [rows[state] for state in states] if rows.keys() == set(states) else None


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


def _workbook_chunks(file: Container, board: Board, *, is_own: bool) -> list[Chunk]:
    """The sheets X and O hold the table, if they are there. Otherwise all that look like one do."""
    fits = {sheet.title: is_our_sheet(sheet) for sheet in workbook_sheets(file, MAX_COLUMNS)}
    titles = [title for title in fits if title.lower() in ("x", "o")] or list(
        filter(fits.get, fits)
    )
    if not titles:
        raise FileError(f"{file.path}: no sheet has a table")
    sheets = (sheet for sheet in workbook_sheets(file, MAX_COLUMNS) if sheet.title in titles)
    *chunks, last = (chunk for sheet in sheets for chunk in SheetReader(sheet, board).chunks())
    others = [] if is_own else [f"sheet {title}" for title in fits if title not in titles]
    return [*chunks, replace(last, left_out=(*last.left_out, *others))]


def _board_of(
    containers: list[Container], records: Records, size: str | None, win: int | None
) -> Board:
    """What the files record; else what the caller says; else what lies beside them; else 3x3."""
    if records:
        return agreed_board(_one_board(records), next(iter(records)), size, win)
    if size is not None and win is not None:
        return Board.parse(size, win)
    beside = {file.path: record for file in containers if (record := _record_beside(file))}
    if not beside:
        return Board.parse(size, win)
    board = _one_board(beside)
    if size is not None and Board.parse(size).size != board.size:
        return Board.parse(size)
    return Board.parse(board.size, board.win if win is None else win)


def _one_board(records: Records) -> Board:
    first, record = next(iter(records.items()))
    for path, another in records.items():
        if another.board != record.board:
            raise InputError(f"{first} is for {record.board}, but {path} is for {another.board}")
    return record.board


def _record_beside(container: Container) -> Recorded | None:
    """A file of another name may be a stranger to the tables beside it, so it has to fit."""
    with readable(info := container.path.with_name(INFO_NAME)):
        if not info.is_file():
            return None
    record = read_info(info)
    if container.kind is not Kind.ROWS:
        return record
    rows = islice(text_sheet(container, MAX_TABLE_CELLS, MAX_LINE).rows, SAMPLE)
    cells = next((len(found) for _, row in rows if (found := cells_in_header(row))), None)
    return record if cells in (None, record.board.cells) else None
