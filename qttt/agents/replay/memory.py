"""The learner's table, rebuilt from its log: which entry a line writes, and what was there."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from qttt.agents.columns.grid import ARRANGEMENTS
from qttt.agents.numbering import NO_CELL
from qttt.agents.orient.decoded import BOARD_3X3 as BOARD
from qttt.agents.replay.lines import NEW, OLD
from qttt.agents.replay.log import Updates
from qttt.agents.replay.steps import Steps
from qttt.arrays import Bools, Floats, Ints
from qttt.game.board import EMPTY, O, other
from qttt.game.keys import encode, place_values

NO_ENTRY = 0  # an entry that is never written: for a move off the board, or one that is in doubt
NAMES = 2 * ARRANGEMENTS * BOARD.cells  # more than any way to name one side's moves gives
IN_DOUBT = -1  # in place of a name
BEFORE_ALL = -1  # a write to no entry, so that a search always finds an earlier one


def _by_move(marks: Ints, movers: Ints) -> Ints:
    return np.asarray(encode(marks)[:, None] * BOARD.cells + np.arange(BOARD.cells))


def _by_board_after(marks: Ints, movers: Ints) -> Ints:
    after = encode(marks)[:, None] + movers[:, None] * place_values(BOARD.cells)
    return np.where(marks == EMPTY, after, ARRANGEMENTS + _by_move(marks, movers))


def _by_board(marks: Ints, movers: Ints) -> Ints:
    return np.tile(encode(marks)[:, None], BOARD.cells)


@dataclass(frozen=True)
class Sharing:
    """Which moves, or boards, are one entry of a table."""

    note: str
    name: Callable[[Ints, Ints], Ints]  # gives (boards, 9) names from the marks and the movers
    has_images: bool = False  # whether rotations and reflections are one entry
    # Where a position is its own image, learners differ on which of its moves are one entry.
    skips_symmetric: bool = False

    def names(self, marks: Ints, movers: Ints) -> Ints:
        """(boards, 9): a number for each move, which is the same for moves that share an entry."""
        names = self.name(marks, movers)
        if not self.has_images:
            return names
        is_symmetric = np.zeros(len(marks), dtype=bool)
        for symmetry in BOARD.symmetries[1:]:
            image = marks[:, symmetry]
            names[:, symmetry] = np.minimum(names[:, symmetry], self.name(image, movers))
            is_symmetric |= (image == marks).all(axis=1)
        if self.skips_symmetric:
            names[is_symmetric] = IN_DOUBT
        return names


# The plainest come first.
SHARINGS_OF_MOVES = (
    Sharing("", _by_move),
    Sharing("Rotations and reflections share a value.", _by_move, has_images=True),
    Sharing("Moves that lead to the same board share a value.", _by_board_after),
    Sharing(
        "Moves that lead to the same board, or an image of it, share a value.",
        _by_board_after,
        has_images=True,
    ),
    Sharing(
        "Rotated and reflected positions share their values.",
        _by_move,
        has_images=True,
        skips_symmetric=True,
    ),
)
SHARINGS_OF_BOARDS = (
    Sharing("", _by_board),
    Sharing("Rotations and reflections share a value.", _by_board, has_images=True),
)


@dataclass(frozen=True)
class Entries:
    """The entries of the table that each step has to do with, numbered from 1."""

    count: int  # NO_ENTRY included
    written: Ints  # (steps,)
    also_written: Ints  # (steps,) the opponent's entry, where the mover is unsure
    own_rows: Ints  # (steps, 9) those of the state's moves; for boards (steps, 1), the state's own
    next_rows: Ints  # likewise for the next state

    @classmethod
    def of(cls, steps: Steps, sharing: Sharing, is_relative: bool) -> "Entries":
        next_movers = steps.movers if is_relative else steps.next_movers
        rows = (
            (steps.marks, steps.movers, steps.tables),
            (steps.marks, other(steps.movers), steps.tables),
            (steps.next_marks, next_movers, _tables_of_next(steps, next_movers)),
        )
        names = np.array([_names(sharing, *each, steps.has_moves) for each in rows])
        is_used = np.zeros(names.max() + 1, dtype=bool)
        is_used[names] = True
        is_used[NO_ENTRY] = True
        own, theirs, following = (is_used.cumsum() - 1)[names]

        cells = np.zeros(len(steps), dtype=int) if steps.cells is None else steps.cells
        each = np.arange(len(steps))
        written = np.where(cells == NO_CELL, NO_ENTRY, own[each, cells])
        also_written = np.where(steps.is_unsure, theirs[each, cells], NO_ENTRY)
        return cls(int(is_used.sum()), written, also_written, own, following)


def _names(sharing: Sharing, marks: Ints, movers: Ints, tables: Ints, has_moves: bool) -> Ints:
    """Name the entries of these boards, keeping each table and each side apart."""
    names = sharing.names(marks, movers)
    if not has_moves:
        return np.asarray(1 + names[:, :1] + tables[:, None] * ARRANGEMENTS)
    group = 2 * tables + (movers == O)
    return np.where(names == IN_DOUBT, NO_ENTRY, 1 + names + group[:, None] * NAMES)


def _tables_of_next(steps: Steps, next_movers: Ints) -> Ints:
    """(steps,): the table with the next state: the step's own, unless that never has its side."""
    tables = steps.tables
    for side in np.unique(steps.movers):
        holders = np.unique(steps.tables[steps.movers == side])
        is_elsewhere = (next_movers == side) & ~np.isin(steps.tables, holders)
        tables = np.where(is_elsewhere, holders[0], tables)
    return tables


