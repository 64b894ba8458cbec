"""Choose the value of a legal move that is not saved.

A program that starts every position at 0.5 and saves only those that it has met gives 0.5 to the
others. Where the table shows its start, that is used. Otherwise it is 0, as in most programs.
"""

import numpy as np

from qttt.agents.layout import Layout
from qttt.agents.move_kinds import moves_of
from qttt.agents.orient.decoded import BOARD_3X3, DecodedTable, Doubt
from qttt.agents.starting_value import Start, starting_value
from qttt.game.board import EMPTY, SIDES, sides_to_move
from qttt.game.graph import build_graph
from qttt.game.keys import encode
from qttt.table.values import Rows

# Of the span of the values. A start that is worked out from rounded numbers can miss 0 by less.
NEAR_ZERO = 0.02
MIDWAY = 0.5  # the usual start for values that are chances of winning


def settle_absent(table: DecodedTable) -> DecodedTable:
    """Fill in the layout's `absent`, and note the other choices. Rows must be in order of key."""
    absent = table.layout.absent
    if absent == "none" or not (table.legal & np.isnan(table.values)).any():
        return table.with_layout(absent=absent or "0")
    start = _start_of(table)
    absent = absent or (f"{start.value:g}" if start.is_sure else "0")
    counted_as = f"Moves that are not saved count as {absent}."
    table = table.with_layout(absent=absent)
    if not start.is_sure and start.value and absent == "0":
        # Wins that all hold 1 may be untried, or may be set by a rule in a table of chances.
        for guess in (1, MIDWAY) if start.value == 1 else (start.value,):
            why = f"{counted_as} Your table may have started at {guess:g}."
            table = table.with_doubt(Doubt(why, Layout(absent=f"{guess:g}")))
    why = f"{counted_as} Your agent may play only saved moves."
    return table.with_doubt(Doubt(why, Layout(absent="none")))


def _start_of(table: DecodedTable) -> Start:
    """Return the start that the sides agree on, or else a guess. A random one counts as none."""
    graph, saved = build_graph(BOARD_3X3), Rows(encode(table.marks), table.values)
    sides, is_occupied = sides_to_move(table.marks)[:, None], table.marks != EMPTY
    starts = [
        starting_value(moves_of(saved, graph, side), table.values[is_occupied & (sides == side)])
        for side in SIDES.values()
        if side in sides
    ]
    finite = table.values[np.isfinite(table.values)]
    shown = [start for start in starts if start.value is not None]
    if not shown:
        are_chances = len(finite) and finite.min() >= 0 and MIDWAY < finite.max() <= 1
        return Start(MIDWAY if are_chances else 0.0, is_sure=False)
    value = max(shown, key=lambda start: start.is_sure).value or 0.0
    if any(start.noise for start in shown) or abs(value) < NEAR_ZERO * np.ptp(finite):
        return Start(0.0)
    sure = {start.value for start in shown if start.is_sure}
    return Start(value, is_sure=sure == {value})
