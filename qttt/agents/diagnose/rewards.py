"""Estimate what an agent takes a win, a draw and a loss to be worth.

Some moves have a certain result by the rules alone, so their values can only be on the way from
the table's starting value to its owner's reward for that result. If the moves that win at once
hold 0.5, 0.75 and 1, and untried moves hold 0, then the estimate is `Worth(win=1, start=0, ...)`.
"""

from functools import cached_property

import numpy as np

from qttt.agents.move_kinds import Moves
from qttt.agents.starting_value import before_the_first_update, starting_value
from qttt.arrays import Bools, Floats
from qttt.judge.results import Worth

FEW = 5  # learned moves: fewer do not show a worth
MANY_WINS = 150  # learned: by then any sound learner has lost games too, and passed a value back
RUNGS = 6  # wins that pay by their depth have fewer different values than this
SAME_SHARE = 0.01  # values saved with four decimals still give shares that agree this closely
MARGIN = 0.1  # of the span of an agent's worths: a smaller gap may be a reward for each step
EXPECTED = 15  # moves that should have been learned by now, before it means something that none is


class Learning:
    """Which of one side's moves have been learned, and towards what rewards."""

    def __init__(self, moves: Moves, occupied: Floats) -> None:
        """`occupied` has what its rows hold at occupied cells, or NaN."""
        self.moves = moves
        estimate = starting_value(moves, occupied)
        self.found_start, self.noise = estimate.value, estimate.noise
        self.start = estimate.value or 0.0
        self.known = self.is_learned(moves.values)

    def is_learned(self, values: Floats) -> Bools:
        """Flag the values that have moved away from the starting value."""
        return np.asarray(abs(values - self.start) > self.noise)

    def count(self, kind: Bools) -> int:
        """Count the learned moves among those flagged in `kind`."""
        return int((self.known & kind).sum())

    def has_none(self, kind: Bools) -> bool:
        """Whether none of these moves is learned, allowing for the odd large random start."""
        return not (abs(self.moves.values[kind] - self.start) > 2 * self.noise).any()

    @cached_property
    def worth(self) -> Worth:
        moves = self.moves
        wins = moves.wins & ~moves.is_last if (moves.wins & ~moves.is_last).any() else moves.wins
        return Worth(
            win=_rounded(self.worth_of(wins)),
            draw=_rounded(self.worth_of(moves.draws)),
            loss=_rounded(self.worth_of(moves.loses)),
            start=_rounded(self.found_start),
        )

    @cached_property
    def margin(self) -> float:
        """The least gap between two values that counts as a difference for this agent."""
        worths = [each for each in vars(self.worth).values() if each is not None]
        return float(MARGIN * np.ptp([self.start, *worths]) + self.noise)

    def worth_of(self, kind: Bools) -> float | None:
        """Estimate the reward that these moves lead to, or return None if too few are learned."""
        if self.is_untouched(kind):
            return self.start
        return (
            self.start + self._distance_to_the_reward(steps)
            if len(steps := self.steps(kind)) >= FEW
            else None
        )

    def steps(self, kind: Bools) -> Floats:
        """How far each learned move of a kind has come from the start."""
        return np.asarray(self.moves.values[self.known & kind] - self.start)

    def is_untouched(self, kind: Bools) -> bool:
        """Whether these moves stay at the start, though others as late in the game are learned."""
        expected = self._coverage * kind.sum()
        return bool(expected >= EXPECTED and self.count(kind) <= expected / EXPECTED / 2)

    @cached_property
    def saves_only_updates(self) -> bool:
        """Whether the file has only the moves that were updated, and so no untried win."""
        wins = self.moves.wins & self.moves.saved
        return bool(self.count(wins) == wins.sum() < self.moves.wins.sum())

    @cached_property
    def has_fixed_wins(self) -> bool:
        """Whether many wins are saved, all with one value, so that a rule may have set them."""
        wins = self.moves.values[self.moves.wins & self.moves.saved]
        return len(wins) >= MANY_WINS and len(np.unique(wins)) == 1

    @cached_property
    def _coverage(self) -> float:
        """The share of the moves that are learned, in whichever kind has the largest."""
        kinds = (self.moves.wins, self.moves.draws, self.moves.loses)
        return max(self.count(kind) / max(1, int(kind.sum())) for kind in kinds)

    def _distance_to_the_reward(self, steps: Floats) -> float:
        """Estimate how far the reward is from the start, extrapolating from the learning rate."""
        steps = steps[np.sign(steps) == np.sign(np.median(steps))] if np.median(steps) else steps
        longest = float(steps[abs(steps).argmax()])
        wins = abs(self.steps(self.moves.wins))
        is_fixed_rate = _first_step(wins) and before_the_first_update(wins)
        if is_fixed_rate and (first := _first_step(abs(steps))):
            return float(
                np.copysign(max(abs(longest), first * wins.max() / _first_step(wins)), longest)
            )
        return longest


def _first_step(sizes: Floats) -> float:
    """Return the size of a first update if the learning rate is fixed, and otherwise 0.

    With a fixed rate, the shortest step is also the most common one.
    """
    distinct, counts = np.unique(sizes, return_counts=True)
    return float(distinct[0]) if len(counts) and counts[0] == counts.max() >= FEW else 0.0


def _rounded(value: float | None) -> float | None:
    return None if value is None else round(value, 6) + 0.0


def share_of_the_last_step(steps: Floats) -> float | None:
    """Return how each update compares with the one before it, if that is always the same.

    Moves that are paid a fixed reward at a fixed learning rate alpha give 1 - alpha.
    """
    updates = np.diff(np.unique(abs(steps))[:RUNGS])
    if len(updates) < RUNGS - 1:
        return None
    shares = updates[1:] / updates[:-1]
    return float(shares.mean()) if np.ptp(shares) < SAME_SHARE else None
