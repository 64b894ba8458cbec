"""Putting Ctrl-C off until the work is in a state to be left."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def interrupts_held(patience: int) -> Iterator[list[int]]:
    """Collect Ctrl-C and SIGTERM in the yielded list. One more than `patience` breaks in."""
    held: list[int] = []

    def hold(number: int, frame: object) -> None:
        if len(held) == patience:
            raise KeyboardInterrupt
        held.append(number)

    # Only the main thread gets signals, or may set their handlers.
    on_main = threading.current_thread() is threading.main_thread()
    numbers = (signal.SIGINT, signal.SIGTERM) if on_main else ()
    # A handler that a program with Python embedded has set reads as None, and cannot be put back.
    handlers = {n: signal.signal(n, hold) for n in numbers if signal.getsignal(n) is not None}
    try:
        yield held
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
