"""Turn one part of a file into columns of tokens, with a row for each entry.

>>> grid = grid_of({("X--------", 4): 0.5, ("XO-------", 2): -1}, Tokeniser())
>>> [list(column.tokens) for column in grid.columns if len(column.distinct) > 1]
[['-', 'O'], [4.0, 2.0], [0.5, -1.0]]

Nested mappings, lists of records, arrays and rows of text all come out in this one form.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, zip_longest
from typing import Any

import numpy as np

from qttt.agents.columns.lines import MAX_FIELDS, Lines
from qttt.agents.columns.tokens import (
    CELLS,
    Token,
    Tokeniser,
    Tokens,
    has_names,
    name_of,
    pairs_of,
)
from qttt.agents.refusals import MAX_ENTRIES, NoTable, deeper, require_at_most
from qttt.agents.unpickle import Opaque, rebuilt
from qttt.arrays import Floats
from qttt.errors import printable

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
    """One token of every entry. A field that holds a state makes nine columns."""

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
class TokenGrid:
    columns: list[Column]
    rows: int
    shown: Callable[[int], str]  # says where an entry is, and shows it as it was found
    empty: int  # keys whose mapping is empty, which have no row here


@dataclass(frozen=True)
class ParallelLists:
    """Lists of the same length that make a table together, such as `states` and `values`."""

    lists: list[tuple[str, Sequence[Any]]]


def grid_of(part: Any, tokeniser: Tokeniser) -> TokenGrid:
    fields, empty = _fields(part, tokeniser)
    rows = len(fields[0].things) if fields else 0
    if not rows:
        raise NoTable("it is empty", "train the agent before saving it")
    require_at_most(MAX_ENTRIES, rows, "entries")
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

    return TokenGrid(columns=columns, rows=rows, shown=shown, empty=empty)


def _fields(part: Any, tokeniser: Tokeniser) -> tuple[list[Field], int]:
    """Split the entries into fields. Also count the keys that have nothing under them."""
    if isinstance(part, Opaque):
        raise part.refusal()
    if isinstance(part, Lines):
        return _by_place(part.body, part.header, tokeniser), 0
    if isinstance(part, ParallelLists):
        return [Field(name, name, False, _listed(things)) for name, things in part.lists], 0
    if (pairs := pairs_of(part)) is not None:
        return _under_keys(pairs, tokeniser)
    items = _listed(_rows_first(part) if isinstance(part, np.ndarray) else part)
    tokeniser.spend(len(items))
    items = list(map(rebuilt, items))
    if set(map(type, items)) <= {list, tuple}:
        return _by_place(items, [], tokeniser), 0
    if all(pairs_of(item) is not None and not has_names(pairs_of(item)) for item in items):
        require_at_most(MAX_ENTRIES, sum(map(len, items)), "entries")
        if len(items) == CELLS:  # a mapping for each move, or else for each depth
            return _under_keys(list(enumerate(items)), tokeniser)
        return _under_keys([pair for item in items for pair in pairs_of(item)], tokeniser)
    return _by_name(items, tokeniser), 0


def _listed(things: Any) -> Sequence[Any]:
    """Return a sequence or an array as a list, if it is within the limits."""
    require_at_most(MAX_ENTRIES, len(things), "entries")
    if not isinstance(things, np.ndarray):
        return things  # type: ignore[no-any-return]
    require_at_most(MAX_ARRAY, things.size, "items")
    return list(things.tolist()) if things.size else []


def _rows_first(array: Any) -> Any:
    """Reshape an array to a row for each state, if it has an axis per cell or the moves first."""
    if array.size == ARRANGEMENTS * CELLS and array.shape[0] == CELLS != array.shape[-1]:
        return array.reshape(CELLS, -1).T
    if array.size in (ARRANGEMENTS, ARRANGEMENTS * CELLS):
        return array.reshape(ARRANGEMENTS, -1)
    return array.reshape(-1, CELLS) if array.ndim > 2 and array.shape[-1] == CELLS else array


def _under_keys(pairs: Any, tokeniser: Tokeniser) -> tuple[list[Field], int]:
    """Flatten nested mappings to an entry for each leaf, with a field for each level's key."""
    keys: list[list[Any]] = []  # for each level, (entries,)
    inner, depth, empty = [pairs], 0, 0
    while True:
        sizes = list(map(len, inner))
        empty += sizes.count(0)
        require_at_most(MAX_ENTRIES, sum(sizes), "entries")
        tokeniser.spend(sum(sizes) * (depth := deeper(depth)))
        owners = np.repeat(np.arange(len(inner)), sizes).tolist()
        keys = [[level[owner] for owner in owners] for level in keys]
        keys.append([key for each in inner for key, _ in each])
        leaves = [value for each in inner for _, value in each]
        if not (inner := _further_keys(leaves)):
            break
    fields = [Field("", f"key {n}", True, level) for n, level in enumerate(keys, 1)]
    return [*fields, *_by_name(leaves, tokeniser)], empty


def _further_keys(leaves: list[Any]) -> list[Any]:
    """Return each leaf's pairs if the leaves are further mappings, and otherwise nothing.

    A mapping whose keys are names is a record, not a further level. None counts as an empty
    mapping.
    """
    inner = []
    for leaf in map(rebuilt, leaves):
        if (pairs := () if leaf is None else pairs_of(leaf)) is None:
            return []
        inner.append(pairs)
    sample = list(filter(len, inner))[:100]
    return inner if sample and not any(map(has_names, sample)) else []


def _by_name(items: list[Any], tokeniser: Tokeniser) -> list[Field]:
    """Make a field for each name in a list of records, or one field if they are not records."""
    if not items or pairs_of(rebuilt(items[0])) is None:
        return [Field("", "value", False, items)]
    by_name: dict[str, list[Any]] = {}
    for row, item in enumerate(items):
        tokeniser.spend(3 * len(pairs := pairs_of(rebuilt(item)) or ()))
        for key, value in pairs:
            if (name := name_of(key)) not in by_name:
                _require_few(len(by_name))
                by_name[name] = [None] * len(items)
            by_name[name][row] = value
    return [Field(name, name, False, things) for name, things in by_name.items()]


def _by_place(rows: Sequence[Any], header: list[str], tokeniser: Tokeniser) -> list[Field]:
    """Make a field for each place in rows of items, named by the header if there is one."""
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
    """Show a thing briefly, much as its owner would print it."""
    thing = rebuilt(thing)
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
