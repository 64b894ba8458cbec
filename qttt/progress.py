"""Long loops report how far they are through `track`. Nothing shows unless someone listens."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")
Listener = Callable[[str, float], None]  # called with a stage's name and the share of it done

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


@contextmanager
def listening(listener: Listener | None) -> Iterator[None]:
    """Send progress to `listener` inside the block; None silences it."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def report(stage: str, share: float) -> None:
    if listener := _listener.get():
        listener(stage, share)


def track(items: Sequence[T], stage: str) -> Iterator[T]:
    for done, item in enumerate(items):
        report(stage, done / len(items))
        yield item


def chunks(count: int, stage: str, size: int = 32_768) -> Iterator[slice]:
    """Slices that cover `count` rows, so that memory stays flat and progress shows."""
    for start in track(range(0, count, size), stage):
        yield slice(start, start + size)
