"""How much evidence it takes before the reader or the diagnosis believes something."""

import numpy as np

from qttt.arrays import Floats

ENOUGH = 30  # cases: the usual least sample for a mean or a rate to be worth testing
SIGNIFICANT = 3  # standard errors: chance gives as much in one table of several hundred
ODD_SHARE = 0.02  # of the entries may be damaged or odd, and the rest still be recognised
RANDOM_START = 0.06  # of the largest value: random starts are smaller, and a first update larger
NEARLY_ALL = 0.9  # a share that leaves room for a tenth of exceptions, such as random moves


def compare_means(first: Floats, second: Floats) -> int:
    """1 or -1 if the first or the second is higher by more than chance explains, else 0."""
    samples = [sample[np.isfinite(sample)] for sample in (first, second)]
    if not all(map(len, samples)):
        return 0
    gap = samples[0].mean() - samples[1].mean()
    noise = np.sqrt(sum(sample.var() / len(sample) for sample in samples))
    return (
        int(np.sign(gap)) if abs(gap) > SIGNIFICANT * noise + 1e-12 * abs(samples[0].mean()) else 0
    )
