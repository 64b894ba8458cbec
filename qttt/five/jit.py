"""Compiling with numba, and a cache of the result that may be damaged or impossible to write."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from numba import njit
from numba.core.caching import FunctionCache

F = TypeVar("F", bound=Callable[..., Any])
OPTIONS = {"fastmath": True, "error_model": "numpy", "no_cfunc_wrapper": True}


class _Cache(FunctionCache):  # type: ignore[misc]
    """numba's own cache raises if a file is damaged or cannot be written. This one compiles."""

    def load_overload(self, *key: Any) -> Any:
        try:
            return super().load_overload(*key)
        except Exception:  # unpickling can raise anything
            with suppress(OSError):
                self.flush()  # so that what is compiled now takes its place
            return None

    def save_overload(self, *entry: Any) -> None:
        with suppress(Exception):
            super().save_overload(*entry)


def compiled(function: F) -> F:
    """Compile on first use, and keep the result for the next run if there is anywhere to."""
    dispatcher = njit(**OPTIONS)(function)
    with suppress(RuntimeError, OSError):  # no folder can be written
        dispatcher._cache = _Cache(function)
    return dispatcher  # type: ignore[no-any-return]


def inner(function: F) -> F:
    """Only compiled code can call it. With no wrapper for Python, compiling takes less memory."""
    return njit(**OPTIONS, no_cpython_wrapper=True)(function)  # type: ignore[no-any-return]
