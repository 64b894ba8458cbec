"""A whole log, read once. Its numbers wait on disk, so that memory stays flat.

A step is a state, a move and a next state, in one table. A log of a million lines has only some
thousands of different steps, so all that depends on the game is worked out once for each.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO

import numpy as np

from qttt.agents.replay.lines import (
    ALPHA,
    GAMMA,
    NEW,
    OLD,
    REWARD,
    Chunk,
    LineReader,
    Texts,
    is_nothing,
)
from qttt.agents.replay.precision import Precision
from qttt.arrays import Floats, Ints, in_order, keep_freed_memory
from qttt.errors import FileError

MAX_STEPS = 300_000  # which is twice what 3x3 has
FADED = 0.001  # an alpha or a gamma below this moves no value far


@dataclass(frozen=True)
class Line:
    number: int
    step: int
    numbers: list[float]  # the reward, alpha, gamma, old and new, as logged


@dataclass(frozen=True)
class Updates:
    """Some lines of the log, ready to check."""

    lines: Ints  # (updates,)
    steps: Ints  # (updates,) places in `Log.steps`
    numbers: Floats  # (5, updates) the reward, alpha, gamma, old and new
    drift: Floats  # (updates,) how far rounding can put `old` from the `new` that it repeats
    slack: Floats  # (updates,) how far it can put the sum from `new`

    def line(self, at: int) -> Line:
        return Line(int(self.lines[at]), int(self.steps[at]), self.numbers[:, at].tolist())


@dataclass
class Fading:
    """The lines at the end of the log on which alpha, or gamma, is next to nothing."""

    since: int = 0  # the first of them
    count: int = 0

    def add(self, lines: Ints, numbers: Floats) -> None:
        unfaded = np.flatnonzero(abs(numbers) >= FADED)
        if len(unfaded):
            self.count = 0
            lines = lines[unfaded[-1] + 1 :]
        if len(lines) and not self.count:
            self.since = int(lines[0])
        self.count += len(lines)


class Log:
    def __init__(self, reader: LineReader, spool: IO[bytes]) -> None:
        """Read all the lines. `spool` is an empty file, in which to keep their numbers."""
        keep_freed_memory()
        self.reader = reader
        self.precision = Precision()
        self.fading = {"alpha": Fading(), "gamma": Fading()}
        self._spool = spool
        self._chunks = 0

        self._place_of: dict[Texts, int] = {}
        self._first_lines: list[int] = []
        self._first_rewards: list[float] = []
        self._counts = np.zeros(MAX_STEPS, dtype=int)
        for chunk in reader.chunks():
            self._add(chunk)
        if not self._place_of:
            raise FileError(f"{reader.name} has a header and no updates")

        self.steps = list(self._place_of)  # in the order in which they first come
        self.first_lines = np.array(self._first_lines)  # (steps,) where each first comes
        self.first_rewards = np.array(self._first_rewards)  # (steps,) what it earns there
        self.counts = self._counts[: len(self.steps)]  # (steps,) its number of lines

    def updates(self) -> Iterator[Updates]:
        """Yield the log again, chunk by chunk. Another core gets the next chunk ready meanwhile."""
        return in_order(self._with_rounding, self._spooled(), threads=1)

    def _spooled(self) -> Iterator[tuple[Ints, Ints, Floats]]:
        """Yield the lines, the steps and the numbers of each chunk."""
        self._spool.seek(0)
        for _ in range(self._chunks):
            lines, steps = np.load(self._spool)
            yield lines, steps, np.load(self._spool)

    def _with_rounding(self, chunk: tuple[Ints, Ints, Floats]) -> Updates:
        lines, steps, numbers = chunk
        with np.errstate(all="ignore"):  # a thread does not inherit this from its caller
            errors = self.precision.errors(numbers)
            # It is the coarser rounding of the two, with some room for float32.
            drift = 1.5 * np.maximum(errors[OLD], self.precision.error(NEW, numbers[OLD]))
            return Updates(lines, steps, numbers, drift, self.precision.slack(numbers, errors))

    def _add(self, chunk: Chunk) -> None:
        known = len(self._place_of)
        places = np.array([self._place_of.setdefault(t, len(self._place_of)) for t in chunk.texts])
        if len(self._place_of) > MAX_STEPS:
            raise self.reader.error(chunk.lines[-1], "it has more different moves than 3x3 has")
        steps = places[chunk.which]
        self._require_gammas(chunk)

        distinct, firsts, counts = np.unique(steps, return_index=True, return_counts=True)
        self._counts[distinct] += counts
        self._first_lines += chunk.lines[firsts[distinct >= known]].tolist()
        self._first_rewards += chunk.numbers[REWARD, firsts[distinct >= known]].tolist()

        self.precision.add(chunk.numbers)
        self.fading["alpha"].add(chunk.lines, chunk.numbers[ALPHA])
        self.fading["gamma"].add(chunk.lines, chunk.numbers[GAMMA])
        np.save(self._spool, np.array([chunk.lines, steps]))
        np.save(self._spool, chunk.numbers)
        self._chunks += 1

    def _require_gammas(self, chunk: Chunk) -> None:
        """Only a line with no next state may go without a gamma, which is then set to 0."""
        for at in np.flatnonzero(np.isnan(chunk.numbers[GAMMA])).tolist():
            if not is_nothing(chunk.texts[chunk.which[at]].next_state):
                raise self.reader.error(chunk.lines[at], "it has a next_state, and no gamma")
            chunk.numbers[GAMMA, at] = 0
