"""Our own table files as one player: which board they are for, and reading no more than needed."""

from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np

from qttt.arrays import Floats, Ints
from qttt.checks import named
from qttt.errors import FileError, InputError, readable
from qttt.formats.container import Container, Kind, container_of
from qttt.formats.folder import TABLE_NAMES, stamp
from qttt.formats.info import INFO_NAME, Recorded, digest_of, read_info
from qttt.formats.text import text_sheet
from qttt.game.board import MAX_TABLE_CELLS, Board, O, X
from qttt.game.state import to_states
from qttt.sources.ours.columns import value_columns
from qttt.sources.ours.exported import database_record, json_record, workbook_record
from qttt.sources.ours.merge import MAX_LINE, SavedRows, merged, read_rows, require_its_game
from qttt.sources.ours.rows import MAX_TITLE_ROWS
from qttt.sources.ours.seek import NotAsWritten, SortedFile
from qttt.table.qtable import BasePlayer, QTable

MAX_SEEKS = 200_000  # for more states at once, reading the whole table is quicker
Records = dict[Path, Recorded]


def stamps(paths: list[Path]) -> list[object]:
    """Something that changes when these tables are replaced. Refuses a mix of two runs."""
    folders = dict.fromkeys(path.parent for path in paths if path.name in TABLE_NAMES.values())
    with readable(paths[0]):
        return [stamp(folder) for folder in folders]


def own_record(container: Container) -> Recorded | None:
    """What a file that qttt wrote says about its table, or its info file does."""
    readers = {
        Kind.WORKBOOK: workbook_record,
        Kind.EXPORT: json_record,
        Kind.DATABASE: database_record,
    }
    path = container.path
    with readable(path):
        if read := readers.get(container.kind):
            return read(container)
        has_our_name = container.kind is Kind.ROWS and path.name in TABLE_NAMES.values()
        if has_our_name and path.with_name(INFO_NAME).is_file():
            record = read_info(path.with_name(INFO_NAME))
            # A look-up in a big table must not wait for its digest, so only its size is checked.
            return _as_of_now(record, path, in_full=record.board.is_small)
    return None


def _as_of_now(record: Recorded, path: Path, *, in_full: bool) -> Recorded:
    is_changed = bool(record.sizes) and record.sizes.get(path.name) != path.stat().st_size
    if in_full and record.digests is not None and not is_changed:
        is_changed = record.digests.get(path.name) != digest_of(path)
    return replace(record, is_unchanged=False) if is_changed else record


def agreed_board(recorded: Board, name: object, size: str | None, win: int | None) -> Board:
    """The board that a source records, unless the caller says otherwise."""
    asked = recorded if size is None else Board.parse(size)
    if asked.size != recorded.size or win not in (None, recorded.win):
        raise InputError(
            f"{name} is for {recorded}, which {named('board')} or {named('win')} contradicts"
        )
    return recorded


class TableFiles(BasePlayer):
    """They are read in full only when seeking cannot answer."""

    noun = "table"

    def __init__(
        self,
        containers: list[Container],
        records: Records,
        before: list[object],
        size: str | None,
        win: int | None,
    ) -> None:
        """`before` is the files' `stamps`, taken before their own `records` were read."""
        self._paths, self._asked = [container.path for container in containers], (size, win)
        self._table: QTable | None = None
        self._take(containers, records, before)
        if self._record and not self.board.is_small and self._seems_of_another_game():
            self.tabulate()  # which says why

    def score(self, marks: Ints) -> Floats:
        if self._table is None and not self.board.is_small and len(marks) <= MAX_SEEKS:
            with suppress(NotAsWritten):
                if (rows := self._seek(to_states(marks))) and self._unchanged():
                    return np.array(rows)
        return self.tabulate().score(marks)

    def tabulate(self) -> QTable:
        if self._table is None:
            self._table = merged(self.read_rows())
        return self._table

    def read_rows(self) -> SavedRows:
        if not self._unchanged():
            self._reopen()
        for path, record in self._records.items():
            if not self.board.is_small:
                with readable(path):
                    self._records[path] = _as_of_now(record, path, in_full=True)
        self._info = dict(self._record.claims if self._record else {})
        rows = read_rows(self._containers, self.board, self._record)
        if self._record or self._asked[1] is None:
            require_its_game(rows)
        if not self._unchanged():
            raise FileError(f"{self._paths[0]} was replaced while it was read; try again")
        return rows

    def _take(self, containers: list[Container], records: Records, before: list[object]) -> None:
        self._containers, self._before = containers, before
        self._records = records
        self._board = _board_of(containers, records, *self._asked)
        self.board.require_table_size()
        info, sizes = (self._record.claims, self._record.sizes) if self._record else ({}, {})
        self._info = dict(info)
        self._sorted = [SortedFile(path, self.board, sizes.get(path.name)) for path in self._paths]

    @property
    def _record(self) -> Recorded | None:
        """That of a changed file, if there is one, since that claims the least."""
        return min(self._records.values(), key=lambda record: record.is_unchanged, default=None)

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

    def _unchanged(self) -> bool:
        return stamps(self._paths) == self._before

    def _reopen(self) -> None:
        board, before = self.board, stamps(self._paths)
        containers = list(map(container_of, self._paths))
        records = {file.path: record for file in containers if (record := own_record(file))}
        self._take(containers, records, before)
        if board != self.board:
            raise FileError(f"{self._paths[0]} was replaced by a table of another board")

    def _seek(self, states: list[str]) -> list[list[float]] | None:
        rows: dict[str, list[float]] = {}
        for path, file in zip(self._paths, self._sorted, strict=True):
            side = next(
                (s for s, name in enumerate(TABLE_NAMES.values()) if name == path.name), None
            )
            asked = [s for s in states if side in (None, (len(s) - s.count("-")) % 2)]
            for state, row in zip(asked, file.rows(asked), strict=True):
                if row and rows.setdefault(state, row) is not row and str(rows[state]) != str(row):
                    return None  # two files disagree, which a full read will explain
        return [rows[state] for state in states] if rows.keys() == set(states) else None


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
    rows = islice(text_sheet(container, MAX_TABLE_CELLS, MAX_LINE).rows, MAX_TITLE_ROWS)
    cells = next((len(found) for _, row in rows if len(found := value_columns(row)) > 1), None)
    return record if cells in (None, record.board.cells) else None
