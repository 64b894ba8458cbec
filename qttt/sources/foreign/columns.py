"""A part of a file as columns of tokens, which keep their names, with a row for each entry."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, zip_longest
from typing import Any

import numpy as np

from qttt.arrays import Floats
from qttt.sources.foreign.limits import MAX_ENTRIES, Budget, deeper
from qttt.sources.foreign.refusals import NoTable
from qttt.sources.foreign.sheets import MAX_FIELDS, Lines
from qttt.sources.foreign.tokens import (
    CELLS,
    Token,
    Tokeniser,
    Tokens,
    has_names,
    name_of,
    pairs_of,
)
from qttt.sources.foreign.unpickle import plain
from qttt.words import printable

ARRANGEMENTS = 3**CELLS
MAX_ARRAY = 2_000_000  # numbers: a state, a move and a value for every cell of every arrangement
MAX_COLUMNS = 512  # one-hot states of a bigger board fit, so that it can be named
BLANKS = frozenset(("", " ", "-"))  # which stand for no value
SHOWN = 100  # characters of an entry, in a refusal


@dataclass(frozen=True, eq=False)
class Field:
    """One key, or one named or numbered item, of every entry."""

    name: str  # as the file has it, if it does
    label: str  # for messages: the name, or the place
    is_key: bool
    things: Sequence[Any]


@dataclass(frozen=True, eq=False)
class Column:
    field: Field
    tokens: Tokens

    @cached_property
    def distinct(self) -> frozenset[Token]:
        return frozenset(self.tokens)

    @cached_property
    def numbers(self) -> Floats:
        """(entries,): NaN at words and blanks."""
        words: dict[Token, Any] = {each: np.nan for each in self.distinct if isinstance(each, str)}
        return np.array(
            [words.get(each, each) for each in self.tokens] if words else self.tokens, float
        )

    @cached_property
    def words(self) -> frozenset[Token]:
        return frozenset(each for each in self.distinct if isinstance(each, str)) - BLANKS

    def is_whole(self, low: float = -np.inf, high: float = np.inf) -> bool:
        """Whether it has whole numbers in this range, and otherwise only blanks."""
        numbers = self.numbers[~np.isnan(self.numbers)]
        fits = (low <= numbers) & (numbers <= high) & (numbers == numbers.round())
        return not self.words and bool(len(numbers) and fits.all())


@dataclass(frozen=True)
class Grid:
    columns: list[Column]
    rows: int
    shown: Callable[[int], str]  # says where an entry is, and shows it as it was found


@dataclass(frozen=True)
class Parallel:
    """Lists of the same length that make a table together, such as `states` and `values`."""

    lists: list[tuple[str, Sequence[Any]]]


def grid_of(part: Any, tokeniser: Tokeniser) -> Grid:
    fields = _fields(part, tokeniser)
    rows = len(fields[0].things) if fields else 0
    if not rows:
        raise NoTable("it is empty", "train the agent before saving it")
    Budget(MAX_ENTRIES, "entries").spend(rows)
    columns = [
        Column(field, tokens) for field in fields for tokens in tokeniser.columns(field.things)
    ]
    if len(columns) > MAX_COLUMNS:
        raise NoTable(f"an entry has {len(columns):,} items, which fits no table")

    def shown(row: int) -> str:
        if isinstance(part, Lines):
            return f"line {part.numbers[row]:,} is {_short(','.join(part.body[row]))}"
        keys = [_as_found(field.things[row]) for field in fields if field.is_key]
        rest = [_as_found(field.things[row]) for field in fields if not field.is_key]
        return f"entry {row + 1:,} is {_short(': '.join([*keys, ', '.join(rest)]))}"

    return Grid(columns, rows, shown)


def _fields(part: Any, tokeniser: Tokeniser) -> list[Field]:
    if isinstance(part, Lines):
        return _by_place(part.body, part.header, tokeniser)
    if isinstance(part, Parallel):
        return [Field(name, name, False, _listed(things)) for name, things in part.lists]
    if (pairs := pairs_of(part)) is not None:
        return _under_keys(pairs, tokeniser)
    items = _listed(_rows_first(part) if isinstance(part, np.ndarray) else part)
    tokeniser.spend(len(items))
    items = list(map(plain, items))
    if set(map(type, items)) <= {list, tuple}:
        return _by_place(items, [], tokeniser)
    if all(pairs_of(item) is not None and not has_names(pairs_of(item)) for item in items):
        if len(items) == CELLS:  # a mapping for each move
            return _under_keys(list(enumerate(items)), tokeniser)
        Budget(MAX_ENTRIES, "entries").spend(sum(map(len, items)))
        return _under_keys([pair for item in items for pair in pairs_of(item)], tokeniser)
    return _by_name(items, tokeniser)


def _listed(things: Any) -> Sequence[Any]:
    Budget(MAX_ENTRIES, "entries").spend(len(things))
    if not isinstance(things, np.ndarray):
        return things  # type: ignore[no-any-return]
    Budget(MAX_ARRAY, "items").spend(things.size)
    return list(things.tolist()) if things.size else []


def _rows_first(array: Any) -> Any:
    """An array with an axis for each cell, or with the moves first, gets a row for each state."""
    if array.size == ARRANGEMENTS * CELLS and array.shape[0] == CELLS != array.shape[-1]:
        return array.reshape(CELLS, -1).T
    if array.size in (ARRANGEMENTS, ARRANGEMENTS * CELLS):
        return array.reshape(ARRANGEMENTS, -1)
    return array.reshape(-1, CELLS) if array.ndim > 2 and array.shape[-1] == CELLS else array


def _under_keys(pairs: Any, tokeniser: Tokeniser) -> list[Field]:
    """An entry for each leaf of nested mappings, with a field for the key at each level."""
    keys: list[list[Any]] = []  # for each level, (entries,)
    inner, depth = [pairs], 0
    while True:
        sizes = list(map(len, inner))
        Budget(MAX_ENTRIES, "entries").spend(sum(sizes))
        tokeniser.spend(sum(sizes) * (depth := deeper(depth)))
        owners = np.repeat(np.arange(len(inner)), sizes).tolist()
        keys = [[level[owner] for owner in owners] for level in keys]
        keys.append([key for each in inner for key, _ in each])
        leaves = [value for each in inner for _, value in each]
        if not (inner := _further_keys(leaves)):
            break
    fields = [Field("", f"key {n}", True, level) for n, level in enumerate(keys, 1)]
    return [*fields, *_by_name(leaves, tokeniser)]


def _further_keys(leaves: list[Any]) -> list[Any]:
    """The pairs of each leaf, if all are mappings whose keys are no names. None counts as empty."""
    inner = []
    for leaf in map(plain, leaves):
        if (pairs := () if leaf is None else pairs_of(leaf)) is None:
            return []
        inner.append(pairs)
    sample = list(filter(len, inner))[:100]
    return inner if sample and not any(map(has_names, sample)) else []


def _by_name(items: list[Any], tokeniser: Tokeniser) -> list[Field]:
    if not items or pairs_of(plain(items[0])) is None:
        return [Field("", "value", False, items)]
    found: dict[str, list[Any]] = {}
    for row, item in enumerate(items):
        tokeniser.spend(3 * len(pairs := pairs_of(plain(item)) or ()))
        for key, value in pairs:
            if (name := name_of(key)) not in found:
                _require_few(len(found))
                found[name] = [None] * len(items)
            found[name][row] = value
    return [Field(name, name, False, things) for name, things in found.items()]


def _by_place(rows: Sequence[Any], header: list[str], tokeniser: Tokeniser) -> list[Field]:
    _require_few(width := max(map(len, rows), default=0))
    tokeniser.spend(width * len(rows) // 4)
    names = [name.strip(" #\ufeff") for name in header] + [""] * width
    return [
        Field(names[place], names[place] or str(place + 1), False, things)
        for place, things in enumerate(zip_longest(*rows, fillvalue=""))
    ]


def _require_few(fields: int) -> None:
    if fields > 2 * MAX_FIELDS:
        raise NoTable(f"an entry has more than {2 * MAX_FIELDS} fields, which fits no table")


def _as_found(thing: Any, depth: int = 3) -> str:
    thing = plain(thing)
    if isinstance(thing, np.ndarray):
        thing = thing.flat[:20].tolist()
    if isinstance(thing, str | bytes):
        return repr(thing[:SHOWN])
    items: Any = thing if pairs_of(thing) is None else pairs_of(thing)
    if items is thing and not isinstance(thing, list | tuple):
        is_huge = isinstance(thing, int) and thing.bit_length() > 200
        return "..." if is_huge else str(thing).removesuffix(".0")
    inner = ", ".join(_as_found(item, depth - 1) for item in islice(items, 20)) if depth else "..."
    return f"({inner})" if isinstance(thing, tuple) else f"[{inner}]"


def _short(text: str) -> str:
    return printable(text if len(text) <= SHOWN else text[: SHOWN - 3] + "...")
