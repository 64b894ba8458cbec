"""A second core for work in which numpy lets go of the GIL. Results never depend on it."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

import numpy as np

T = TypeVar("T")
U = TypeVar("U")


def keep_freed_memory() -> None:
    """For loops that take and free a few MB at a time.

    Once it has seen a block this big freed, glibc stops handing such memory back to the system,
    and faulting it in again. The block is never touched.
    """
    np.empty(30 << 20, dtype=np.uint8)


def in_order(work: Callable[[T], U], items: Iterable[T], threads: int = 2) -> Iterator[U]:
    """`map`, working a few items ahead of the caller."""
    keep_freed_memory()
    with ThreadPoolExecutor(threads) as pool:
        pending: deque[Future[U]] = deque()
        for item in items:
            pending.append(pool.submit(work, item))
            if len(pending) > threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


def one_ahead(work: Callable[[T], U], items: Iterable[T]) -> Iterator[U]:
    """`in_order` for work that must be done in turn."""
    return in_order(work, items, threads=1)
