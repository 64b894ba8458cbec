"""One pass over a log, which holds each line to what the lines before it have shown."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from qttt.agents.replay.design import Arithmetic, Design
from qttt.agents.replay.earnings import Ledger
from qttt.agents.replay.fitting import Fitting
from qttt.agents.replay.lines import OLD
from qttt.agents.replay.log import Line, Log, Updates
from qttt.agents.replay.memory import Entries, Memory
from qttt.agents.replay.rules import MAYBE, Sums
from qttt.agents.replay.steps import Steps
from qttt.arrays import Bools, Ints

CLEAR = 2  # times the slack: an effect that is larger than this is no rounding


@dataclass
class Forgotten:
    """The lines whose old value is not what the entry's last update left."""

    count: int = 0
    first: Line | None = None
    left: float = 0.0  # what was left for that line
    left_by: int = 0  # and by which line


@dataclass
class Evidence:
    """How many lines could have shown a fault."""

    remembered: int = 0  # lines that update an entry which an earlier line has shown
    telling: int = 0  # of those, the ones whose sum would show a slip
    blurred: int = 0  # of those, the ones on which rounding hides even the largest step
    changed: int = 0  # lines whose new value is not the old one
    with_a_future: int = 0  # lines whose future is known, and clearly counts


class Check:
    """What a log shows, if its learner has this design."""

    def __init__(
        self, log: Log, steps: Steps, design: Design, entries: Entries, restarts: list[int]
    ) -> None:
        self.steps = steps
        self.design = design
        self.restarts = restarts
        self._log = log
        self._memory = Memory(entries, restarts)
        self._arithmetic = Arithmetic(log, steps, design, self._memory)

        # What is found: of the old values, of the sums, of the rewards, and how sure that is.
        self.forgotten = Forgotten()
        self.fitting = Fitting(steps, self._arithmetic, log.reader.cut_line)
        self.ledger = Ledger(steps)
        self.evidence = Evidence()

    def run(self, chunks: Iterable[Updates]) -> "Check":
        for updates in chunks:
            self._memory.take_in(updates)
            is_remembered = self._check_memory(updates)
            sums = self._arithmetic.sums(updates)
            fits = self.fitting.check(updates, sums)
            self._count_evidence(updates, sums, fits, is_remembered)
            self.ledger.add(updates, sums)
        self.ledger.add_full_boards_at_the_start()
        return self

    def _check_memory(self, updates: Updates) -> Bools:
        """Compare each old value with the memory. Flag the lines for which there was one."""
        written = self._memory.entries.written[updates.steps]
        left, left_by = self._memory.recall(written, np.arange(len(written)))
        left[self.steps.is_unsure[updates.steps]] = np.nan
        is_forgotten = abs(updates.numbers[OLD] - left) > updates.drift
        if is_forgotten.any() and not self.forgotten.first:
            at = int(is_forgotten.argmax())
            self.forgotten = Forgotten(0, updates.line(at), left[at], int(left_by[at]))
        self.forgotten.count += int(is_forgotten.sum())
        return np.asarray(~np.isnan(left))

    def _count_evidence(self, updates: Updates, sums: Sums, fits: Ints, remembered: Bools) -> None:
        """A line is telling if its future, or else its step, is clearly more than the rounding."""
        future_counts = (sums.sign != 0) & (abs(sums.from_future) > CLEAR * sums.slack)
        self.evidence.with_a_future += int(((fits != MAYBE) & future_counts).sum())
        is_telling = (fits != MAYBE) & remembered
        if self.steps.bootstraps:
            is_telling &= future_counts
        if not (self.steps.bootstraps and self.steps.has_moves):
            is_telling &= abs(sums.new - sums.old) > CLEAR * sums.slack
        largest_step = sums.alpha * self._log.precision.largest
        self.evidence.remembered += int(remembered.sum())
        self.evidence.changed += int((sums.new != sums.old).sum())
        self.evidence.telling += int(is_telling.sum())
        self.evidence.blurred += int((remembered & (largest_step <= 2 * CLEAR * sums.slack)).sum())
