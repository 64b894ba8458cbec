"""Read someone else's table, by taking it through the steps in order.

>>> saved = {"XX OO    ": {2: 1.0, 8: -0.5}, "X   O    ": {1: 0.2, 8: 0.1}}
>>> read_foreign([saved], "q", Layout()).info["layout"]
'marks=X/O/space,seat=alternate,side=x,moves=from-0,view=mover,symmetry=no,absent=0'
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from qttt.agents.assemble import as_qtable, finished
from qttt.agents.columns.entries import UNTRAINED, Entries, joined
from qttt.agents.columns.parts import main_table, one_for_each_side, parts_of
from qttt.agents.columns.tokens import HUGE
from qttt.agents.evidence import informative
from qttt.agents.foreign import OtherReading
from qttt.agents.layout import Layout
from qttt.agents.load import contents_of
from qttt.agents.orient.choices import doubts_about
from qttt.agents.orient.decoded import DecodedTable
from qttt.agents.orient.direction import as_move_values, settle_view
from qttt.agents.orient.marks import decode_marks
from qttt.agents.orient.rows import require_an_agent, with_images, without_an_untrained_side
from qttt.agents.orient.turns import settle_turns
from qttt.agents.refusals import Unreadable
from qttt.arrays import without_collecting
from qttt.errors import FileError
from qttt.files.kinds import USE_DIFF, Container
from qttt.game.board import EMPTY
from qttt.game.state import shown_state
from qttt.progress import tell
from qttt.table.qtable import QTable
from qttt.table.saved import Saved
from qttt.table.values import LARGEST

OURS = Layout(
    marks=("X", "O", "-"),
    seat="alternate",
    moves="from-1",
    view="mover",
    symmetry="no",
    absent="none",
)
OUTWEIGHS = 100  # rows with learned values: fewer cannot outweigh our own spelling


def read_foreign(sources: Sequence[Any], name: str, given: Layout) -> QTable:
    """Read files, folders, sheets or objects as one table."""
    tables = []
    for source in sources:
        table_name, entries = _entries_of(source, getattr(source, "path", name), given)
        tables.append(entries)
    hint = f"; these were read as one table, so {USE_DIFF}" if len(sources) > 1 else ""
    with _refusals_about(name, tables[0].example, hint):
        entries = joined(one_for_each_side(tables) or tables)
        given = replace(given, table=table_name)
        kind = f" ({sources[0].kind.value})" if isinstance(sources[0], Container) else ""
        return _announced(_oriented(entries, given), entries, given, name + kind)


def reinterpret_if_not_ours(saved: Saved, name: str) -> QTable | None:
    """Read rows in our spelling as a foreign table, or return None if they mean what ours do."""
    legal_values = np.where(saved.marks == EMPTY, saved.values, np.nan)
    learned_rows = informative(legal_values).any(axis=1).sum()
    if learned_rows < OUTWEIGHS:
        return None
    row, cells = np.nonzero(~np.isnan(saved.values))
    entries = Entries(
        symbols=("-", "O", "X"),
        states=saved.marks,
        turns=np.zeros(len(saved.marks), dtype=int),
        sizes=np.ones(len(saved.marks), dtype=int),
        row=row,
        moves=cells[:, None] + 1,
        values=saved.values[row, cells],
        left_out=saved.left_out,
    )
    with _refusals_about(name):
        given = Layout(absent="none")
        table = _oriented(entries, given)
        if table.layout == OURS and not table.ledger[UNTRAINED]:
            return None
        return _announced(table, entries, given, name)


def _announced(table: DecodedTable, entries: Entries, given: Layout, name: str) -> QTable:
    """Finish an oriented table, and tell the user how it was read."""
    table = finished(table, entries)
    others = tuple(
        OtherReading(
            is_for_low_wins=doubt.is_for_low_wins,
            why=doubt.why,
            layout=str(doubt.layout),
            read=partial(_read_again, entries, given.updated(doubt.layout)),
        )
        for doubt in doubts_about(table, given)
    )
    result = as_qtable(table, entries, name, others)
    tell(result.reading.account)
    return result


def _read_again(entries: Entries, given: Layout) -> QTable | None:
    try:
        return as_qtable(finished(_oriented(entries, given), entries), entries, name="")
    except Unreadable:
        return None


def _entries_of(source: Any, name: object, given: Layout) -> tuple[str | None, Entries]:
    """Open one source and find its main table. Return that table's name too, if it needs one."""
    with _refusals_about(name), without_collecting():
        parts = []
        for label, content in contents_of(source):
            parts += parts_of(content, label)
        return main_table(parts, given)


@contextmanager
def _refusals_about(name: object, example: str = "", hint: str = "") -> Iterator[None]:
    """Put the source's name, and an example entry, into any refusal raised in the block."""
    try:
        yield
    except Unreadable as refusal:
        refusal.entry = refusal.entry or example
        raise FileError(f"{name}: {refusal}{hint}") from refusal


def _oriented(entries: Entries, given: Layout) -> DecodedTable:
    """Return the rows as games that X opened, with a value for each move and the layout settled."""
    values = entries.values.clip(-LARGEST, LARGEST)
    is_huge = abs(entries.values) >= HUGE  # as people write infinity where a format has none
    values[is_huge] = np.copysign(np.inf, values[is_huge])
    table = decode_marks(replace(entries, values=values), given)
    _refuse_infinite_values(table)
    require_an_agent(table)
    table = settle_turns(with_images(table), marks_given=given.marks is not None)
    table = without_an_untrained_side(table)
    return settle_view(table) if table.has_move_values else as_move_values(table)


def _refuse_infinite_values(table: DecodedTable) -> None:
    is_infinite = np.isinf(table.values)
    if table.has_move_values:
        is_infinite &= table.legal  # at an occupied cell it only masks the move
    positions = table.marks[is_infinite.any(axis=1)]
    if len(positions):
        state = shown_state(positions[0])
        raise Unreadable(
            f"it has an infinite value in {state}, where it is no mask of an occupied cell",
            "mend or delete it",
        )
