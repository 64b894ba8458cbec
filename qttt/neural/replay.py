"""A store of training examples that forgets the oldest, so memory is bounded however long a run."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from qttt.arrays import Ints


class Replay:
    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self.added = 0  # examples ever added
        self.columns: dict[str, NDArray[Any]] = {}  # each (capacity, ...)

    def __len__(self) -> int:
        return min(self.added, self.capacity)

    def next_rows(self, count: int) -> Ints:
        """The rows that the next `count` examples will take."""
        return (self.added + np.arange(count)) % self.capacity

    def add(self, **examples: NDArray[Any]) -> None:
        rows = self.next_rows(len(next(iter(examples.values()))))
        for name, array in examples.items():
            if name not in self.columns:
                self.columns[name] = np.zeros((self.capacity, *array.shape[1:]), array.dtype)
            self.columns[name][rows] = array
        self.added += len(rows)

    def restore(self, added: int, columns: dict[str, NDArray[Any]]) -> None:
        """Take back the first `len(self)` rows of each column, as a checkpoint holds them."""
        if columns:
            self.add(**columns)
        self.added = added
