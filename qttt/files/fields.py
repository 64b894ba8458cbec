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
    """For each row of `codes`, (rows,) or (rows, fields), its `texts` one after another."""
    spelled = np.array([text.encode() for text in texts], dtype=bytes)
    as_bytes = spelled.view(np.uint8).reshape(len(texts), -1)
    return as_bytes.take(codes, axis=0).reshape(len(codes), -1)


def numbers(values: Floats, spell: Callable[[float], str]) -> tuple[list[str], Ints]:
    """The texts and codes of `values`. Few are distinct, so each is spelled once. NaN is -1."""
    import pandas as pd  # slow to import, so only on demand

    codes, distinct = pd.factorize(values.ravel())
    return list(map(spell, distinct.tolist())), codes.reshape(values.shape)


def lines(*columns: Column | str) -> bytes:
    """The rows of the columns. A string stands in every row."""
    count = next(len(column) for column in columns if not isinstance(column, str))
    parts = [picked([c], np.zeros(count, dtype=int)) if isinstance(c, str) else c for c in columns]
    padded = bytearray(sum(part.size for part in parts))
    np.concatenate(parts, axis=1, out=np.frombuffer(padded, np.uint8).reshape(count, -1))
    return bytes(padded.translate(None, b"\0"))
