"""Settle which rows count: their mirror images, no untrained side, and nothing that is no agent.

If only `--------x` is saved of the four corner openings, its row is turned to give the others. An
agent that only played X, saved as `np.zeros((19683, 9))`, has rows for O that hold nothing but
zeros. Saved as a dict it has no such rows, and both must get the same verdict.

`{"---------": [812, 790, 805, ...], ...}` may be an agent that plays by counters, as MENACE does.
But if its winning moves have no more than its other moves, it only counts visits.
"""

from dataclasses import replace
from itertools import permutations

import numpy as np

from qttt.agents.columns.entries import REPEATED, UNTRAINED
from qttt.agents.columns.moves import FEW, are_counts
from qttt.agents.evidence import ENOUGH, SIGNIFICANT, informative
from qttt.agents.layout import Layout
from qttt.agents.orient.decoded import BOARD_3X3, DecodedTable, Doubt
from qttt.agents.orient.direction import just_moved
from qttt.agents.orient.equal_counts import line_correlations
from qttt.agents.refusals import unrecognised
from qttt.arrays import Ints, correlation
from qttt.game.board import EMPTY, SIDES, O, X, other, sides_to_move
from qttt.game.keys import encode

# Rows, before it is more than chance that all are their least image, or that no two are images.
ALL_LEAST = 30
NO_TWO_ALIKE = 150
SHORTEST_GAME = 5  # moves: every game passes through each depth below this
SHORTEST_LOG = 3  # positions, which is one side's share of the shortest game


def with_images(table: DecodedTable) -> DecodedTable:
    """Write out the rotations and reflections, if only one image of each is saved."""
    if not table.layout.symmetry:
        table = _with_symmetry(table)
    if table.layout.symmetry == "no":
        return table
    images = BOARD_3X3.symmetries
    if table.has_move_values:
        values = np.vstack([table.values[:, image] for image in images])
    else:
        values = np.vstack([table.values] * len(images))
    every = replace(
        table,
        marks=np.vstack([table.marks[:, image] for image in images]),
        turns=np.tile(table.turns, len(images)),
        sizes=np.pad(table.sizes, (0, len(values) - len(table.sizes))),  # an image is no entry
        values=values,
    )
    # A row with learned values stands before one without, and a saved row before an image.
    order = np.argsort(~informative(every.values).any(axis=1), kind="stable")
    keys = 2 * encode(every.marks) + every.turns
    _, first = np.unique(keys[order], return_index=True)
    return every.keep_only(order[first], REPEATED)


def _with_symmetry(table: DecodedTable) -> DecodedTable:
    """Decide whether one saved row stands for all of its images."""
    marks = np.unique(table.marks[informative(table.values).any(axis=1)], axis=0)
    images = marks[:, BOARD_3X3.symmetries]  # (rows, symmetries, 9)
    if len(np.unique(encode(images).min(axis=1))) < len(marks):  # two rows are images of each other
        return table.with_layout(symmetry="no")
    if len(marks) >= NO_TWO_ALIKE or (len(marks) >= ALL_LEAST and _are_least_images(images)):
        return table.with_layout(symmetry="yes")
    why = "No two rows are mirror images of each other, so one may stand for all."
    return table.with_layout(symmetry="no").with_doubt(Doubt(why, Layout(symmetry="yes")))


def _are_least_images(images: Ints) -> bool:
    """Whether each row, which is the first of its `images`, sorts before all the others."""
    # Which image is the least depends on how the marks sort, and on which end is read first.
    for order in permutations(range(3)):
        ranks = np.array(order)[images]
        for keys in (encode(ranks), encode(ranks[..., ::-1])):
            if (keys.argmin(axis=1) == 0).all():
                return True
    return False


def without_an_untrained_side(table: DecodedTable) -> DecodedTable:
    """Drop a side that has no learned value while the other has some, unless sides were given."""
    if table.layout.side:
        return table
    sides = sides_to_move(table.marks) if table.has_move_values else just_moved(table)
    # Finished boards say nothing, as many programs give them their values by rule.
    counts = BOARD_3X3.in_play(table.marks)[:, None]
    if table.has_move_values:
        counts = counts & table.legal
    values = np.where(counts, table.values, np.nan)
    is_learned = informative(values) & ~table.within_a_random_start
    has_learned = {side: is_learned[sides == side].any() for side in SIDES.values()}
    for side in SIDES.values():
        if not has_learned[side] and has_learned[other(side)]:
            return table.drop(sides == side, UNTRAINED)
    return table


def require_an_agent(table: DecodedTable) -> None:
    """Refuse a game, an index or counts. With a view in the layout, any numbers are values."""
    if table.layout.view:
        return
    if _is_one_game(table):
        raise unrecognised("it holds the moves of one game, and no table", "save the agent's table")
    values = table.values[np.isfinite(table.values)]
    if len(np.unique(values)) <= FEW or len(values) < ENOUGH or not are_counts(values):
        return
    advice = "save the values, or if the agent does play by these, give the layout view=mover"
    all_differ = len(np.unique(values)) == len(values)
    if all_differ and values.max() - values.min() < len(values):
        raise unrecognised("it gives each state an index, and no value", advice)
    if _counts_every_game(table) or not _knows_of_lines(table):
        raise unrecognised("it holds counts of visits, and not values", advice)


def _is_one_game(table: DecodedTable) -> bool:
    """Whether each row has one move, and its position follows from the one before."""
    if not SHORTEST_LOG <= len(table.marks) <= BOARD_3X3.cells + 1:
        return False
    marks = table.marks[np.argsort(np.count_nonzero(table.marks, axis=1))]
    earlier, later = marks[:-1], marks[1:]
    keeps_every_mark = ((earlier == later) | (earlier == EMPTY)).all()
    moves_in_each_row = (~np.isnan(table.values)).sum(axis=1)
    return bool(keeps_every_mark and (moves_in_each_row == 1).all())


def _counts_every_game(table: DecodedTable) -> bool:
    """Whether the numbers have the same sum at each early depth, as counts of games must."""
    depths = np.count_nonzero(table.marks, axis=1)
    by_row = np.where(np.isfinite(table.values), table.values, 0).sum(axis=1)
    early = np.bincount(depths, weights=by_row)[:SHORTEST_GAME]
    early = early[early > 0]
    return len(np.unique(early)) < len(early)


def _knows_of_lines(table: DecodedTable) -> bool:
    """Whether the numbers go with either mark's lines by more than chance would explain."""
    if table.has_move_values:
        by_mark, count = line_correlations(table)
        fits = list(by_mark.values())
    else:
        count = len(table.marks)
        fits = []
        for side in (X, O):
            has_won = BOARD_3X3.has_line(table.marks == side)
            can_win = np.asarray(BOARD_3X3.winning_moves(table.marks, side).any(axis=1))
            fits += [correlation(table.values[:, 0], flags) for flags in (has_won, can_win)]
    return bool(max(map(abs, fits)) > SIGNIFICANT / np.sqrt(max(1, count)))
