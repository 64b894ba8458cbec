"""List the parts of a file that may be a table. The file may hold a whole agent.

>>> saved = {"epsilon": 0.1, "agent": {"q": {"X--------": [0.0] * 9}, "name": "mine"}}
>>> [part.name for part in parts_of(saved, "")]
['epsilon', 'agent.q', 'agent.name']
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from qttt.agents.columns.grid import ARRANGEMENTS, ParallelLists
from qttt.agents.files.limits import MAX_ENTRIES, Budget, deeper
from qttt.agents.files.lines import Lines
from qttt.agents.files.tokens import CELLS, has_names, name_of, pairs_of
from qttt.agents.files.unpickle import rebuilt

MAX_PARTS = 2_000  # attributes and the like that are looked into
BIG = 20  # items: more than one entry of a table has
_USUAL_NAME = re.compile(r"(.*\.)?_?(q|v)(_?(table|values?))?|.*(values?|policy)", re.IGNORECASE)
_LOG_NAME = re.compile(r"memory|replay|buffer|history|experience|transition|trajector", re.I)


@dataclass(frozen=True)
class Part:
    name: str  # the names that lead to it, such as agent.q; none for the whole file
    thing: Any
    joins: tuple[str, ...] = ()  # the other parts that it is made of

    @property
    def label(self) -> str:
        return f"item {self.name}" if self.name.isdecimal() else self.name

    @property
    def size(self) -> int:
        """The number of items in it, or 0 if it is not a container."""
        if isinstance(self.thing, ParallelLists):
            return len(self.thing.lists[0][1])
        return len(self.thing.body) if isinstance(self.thing, Lines) else _length(self.thing)

    @property
    def is_mapping(self) -> bool:
        return pairs_of(self.thing) is not None

    @property
    def has_usual_name(self) -> bool:
        """Whether it is named as tables usually are, such as `q_table`, `values` or `policy`."""
        return bool(_USUAL_NAME.fullmatch(self.name))

    @property
    def is_named_as_log(self) -> bool:
        is_list = isinstance(self.thing, list | tuple | ParallelLists)
        return is_list and bool(_LOG_NAME.search(self.name)) and not self.has_usual_name


def parts_of(content: Any, name: str) -> list[Part]:
    """Walk through attributes and named members, and return the things at the ends."""
    budget, seen = Budget(MAX_PARTS, "attributes"), {}

    def within(thing: Any, name: str, depth: int) -> Iterator[Part]:
        budget.spend()
        if not (inner := _members(thing := rebuilt(thing))):
            yield Part(name, thing)
        elif id(thing) not in seen:  # an agent and its game often point to each other
            seen[id(thing)] = thing
            prefix = f"{name}." if name else ""
            if lists := _parallel(dict(inner)):
                joins = tuple(prefix + key for key in lists[0])
                yield Part(prefix + "+".join(lists[0]), ParallelLists(lists[1]), joins)
            if _is_by_depth(thing):
                yield Part(name, thing, joins=tuple(prefix + key for key, _ in inner))
            for key, value in inner:
                yield from within(value, prefix + key, deeper(depth))

    return list(within(content, name, 0))


def _members(thing: Any) -> list[tuple[str, Any]]:
    """Return the named things inside an object, or nothing if it may itself be a table.

    A short list of big things, such as [x_table, o_table] or (q, 0.1), has members too.
    """
    if isinstance(thing, np.ndarray):
        is_two = thing.shape[:1] == (2,) and thing.size >= 2 * ARRANGEMENTS
        return [(str(index), half) for index, half in enumerate(thing)] if is_two else []
    pairs = pairs_of(thing)
    if pairs is not None and (has_names(pairs) or _is_by_side(pairs)):
        return [(name_of(key), rebuilt(value)) for key, value in pairs]
    if pairs is None and isinstance(thing, list | tuple) and len(thing) < CELLS:
        items = list(map(rebuilt, thing))
        if any(map(_is_big, items)):
            return [(str(index), item) for index, item in enumerate(items)]
    return []


def _is_by_depth(thing: Any) -> bool:
    """Whether it is a list with a table for each depth, which begins with the openings alone."""
    if pairs_of(thing) is not None or not isinstance(thing, list | tuple) or len(thing) <= 2:
        return False
    tables = [pairs_of(rebuilt(item)) for item in thing]
    return all(tables) and len(tables[0]) <= CELLS and not any(map(has_names, tables))


def _is_by_side(pairs: Any) -> bool:
    """Whether a mapping has a table, or an agent, for each of two marks."""
    return len(pairs) <= 2 and all(_is_big(rebuilt(value)) for _, value in pairs)


def _is_big(item: Any) -> bool:
    """Whether this is too big to be one entry of a table, or is an object with such a thing."""
    if (pairs := pairs_of(item)) is not None and has_names(pairs):
        return any(_length(rebuilt(value)) > BIG for _, value in pairs)
    return _length(item) > BIG


def _length(thing: Any) -> int:
    is_container = isinstance(thing, list | tuple) or (isinstance(thing, np.ndarray) and thing.ndim)
    return len(thing) if is_container or pairs_of(thing) is not None else 0


def _parallel(members: dict[str, Any]) -> tuple[list[str], list[tuple[str, Any]]] | None:
    """Find members of equal length that are the columns of one table; return names and columns."""
    lengths = Counter(n for n in map(_length, members.values()) if BIG < n <= MAX_ENTRIES)
    if members.keys() >= {"columns", "data"} and _length(members["data"]):
        return [key for key in ("index", "columns", "data") if key in members], _split(members)
    if not lengths or max(lengths.values()) < 2:
        return None
    rows = lengths.most_common(1)[0][0]
    alike = {name: thing for name, thing in members.items() if _length(thing) == rows}
    mappings = {name: pairs_of(thing) for name, thing in alike.items() if pairs_of(thing)}
    if len(mappings) == len(alike) and (lists := _of_frame(mappings)):
        return list(alike), lists
    lists = [(name, thing) for name, thing in alike.items() if name not in mappings]
    lists += [(name, keys) for name in mappings if (keys := _in_order_of_index(mappings[name]))]
    return ([name for name, _ in lists], lists) if len(lists) > 1 else None


def _split(members: dict[str, Any]) -> list[tuple[str, Any]]:
    """Return the columns of a DataFrame that was saved by `to_json(orient="split")`."""
    names, data = members["columns"], members["data"]
    width = _length(names)
    if pairs_of(names) is not None or set(map(_length, data)) != {width} or width > MAX_PARTS:
        return [("data", data)]
    index = [("index", members["index"])] if _length(members.get("index")) == len(data) else []
    return [*index, *zip(map(name_of, names), zip(*data, strict=True), strict=False)]


def _of_frame(mappings: dict[str, Any]) -> list[tuple[str, Any]]:
    """Return the columns of a DataFrame that was saved by `to_json` or `to_dict`."""
    keys = [[key for key, _ in pairs] for pairs in mappings.values()]
    are_simple = all(set(map(type, each)) <= {str, int} for each in keys)
    if not are_simple or any(each != keys[0] for each in keys):
        return []
    are_row_numbers = list(map(name_of, keys[0])) == list(map(str, range(len(keys[0]))))
    if not are_row_numbers and len(mappings) < CELLS:
        return []
    columns = [(name, [value for _, value in pairs]) for name, pairs in mappings.items()]
    return (
        columns
        if are_row_numbers and len(keys[0]) != ARRANGEMENTS
        else [("index", keys[0]), *columns]
    )


def _in_order_of_index(pairs: Any) -> list[Any]:
    """List the states in the order of their rows, for a mapping from state to row number."""
    by_row = {row: key for key, row in pairs if type(row) in (int, float) and 0 <= row < len(pairs)}
    return (
        [by_row[row] for row in range(len(pairs))]
        if by_row.keys() == set(range(len(pairs)))
        else []
    )
