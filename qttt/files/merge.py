"""One table from the rows of any number of files, if they agree and fit their game."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby

import numpy as np

from qttt.arrays import Floats, Ints, in_order, only_value
from qttt.checks import named
from qttt.errors import FileError, counted, warn
from qttt.files.info import INFO_NAME
from qttt.files.kinds import USE_DIFF
from qttt.files.reader import POINT_LOST, Chunk
from qttt.files.recorded import Recorded
from qttt.game.board import EMPTY, Board
from qttt.game.graph import count_positions
from qttt.game.keys import encode
from qttt.game.rewards import Rewards
from qttt.game.state import shown_state
from qttt.progress import track
from qttt.table.qtable import QTable
from qttt.table.saved import Saved
from qttt.table.values import Rows

STRAY_ROWS = 0.02  # the share of a table that may be rows which someone added
ONE_SIDE = 1 / 3  # of a game's positions: even the table of one side has more


@dataclass(frozen=True)
class SavedRows:
    """The rows of some files, as they were read."""

    chunks: list[Chunk]
    name: str  # of the files, for messages
    board: Board
    record: Recorded | None = None

    @cached_property
    def saved(self) -> Saved | None:
        """Every row as it was saved. It is kept only on a tiny board."""
        if not self.board.is_tiny:
            return None
        marks = np.vstack([chunk.marks for chunk in self.chunks])
        values = np.vstack([chunk.values(with_occupied=True) for chunk in self.chunks])

        # One number in all the occupied cells, below every value, says no more than a dash does.
        filler = only_value(values[marks != EMPTY])
        if filler is not None and not (values[marks == EMPTY] <= filler).any():
            values[marks != EMPTY] = np.nan
        left_out = dict.fromkeys(name for chunk in self.chunks for name in chunk.left_out)
        return Saved(marks, values, tuple(left_out))

    def merged(self) -> QTable:
        """Return one table, with a row for each position in play that has a value."""
        keys, places = self._keys_and_places()
        values = np.empty((len(keys), self.board.cells))
        legal_values = in_order(_legal_values, track(self.chunks, "Sorting rows"))
        for rows, chunk_values in zip(places, legal_values, strict=True):
            values[rows] = chunk_values

        has_repeats = len(keys) < sum(map(len, places))
        if has_repeats:
            self._require_agreement(values, places)
        gaps = sum(map(_count_gaps, self.chunks))
        if gaps:  # a row without any value says no more than a missing one
            has_value = ~np.isnan(values).all(axis=1)
            keys = keys[has_value]
            values = values[has_value]
        if not len(keys):
            cause = f"no row has values for a position in play on {self.board}"
            raise FileError(f"{self.name}: {cause}")

        if self._skipped:
            warn(f"{self.name}: skipped {self._skipped:,} row(s) of positions that are not in play")
        if gaps:
            warn(f"{self.name}: {gaps:,} legal move(s) have no value; choosing among the rest")
        saved = self._saved_beside(len(keys))
        if self.record is None:
            return QTable(self.board, keys, values, {}, saved)
        record = self.record.of_rows(Rows(keys, values))
        return QTable(self.board, keys, values, record.claims, saved, record.traits)

    def _keys_and_places(self) -> tuple[Ints, list[Ints]]:
        """The table's sorted keys and, for each chunk, the place of each of its rows in play."""
        keys_by_chunk = [encode(chunk.marks[chunk.in_play]) for chunk in self.chunks]
        all_keys = np.concatenate(keys_by_chunk)
        order = np.argsort(all_keys, kind="stable")  # which merges sorted files in one pass
        is_new = np.diff(all_keys[order], prepend=-1) > 0
        places = np.empty_like(all_keys)
        places[order] = np.cumsum(is_new, dtype=np.int32) - 1

        chunk_ends = np.cumsum([len(keys) for keys in keys_by_chunk])
        return all_keys[order[is_new]], np.split(places, chunk_ends[:-1])

    def _saved_beside(self, used_rows: int) -> Saved | None:
        """The rows as they were saved, with a word on those that the table does not use."""
        saved = self.saved
        if saved is None or len(saved.marks) == used_rows:
            return saved
        unused = counted(len(saved.marks) - used_rows, "row")
        words = f"{unused} repeated, with no value, or not in play"
        return replace(saved, left_out=(*saved.left_out, words))

    @property
    def _skipped(self) -> int:
        """The number of rows whose position is not in play."""
        return sum(int((~chunk.in_play).sum()) for chunk in self.chunks)

    def _require_agreement(self, kept: Floats, places: list[Ints]) -> None:
        """Refuse two rows of one state that differ. `kept` has the last row of each state."""
        for chunk, rows in zip(self.chunks, places, strict=True):
            is_same = np.isclose(kept[rows], _legal_values(chunk), rtol=0, atol=0, equal_nan=True)
            differs = ~is_same.all(axis=1)
            if not differs.any():
                continue
            row = differs.argmax()
            state = shown_state(chunk.marks[chunk.in_play][row])
            line = chunk.lines[chunk.in_play][row]
            last_name, last_line = self._last_line_for(rows[row], places)
            where = f"line {line}" if last_name == chunk.name else f"{chunk.name}, line {line}"
            advice = "" if last_name == chunk.name else f"; {USE_DIFF}"
            raise FileError(
                f"{last_name}, line {last_line}: {state} is a duplicate, and its values disagree "
                f"with {where}{advice}"
            )

    def _last_line_for(self, place: int, places: list[Ints]) -> tuple[str, int]:
        """The sheet and the line of the last row that went to this place in the table."""
        found = []
        for chunk, rows in zip(self.chunks, places, strict=True):
            found += [(chunk.name, int(line)) for line in chunk.lines[chunk.in_play][rows == place]]
        return found[-1]

    def require_its_game(self) -> None:
        """Refuse rows that were made for another game than the one that they are read as."""
        board = self.board
        rows = sum(len(chunk.marks) for chunk in self.chunks)
        # Other people's tables may have rows for finished games. Ours never do.
        may_be_for_longer_lines = self.record or board.win < max(board.rows, board.cols)
        if may_be_for_longer_lines and self._skipped > STRAY_ROWS * rows:
            raise self._misfit(f"{self._skipped:,} rows are of finished or unreachable positions")

        for win in range(2, board.win):
            shorter = replace(board, win=win)
            if all(shorter.in_play(chunk.marks).all() for chunk in self.chunks):
                positions = _count_all(shorter)
                # In only a few rows, it may be chance that none has the shorter line.
                if positions < _count_all(board) and rows > ONE_SIDE * positions:
                    raise self._misfit(f"none of its {rows:,} positions has {win} in a row")

    def _misfit(self, sign: str) -> FileError:
        claim = "as it is read"
        advice = f"give {named('board')} and {named('win')}"
        if self.record:
            claim = f"as {INFO_NAME} says"
            advice = f"delete that file, and {advice}"
        return FileError(f"{self.name} is not for {self.board}, {claim}: {sign}; {advice}")

    def require_decimal_points(self) -> None:
        """Refuse values that have lost their decimal point.

        A spreadsheet that takes the point for a thousands separator turns -7.471 into -7471.
        """
        reach = Rewards.of(self.board, self.record.info if self.record else {}).reach(self.board)
        usual_reach = Rewards.of(self.board, {}).reach(self.board)
        too_large = POINT_LOST * (reach / usual_reach or 1)
        for name, group in groupby(self.chunks, lambda chunk: chunk.name):
            chunks = list(group)
            if any(chunk.has_points for chunk in chunks):
                continue
            values = np.concatenate([_legal_values(chunk).ravel() for chunk in chunks])
            large = values[abs(values) >= too_large]
            if not len(large):
                continue

            cause = (
                f"{name}: values such as {large[0]:.0f} have no decimal point, as when a "
                "spreadsheet takes it for a thousands separator"
            )
            if self.record or chunks[0].has_header:
                raise FileError(
                    f"{cause}; write the tables again with {named('dialect', 'excel-semicolon')}, "
                    f"or if the values are meant so, give {named('layout', 'view=mover')}"
                )
            warn(cause)  # nothing shows that the table is ours, so its values may be meant so


def _legal_values(chunk: Chunk) -> Floats:
    """(rows in play, cells): the chunk's values, with NaN at occupied cells."""
    values = chunk.values()
    return values if chunk.in_play.all() else values[chunk.in_play]


def _count_gaps(chunk: Chunk) -> int:
    """The number of legal moves that have no value."""
    if not np.isnan(chunk.distinct).any():
        return 0
    is_gap = np.isnan(chunk.values()) & (chunk.marks == EMPTY)
    return int(is_gap[chunk.in_play].sum())


def _count_all(board: Board) -> int:
    return sum(count_positions(board).values())
