"""What each result of a game earns for each side, line by line through a log."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace

import numpy as np

from qttt.agents.evidence import ENOUGH
from qttt.agents.replay.lines import NEW, OLD, REWARD
from qttt.agents.replay.log import Line, Updates
from qttt.agents.replay.rules import (
    YES,
    Sums,
    best,
)
from qttt.agents.replay.steps import NO_NEXT, ONE_MOVE, OTHER, RESULTS, Steps
from qttt.arrays import Floats, Ints
from qttt.game.board import O

MAX_REWARDS = 1_000  # different ones that are kept for each result of each side
PRESET_DECIMALS = 2  # to which the value of a finished board is worked out


@dataclass
class Earnings:
    """What one result earns for one side."""

    counts: Counter[float] = field(default_factory=Counter)  # lines, by reward
    firsts: dict[float, Line] = field(default_factory=dict)

    def add(self, reward: float, first: Line, count: int) -> None:
        if reward in self.firsts or len(self.firsts) < MAX_REWARDS:
            self.firsts.setdefault(reward, first)
            self.counts[reward] += count


Tallies = defaultdict[tuple[int, int], Earnings]  # by group and result


class Ledger:
    """Counts what the lines earn."""

    def __init__(self, steps: Steps) -> None:
        self.steps = steps
        self.earnings: Tallies = defaultdict(Earnings)
        self._groups = groups_of(steps)
        # In a log of boards, the values of full boards: where a line shows one, and where it has
        # changed nothing.
        self._on_full_boards: Tallies = defaultdict(Earnings)
        self._still_on_full_boards: Tallies = defaultdict(Earnings)

    def add(self, updates: Updates, sums: Sums) -> None:
        """Count the reward of each line, or the value that its finished board was given."""
        at = updates.steps
        earned = updates.numbers[REWARD]
        if not self.steps.has_moves:
            is_preset = (self.steps.results[at] != OTHER) & (self.steps.links[at] != NO_NEXT)
            if self.steps.rewards.any():  # then a finished board may have just its logged reward
                no_future = replace(sums, sign=0 * sums.sign)
                discounted = replace(no_future, reward=sums.gamma * sums.reward)
                is_preset &= (best(no_future) != YES) & (best(discounted) != YES)
            earned = np.where(is_preset, _targets(updates, sums), earned)
            is_full = is_preset & self.steps.next_marks[at].all(axis=1)
            self._tally(self._on_full_boards, updates, np.where(is_full, earned, np.nan))
            is_still = is_full & (sums.new == sums.old)
            self._tally(self._still_on_full_boards, updates, np.where(is_still, sums.old, np.nan))
        self._tally(self.earnings, updates, earned)

    def _tally(self, tallies: Tallies, updates: Updates, earned: Floats) -> None:
        """Count what the sound lines earn, by group and result. NaN is not counted."""
        at = updates.steps
        is_counted = self.steps.is_sound[at] & ~np.isnan(earned)
        kinds = len(RESULTS) * self._groups[at] + self.steps.results[at]
        for kind in np.unique(kinds[is_counted]).tolist():
            places = np.flatnonzero(is_counted & (kinds == kind))
            earnings = tallies[divmod(kind, len(RESULTS))]
            found = np.unique(earned[places], return_index=True, return_counts=True)
            for reward, first, count in zip(*(each.tolist() for each in found), strict=True):
                earnings.add(reward, updates.line(places[first]), count)

    def add_full_boards_at_the_start(self) -> None:
        """A full board often has the value that all others start with, and so changes none.

        One line that changes nothing may follow an exploring move, but many alike do not.
        """
        for kind, still in self._still_on_full_boards.items():
            is_steady = len(still.counts) == 1 and still.counts.total() >= ENOUGH
            if is_steady and kind not in self._on_full_boards:
                for value, count in still.counts.items():
                    self.earnings[kind].add(value, still.firsts[value], count)


def groups_of(steps: Steps) -> Ints:
    """(steps,): a number for the steps whose rewards are comparable: one side's, in one table.

    A log of boards that goes one move at a time values all the boards of a game alike.
    """
    goes_by_one_move = steps.share(steps.links == ONE_MOVE, among=steps.has_future) > 0.9
    if goes_by_one_move and not steps.has_moves:
        return np.asarray(2 * steps.tables)
    return np.asarray(2 * steps.tables + (steps.movers == O))


def _targets(updates: Updates, sums: Sums) -> Floats:
    """(updates,): the value that a finished next state was given beforehand, and any reward.

    It is NaN where the line does not show that clearly, or where that board is itself learned.
    """
    old, new = updates.numbers[OLD], updates.numbers[NEW]
    targets = (old + (new - old) / sums.alpha).round(PRESET_DECIMALS) + 0.0
    is_clear = (new != old) & (sums.slack / sums.alpha < 0.4 * 10**-PRESET_DECIMALS)
    return np.where(is_clear & np.isnan(sums.next_values[:, 0]), targets, np.nan)
