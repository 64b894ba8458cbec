"""The last step of reading: an oriented table becomes a QTable, with a record of its origin.

A row that has only `{4: 0.5}` gets the layout's `absent` value at its other legal moves. Rows of
finished games are kept in the origin alone, where the diagnosis looks for them.
"""

import numpy as np

from qttt.agents.account import account_of, in_words
from qttt.agents.columns.entries import Entries
from qttt.agents.orient.decoded import BOARD_3X3, DecodedTable
from qttt.agents.orient.direction import for_the_mover
from qttt.agents.refusals import Unreadable
from qttt.game.board import EMPTY, LETTERS, SIDES, sides_to_move
from qttt.game.keys import encode
from qttt.progress import tell
from qttt.table.origin import Origin
from qttt.table.qtable import LARGEST, QTable


def assemble(table: DecodedTable, entries: Entries, name: str) -> QTable:
    """Fill in the absent moves, tell the user how the table was read, and return it."""
    table = _once_each(_of_present_sides(table)).with_layout(absent=table.layout.absent or "0")
    layout, marks, saved = table.layout, table.marks, table.values.clip(-LARGEST, LARGEST)
    absent = np.nan if layout.absent == "none" else float(layout.absent or 0)
    values = np.where(marks == EMPTY, np.where(np.isnan(saved), absent, saved), np.nan)
    playable = BOARD_3X3.in_play(marks) & ~np.isnan(values).all(axis=1)
    if not playable.any():
        raise _none_in_play(table)
    sides = np.unique(sides_to_move(marks[playable]))
    table = table.with_layout(side="both" if len(sides) == 2 else LETTERS[sides[0]])
    account = account_of(table.select(playable), entries, name)
    tell(account)
    view = layout.view or "mover"
    as_saved = for_the_mover(saved, marks, view)
    origin = Origin(
        marks=marks,
        values=as_saved,
        layout=str(table.layout),
        account=account,
        left_out=table.left_out,
        other_view=table.other_view,
        counts_absent_as_zero=layout.absent == "0",
        in_words=in_words(table, entries),
    )
    info = {"layout": origin.layout} | ({"gives": "moves"} if entries.only_moves else {})
    values = for_the_mover(values, marks, view)
    return QTable(BOARD_3X3, encode(marks[playable]), values[playable], info, origin)


def _none_in_play(table: DecodedTable) -> Unreadable:
    if len(table.marks) and (table.is_won | table.marks.all(axis=1)).all():
        advice = "if every move of a game got the same board, copy the board before you store it"
        return Unreadable("all its states are finished games", advice)
    return Unreadable(f"read as {table.layout.as_option()}, it has no position in play")


def _of_present_sides(table: DecodedTable) -> DecodedTable:
    """Keep the rows of the sides that are asked for, or else that have a value at a legal move."""
    sides, is_saved = sides_to_move(table.marks), ~np.isnan(table.values)
    held = np.unique(sides[(is_saved & table.legal).any(axis=1)]).tolist() or [*SIDES.values()]
    wanted = [SIDES[table.layout.side]] if table.layout.side in SIDES else held
    return table.select(is_saved.any(axis=1) & np.isin(sides, wanted))


def _once_each(table: DecodedTable) -> DecodedTable:
    """Keep one row for each position, in order of key, and prefer a row with learned values."""
    known = table.learned_rows
    table, known = table.select(order := np.argsort(~known, kind="stable")), known[order]
    _, first, same = np.unique(encode(table.marks), return_index=True, return_inverse=True)
    if not np.array_equal(table.values[first][same][known], table.values[known], equal_nan=True):
        raise Unreadable(
            "it has two different rows for one position", "judge each table on its own"
        )
    return table.select(first)
