"""Which of the parts of a file is the table."""

import re
from dataclasses import replace
from typing import Any

import numpy as np

from qttt.errors import InputError
from qttt.foreign import shape
from qttt.foreign.atoms import Atomiser
from qttt.foreign.layout import Layout, undecided
from qttt.foreign.limits import MAX_ENTRIES, Budget, NoTable
from qttt.foreign.parts import matrix_of, parts_of, rows_of
from qttt.foreign.spelling import learned

_USUAL_NAME = re.compile(r"(.*\.)?_?(q|v)(_?(table|values?))?|.*(values?|policy)", re.IGNORECASE)


def table_in(content: Any, given: Layout) -> tuple[str | None, shape.Entries]:
    """The table among the parts of the content, and its name if there was a choice."""
    atoms, budget = Atomiser(), Budget(MAX_ENTRIES, "entries")
    tables, problems = {}, []
    for name, part in parts_of(content):
        if given.table not in (None, name):
            continue
        matrix = matrix_of(part, atoms)
        budget.spend(0 if matrix is None else len(matrix))
        rows = rows_of(part, atoms, budget) if matrix is None else []
        try:
            tables[name] = shape.of_rows(rows) if matrix is None else shape.of_matrix(matrix)
        except InputError as error:
            problems.append((len(rows), error))
    size = max((len(entries.values) for entries in tables.values()), default=0)
    if not size or any(n > 10 * size and not isinstance(e, NoTable) for n, e in problems):
        nothing = NoTable(f"it has no part named {given.table}" if given.table else "it is empty")
        raise max(problems, key=lambda problem: problem[0], default=(0, nothing))[1]
    tables = {name: e for name, e in tables.items() if len(e.values) > size / 10}
    # Counts of visits often lie beside the values.
    tables = {name: e for name, e in tables.items() if not _are_counts(e)} or tables
    if len(tables) == 1:
        return given.table, next(iter(tables.values()))
    used = [_states_in_use(entries) for entries in tables.values()]
    if len(set().union(*used)) == sum(map(len, used)):  # one for each side
        others = (set().union(*used) - own for own in used)
        return None, shape.joined(list(map(_without, tables.values(), others)))
    if len(names := [name for name in tables if _USUAL_NAME.fullmatch(name)]) == 1:
        return names[0], tables[names[0]]
    readings = [replace(given, table=name) for name in tables]
    raise undecided(f"it holds {len(tables)} tables", readings[:4])


def _are_counts(entries: shape.Entries) -> bool:
    return bool(((entries.values >= 0) & (entries.values == entries.values.round(0))).all())


def _states(entries: shape.Entries) -> list[tuple[Any, ...]]:
    return [tuple(entries.symbols[place] for place in state) for state in entries.states.tolist()]


def _states_in_use(entries: shape.Entries) -> set[tuple[Any, ...]]:
    states = _states(entries)
    return {states[row] for row in np.unique(entries.row[learned(entries.values)]).tolist()}


def _without(entries: shape.Entries, states: set[tuple[Any, ...]]) -> shape.Entries:
    kept = np.array([state not in states for state in _states(entries)])[entries.row]
    return replace(
        entries, row=entries.row[kept], moves=entries.moves[kept], values=entries.values[kept]
    )
