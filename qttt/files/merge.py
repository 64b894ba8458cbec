"""One table from the rows of any number of files, if they agree and fit their game."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby

import numpy as np

from qttt.arrays import Floats, Ints, in_order, only_value
from qttt.checks import named
from qttt.errors import FileError, counted, warn
from qttt.files.info import INFO_NAME, Recorded
from qttt.files.reader import POINT_LOST, Chunk
from qttt.game.board import EMPTY, Board
from qttt.game.graph import count_positions
from qttt.game.keys import encode
from qttt.game.rewards import Rewards
from qttt.game.state import shown_state
from qttt.progress import track
from qttt.table.qtable import QTable
from qttt.table.values import Origin

STRAY_ROWS = 0.02  # the share of a table that may be rows which someone added


@dataclass(frozen=True)
class SavedRows:
    chunks: list[Chunk]
    name: str  # of the files, for messages
    board: Board
    record: Recorded | None = None

    @cached_property
    def origin(self) -> Origin | None:
        """On a tiny board, every row as it was saved."""
        if not self.board.is_tiny:
            return None
        marks = np.vstack([chunk.marks for chunk in self.chunks])
        values = np.vstack([chunk.values for chunk in self.chunks])
        # One number in all the occupied cells, below every value, says no more than a dash does.
        filler = only_value(values[marks != EMPTY])
        if filler is not None and not (values[marks == EMPTY] <= filler).any():
            values[marks != EMPTY] = np.nan
        left_out = dict.fromkeys(name for chunk in self.chunks for name in chunk.left_out)
        return Origin(marks, values, left_out=tuple(left_out))

    def merged(self) -> QTable:
        origin, chunks = self.origin, self.chunks
        all_keys = np.concatenate([encode(chunk.marks[chunk.in_play]) for chunk in chunks])
        order = np.argsort(all_keys, kind="stable")  # which merges sorted files in one pass
        is_new = np.diff(all_keys[order], prepend=-1) > 0
        keys, places = all_keys[order[is_new]], np.empty_like(all_keys)
        places[order] = np.cumsum(is_new) - 1
        values = np.empty((len(keys), self.board.cells))
        places_of = np.split(places, np.cumsum([chunk.in_play.sum() for chunk in chunks]))[:-1]
        for at, own in zip(
            places_of, in_order(_legal_values, track(chunks, "Sorting rows")), strict=True
        ):
            values[at] = own
        gaps = sum(int((np.isnan(c.values) & (c.marks == EMPTY))[c.in_play].sum()) for c in chunks)
        if len(keys) < len(all_keys):
            self._require_agreement(values, places_of)
        if gaps:  # a row without any value says no more than a missing one
            valued = ~np.isnan(values).all(axis=1)
            keys, values = keys[valued], values[valued]
        if not len(keys):
            raise FileError(
                f"{self.name}: no row has values for a position in play on {self.board}"
            )
        if self._skipped:
            warn(f"{self.name}: skipped {self._skipped:,} row(s) of positions that are not in play")
        if gaps:
            warn(f"{self.name}: {gaps:,} legal move(s) have no value; choosing among the rest")
        if origin and (unused := len(origin.marks) - len(keys)):
            rows = f"{counted(unused, 'row')} repeated, with no value, or not in play"
            origin = replace(origin, left_out=(*origin.left_out, rows))
        return QTable(self.board, keys, values, self.record.claims if self.record else {}, origin)

    @property
    def _skipped(self) -> int:
        return sum(int((~chunk.in_play).sum()) for chunk in self.chunks)

    def _require_agreement(self, kept: Floats, places_of: list[Ints]) -> None:
        """`kept` has the last of each state's rows, and `places_of` each chunk's places in it."""
        pairs = list(zip(self.chunks, places_of, strict=True))
        for chunk, at in pairs:
            differs = ~np.isclose(kept[at], _legal_values(chunk), 0, 0, equal_nan=True).all(axis=1)
            if differs.any():
                row = differs.argmax()
                last, its = next((c, places) for c, places in pairs[::-1] if at[row] in places)
                state = shown_state(chunk.marks[chunk.in_play][row])
                line, other = (
                    last.lines[last.in_play][its == at[row]][-1],
                    chunk.lines[chunk.in_play][row],
                )
                where = "line" if last.name == chunk.name else f"{chunk.name}, line"
                raise FileError(
                    f"{last.name}, line {line}: {state} is a duplicate, and its values disagree "
                    f"with {where} {other}"
                )

    def require_its_game(self) -> None:
        """Refuse rows that were made for another game than the one that they are read as."""
        board, rows = self.board, sum(len(chunk.marks) for chunk in self.chunks)
        # Other people's tables may have rows for finished games. Ours never do.
        may_be_longer = self.record or board.win < max(board.rows, board.cols)
        if may_be_longer and self._skipped > STRAY_ROWS * rows:
            raise self._misfit(f"{self._skipped:,} rows are of finished or unreachable positions")
        for game in (replace(board, win=win) for win in range(2, board.win)):
            if all(game.in_play(chunk.marks).all() for chunk in self.chunks):
                positions, own = (sum(count_positions(each).values()) for each in (game, board))
                # Even one side has a third of a game's positions. In fewer, no line may be chance.
                if positions < own and 3 * rows > positions:
                    raise self._misfit(f"none of its {rows:,} positions has {game.win} in a row")

    def _misfit(self, sign: str) -> FileError:
        claim = f"as {INFO_NAME} says" if self.record else "as it is read"
        advice = f"give {named('board')} and {named('win')}"
        advice = f"delete that file, and {advice}" if self.record else advice
        return FileError(f"{self.name} is not for {self.board}, {claim}: {sign}; {advice}")

    def require_decimal_points(self) -> None:
        """A spreadsheet that takes the point for a thousands separator turns -7.471 into -7471."""
        reach = Rewards.of(self.board, self.record.info if self.record else {}).reach(self.board)
        usual_reach = Rewards.of(self.board, {}).reach(self.board)
        for name, group in groupby(self.chunks, lambda chunk: chunk.name):
            chunks = list(group)
            if any(chunk.has_points for chunk in chunks):
                continue
            values = np.concatenate([_legal_values(chunk).ravel() for chunk in chunks])
            if not len(large := values[abs(values) >= POINT_LOST * (reach / usual_reach or 1)]):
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
    """(rows in play, cells): with NaN at occupied cells."""
    values = np.where(chunk.marks == EMPTY, chunk.values, np.nan)
    return values if chunk.in_play.all() else values[chunk.in_play]
