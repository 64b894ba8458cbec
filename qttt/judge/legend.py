"""What a table's values mean, in one line for `generate`, the page and the workbook."""

from collections.abc import Iterable

import numpy as np

from qttt.arrays import Floats, Ints
from qttt.game.rewards import AgainstRandom, Rewards
from qttt.judge.solver import decisive_grade
from qttt.table.values import DECIMALS, rounded


def legend(scale: Rewards | AgainstRandom, grades: list[Ints], values: Iterable[Floats]) -> str:
    """Say in one line what the values mean. It is empty where no such line would be true.

    `grades` and `values` have an array for each layer.
    """
    if isinstance(scale, AgainstRandom):
        return f"Values estimate the score against random play, where a win earns {scale.win:g}."
    if scale.sign > 0:
        return "The rule ran without its minus, so the values do not say who wins."
    aim = _lines(scale, longest=len(grades))
    if not _sorts_by_result(scale, *aim):
        return ""
    bands = _bands(scale, *aim)
    if all(_sorts_by_result(scale, *layer) for layer in zip(grades, values, strict=True)):
        return f"Values: {bands}."
    return f"Values, once all are learned: {bands}. A move never tried is 0."


def _lines(rewards: Rewards, longest: int) -> tuple[Ints, Floats]:
    """The grades and the values that the rule converges to, for games with any length left."""
    grades = []
    values = []
    for moves in range(1, longest + 1):
        grades += [decisive_grade(moves), 0]
        values += [rewards.line_value(moves, drawn=False), rewards.line_value(moves, drawn=True)]
    return np.array(grades), np.array(values)


def _sorts_by_result(rewards: Rewards, grades: Ints, values: Floats) -> bool:
    """Whether, as the CSV has them, the wins are above 0 and the losses below the penalty."""
    shown = rounded(values)
    wins_fit = (shown > 0) == (grades > 0)
    losses_fit = (shown < round(rewards.penalty, DECIMALS)) == (grades < 0)
    return bool(((wins_fit & losses_fit) | np.isnan(shown)).all())


def _bands(rewards: Rewards, grades: Ints, values: Floats) -> str:
    """Say which values are wins, which draws and which losses."""
    cost = f"{abs(rewards.penalty):.{DECIMALS}f}".rstrip("0").rstrip(".")
    if cost == "0":
        return "above 0 is a win, 0 a draw, below 0 a loss"
    are_negative = (rounded(values[grades == 0]) < 0).all()
    why = f" (negative, as each move costs {cost})" if are_negative else ""
    return f"above 0 is a win, -{cost} to 0 a draw{why}, below -{cost} a loss"
