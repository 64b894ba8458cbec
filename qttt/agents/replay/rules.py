"""The rules that a line's sum may follow, and the slips that may explain one that follows none.

    new = old + alpha * (reward + gamma * future - old)

An entry that no line has shown yet may hold anything. So where a row has such an entry, its best
value is only known to be no lower than the best of the others.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from qttt.arrays import Bools, Floats, Ints

NO, MAYBE, YES = range(3)  # whether a sum fits a rule; MAYBE if that rests on an unseen entry


class Row(NamedTuple):
    values: Floats  # (lines, cells): the legal values that have been shown; NaN elsewhere
    has_unseen: Bools  # (lines,)

    @property
    def best(self) -> Floats:
        return np.asarray(np.fmax.reduce(self.values, axis=1))


class Sums(NamedTuple):
    """The numbers of some lines, for the mover. Each array is (lines,)."""

    reward: Floats
    alpha: Floats
    gamma: Floats
    old: Floats
    new: Floats
    slack: Floats  # how far the rounding of the printed numbers can move the sum
    sign: Ints  # of the future: -1 on the opponent's turn, and 0 if there is none
    row: Row  # of the next state

    def fit(self, choices: Floats, may_be_higher: Bools | bool, may_be_lower: Bools | bool) -> Ints:
        """Whether one of `choices`, (lines, any), as the next state's value gives the new value."""
        gap = self.new - self.old - self.alpha * (self.reward - self.old)
        weight = self.alpha * self.gamma * self.sign
        error = np.fmin.reduce(abs(gap - weight * choices.T), axis=0)
        is_exact = np.where(weight == 0, abs(gap), error) <= self.slack
        needed = gap / weight
        is_higher = ~(needed <= np.fmax.reduce(choices, axis=1))
        is_possible = np.isfinite(needed) & (may_be_lower | (may_be_higher & is_higher))
        return np.select([is_exact, is_possible], [YES, MAYBE], NO)

    def with_future(self, value: float, where: Bools) -> "Sums":
        """With this value for the next state. The lines outside `where` then fit nothing."""
        row = Row(np.full((len(where), 1), value), np.zeros_like(where))
        return self._replace(row=row, new=np.where(where, self.new, np.nan))


def best(sums: Sums) -> Ints:
    return sums.fit(sums.row.best[:, None], sums.row.has_unseen, False)


def any_legal(sums: Sums) -> Ints:
    return sums.fit(sums.row.values, sums.row.has_unseen, sums.row.has_unseen)


def best_tried(sums: Sums) -> Ints:
    return sums.fit(np.nan_to_num(sums.row.best)[:, None], False, False)


def lowest(sums: Sums) -> Sums:
    """As if the future were the lowest value, since min(v) is -max(-v)."""
    return sums._replace(sign=-sums.sign, row=sums.row._replace(values=-sums.row.values))


def slips(sums: Sums, own_row: Row, starts: set[float]) -> dict[str, list[Sums]]:
    """For each slip, the sums that its code may have made. The narrowest come first.

    `starts` has what an entry that is never updated may hold.
    """
    reward, alpha, gamma, old, new, slack, sign, row = sums
    changed: Callable[..., Sums] = sums._replace
    either_sign = [changed(sign=np.full_like(sign, each)) for each in (1, -1)]
    are_whole = (new % 1 == 0) & (old % 1 == 0)
    return {
        "future_after_end": [s.with_future(v, sign == 0) for s in either_sign for v in starts],
        "occupied_cells": [sums.with_future(start, start > row.best) for start in starts],
        "no_future": [changed(sign=0 * sign)],
        "whole_numbers": [changed(slack=slack + are_whole)],
        "no_reward": [changed(reward=0)],
        "no_gamma": [changed(gamma=1)],
        "no_alpha": [changed(alpha=1)],
        "old_not_subtracted": [changed(reward=reward + old)],
        "old_not_added": [changed(new=new + old)],
        "old_left_out": [changed(old=0)],
        "old_discounted": [changed(reward=reward + (1 - gamma) * old)],
        "step_subtracted": [changed(alpha=-alpha)],
        "wrong_sign": [changed(sign=-sign)],
        "minimum": [lowest(sums)],
        "wrong_row": [each._replace(row=own_row) for each in either_sign],
    }
