"""An agent's answer as a value for each cell.

>>> from qttt.agents.ask.signature import NUMBERINGS
>>> values_by_cell((2, 1), [6, 7], NUMBERINGS["row-col"], Board())
{6: 0.0, 7: 1.0}
"""

from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np

from qttt.agents.ask.signature import Numbering
from qttt.game.board import Board


def is_move(answer: Any, as_pair: bool) -> bool:
    """Whether an answer has the shape of a single move, and so not that of values."""
    if as_pair:
        return isinstance(answer, list | tuple) and len(answer) == 2
    return isinstance(answer, Real) and not isinstance(answer, bool)


def values_by_cell(
    answer: Any, legal: list[int], numbering: Numbering, board: Board
) -> dict[int, float]:
    """Map cells, from 0, to values. A single move gets 1, and the other legal moves 0.

    An answer that makes no sense raises TypeError, ValueError or OverflowError.
    """
    if answer is None:
        return {}
    if is_move(answer, numbering.is_pair):
        if (cell := numbering.cell_of(answer, board)) not in legal:
            raise ValueError(answer)
        return dict.fromkeys(legal, 0.0) | {cell: 1.0}
    if isinstance(answer, Real | str):
        raise TypeError(answer)
    if isinstance(answer, Mapping):
        cells = [numbering.cell_of(move, board) for move in answer]
        values = np.array([*answer.values()], dtype=float).reshape(len(answer)).tolist()
    else:
        values = np.array(answer, dtype=float).ravel().tolist()
        cells = legal if len(values) == len(legal) else list(range(board.cells))
    return dict(zip(cells, values, strict=True))
