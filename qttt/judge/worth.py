"""What an agent takes each result to be worth.

Some moves have a certain result by the rules alone, so their values can only be on the way from
the table's starting value to its owner's reward for that result.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from qttt.arrays import Bools, Floats
from qttt.judge.moves import Moves

FEW = 5  # learned moves: fewer do not show a worth
EXPECTED = 15  # moves that should have been learned by now, before it means something that none is
SMALL = 0.06  # of the largest value: random starts are smaller, and a first update is larger
NEARLY_ALL = 0.9


@dataclass(frozen=True)
class Worth:
    """In the agent's own numbers. Each is None where too few moves show it."""

    win: float | None
    draw: float | None
    loss: float | None
    start: float | None  # the value of a move never tried


class Learning:
    """Which of a side's moves have been learned, and towards what."""

    def __init__(self, moves: Moves, occupied: Floats) -> None:
        """`occupied` has what its rows hold at occupied cells, or NaN."""
        self.moves = moves
        # Random starting values lie within `noise` of `start`.
        self.found_start, self.noise = _random_start(moves, occupied) or (
            _start(moves, occupied),
            0.0,
        )
        self.start = self.found_start or 0.0
        self.known = self.is_learned(moves.values)

    def is_learned(self, values: Floats) -> Bools:
        return np.asarray(abs(values - self.start) > self.noise)

    def count(self, kind: Bools) -> int:
        return int((self.known & kind).sum())

    def has_none(self, kind: Bools) -> bool:
        """Whether none of these moves is learned. The odd random start may seem to be."""
        return not (abs(self.moves.values[kind] - self.start) > 2 * self.noise).any()

    @cached_property
    def worth(self) -> Worth:
        moves = self.moves
        wins = moves.wins & ~moves.is_last if (moves.wins & ~moves.is_last).any() else moves.wins
        found = [self.worth_of(kind) for kind in (wins, moves.draws, moves.loses)]
        return Worth(*(each and round(each, 6) + 0.0 for each in (*found, self.found_start)))

    def worth_of(self, kind: Bools) -> float | None:
        if self.is_untouched(kind):
            return self.start
        return (
            self.start + self._whole_way(steps) if len(steps := self.steps(kind)) >= FEW else None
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
        """Whether only updated moves are saved. No saved win is then at the start."""
        wins = self.moves.wins & self.moves.saved
        return bool(self.count(wins) == wins.sum() < self.moves.wins.sum())

    @cached_property
    def _coverage(self) -> float:
        kinds = (self.moves.wins, self.moves.draws, self.moves.loses)
        return max(self.count(kind) / max(1, int(kind.sum())) for kind in kinds)

    def _whole_way(self, steps: Floats) -> float:
        """The longest step; or more, as a first step is the same share of the way as for wins."""
        steps = steps[np.sign(steps) == np.sign(np.median(steps))] if np.median(steps) else steps
        longest = float(steps[abs(steps).argmax()])
        wins = abs(self.steps(self.moves.wins))
        is_fixed_rate = _first_step(wins) and _before_the_first_step(wins)
        if is_fixed_rate and (first := _first_step(abs(steps))):
            return float(
                np.copysign(max(abs(longest), first * wins.max() / _first_step(wins)), longest)
            )
        return longest


def _first_step(sizes: Floats) -> float:
    """The shortest, if it is also the most common, as with a fixed learning rate; else 0."""
    distinct, counts = np.unique(sizes, return_counts=True)
    return float(distinct[0]) if len(counts) and counts[0] == counts.max() >= FEW else 0.0


def _start(moves: Moves, occupied: Floats) -> float | None:
    """A value that moves of unlike kinds share, as none of them was learned."""
    early_wins = moves.wins & ~moves.is_last
    wins, draws, risks, safe = (
        moves.values[kind & moves.saved]
        for kind in (early_wins, moves.draws, moves.risks, ~moves.risks & ~moves.wins)
    )
    common = [value for value in _commonest(risks) + _commonest(safe) if value in risks]
    filler = _commonest(occupied[~np.isnan(occupied)])[:1]
    for value in common:
        if (value in wins and value in draws) or (value in filler and value in safe):
            return value
    if first_two := _before_the_first_step(wins):
        before, first = first_two
        is_untried = first in common and before not in common and _has_whole_rows(moves)
        return first if is_untried else before
    if 0 in common:
        return 0.0
    # The least and the greatest may be results that were passed back with no discount.
    is_inside = common and np.nanmin(moves.values) < common[0] < np.nanmax(moves.values)
    return common[0] if is_inside and common[0] in safe and _has_whole_rows(moves) else None


def _before_the_first_step(wins: Floats) -> tuple[float, float] | None:
    """With a fixed rate each step to the reward is a fixed share of the last. So go one back."""
    distinct = np.unique(wins)
    for values in (distinct[:4], distinct[::-1][:4]) if len(distinct) >= 4 else ():
        steps = np.diff(values)
        shares = steps[1:] / steps[:-1]
        if shares[0] < 1 and abs(shares[0] - shares[1]) < 0.01:
            return round(float(values[0] - steps[0] / shares[0]), 3) + 0.0, float(values[0])
    return None


def _commonest(values: Floats) -> list[float]:
    distinct, counts = np.unique(values, return_counts=True)
    order = np.argsort(-counts)[:3]
    return list(distinct[order][counts[order] >= FEW].tolist())


def _has_whole_rows(moves: Moves) -> bool:
    """Whether a saved position has all its moves, tried or not, nearly always."""
    in_saved_rows = np.isin(moves.keys, moves.keys[moves.saved])
    return bool(moves.saved.sum() > NEARLY_ALL * in_saved_rows.sum())


def _random_start(moves: Moves, occupied: Floats) -> tuple[float, float] | None:
    """The middle and the reach of starting values that are all different."""
    if not np.isnan(occupied).any() and are_all_different(occupied):
        return _middle_and_reach(occupied)
    sizes = abs(moves.values)
    largest = np.max(sizes[moves.saved], initial=0)
    small = moves.saved if largest < SMALL else sizes < SMALL * largest
    if are_all_different(untried := moves.values[small & moves.wins]):
        return _middle_and_reach(untried)
    # Moves that lead to one position share its value, in a table of positions.
    untried = np.unique(moves.values[small & moves.risks])
    are_many = len(untried) >= EXPECTED
    repeats = np.unique(moves.values[small], return_counts=True)[1].max(initial=0)
    is_random = are_many and repeats <= FEW and _has_whole_rows(moves)
    return _middle_and_reach(untried) if is_random else None


def _middle_and_reach(values: Floats) -> tuple[float, float]:
    """Five times the median distance takes in over three deviations, even of normal values."""
    middle = float(np.median(values))
    return middle, float(5 * np.median(abs(values - middle)))


def are_all_different(values: Floats) -> bool:
    return len(values) >= EXPECTED and len(np.unique(values)) > NEARLY_ALL * len(values)
