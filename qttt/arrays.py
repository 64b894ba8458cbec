"""Array types and helpers. Shapes are given in comments where the arrays are born."""

import gc
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Bools = NDArray[np.bool_]
Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.signedinteger[Any]]
A = TypeVar("A", bound=NDArray[Any])
T = TypeVar("T")
U = TypeVar("U")


def read_only(array: A) -> A:
    array.flags.writeable = False
    return array


def only_value(values: Floats) -> float | None:
    """The number that all the values are, or None if they differ or there are none."""
    if len(values) and (values == values[0]).all():
        return float(values[0])
    return None


def correlation(first: Floats | Bools, second: Floats | Bools) -> float:
    """The correlation over the places where both are finite; 0 if either does not vary there."""
    both = np.isfinite(first) & np.isfinite(second)
    a = first[both].astype(float)
    b = second[both].astype(float)
    both_vary = both.any() and np.ptp(a) * np.ptp(b) > 1e-100  # less would underflow when squared
    return float(np.corrcoef(a, b)[0, 1]) if both_vary else 0.0


def keep_freed_memory() -> None:
    """Speed up loops that take and free a few MB at a time.

    Once it has seen a block this big freed, glibc stops handing such memory back to the system,
    and faulting it in again. The block is never touched.
    """
    np.empty(30 << 20, dtype=np.uint8)


@contextmanager
def without_collecting() -> Iterator[None]:
    """Pause the garbage collector, which would spend most of the time on a million new objects."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def in_order(work: Callable[[T], U], items: Iterable[T], threads: int = 2) -> Iterator[U]:
    """Yield what `map` would, and work on the next items meanwhile in other threads.

    `Executor.map` would take in all the items at once, and keep all their results in memory.
    """
    with ThreadPoolExecutor(threads) as pool:
        pending: deque[Future[U]] = deque()
        for item in items:
            pending.append(pool.submit(work, item))
            if len(pending) > threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
