"""Choose the value of a legal move that is not saved.

A program that starts every position at 0.5 and saves only those that it has met gives 0.5 to the
others. Where the table shows such a start, that is used. Otherwise it is 0, as in most programs.
This is a choice of reading, which the report states. No finding rests on it.
"""

import numpy as np

from qttt.agents.evidence import ODD_SHARE, filler_of
from qttt.agents.layout import Layout
from qttt.agents.orient.decoded import BOARD_3X3, DecodedTable, Doubt
from qttt.arrays import Floats
from qttt.game.board import SIDES
from qttt.game.graph import build_graph
from qttt.game.keys import encode
from qttt.judge.move_kinds import SavedMoves
from qttt.table.values import Rows

REPEATED = 5  # times: fewer equal values may be moves that happened to learn alike
MIDWAY = 0.5  # the usual start for values that are chances of winning


def settle_absent(table: DecodedTable) -> DecodedTable:
    """Fill in the layout's `absent`, and note the other choices. Rows must be in order of key."""
    given = table.layout.absent
    if given == "none" or not (table.legal & np.isnan(table.values)).any():
        return table.with_layout(absent=given or "0")
    absent = given or f"{_start_of_both_sides(table):g}"
    table = table.with_layout(absent=absent)
    counted_as = f"Moves that are not saved count as {absent}."
    if not given and absent == "0" and _may_start_midway(table.values[np.isfinite(table.values)]):
        why = f"{counted_as} Your table may have started at {MIDWAY}."
        table = table.with_doubt(Doubt(why, Layout(absent=str(MIDWAY))))
    why = f"{counted_as} Your agent may play only saved moves."
    return table.with_doubt(Doubt(why, Layout(absent="none")))


def _start_of_both_sides(table: DecodedTable) -> float:
    """The start that the table shows, or 0 if it shows none or its sides disagree."""
    graph = build_graph(BOARD_3X3)
    saved = Rows(encode(table.marks), table.values)
    starts = {_start_of(SavedMoves.of(saved, graph, side)) for side in SIDES.values()}
    shown = [start for start in starts if start is not None]
    return shown[0] if len(shown) == 1 else 0


def _may_start_midway(values: Floats) -> bool:
    """Whether they look like chances of winning, with no sign of a start."""
    are_chances = len(values) and values.min() >= 0 and MIDWAY < values.max() <= 1
    return bool(are_chances and (values == 0).mean() < ODD_SHARE)


def _start_of(moves: SavedMoves) -> float | None:
    """A round number that the wins lead back to, or else that fills the table's other moves."""
    start = _before_the_first_update(moves.saved(moves.wins & ~moves.is_last))
    risky = moves.saved(moves.risks)
    safe = moves.saved(~moves.risks & ~moves.wins)
    other_moves = np.append(risky, safe)

    # Learning sets risky moves apart from safe ones, so a value that fills both was not learned.
    filler = filler_of(other_moves)
    is_unlearned = filler in risky and filler in safe
    # It outweighs a start that was worked back from the wins only if some wins still have it too.
    outweighs_the_wins = start is None or filler in moves.saved(moves.wins)
    if is_unlearned and outweighs_the_wins:
        start = filler

    if start is None and _has_left_midway_both_ways(other_moves):
        start = MIDWAY
    is_round = start is not None and start == round(start, 2)
    return start if is_round else None


def _has_left_midway_both_ways(values: Floats) -> bool:
    """Whether two of the commonest values are as 0.4 and 0.6: one update from MIDWAY, each way."""
    distinct, counts = np.unique(values.round(9), return_counts=True)
    common = distinct[counts >= max(REPEATED, counts.max(initial=0) / 2)]
    mirrored = (2 * MIDWAY - common[(common > 0) & (common < MIDWAY)]).round(9)
    return bool(np.isin(mirrored, common).any())


def _before_the_first_update(wins: Floats) -> float | None:
    """Work back from the values of winning moves to the one that they started at, if they show it.

    With a fixed learning rate, each step towards the reward is a fixed share of the last one. The
    least learned win may have had many updates, so it counts only if many wins share it.

    >>> _before_the_first_update(np.repeat([0.6, 0.8, 0.9, 0.95], 10))
    0.2
    """
    distinct, counts = np.unique(wins, return_counts=True)
    if len(distinct) < 4:  # three steps are needed to compare two shares
        return None
    for direction in (1, -1):  # the wins may have risen or fallen
        values = distinct[::direction][:4]
        first_count, second_count = counts[::direction][:2]
        steps = np.diff(values)
        shares = steps[1:] / steps[:-1]
        is_first = first_count >= max(REPEATED, second_count / 2)
        if is_first and shares[0] < 1 and abs(shares[0] - shares[1]) < 0.01:
            return round(float(values[0] - steps[0] / shares[0]), 3) + 0.0
    return None
