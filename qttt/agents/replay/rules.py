"""The rules that a line's sum may follow, and the slips that may explain one that follows none.

    new = old + alpha * (reward + gamma * future - old)

An entry that no line has shown yet may hold anything. So where a state has such an entry, its best
value is only known to be no lower than the best of the others.
"""

from collections.abc import Callable
from dataclasses import dataclass, fields, replace

import numpy as np

from qttt.arrays import Bools, Floats, Ints

NO, MAYBE, YES = range(3)  # whether a sum fits a rule; MAYBE if that rests on an unseen entry


@dataclass(frozen=True)
class Sums:
    """The numbers of some lines, such that high is good for the mover. Each array is (lines,)."""

    reward: Floats
    alpha: Floats
    gamma: Floats
    old: Floats
    new: Floats
    slack: Floats  # how far the rounding of the printed numbers can move the sum
    sign: Ints  # of the future: -1 on the opponent's turn, and 0 if there is none
    next_values: Floats  # (lines, cells): those that have been shown, for whoever moves there
    has_unseen: Bools  # whether the next state has a value that has not been shown

    def select(self, lines: Bools) -> "Sums":
        return Sums(*(getattr(self, each.name)[lines] for each in fields(self)))

    @property
    def best_next(self) -> Floats:
        return np.asarray(np.fmax.reduce(self.next_values, axis=1))

    @property
    def from_future(self) -> Floats:
        """The part of the change that the reward and the old value do not explain."""
        return np.asarray(self.new - self.old - self.alpha * (self.reward - self.old))

    def fit(self, choices: Floats, may_be_higher: Bools | bool, may_be_lower: Bools | bool) -> Ints:
        """Whether one of `choices`, (lines, any), as the next state's value gives the new value."""
        gap = self.from_future
        weight = self.alpha * self.gamma * self.sign
        error = np.fmin.reduce(abs(gap - weight * choices.T), axis=0)
        is_exact = np.where(weight == 0, abs(gap), error) <= self.slack

        needed = gap / weight
        is_higher = ~(needed <= np.fmax.reduce(choices, axis=1))  # as it is if there is no choice
        is_possible = np.isfinite(needed) & (may_be_lower | (may_be_higher & is_higher))
        return np.select([is_exact, is_possible], [YES, MAYBE], NO)

    def with_next_value(self, value: float, where: Bools) -> "Sums":
        """The sums with this one value for the next state. Lines outside `where` fit nothing."""
        return replace(
            self,
            next_values=np.full((len(where), 1), value),
            has_unseen=np.zeros_like(where),
            new=np.where(where, self.new, np.nan),
        )


Rule = Callable[[Sums], Ints]  # gives NO, MAYBE or YES for each line


def best(sums: Sums) -> Ints:
    """Q-learning: the future is the best value of the next state."""
    return sums.fit(sums.best_next[:, None], sums.has_unseen, False)


def any_value(sums: Sums) -> Ints:
    """SARSA, and values of boards: the future is any value of the next state."""
    return sums.fit(sums.next_values, sums.has_unseen, sums.has_unseen)


def best_tried(sums: Sums) -> Ints:
    """qttt's own rule: the future is the best value of the moves tried, or 0 if there are none."""
    return sums.fit(np.nan_to_num(sums.best_next)[:, None], False, False)


def with_the_worst(sums: Sums) -> Sums:
    """The sums as if the future were the worst value, since min(v) is -max(-v)."""
    return replace(sums, sign=-sums.sign, next_values=-sums.next_values)


def slips(sums: Sums, of_own_state: Sums, starts: set[float]) -> dict[str, list[Sums]]:
    """For each slip, the sums that its code may have made. The narrowest slips come first.

    `of_own_state` has the values of the state in place of those of the next state. `starts` has
    what an entry that is never updated may hold.
    """
    reward = sums.reward
    old = sums.old
    sign = sums.sign
    signs = [np.full_like(sign, 1), np.full_like(sign, -1)]
    are_whole = (sums.new % 1 == 0) & (old % 1 == 0)
    after_the_end = [
        replace(sums, sign=each).with_next_value(start, where=sign == 0)
        for each in signs
        for start in starts
    ]
    return {
        "future_after_end": after_the_end,
        "occupied_cells": [sums.with_next_value(s, where=s > sums.best_next) for s in starts],
        "max_from_zero": [sums.with_next_value(0, where=sums.best_next < 0)],  # a twin of that
        "no_future": [replace(sums, sign=0 * sign)],
        "whole_numbers": [replace(sums, slack=np.where(are_whole, sums.slack + 1, -1))],
        "no_reward": [replace(sums, reward=0 * reward)],
        "no_gamma": [replace(sums, gamma=np.ones_like(reward))],
        "no_alpha": [replace(sums, alpha=np.ones_like(reward))],
        "old_not_subtracted": [replace(sums, reward=reward + old)],
        "old_not_added": [replace(sums, new=sums.new + old)],
        "old_left_out": [replace(sums, old=0 * old)],
        "old_discounted": [replace(sums, reward=reward + (1 - sums.gamma) * old)],
        "step_subtracted": [replace(sums, alpha=-sums.alpha)],
        "wrong_sign": [replace(sums, sign=-sign)],
        "target_subtracted": [replace(sums, reward=-reward, sign=-sign)],
        "minimum": [with_the_worst(sums)],
        "wrong_row": [replace(of_own_state, sign=each) for each in signs],
    }


def spoils(forms: list[Sums], rule: Rule) -> bool:
    """Whether a slip would change a line that is right. It leaves those with a NaN alone."""
    is_kept = [np.isnan(form.new) | (rule(form) != NO) for form in forms]
    return not np.any(is_kept, axis=0).all()
