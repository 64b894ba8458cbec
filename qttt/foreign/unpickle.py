"""Reading a pickle without running or importing anything in it.

Every class or function that it names becomes an inert stand-in that only records what it is
given. Plain containers, numbers and numpy's arrays are then rebuilt from those records. Mappings
stay lists of pairs, as even hashing a key can be made to take for ever.
"""

import io
import pickle
import re
import struct
from collections.abc import Callable
from math import prod
from typing import Any, ClassVar

import numpy as np

from qttt.errors import InputError
from qttt.foreign.limits import MAX_ENTRIES, MAX_ITEMS, Budget, deeper

MAX_NAMES, MAX_ARGUMENTS = 500, 32
_PLAIN_DTYPE = re.compile(r"[biuf][1248]|[US]\d{1,3}|O[48]?")


class Pairs(list[tuple[Any, Any]]):
    """A mapping, as its (key, value) pairs."""

    def __setitem__(self, key: Any, value: Any) -> None:
        self.append((key, value))


class _Members(list[Any]):
    add = list.append


class _StandIn:
    __slots__ = ("arguments", "items", "state")
    name: ClassVar[str]  # of what it stands for
    arguments: tuple[Any, ...]
    items: list[Any]
    state: Any

    def __new__(cls, /, *arguments: Any, **keywords: Any) -> "_StandIn":
        if len(arguments) + len(keywords) > MAX_ARGUMENTS:
            raise pickle.UnpicklingError
        made = super().__new__(cls)
        made.arguments, made.items, made.state = arguments, [], None
        return made

    def __setstate__(self, state: Any) -> None:
        self.state = state

    def __setitem__(self, key: Any, value: Any) -> None:
        self.items = self.items or Pairs()
        self.items.append((key, value))

    def append(self, item: Any) -> None:
        self.items.append(item)


def _dict_from_mark(reader: Any) -> None:
    items = reader.pop_mark()
    reader.append(Pairs(zip(items[::2], items[1::2], strict=True)))


def _list_from_mark(reader: Any) -> None:
    items = reader.pop_mark()
    reader.append(items)


def _bytearray(reader: Any) -> None:
    """The usual step allocates the length that the file claims before it reads any of it."""
    reader.append(reader.read(int.from_bytes(reader.read(8), "little")))


def _remember(reader: Any) -> None:
    """Huge places in the memo can be chosen to collide."""
    if not 0 <= (place := int(reader.readline())) <= MAX_ITEMS:
        raise pickle.UnpicklingError
    reader.memo[place] = reader.stack[-1]


def _no_extension(reader: Any) -> None:
    raise pickle.UnpicklingError


class _Steps:
    """The unpickler's table of steps, with a count of how many it has taken."""

    _STEPS: ClassVar[dict[int, Callable[[Any], None]]] = {
        **pickle._Unpickler.dispatch,
        pickle.EMPTY_DICT[0]: lambda reader: reader.append(Pairs()),
        pickle.DICT[0]: _dict_from_mark,
        pickle.EMPTY_SET[0]: lambda reader: reader.append(_Members()),
        pickle.FROZENSET[0]: _list_from_mark,
        pickle.PUT[0]: _remember,
        pickle.BYTEARRAY8[0]: _bytearray,
        pickle.READONLY_BUFFER[0]: lambda reader: None,
        **dict.fromkeys(pickle.EXT1 + pickle.EXT2 + pickle.EXT4, _no_extension),
    }

    def __init__(self) -> None:
        self._spend = Budget(MAX_ITEMS, "steps").spend

    def __getitem__(self, code: int) -> Callable[[Any], None]:
        self._spend()
        return self._STEPS[code]


class _Reader(pickle._Unpickler):
    """The unpickler written in Python, because the one in C lets no step be replaced."""

    def __init__(self, data: bytes) -> None:
        super().__init__(io.BytesIO(data), encoding="latin1")
        self.dispatch = _Steps()  # type: ignore[misc, assignment]
        self._names = Budget(MAX_NAMES, "classes and functions")
        self._stand_ins: dict[str, type] = {}

    def find_class(self, module: str, name: str) -> type:
        if name not in self._stand_ins:
            self._names.spend()
            self._stand_ins[name] = type("StandIn", (_StandIn,), {"name": name, "__slots__": ()})
        return self._stand_ins[name]


def unpickle(data: bytes) -> Any:
    try:
        return _Rebuilder().plain(_Reader(data).load(), 0)
    except InputError:
        raise
    except (
        *(pickle.PickleError, struct.error, EOFError, LookupError),
        *(ValueError, TypeError, AttributeError, ArithmeticError, AssertionError),
    ) as error:
        raise InputError("it is a damaged pickle") from error


class _Rebuilder:
    def __init__(self) -> None:
        self._done: dict[int, Any] = {}  # by id; None while under way, which cuts a cycle
        self._containers = Budget(3 * MAX_ENTRIES, "containers")
        self._items = Budget(MAX_ITEMS, "items")

    def plain(self, thing: Any, depth: int) -> Any:
        if not isinstance(thing, list | tuple | _StandIn):
            return None if isinstance(thing, type) else thing
        if id(thing) not in self._done:
            self._containers.spend()
            self._done[id(thing)], depth = None, deeper(depth)
            made: Any
            if isinstance(thing, _StandIn):
                made = self._object(thing, depth)
            elif isinstance(thing, Pairs):
                made = Pairs((self.plain(k, depth), self.plain(v, depth)) for k, v in thing)
            else:
                made = [self.plain(item, depth) for item in thing]
            self._done[id(thing)] = made
        return self._done[id(thing)]

    def _object(self, thing: _StandIn, depth: int) -> Any:
        name, given = thing.name, thing.arguments
        if name == "DataFrame":
            raise InputError("it is a pickled DataFrame; save that with to_csv")
        if name == "scalar":
            return self._array(given[1], given[0], (), False, depth).item()
        if name == "_frombuffer":
            return self._array(given[0], given[1], given[2], given[3] == "F", depth)
        if name == "_reconstruct":
            shape, dtype, is_fortran, data = thing.state[-4:]
            return self._array(data, dtype, shape, is_fortran is True, depth)
        if name == "encode" and isinstance(given[0], str):  # bytes, in the older protocols
            self._items.spend(len(given[0]) // 8)
            return given[0].encode("latin1")
        if name == "_reconstructor":  # an object, in the oldest
            given = given[2:]
        content = thing.items or thing.state or (given[0] if len(given) == 1 else thing.arguments)
        if isinstance(content, tuple) and content is thing.state and len(content) == 2:
            content = content[1] if isinstance(content[1], Pairs) else content  # it has slots
        return self.plain(content, depth)

    def _array(self, data: Any, dtype: Any, shape: Any, is_fortran: bool, depth: int) -> Any:
        code, order = dtype.arguments[0], ">" if dtype.state[1] == ">" else "<"
        if not _PLAIN_DTYPE.fullmatch(code) or len(shape) > MAX_ARGUMENTS:
            return np.zeros(())  # such as dates: nothing that a table is made of
        if not all(isinstance(side, int) and 0 <= side <= MAX_ITEMS for side in shape):
            raise ValueError
        self._items.spend(prod(shape))
        data = self.plain(data, depth)
        if code.startswith("O"):
            return data[0] if not shape else data
        raw = data.encode("latin1") if isinstance(data, str) else data
        return np.frombuffer(raw, order + code).reshape(shape, order="F" if is_fortran else "C")
