"""The fields of many answers at once, as columns of bytes."""

from functools import cache

import numpy as np

from qttt.arrays import Bools
from qttt.files.fields import Column, picked
from qttt.judge.answers import Answers
from qttt.judge.outcomes import RESULT_OF_SIGN
from qttt.table.values import top_valued


def cell_numbers(cells: int) -> list[str]:
    return [str(cell + 1) for cell in range(cells)]


def move(answers: Answers) -> Column:
    return picked(cell_numbers(answers.marks.shape[1]), answers.cells)


def best(answers: Answers, gap: str) -> Column:
    return listing(top_valued(answers.values), gap, "{}")


def outcome(answers: Answers) -> Column:
    return picked(RESULT_OF_SIGN, np.sign(answers.played_grades))


def listing(included: Bools, gap: str, form: str) -> Column:
    """The numbers of the included cells, (rows, cells), with `gap` before all but the first."""
    cells = included.shape[1]
    codes = np.where(included, np.arange(cells), -1)
    codes[np.arange(len(codes)), included.argmax(axis=1)] += cells
    return picked(_entries(cells, gap, form), codes)


@cache
def _entries(cells: int, gap: str, form: str) -> list[str]:
    names = list(map(form.format, cell_numbers(cells)))
    return [*(gap + name for name in names), *names, ""]
