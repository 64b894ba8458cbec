"""Leave out a side that was never trained.

An agent that only ever played X, saved as `np.zeros((19683, 9))`, has rows for O that hold nothing
but zeros. The same agent saved as a dict has no such rows, and both must get the same verdict.
"""

import numpy as np

from qttt.agents.evidence import ENOUGH, NEARLY_ALL
from qttt.agents.filler import informative
from qttt.agents.left_out import UNTRAINED
from qttt.agents.orient.decoded import BOARD_3X3, DecodedTable
from qttt.agents.orient.direction import just_moved
from qttt.arrays import Bools, Floats
from qttt.game.board import EMPTY, SIDES, other, sides_to_move

# Times the span of the untouched random values. A normal start strays further in a bigger sample,
# though not by this much.
RANDOM_MARGIN = 0.5


def without_an_untrained_side(table: DecodedTable) -> DecodedTable:
    """Drop a side that has no learned value while the other has some, unless sides were given."""
    if table.layout.side:
        return table
    sides = sides_to_move(table.marks) if table.has_move_values else just_moved(table)
    # Finished boards say nothing, as many programs give them their values by rule.
    in_play = BOARD_3X3.in_play(table.marks)[:, None]
    values = np.where(
        in_play & (table.legal if table.has_move_values else True), table.values, np.nan
    )
    is_learned = informative(values) & ~_within_a_random_start(table, values)
    has_learned = {side: is_learned[sides == side].any() for side in SIDES.values()}
    for side in SIDES.values():
        if not has_learned[side] and has_learned[other(side)]:
            return table.drop(sides == side, UNTRAINED)
    return table


def _within_a_random_start(table: DecodedTable, values: Floats) -> Bools:
    """Flag the values that are like the random numbers left at occupied cells, if there are any."""
    untouched = table.values[table.marks != EMPTY] if table.has_move_values else np.zeros(0)
    untouched = untouched[np.isfinite(untouched)]
    if len(untouched) < ENOUGH or len(np.unique(untouched)) < NEARLY_ALL * len(untouched):
        return np.zeros(values.shape, dtype=bool)
    margin = RANDOM_MARGIN * np.ptp(untouched)
    return np.asarray((values >= untouched.min() - margin) & (values <= untouched.max() + margin))
