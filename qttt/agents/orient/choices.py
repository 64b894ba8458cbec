"""Which parts of a layout a file can settle, and the other readings of those that it cannot.

A file settles these parts. Where its evidence fits two readings alike, it is refused:

    table, column   by the names that its author gave them, and by their kind of numbers
    moves, cells    by the numbering that puts the fewest learned values on occupied cells

It settles these only if it has the evidence. Otherwise the reading is a choice:

    marks           the empty mark, by the sides taking turns; the first mark, by which one leads,
                    by a saved turn, or by whose wins are valued
    seat            by which marks lead, by a saved turn, or by who has won the finished boards
    side            a side with no learned value is absent; one is present if it has learned nearly
                    as much as the other, and its wins stand out; positions that are valued for one
                    side settle nothing
    digits          for values of moves, as for `moves`; for values of positions, never
    view            a side whose wins are high takes its highest value; low wins settle nothing
    wins            they are learned if the saved ones differ; equal ones settle nothing
    symmetry        by two rows that are images of each other, or by many rows with no such pair

It never settles these:

    absent          a start that shows in the values is only the likeliest choice
    ties            the report gives the verdict and the rates for both rules

`board` is for functions, and no part of a file. Every choice becomes a Doubt. `verify` reads the
file again for each, and tells of it if the result is another.
"""

from collections.abc import Iterator

import numpy as np

from qttt.agents.evidence import informative
from qttt.agents.layout import Layout
from qttt.agents.orient.decoded import BOARD_3X3, DecodedTable, Doubt
from qttt.agents.orient.direction import LOW_WINS, SIGNS, signs_of_moves
from qttt.game.board import LETTERS, SIDES, O, X, other, sides_to_move

# Of the rows that the other side has learned. Self-play gives the two sides about as many.
FEW_ROWS = 0.25


def doubts_about(table: DecodedTable, given: Layout) -> list[Doubt]:
    """Every other reading of a finished table. A part that the user gave is in no doubt."""
    doubts = list(table.doubts)  # of the steps that had the evidence at hand
    if not given.side:
        doubts += _about_a_side(table)
    if not given.view:
        doubts += _about_some_low_wins(table)
    return doubts


def _about_a_side(table: DecodedTable) -> Iterator[Doubt]:
    """A side with little sign of learning may be stray writes to the opponent's rows."""
    if table.layout.side != "both":
        return
    has_positions = table.layout.wins is not None
    if has_positions and table.layout.view in SIDES:
        why = "The values are all from one side's view, so its agent may play only that side."
        yield Doubt(why, Layout(side=table.layout.view))
        return
    in_play = BOARD_3X3.in_play(table.marks)
    is_learned = informative(np.where(table.legal, table.values, np.nan)).any(axis=1) & in_play
    rows = {side: int(is_learned[sides_to_move(table.marks) == side].sum()) for side in (X, O)}
    signs = signs_of_moves(table)
    for side, name in ((X, "first"), (O, "second")):
        has_few_rows = rows[side] < FEW_ROWS * rows[other(side)]
        alone_ignores_wins = not signs[side] and signs[other(side)]
        if rows[side] and (has_few_rows or alone_ignores_wins):
            why = (
                f"The {name} player shows little learning, so its values may be stray writes of an "
                "agent that plays only the other side."
            )
            yield Doubt(why, Layout(side=LETTERS[other(side)]))


def _about_some_low_wins(table: DecodedTable) -> Iterator[Doubt]:
    """Any other view is worth a word if it explains why some wins are rated low."""
    offered = [table.layout.view, *(doubt.layout.view for doubt in table.doubts)]
    for view in SIGNS:
        if view not in offered:
            yield Doubt(LOW_WINS, Layout(view=view), is_for_low_wins=True)
