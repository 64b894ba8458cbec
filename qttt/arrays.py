"""Short names for array types. Shapes are given in comments where the arrays are born."""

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