class Memory:
    """The latest value of each entry, and the line that left it.

    A chunk of lines is taken in at once. Each line then sees only the writes before its own.
    For that, a write is one number, which sorts by its entry and then by its place in the chunk.
    The latest write to an entry before some place is then found by a binary search.
    """

    def __init__(self, entries: Entries, restarts: Iterable[int] = ()) -> None:
        """`restarts` are the lines from which on all earlier values are forgotten."""
        self.entries = entries
        self._restarts = np.array([0, *restarts])
        # The first places hold each entry as it was before the chunk, and the rest its lines.
        self._values = np.full(entries.count, np.nan)
        self._lines = np.zeros(entries.count, dtype=int)
        self._writes = np.array([BEFORE_ALL])  # in order
        self._span = 1  # more than any place in the chunk
        self._run_starts = self._restarts  # (updates,) the restart before each line

    def take_in(self, updates: Updates) -> None:
        """Keep the latest value of each entry, and go on to the next chunk."""
        count = self.entries.count
        latest = self._places(np.arange(count), self._span - 1)
        written = self.entries.written[updates.steps]
        also_written = self.entries.also_written[updates.steps]
        new = np.where(also_written == NO_ENTRY, updates.numbers[NEW], np.nan)
        self._values = np.append(self._values[latest], new)
        self._lines = np.append(self._lines[latest], updates.lines)

        self._span = len(written) + 1
        writes = [np.array([BEFORE_ALL])]
        for entries in (written, also_written):
            places = np.flatnonzero(entries != NO_ENTRY)
            writes.append(self._write(entries[places], places))
        self._writes = np.sort(np.concatenate(writes))
        self._run_starts = self._restarts[np.searchsorted(self._restarts, updates.lines) - 1]

    def recall(self, entries: Ints, before: Ints) -> tuple[Floats, Ints]:
        """The value of each entry before a line of the chunk, or NaN, and the line that left it."""
        places = self._places(entries, before)
        lines = self._lines[places]
        return np.where(lines > self._run_starts[before], self._values[places], np.nan), lines

    def rows(self, entries: Ints, wanted: Bools) -> Floats:
        """(updates, cells): the wanted entries of each line before that line; NaN at the others."""
        values = np.full(entries.shape, np.nan, order="F")  # in which a row is quickest to reduce
        before, cells = np.nonzero(wanted)
        values[before, cells] = self.recall(entries[before, cells], before)[0]
        return values

    def _places(self, entries: Ints, before: Ints | int) -> Ints:
        """Where each entry's latest value is, before that place in the chunk."""
        found = np.searchsorted(self._writes, self._write(entries, before)) - 1
        entry, place = np.divmod(self._writes[found], self._span)
        is_written_in_the_chunk = entry == entries
        return np.where(is_written_in_the_chunk, self.entries.count + place, entries)

    def _write(self, entries: Ints, places: Ints | int) -> Ints:
        """The number of a write to each of these entries, at that place in the chunk."""
        return np.asarray(entries * self._span + places)


def restarts_in(chunks: Iterable[Updates], entries: Entries, headers: list[int]) -> list[int]:
    """The repeated headers after which the values start again.

    Such a header is followed by lines that have forgotten what was learned before it. Either they
    have all gone back to their start, or no line has remembered anything.
    """
    if not headers:
        return []
    memory = Memory(entries)
    header_lines = np.array([0, *headers])
    starts = np.full(entries.count, np.nan)  # (entries,) the first old value of each
    remembers, forgets, goes_elsewhere = np.zeros((3, len(header_lines)), dtype=bool)
    for updates in chunks:
        memory.take_in(updates)
        written = entries.written[updates.steps]
        old = updates.numbers[OLD]
        left, left_by = memory.recall(written, np.arange(len(written)))
        starts[written[left_by == 0]] = old[left_by == 0]

        header = np.searchsorted(header_lines, updates.lines) - 1
        was_learned = abs(left - starts[written]) > updates.drift
        is_telling = was_learned & (left_by < header_lines[header])
        is_same = abs(old - left) <= updates.drift
        is_start = abs(old - starts[written]) <= updates.drift
        remembers[header[is_telling & is_same]] = True
        forgets[header[is_telling & ~is_same]] = True
        goes_elsewhere[header[is_telling & ~is_same & ~is_start]] = True
    return list(header_lines[forgets & ~(remembers & goes_elsewhere)].tolist())


def fits_two_tables(chunks: Iterable[Updates], entries: Entries) -> bool:
    """Whether each entry has two values in turn, as if two tables were logged together."""
    held: dict[int, list[float]] = {}  # the one or two values of each entry, the latest last
    has_returned = False  # to the earlier of two
    for updates in chunks:
        written = entries.written[updates.steps]
        columns = (written, updates.numbers[OLD], updates.numbers[NEW], updates.drift)
        for entry, old, new, drift in zip(*(each.tolist() for each in columns), strict=True):
            if entry == NO_ENTRY:
                continue
            values = held.setdefault(entry, [])
            gaps = [abs(old - value) for value in values]
            if gaps and min(gaps) <= drift:
                has_returned |= gaps[-1] > drift
                del values[gaps.index(min(gaps))]
            elif len(values) == 2:
                return False
            values.append(new)
    return has_returned
