"""How far each printed number may be from the learner's own, going by the longest ones."""

from dataclasses import dataclass, field
from decimal import Decimal

import numpy as np

from qttt.agents.replay.lines import ALPHA, GAMMA, NEW, NUMBERS, OLD, REWARD
from qttt.arrays import Floats

DIGITS = 7  # significant ones: float32 has no more, so no sum is held to more
DECIMALS = 15  # as good as exact
LEAST_DIGITS = 3  # nobody prints fewer significant digits
SAMPLE = 300  # different numbers of a chunk's column, among which the longest is looked for
FEW_VALUES = 10  # a column with no more has constants, which 0.1 spells as exactly as 0.100000


@dataclass
class Printed:
    """What has been seen of one column's numbers."""

    decimals: int = 0
    digits: int = LEAST_DIGITS
    values: set[float] = field(default_factory=set)  # collected until there are more than a few

    def add(self, numbers: Floats) -> None:
        if (self.decimals, self.digits) == (DECIMALS, DIGITS):
            return
        distinct = np.unique(numbers[np.isfinite(numbers)])
        sample = distinct[:: len(distinct) // SAMPLE + 1].tolist()
        if len(self.values) <= FEW_VALUES:
            self.values.update(sample)
        for number in sample:
            _, digits, exponent = Decimal(f"{number:.{DECIMALS}g}").as_tuple()
            self.decimals = max(self.decimals, min(-int(exponent), DECIMALS))
            self.digits = max(self.digits, min(len(digits), DIGITS))


class Precision:
    def __init__(self) -> None:
        self._columns = [Printed() for _ in NUMBERS]
        self.largest = 0.0  # the size of any reward or value

    @property
    def decimals(self) -> int:
        """The decimals that the values have."""
        return min(self._columns[OLD].decimals, self._columns[NEW].decimals)

    def add(self, numbers: Floats) -> None:
        """Take note of more numbers, (5, updates)."""
        for printed, column in zip(self._columns, numbers, strict=True):
            printed.add(column)
        sizes = abs(numbers[[REWARD, OLD, NEW]])
        self.largest = max(self.largest, sizes[np.isfinite(sizes)].max(initial=0))

    def error(self, column: int, numbers: Floats) -> Floats:
        """(updates,): half of the last decimal, or of the last significant digit if more."""
        alike = [self._columns[column]]
        values = [self._columns[OLD], self._columns[NEW]]
        if len(alike[0].values) <= FEW_VALUES:  # so few show nothing of how they were printed
            alike += values
        decimals = max(printed.decimals for printed in alike)
        digits = max(printed.digits for printed in alike)
        if not any(printed.decimals for printed in alike + values):  # whole numbers are exact
            decimals, digits = DECIMALS, DIGITS
        first_digit = np.floor(np.log10(abs(numbers)))
        return np.asarray(0.501 * 10 ** np.maximum(-decimals, first_digit + 1 - digits))

    def errors(self, numbers: Floats) -> Floats:
        """(5, updates): the error of each number."""
        return np.array([self.error(column, numbers[column]) for column in range(len(NUMBERS))])

    def slack(self, numbers: Floats, errors: Floats) -> Floats:
        """(updates,): how far those errors together can put a sum from the new value."""
        reward, alpha, gamma, old, _ = abs(numbers)
        change = abs(numbers[NEW] - numbers[OLD]) + errors[NEW] + errors[OLD]

        # The most that the target can be from the old value, and the future from 0.
        gap = np.fmin(change / np.maximum(alpha - errors[ALPHA], 0), 3 * self.largest)
        future = np.fmin((gap + old + reward) / gamma, self.largest)

        in_target = errors[REWARD] + self.error(NEW, future) + errors[GAMMA] * future
        in_step = (alpha + errors[ALPHA]) * in_target + errors[ALPHA] * gap
        in_arithmetic = 10.0 ** (1 - DIGITS) * (old + alpha * (reward + future))
        return np.asarray(errors[NEW] + errors[OLD] + in_step + in_arithmetic)
