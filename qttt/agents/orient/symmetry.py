"""Expand a table that saves one position for all its rotations and reflections.

If only `--------x` is saved of the four corner openings, its row is turned to give the others.
"""

from dataclasses import replace
from itertools import permutations

import numpy as np

from qttt.agents.filler import informative
from qttt.agents.left_out import REPEATED
from qttt.agents.orient.decoded import BOARD_3X3, DecodedTable
from qttt.game.keys import encode

# Rows, before it is more than chance that all are their least image, or that no two are images.
ALL_LEAST, NO_TWO_ALIKE = 30, 150


def with_images(table: DecodedTable) -> DecodedTable:
    """Write out the rotations and reflections, if only one image of each is saved."""
    symmetry = table.layout.symmetry or ("yes" if _saves_one_image(table) else "no")
    table = table.with_layout(symmetry=symmetry)
    if symmetry == "no":
        return table
    images = BOARD_3X3.symmetries
    every = replace(
        table,
        marks=np.vstack([table.marks[:, image] for image in images]),
        turns=np.tile(table.turns, len(images)),
        sizes=np.pad(table.sizes, (0, (len(images) - 1) * len(table.sizes))),
        values=np.vstack(
            [table.values[:, image if table.has_move_values else [0]] for image in images]
        ),
    )
    # A row with learned values stands before one without, and a saved row before an image.
    order = np.argsort(~informative(every.values).any(axis=1), kind="stable")
    keys = 2 * encode(every.marks) + every.turns
    return every.keep_only(order[np.unique(keys[order], return_index=True)[1]], REPEATED)


def _saves_one_image(table: DecodedTable) -> bool:
    """Whether no two rows are images of each other, or every row is its own least image."""
    marks = np.unique(table.marks[informative(table.values).any(axis=1)], axis=0)
    if len(marks) < ALL_LEAST:
        return False
    images = marks[:, BOARD_3X3.symmetries]  # (rows, symmetries, 9)
    if len(np.unique(encode(images).min(axis=1))) == len(marks) >= NO_TWO_ALIKE:
        return True
    # Which image is the least depends on how the marks sort, and on which end is read first.
    ranked = (np.array(order)[images] for order in permutations(range(3)))
    keys = (encode(ranks[..., ::step]) for ranks in ranked for step in (1, -1))
    return any(not each.argmin(axis=1).any() for each in keys)
