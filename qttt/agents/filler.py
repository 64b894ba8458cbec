"""Telling the values that say something from the one that merely fills most of a table.

>>> values = np.array([0.5] * 30 + [0.9, 0.1, np.nan])
>>> values[informative(values)].tolist()
[0.9, 0.1]

The reader needs this before it knows what any column means. The filler is often the value that the
table started with, but in a table that has converged it may be a win or a loss. Only
`starting_value`, which has the rules to go by, estimates the start.
"""

import numpy as np

from qttt.arrays import Bools, Floats

# A value is a filler if it makes up this share of the values, and there are more than this many.
# Learned values seldom agree that often, and in a few rows anything may repeat.
FILLER_SHARE, FILLER_COUNT = 0.3, 20


def informative(values: Floats) -> Bools:
    """Flag the finite values other than the filler."""
    return np.asarray(np.isfinite(values) & (values != filler_of(values)))


def filler_of(values: Floats) -> float:
    """Return the commonest value if it is common enough, and otherwise 0."""
    distinct, counts = np.unique(values[np.isfinite(values)], return_counts=True)
    is_common = counts.max(initial=0) > max(FILLER_COUNT, FILLER_SHARE * counts.sum())
    is_policy = distinct.tolist() == [1]  # a 1 for each move to play
    return float(distinct[counts.argmax()]) if is_common and not is_policy else 0.0
