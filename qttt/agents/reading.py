"""Read someone else's table, by taking it through the steps in order.

>>> saved = {"XX OO    ": {2: 1.0, 8: -0.5}, "X   O    ": {1: 0.2, 8: 0.1}}
>>> read_foreign([saved], "q", Layout()).info["layout"]
'marks=X/O/space,seat=alternate,side=x,moves=from-0,view=mover,symmetry=no,absent=0'
"""

import gc
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np

from qttt.agents.assemble import assemble
from qttt.agents.columns.entries import Entries, joined
from qttt.agents.columns.main_table import main_table, one_for_each_side
from qttt.agents.columns.parts import parts_of
from qttt.agents.files.content import contents_of_source
from qttt.agents.layout import Layout
from qttt.agents.orient.decoded import DecodedTable
from qttt.agents.orient.direction import settle_view
from qttt.agents.orient.marks import decode_marks
from qttt.agents.orient.positions import as_move_values
from qttt.agents.orient.symmetry import with_images
from qttt.agents.orient.turns import settle_turns
from qttt.agents.refusals import Unreadable
from qttt.errors import FileError
from qttt.formats.container import Container
from qttt.table.origin import Origin
from qttt.table.qtable import LARGEST, QTable

OURS = Layout(marks=("X", "O", "-"), seat="alternate", moves="from-1", view="mover", symmetry="no")
OUTWEIGHS = 100  # rows with learned values: fewer cannot outweigh our own spelling


def read_foreign(sources: Sequence[Any], name: str, given: Layout) -> QTable:
    """Read files, folders, sheets or objects as one table."""
    chosen = [_entries_of(source, getattr(source, "path", name), given) for source in sources]
    tables = [entries for _, entries in chosen]
    with _refusals_about(name, tables[0].example):
        entries = joined(one_for_each_side(tables) or tables)
        rows = _oriented(entries, replace(given, table=chosen[-1][0]))
        kind = f" ({sources[0].kind.value})" if isinstance(sources[0], Container) else ""
        return assemble(rows, entries, name + kind)


def reinterpret_if_not_ours(origin: Origin, name: str) -> QTable | None:
    """Read rows in our spelling as a foreign table, or return None if they mean what ours do."""
    row, cells = np.nonzero(~np.isnan(origin.values))
    entries = Entries(
        symbols=("-", "O", "X"),
        states=origin.marks,
        turns=np.zeros(len(origin.marks), dtype=int),
        row=row,
        moves=cells[:, None] + 1,
        values=origin.values[row, cells],
        left_out=origin.left_out,
    )
    as_ours = DecodedTable(
        layout=OURS, marks=origin.marks, turns=entries.turns, values=origin.values
    )
    if as_ours.learned_rows.sum() < OUTWEIGHS:
        return None
    with _refusals_about(name):
        rows = _oriented(entries, Layout())
        return (
            None
            if rows.layout == OURS
            else assemble(rows.with_layout(absent="none"), entries, name)
        )


def _entries_of(source: Any, name: object, given: Layout) -> tuple[str | None, Entries]:
    """Open one source and find its main table. Return that table's name too, if it needs one."""
    with _refusals_about(name), _without_collecting():
        parts = [
            part
            for label, content in contents_of_source(source)
            for part in parts_of(content, label)
        ]
        return main_table(parts, given)


@contextmanager
def _refusals_about(name: object, example: str = "") -> Iterator[None]:
    """Put the source's name, and an example entry, into any refusal raised in the block."""
    try:
        yield
    except Unreadable as refusal:
        refusal.entry = refusal.entry or example
        raise FileError(f"{name}: {refusal}") from refusal


@contextmanager
def _without_collecting() -> Iterator[None]:
    """Pause the garbage collector, which would spend most of the time on a million new objects."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def _oriented(entries: Entries, given: Layout) -> DecodedTable:
    """Return the rows as games that X opened, with a value for each move and the layout settled."""
    values = np.where(
        abs(entries.values) < LARGEST, entries.values, np.copysign(np.inf, entries.values)
    )
    table = with_images(decode_marks(replace(entries, values=values), given))
    table = settle_turns(table, marks_given=given.marks is not None)
    return settle_view(table) if table.has_move_values else as_move_values(table)
