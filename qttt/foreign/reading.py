"""The steps joined: from someone's files or objects to a table, and an account of the reading."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from textwrap import indent
from typing import Any

import numpy as np

from qttt.errors import FileError, InputError
from qttt.foreign import shape
from qttt.foreign.atoms import Atomiser
from qttt.foreign.container import Lines, content_of
from qttt.foreign.layout import Layout, spelled, undecided
from qttt.foreign.limits import MAX_ENTRIES, Budget, NoTable
from qttt.foreign.parts import matrix_of, parts_of, rows_of
from qttt.foreign.seat import seat
from qttt.foreign.spelling import BOARD, Spelled, learned, spell
from qttt.foreign.view import for_the_mover, of_moves
from qttt.game.board import EMPTY, SIDES, O, X, sides_to_move, swapped
from qttt.game.drawing import draw
from qttt.game.keys import encode
from qttt.game.state import to_states
from qttt.table.origin import Origin
from qttt.table.qtable import QTable

LARGEST = 1e100  # values beyond this, infinite ones too, count as this
_USUAL_NAME = re.compile(r"(.*\.)?_?(q|v)(_?(table|values?))?|.*(values?|policy)", re.IGNORECASE)


class NoTableInText(FileError):
    """The file is no foreign table at all, so what our own reader said of it is the more useful."""


def read_foreign(sources: Sequence[Any], name: str, given: Layout) -> QTable:
    """Each source is a Path or content. Several are read as one table."""
    parts, kinds, chosen = [], [], None
    for source in sources:
        with _about(source if isinstance(source, Path) else name):
            content, kind = content_of(source) if isinstance(source, Path) else (source, "")
            try:
                chosen, entries = _table_in(content, given)
            except NoTable as error:
                if isinstance(content, Lines):
                    raise
                raise InputError(f"no 3x3 table was found, as {error}") from error
        parts.append(entries)
        kinds.append(kind)
    with _about(name):
        entries = shape.joined(parts)
        entries = replace(entries, values=entries.values.clip(-LARGEST, LARGEST))
        found = spell(entries, replace(given, table=chosen))
        found = of_moves(seat(found, marks_given=given.marks is not None))
        return _table(found, entries, f"{name}{f' ({kinds[0]})' if kinds[0] else ''}")


@contextmanager
def _about(name: object) -> Iterator[None]:
    try:
        yield
    except FileError:
        raise
    except InputError as error:
        kind = NoTableInText if isinstance(error, NoTable) else FileError
        raise kind(f"{name}: {error}") from error


def _table_in(content: Any, given: Layout) -> tuple[str | None, shape.Entries]:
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


def _table(found: Spelled, entries: shape.Entries, name: str) -> QTable:
    layout = replace(found.layout, absent=found.layout.absent or "0")
    wanted = [SIDES[layout.side]] if layout.side in SIDES else [X, O]
    rows = ~np.isnan(found.values).all(axis=1) & np.isin(sides_to_move(found.marks), wanted)
    marks, saved = found.marks[rows], found.values[rows]
    _, first, same = np.unique(encode(marks), return_index=True, return_inverse=True)
    if not np.array_equal(saved[first][same], saved, equal_nan=True):
        raise InputError("it has two different rows for one position")
    marks, saved, view = marks[first], saved[first], layout.view or "mover"

    absent = np.nan if layout.absent == "none" else float(layout.absent or 0)
    values = np.where(marks == EMPTY, np.where(np.isnan(saved), absent, saved), np.nan)
    playable = BOARD.in_play(marks) & ~np.isnan(values).all(axis=1)
    if not playable.any():
        raise InputError(f"read as {layout.as_option()}, it has no position in play")
    sides = {name for name, side in SIDES.items() if side in sides_to_move(marks[playable])}
    layout = replace(layout, side="both" if len(sides) == 2 else sides.pop())
    account = _account(
        layout, entries, name, Spelled(layout, marks[playable], found.tags, saved[playable])
    )
    origin = Origin(marks, for_the_mover(saved, marks, view), str(layout), account)
    info = {"layout": str(layout)} | ({"gives": "moves"} if entries.only_moves else {})
    values = for_the_mover(values, marks, view)
    return QTable(BOARD, encode(marks[playable]), values[playable], info, origin)


def _account(layout: Layout, entries: shape.Entries, name: str, rows: Spelled) -> str:
    first, second, empty = map(spelled, layout.marks or ())
    of_positions = not entries.moves.shape[1]
    held = "the move to play" if entries.only_moves else "values of moves"
    parts = [
        "values of the positions after a move" if of_positions else held,
        f"{first} is always the mover and {second} the opponent"
        if layout.seat == "mover"
        else f"{first} opens and {second} replies",
        f"{empty} is empty",
        {"x": "it plays first only", "o": "it plays second only"}.get(layout.side or ""),
        layout.digits and f"the first cell is the {layout.digits}est digit in base 3",
        {"from-0": "moves count from 0", "from-1": "moves count from 1"}.get(layout.moves or ""),
        {"row-col": "moves are (row, column)", "col-row": "moves are (column, row)"}.get(
            layout.moves or ""
        ),
        {
            "x": "the second player takes the lowest value",
            "o": "the first player takes the lowest value",
            "next": "both players take the lowest value",
        }.get(layout.view or ""),
        layout.wins == "fixed" and "every won board has the same value",
        layout.symmetry == "yes" and "mirror images share a row",
        "an absent move is left out"
        if layout.absent == "none"
        else f"an absent move is {layout.absent}",
    ]
    words = "; ".join(part for part in parts if part)
    return f"Read {name} as: {words}.\nThat is {layout.as_option()}\n{_example(layout, rows)}"


def _example(layout: Layout, rows: Spelled) -> str:
    """A row that is easy to check: lopsided, well learned, and if possible with a win in it."""
    marks, values = rows.marks, np.where(rows.marks == EMPTY, rows.values, np.nan)
    known, sides = learned(values), sides_to_move(marks)
    merit = 9 * (known & BOARD.winning_moves(marks, sides)).any(axis=1) + known.sum(axis=1)
    merit += 3 * ((marks[:, BOARD.symmetries[1:]] != marks[:, None]).any(axis=2).all(axis=1))
    row = int(merit.argmax())
    is_swapped = layout.seat == "mover" and sides[row] == O
    shown = swapped(marks[row]) if is_swapped else marks[row]
    names = dict(zip((X, O, EMPTY), map(spelled, layout.marks or ()), strict=True))
    labels = {
        cell: f"[{names[mark]}]" if mark else "absent" if value != value else f"{value:.4g}"
        for cell, (mark, value) in enumerate(
            zip(shown.tolist(), values[row].tolist(), strict=True), 1
        )
    }
    mover = names[X if is_swapped else int(sides[row])]
    caption = f"One row, with {mover} to move, which qttt calls {to_states(marks[row, None])[0]}:"
    return f"{caption}\n{indent(draw('-' * BOARD.cells, BOARD, labels), '  ')}"


def other_reading(origin: Origin) -> Layout | None:
    """For rows in our own spelling: the layout that they point to, if it is not ours."""
    layout = Layout(marks=("X", "O", "-"))
    found = Spelled(layout, origin.marks, np.zeros(len(origin.marks), dtype=int), origin.values)
    if learned(origin.values).any(axis=1).sum() < 100:  # too few to outweigh the spelling
        return None
    try:
        layout = seat(found, marks_given=False).layout
    except InputError:
        return None
    return None if (layout.marks, layout.seat) == (("X", "O", "-"), "alternate") else layout
