"""What counts as evidence: how much it takes, and which values say anything at all.

>>> values = np.array([0.5] * 30 + [0.9, 0.1, np.nan])
>>> values[informative(values)].tolist()
[0.9, 0.1]

Here 0.5 is the filler. That is often the value that a table started with, but in one that has
converged it may be a win or a loss.
"""

import numpy as np

from qttt.arrays import Bools, Floats
from qttt.errors import counted

ENOUGH = 30  # cases: the usual least sample for a mean or a rate to be worth testing
SIGNIFICANT = 3  # standard errors: chance gives as much in one table of several hundred
ODD_SHARE = 0.02  # of the entries may be damaged or odd, and the rest still be recognised
RANDOM_START = 0.06  # of the largest value: random starts are smaller, and a first update larger
NEARLY_ALL = 0.9  # a share that leaves room for a tenth of exceptions, such as random moves
# A value is a filler if it makes up this share of the values, and there are more than this many.
# Learned values seldom agree that often, and in a few rows anything may repeat.
FILLER_SHARE = 0.3
FILLER_COUNT = 20


def compare_means(first: Floats, second: Floats) -> int:
    """1 or -1 if the first or the second is higher by more than chance explains, else 0."""
    first = first[np.isfinite(first)]
    second = second[np.isfinite(second)]
    if not len(first) or not len(second):
        return 0
    gap = first.mean() - second.mean()
    noise = np.sqrt(first.var() / len(first) + second.var() / len(second))
    rounding = 1e-12 * abs(first.mean())
    return int(np.sign(gap)) if abs(gap) > SIGNIFICANT * noise + rounding else 0


def informative(values: Floats) -> Bools:
    """Flag the finite values other than the filler."""
    return np.asarray(np.isfinite(values) & (values != filler_of(values)))


def filler_of(values: Floats) -> float:
    """Return the commonest value if it is common enough, and otherwise 0."""
    distinct, counts = np.unique(values[np.isfinite(values)], return_counts=True)
    is_common = counts.max(initial=0) > max(FILLER_COUNT, FILLER_SHARE * counts.sum())
    is_policy = distinct.tolist() == [1]  # a 1 for each move to play
    return float(distinct[counts.argmax()]) if is_common and not is_policy else 0.0


def tempting_note(count: int, example: str) -> str:
    """The note for a table whose highest value is at times on an occupied cell."""
    return (
        f"In {counted(count, 'position')} its highest value is on an occupied cell, such as "
        f"{example}. qttt takes the best legal move, but a plain argmax would play an illegal one."
    )
