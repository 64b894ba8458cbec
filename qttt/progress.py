"""Long loops `track` how far they are, and runs `tell` what they assumed, to whoever listens."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Protocol, TypeVar

T = TypeVar("T")


class Listener(Protocol):
    def show(self, stage: str, share: float) -> None: ...

    def tell(self, text: str) -> None: ...


_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


@contextmanager
def listening(listener: Listener | None) -> Iterator[None]:
    """Send progress to `listener` inside the block; None silences it."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


@dataclass(frozen=True)
class _Part:
    """Shows the progress of one of several jobs, and keeps its messages back."""

    whole: Listener
    name: str
    done: int
    count: int

    def show(self, stage: str, share: float) -> None:
        self.whole.show(f"{self.name}: {stage}", (self.done + share) / self.count)

    def tell(self, text: str) -> None:
        pass


def within(name: str, done: int, count: int) -> AbstractContextManager[None]:
    """Inside the block, progress is that of one job among `count`, after `done` others."""
    whole = _listener.get()
    return listening(_Part(whole, name, done, count) if whole else None)


def report(stage: str, share: float) -> None:
    """Tell any listener what share of a stage is done."""
    if listener := _listener.get():
        listener.show(stage, share)


def tell(text: str) -> None:
    """Pass a line for the user to any listener."""
    if listener := _listener.get():
        listener.tell(text)


def track(items: Sequence[T], stage: str) -> Iterator[T]:
    """Yield the items, and report what share of them is done."""
    for done, item in enumerate(items):
        report(stage, done / len(items))
        yield item


def chunks(count: int, stage: str, size: int = 32_768) -> Iterator[slice]:
    """Slices that cover `count` rows, so that memory stays flat and progress shows."""
    for start in track(range(0, count, size), stage):
        yield slice(start, start + size)
