"""Lines of text put together in bulk, for files of millions of rows.

A column is an array of bytes, (rows, width), in which NULs pad the shorter fields. Columns are
laid side by side, and dropping the NULs leaves the lines.
"""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from qttt.arrays import Floats, Ints

Column = NDArray[np.uint8]


def picked(texts: Sequence[str], codes: Ints) -> Column:
    """Make a column in which each row has the `texts` that its codes pick, one after another.

    `codes` is (rows,) or (rows, fields).
    """
    spelled = np.array([text.encode() for text in texts], dtype=bytes)
    as_bytes = spelled.view(np.uint8).reshape(len(texts), -1)
    return as_bytes.take(codes, axis=0).reshape(len(codes), -1)


def numbers(values: Floats, spell: Callable[[float], str]) -> tuple[list[str], Ints]:
    """Spell each different value once. Return those texts, and each value's code; -1 for NaN."""
    import pandas as pd  # slow to import, so only on demand

    codes, distinct = pd.factorize(values.ravel())
    return [spell(value) for value in distinct.tolist()], codes.reshape(values.shape)


def lines(*columns: Column | str) -> bytes:
    """Lay the columns side by side, and return the text. A string stands in every row."""
    count = next(len(column) for column in columns if not isinstance(column, str))
    parts = []
    for column in columns:
        if isinstance(column, str):
            parts.append(picked([column], np.zeros(count, dtype=int)))
        else:
            parts.append(column)

    padded = bytearray(sum(part.size for part in parts))
    as_rows = np.frombuffer(padded, np.uint8).reshape(count, -1)
    np.concatenate(parts, axis=1, out=as_rows)
    return bytes(padded.translate(None, delete=b"\0"))
