"""Finding the table within a file's content, which may be a whole agent, as rows of atoms."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np

from qttt.foreign.atoms import CELLS, Atomiser, Atoms, has_names, pairs_of
from qttt.foreign.container import Lines
from qttt.foreign.limits import MAX_ENTRIES, Budget, deeper

ARRANGEMENTS = 3**CELLS
MAX_PARTS = 2_000  # attributes and the like that are looked into


def parts_of(content: Any) -> Iterator[tuple[str, Any]]:
    """Each part that may be a table, with the names that lead to it."""
    budget = Budget(MAX_PARTS, "attributes")

    def within(thing: Any, name: str, depth: int) -> Iterator[tuple[str, Any]]:
        budget.spend()
        pairs, is_list = pairs_of(thing), isinstance(thing, list | tuple)
        if pairs is not None and has_names(pairs):
            inner = [(key[:40], value) for key, value in pairs if isinstance(key, str)]
        elif pairs is None and _holds_tables(thing):
            inner = [(str(index), item) for index, item in enumerate(thing)]
        else:
            if is_list or pairs is not None or isinstance(thing, np.ndarray):
                yield name, thing
            return
        for key, value in inner:
            yield from within(value, f"{name}.{key}" if name else key, deeper(depth))

    return within(content, "", 0)


def _holds_tables(thing: Any) -> bool:
    """Whether it is a short list of big things, such as [x_table, o_table] or (q, epsilon)."""
    if isinstance(thing, np.ndarray):
        return bool(thing.shape[:1] == (2,) and thing.size >= 2 * ARRANGEMENTS)
    is_short = isinstance(thing, list | tuple) and len(thing) < CELLS
    return is_short and not isinstance(thing, Lines) and any(map(_is_big, thing))


def _is_big(item: Any) -> bool:
    """Too big for a row of a table, or an object with a mapping in it."""
    if isinstance(item, np.ndarray):
        return bool(item.size > 50)
    if (pairs := pairs_of(item)) is not None and has_names(pairs):
        return any(len(pairs_of(value) or ()) > 20 for _, value in pairs)
    return (pairs is not None or isinstance(item, list)) and len(item) > 20


def matrix_of(part: Any, atoms: Atomiser) -> np.ndarray[Any, Any] | None:
    """(19,683, 9 or 1) if the part has a row for every arrangement of marks, by its number."""
    if isinstance(part, list) and pairs_of(part) is None and len(part) == ARRANGEMENTS:
        rows = [flattened(atoms(row)) for row in part]
        widths = set(map(len, rows))
        if widths in ({1}, {CELLS}) and all(type(atom) is float for row in rows for atom in row):
            return np.array(rows)
    if not isinstance(part, np.ndarray) or part.dtype.kind not in "biuf":
        return None
    if part.size not in (ARRANGEMENTS, ARRANGEMENTS * CELLS):
        return None
    moves_first = part.shape[0] == CELLS and part.shape[-1] != CELLS and part.size > ARRANGEMENTS
    rows_first = part.reshape(CELLS, -1).T if moves_first else part.reshape(ARRANGEMENTS, -1)
    with np.errstate(all="ignore"):
        return rows_first.astype(float)


def rows_of(part: Any, atoms: Atomiser, entries: Budget) -> list[Atoms]:
    """A row for each leaf: the keys that lead to it, then its own atoms."""

    def under(thing: Any, keys: Atoms, depth: int) -> Iterator[Atoms]:
        entries.spend()
        pairs = None if type(thing) is float else pairs_of(thing)
        if pairs is not None and not has_names(pairs):
            for key, value in pairs:
                yield from under(value, atoms.joined(keys, key), deeper(depth))
        elif keys or not isinstance(thing, list | tuple) or pairs is not None:
            yield atoms.joined(keys, thing)
        else:
            yield atoms.of_all(thing)

    if pairs_of(part) is not None:
        return list(under(part, (), 0))
    if isinstance(part, list) and set(map(type, part)) <= {int, float, bool}:
        return []  # such as the rewards of all its episodes
    if isinstance(part, np.ndarray):
        part = list(islice(part, MAX_ENTRIES + 1)) if part.ndim == 2 else []
        part = [row.tolist() for row in part]
    if isinstance(part, Lines) and 2 < len(part) <= CELLS + 1 and len(part[0]) > 20:
        part = list(zip(*part, strict=False))  # a DataFrame with a column for each state
    return [row for item in part for row in under(item, (), 0) if set(row) - {"", " "}]


def flattened(atoms: Atoms) -> Atoms:
    if tuple not in map(type, atoms):
        return atoms
    return tuple(each for atom in atoms for each in (atom if type(atom) is tuple else (atom,)))
