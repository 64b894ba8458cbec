"""Array types, and two helpers. Shapes are given in comments where the arrays are born."""

from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Bools = NDArray[np.bool_]
Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.signedinteger[Any]]
A = TypeVar("A", bound=NDArray[Any])


def read_only(array: A) -> A:
    array.flags.writeable = False
    return array


def correlation(first: Floats | Bools, second: Floats | Bools) -> float:
    """Over the places where both are finite; 0 if either does not vary there."""
    both = np.isfinite(first) & np.isfinite(second)
    a, b = first[both].astype(float), second[both].astype(float)
    return float(np.corrcoef(a, b)[0, 1]) if both.any() and np.ptp(a) * np.ptp(b) > 1e-100 else 0.0
