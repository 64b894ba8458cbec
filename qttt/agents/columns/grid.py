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
        if not any(isinstance(token, str) for token in self.distinct):
            return np.array(self.tokens, dtype=float)
        return np.array([np.nan if isinstance(token, str) else token for token in self.tokens])

    @property
    def is_blank(self) -> bool:
        return self.distinct <= BLANKS

    @property
    def is_bits(self) -> bool:
        return self.distinct <= {0.0, 1.0}

    @cached_property
    def words(self) -> frozenset[Token]:
        return frozenset(each for each in self.distinct if isinstance(each, str)) - BLANKS

    @property
    def is_mostly_numbers(self) -> bool:
        words = sum(each in self.words for each in self.tokens) if self.words else 0
        return not words or bool(2 * words < np.isfinite(self.numbers).sum())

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
    columns = []
    for field in fields:
        columns += [Column(field, tokens) for tokens in tokeniser.columns(field.things)]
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
    pairs = pairs_of(part)
    if pairs is not None:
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
    has_moves_first = array.shape[:1] == (CELLS,) and array.shape[-1] != CELLS
    if has_moves_first and array.size == ARRANGEMENTS * CELLS:
        return array.reshape(CELLS, -1).T
    if array.size in (ARRANGEMENTS, ARRANGEMENTS * CELLS):
        return array.reshape(ARRANGEMENTS, -1)
    return array.reshape(-1, CELLS) if array.ndim > 2 and array.shape[-1] == CELLS else array


def _under_keys(pairs: Any, tokeniser: Tokeniser) -> tuple[list[Field], int]:
    """Flatten nested mappings to an entry for each leaf, with a field for each level's key.

    Also count the mappings that are empty.
    """
    keys: list[list[Any]] = []  # for each level so far, (entries,)
    mappings = [pairs]  # of the next level, one for each entry
    depth = 0
    empty = 0
    while mappings:
        depth = deeper(depth)
        sizes = [len(mapping) for mapping in mappings]
        empty += sizes.count(0)
        require_at_most(MAX_ENTRIES, sum(sizes), "entries")
        tokeniser.spend(sum(sizes) * depth)

        # Each entry becomes as many as its mapping has pairs, and they inherit its keys.
        owners = np.repeat(np.arange(len(mappings)), sizes).tolist()
        keys = [[level[owner] for owner in owners] for level in keys]
        keys.append([key for mapping in mappings for key, _ in mapping])
        leaves = [value for mapping in mappings for _, value in mapping]
        mappings = _further_keys(leaves)

    fields = [Field("", f"key {number}", True, level) for number, level in enumerate(keys, 1)]
    return [*fields, *_by_name(leaves, tokeniser)], empty


def _further_keys(leaves: list[Any]) -> list[Any]:
    """Return each leaf's pairs if the leaves are further mappings, and otherwise nothing.

    A mapping whose keys are names is a record, not a further level. None counts as an empty
    mapping.
    """
    mappings = []
    for leaf in map(rebuilt, leaves):
        pairs = () if leaf is None else pairs_of(leaf)
        if pairs is None:
            return []
        mappings.append(pairs)
    sample = [pairs for pairs in mappings if len(pairs)][:100]
    return mappings if sample and not any(map(has_names, sample)) else []


def _by_name(items: list[Any], tokeniser: Tokeniser) -> list[Field]:
    """Make a field for each name in a list of records, or one field if they are not records."""
    if not items or pairs_of(rebuilt(items[0])) is None:
        return [Field("", "value", False, items)]
    by_name: dict[str, list[Any]] = {}
    for row, item in enumerate(items):
        pairs = pairs_of(rebuilt(item)) or ()
        tokeniser.spend(3 * len(pairs))
        for key, value in pairs:
            name = name_of(key)
            if name not in by_name:
                _require_few(len(by_name))
                by_name[name] = [None] * len(items)
            by_name[name][row] = value
    return [Field(name, name, False, things) for name, things in by_name.items()]


def _by_place(rows: Sequence[Any], header: list[str], tokeniser: Tokeniser) -> list[Field]:
    """Make a field for each place in rows of items, named by the header if there is one."""
    width = max(map(len, rows), default=0)
    _require_few(width)
    tokeniser.spend(width * len(rows) // 4)
    fields = []
    for place, things in enumerate(zip_longest(*rows, fillvalue="")):
        name = header[place].strip(" #") if place < len(header) else ""
        fields.append(Field(name, name or str(place + 1), False, things))
    return fields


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
    if isinstance(thing, int) and thing.bit_length() > 200:  # which may be too long to print
        return "..."
    items = thing if isinstance(thing, list | tuple) else pairs_of(thing)
    if items is None:
        return str(thing).removesuffix(".0")

    inner = "..."
    if depth:
        inner = ", ".join(_as_found(item, depth - 1) for item in islice(items, 20))
    return f"({inner})" if isinstance(thing, tuple) else f"[{inner}]"


def _short(text: str) -> str:
    return printable(text if len(text) <= SHOWN else text[: SHOWN - 3] + "...")
