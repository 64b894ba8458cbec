"""The steps joined: from someone's files or objects to a table, and an account of the reading."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from qttt.errors import FileError, InputError
from qttt.foreign import shape
from qttt.foreign.account import account_of
from qttt.foreign.choosing import table_in
from qttt.foreign.container import Lines, content_of
from qttt.foreign.layout import Layout
from qttt.foreign.limits import NoTable
from qttt.foreign.seat import seat
from qttt.foreign.spelling import BOARD, Spelled, learned, spell
from qttt.foreign.view import for_the_mover, of_moves
from qttt.game.board import EMPTY, SIDES, O, X, sides_to_move
from qttt.game.keys import encode
from qttt.table.origin import Origin
from qttt.table.qtable import QTable

LARGEST = 1e100  # values beyond this, infinite ones too, count as this


class NoTableInText(FileError):
    """The file is no foreign table at all, so what our own reader said of it is the more useful."""


def read_foreign(sources: Sequence[Any], name: str, given: Layout) -> QTable:
    """Each source is a Path or content. Several are read as one table."""
    parts, kinds, chosen = [], [], None
    for source in sources:
        with _about(source if isinstance(source, Path) else name):
            content, kind = content_of(source) if isinstance(source, Path) else (source, "")
            try:
                chosen, entries = table_in(content, given)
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
    account = account_of(
        layout, entries, name, Spelled(layout, marks[playable], found.tags, saved[playable])
    )
    origin = Origin(marks, for_the_mover(saved, marks, view), str(layout), account)
    info = {"layout": str(layout)} | ({"gives": "moves"} if entries.only_moves else {})
    values = for_the_mover(values, marks, view)
    return QTable(BOARD, encode(marks[playable]), values[playable], info, origin)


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
