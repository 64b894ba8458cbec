"""`export c`: a header with the move of every position, for microcontrollers."""

from pathlib import Path

import numpy as np

from qttt.exports.subject import Subject
from qttt.exports.templating import fill
from qttt.judge.choice import choose
from qttt.table.qtable import rows_of

PER_LINE = 32


def write_c(subject: Subject, draft: Path) -> None:
    board, stored = subject.table.board, rows_of(subject.table)
    moves = np.zeros(3**board.cells + 1, dtype=np.uint8)  # (every key,) an even number of them
    moves[stored.keys] = choose(subject.table, stored.marks()) + 1
    packed = list(map(str, (moves[0::2] | moves[1::2] << 4).tolist()))
    lines = (",".join(packed[at : at + PER_LINE]) for at in range(0, len(packed), PER_LINE))
    text = fill(
        "qttt.h",
        board=board,
        rows=board.rows,
        cols=board.cols,
        cells=board.cells,
        win=board.win,
        example="x".ljust(board.cells, "-"),
        size=len(packed),
        table=",\n".join(lines),
    )
    draft.write_bytes(text.encode())
