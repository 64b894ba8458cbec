"""A dataclass field that is worked out only if someone reads it."""

from collections.abc import Callable
from typing import Generic, TypeVar

T = TypeVar("T")


class Deferred(Generic[T]):
    """The field takes its value, or a function that gives the value when it is first read."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __set__(self, instance: object, value: T | Callable[[], T]) -> None:
        vars(instance)[self._name] = value

    def __get__(self, instance: object, owner: type | None = None) -> T:
        if instance is None:  # so that the dataclass takes the field to have no default
            raise AttributeError(self._name)
        if callable(stored := vars(instance)[self._name]):
            vars(instance)[self._name] = stored()
        value: T = vars(instance)[self._name]
        return value
