"""Tables that save one image of each position, for all its rotations and reflections."""

from dataclasses import replace
from itertools import permutations

import numpy as np

from qttt.game.keys import encode
from qttt.sources.foreign.rows import BOARD, Spelled
from qttt.sources.foreign.values import learned

# Rows, before it is more than chance that all are their least image, or that no two are images.
ALL_LEAST, NO_TWO_ALIKE = 30, 150


def with_images(found: Spelled) -> Spelled:
    """Write out the rotations and reflections, if only one image of each is saved."""
    symmetry = found.layout.symmetry or ("yes" if _saves_one_image(found) else "no")
    found = found.read_as(symmetry=symmetry)
    if symmetry == "no":
        return found
    images = BOARD.symmetries
    every = replace(
        found,
        marks=np.vstack([found.marks[:, image] for image in images]),
        turns=np.tile(found.turns, len(images)),
        values=np.vstack([found.values[:, image if found.of_moves else [0]] for image in images]),
    )
    # A row with learned values stands before one without, and a saved row before an image.
    order = np.argsort(~learned(every.values).any(axis=1), kind="stable")
    keys = 2 * encode(every.marks) + every.turns
    return every.keeping(order[np.unique(keys[order], return_index=True)[1]])


def _saves_one_image(found: Spelled) -> bool:
    marks = np.unique(found.marks[learned(found.values).any(axis=1)], axis=0)
    if len(marks) < ALL_LEAST:
        return False
    images = marks[:, BOARD.symmetries]  # (rows, symmetries, 9)
    if len(np.unique(encode(images).min(axis=1))) == len(marks) >= NO_TWO_ALIKE:
        return True
    # Which image is the least depends on how the marks sort, and on which end is read first.
    ranked = (np.array(order)[images] for order in permutations(range(3)))
    keys = (encode(ranks[..., ::step]) for ranks in ranked for step in (1, -1))
    return any(not each.argmin(axis=1).any() for each in keys)
