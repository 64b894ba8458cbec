"""A position of up to 16 cells as one integer: its marks read as a number in base 3.

    state   - - x - o - - - -
    marks   0 0 2 0 1 0 0 0 0      key = 2 * 3**6 + 1 * 3**4 = 1539

Keys sort as states do, and a move is one addition.
"""

from functools import cache

import numpy as np

from qttt.arrays import Ints


def place_values(cells: int) -> Ints:
    """(cells,): what a mark of 1 in each cell adds to the key."""
    return 3 ** np.arange(cells - 1, -1, -1, dtype=np.int32)


def encode(marks: Ints) -> Ints:
    """(positions,): the keys of `marks`, (positions, cells)."""
    return marks @ place_values(marks.shape[-1])


def decode(keys: Ints, cells: int) -> Ints:
    """(positions, cells): the marks of `keys`. They are looked up half a board at a time."""
    half = cells // 2
    high, low = np.divmod(keys, 3**half)
    first_cells = _every_arrangement(cells - half).take(high, axis=0)
    last_cells = _every_arrangement(half).take(low, axis=0)
    return np.hstack([first_cells, last_cells])


@cache
def _every_arrangement(cells: int) -> Ints:
    """(3**cells, cells): the marks of every key of so many cells."""
    keys = np.arange(3**cells)
    return (keys[:, None] // place_values(cells) % 3).astype(np.int8)
