"""How a learner keeps its values, and the sums that its lines then stand for."""

from dataclasses import dataclass, replace

import numpy as np

from qttt.agents.replay.lines import NEW
from qttt.agents.replay.log import Log, Updates
from qttt.agents.replay.memory import Memory, Sharing
from qttt.agents.replay.rules import Sums
from qttt.agents.replay.steps import ONE_MOVE, Steps
from qttt.arrays import Bools, Floats, Ints
from qttt.game.board import EMPTY, X


@dataclass(frozen=True)
class Design:
    """How a learner keeps its values."""

    sharing: Sharing
    signs: tuple[int, int] = (1, 1)  # for X and for O: -1 if it takes the lowest value
    is_relative: bool = False  # whether the mover's mark is always X
    # For boards, if the opponent's value v counts as `flip - v` for the mover: 0 or 1.
    flip: int | None = None

    def signs_of(self, sides: Ints) -> Ints:
        return np.where(sides == X, *self.signs)


class Arithmetic:
    """Sets out the sum of each line, with the values that the memory holds by then."""

    def __init__(self, log: Log, steps: Steps, design: Design, memory: Memory) -> None:
        self.steps = steps
        self.design = design
        self.starts: set[float] = set()  # what an entry that was never updated may hold
        self._log = log
        self._memory = memory
        self._signs = design.signs_of(steps.movers)
        is_negated = steps.has_moves or design.flip is not None
        self._is_flipped = steps.has_future & (steps.links == ONE_MOVE) & is_negated

    def sums(self, updates: Updates) -> Sums:
        """The numbers of these lines for their movers, with the values of their next states."""
        at = updates.steps
        reward, alpha, gamma, old, new = updates.numbers
        signs = self._signs[at]
        self.starts = self.starts or {0.0, signs[0] * old[0]}

        is_legal = self.steps.next_marks[at] == EMPTY if self.steps.has_moves else True
        values, has_unseen = self.next_values(updates, is_legal)
        future_sign = np.where(self._is_flipped[at], -1, self.steps.has_future[at].astype(int))
        slack = updates.slack
        if self.design.flip:  # a future near 0 then comes from a value near 1, with its rounding
            slack = slack + alpha * self._log.precision.error(NEW, np.ones(1))
        numbers = (signs * reward, alpha, gamma, signs * old, signs * new, slack)
        return Sums(*numbers, future_sign, values, has_unseen)

    def next_values(self, updates: Updates, cells: Bools | bool) -> tuple[Floats, Bools]:
        """The values of these cells of each next state for its mover, and whether any is unseen."""
        at = updates.steps
        wanted = self.steps.has_future[at, None] & cells
        values = self._memory.rows(self._memory.entries.next_rows[at], wanted)
        signs = np.where(self._is_flipped[at], self._opponents_signs(at), self._signs[at])
        values *= signs[:, None]
        if self.design.flip:  # flip - v is -(v - flip)
            values -= self.design.flip * self._is_flipped[at, None]
        return values, np.asarray((wanted & np.isnan(values)).any(axis=1))

    def with_own_values(self, updates: Updates, sums: Sums, lines: Bools) -> Sums:
        """The sums of these lines, with the values of the state for those of the next state."""
        at = updates.steps
        is_legal = self.steps.marks[at] == EMPTY if self.steps.has_moves else True
        wanted = lines[:, None] & is_legal
        entries = self._memory.entries.own_rows[at]
        values = self._memory.rows(entries, wanted) * self._signs[at, None]
        has_unseen = (wanted & np.isnan(values)).any(axis=1)
        return replace(sums, next_values=values, has_unseen=has_unseen)

    def _opponents_signs(self, at: Ints) -> Ints:
        if self.design.is_relative:
            return np.asarray(self._signs[at])
        return np.asarray(sum(self.design.signs) - self._signs[at])
