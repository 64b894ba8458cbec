"""The last step of reading: an oriented table becomes a QTable, with a record of how it was read.

A row that has only `{4: 0.5}` gets the layout's `absent` value at its other legal moves. Rows of
finished games are kept only among the saved rows, where the findings look for them.
"""

import numpy as np

from qttt.agents.account import account_of, has_our_marks, in_words
from qttt.agents.columns.entries import (
    FINISHED,
    IMPOSSIBLE,
    NO_VALUE,
    OTHER_SIDE,
    REPEATED,
    Entries,
    ledger_in_words,
)
from qttt.agents.foreign import ForeignTable, OtherReading, Reading
from qttt.agents.orient.absent import settle_absent
from qttt.agents.orient.decoded import BOARD_3X3, DecodedTable
from qttt.agents.orient.direction import SIGNS, for_the_mover
from qttt.agents.refusals import Unreadable, unrecognised
from qttt.arrays import Bools, Floats
from qttt.game.board import EMPTY, LETTERS, SIDE_NAMES, SIDES, O, X, sides_to_move
from qttt.game.keys import encode
from qttt.table.saved import Saved
from qttt.table.traits import Traits
from qttt.table.values import LARGEST

SEAT_NAMES = {X: "the first player", O: "the second player"}


def finished(table: DecodedTable, entries: Entries) -> DecodedTable:
    """Keep one row for each position of the sides that are judged, and settle the whole layout."""
    table = _once_each(_of_present_sides(table))
    table = table.book(~BOARD_3X3.in_play(table.marks), IMPOSSIBLE)
    if entries.only_moves:  # a move that is not saved is one that it does not play
        table = table.with_layout(absent=table.layout.absent or "0")
    else:
        table = settle_absent(table)
    playable = _playable(table)
    if not playable.any():
        raise _none_in_play(table)
    sides = np.unique(sides_to_move(table.marks[playable]))
    table = table.book(~playable, NO_VALUE)
    return table.with_layout(side="both" if len(sides) == 2 else LETTERS[sides[0]])


def as_qtable(
    table: DecodedTable, entries: Entries, name: str, others: tuple[OtherReading, ...] = ()
) -> ForeignTable:
    """Fill in the absent moves of a finished table, and record how it was read."""
    layout = table.layout
    marks = table.marks
    view = layout.view or "mover"
    playable = _playable(table)
    left_out = (*entries.left_out, *ledger_in_words(table.ledger))

    as_saved = for_the_mover(table.values.clip(-LARGEST, LARGEST), marks, view)
    values = for_the_mover(_filled(table), marks, view)
    result = ForeignTable(
        BOARD_3X3,
        encode(marks[playable]),
        values[playable],
        info={},
        saved=Saved(marks, as_saved, left_out),
        traits=Traits(layout=str(layout), gives_moves=entries.only_moves),
    )
    result.reading = Reading(
        in_words=in_words(table, entries),
        account=account_of(table.select(playable), entries, name, left_out),
        side_names=SIDE_NAMES if has_our_marks(layout) else SEAT_NAMES,
        signs=dict(zip((X, O), SIGNS[view], strict=True)),
        has_positions=not entries.moves.shape[1],
        others=others,
    )
    return result


def _filled(table: DecodedTable) -> Floats:
    """(rows, 9): the value of every legal move, with the absent ones filled in."""
    absent = np.nan if table.layout.absent == "none" else float(table.layout.absent or 0)
    values = np.where(np.isnan(table.values), absent, table.values.clip(-LARGEST, LARGEST))
    return np.where(table.marks == EMPTY, values, np.nan)


def _playable(table: DecodedTable) -> Bools:
    return np.asarray(BOARD_3X3.in_play(table.marks) & ~np.isnan(_filled(table)).all(axis=1))


def _is_over(table: DecodedTable) -> Bools:
    return np.asarray(table.is_won | table.marks.all(axis=1))


def _none_in_play(table: DecodedTable) -> Unreadable:
    if len(table.marks) and _is_over(table).all():
        advice = "if every move of a game got the same board, copy the board before you store it"
        return Unreadable("all its states are finished games", advice)
    return Unreadable(f"read as {table.layout.as_option()}, it has no position in play")


def _of_present_sides(table: DecodedTable) -> DecodedTable:
    """Keep the rows of the sides that are asked for, or else that have a value at a legal move."""
    sides = sides_to_move(table.marks)
    if table.layout.side in SIDES:
        wanted = [SIDES[table.layout.side]]
    else:
        has_a_value = (~np.isnan(table.values) & table.legal).any(axis=1)
        wanted = np.unique(sides[has_a_value]).tolist() or [X, O]
    table = table.book(_is_over(table), FINISHED)
    return table.drop(~np.isin(sides, wanted), OTHER_SIDE)


def _once_each(table: DecodedTable) -> DecodedTable:
    """Keep one row for each position, in order of key, and prefer a row with learned values."""
    learned_first = np.argsort(~table.learned_rows, kind="stable")
    is_learned = table.learned_rows[learned_first]
    table = table.select(learned_first)
    _, first, position = np.unique(encode(table.marks), return_index=True, return_inverse=True)
    kept = table.values[first][position]  # for each row, the values that its position will have
    if not np.array_equal(kept[is_learned], table.values[is_learned], equal_nan=True):
        raise unrecognised(
            "it has two different rows for one position", "judge each table on its own"
        )
    return table.keep_only(first, REPEATED)
