"""`export c`: a header with the move of every position, for microcontrollers."""

from pathlib import Path

import numpy as np

from qttt.formats.template import fill
from qttt.game.keys import encode
from qttt.table import QTable

PER_LINE = 32


def write(table: QTable, draft: Path, title: str) -> None:
    board = table.board
    moves = np.zeros(3**board.cells + 1, dtype=np.uint8)  # (every key,) an even number of them
    moves[encode(table.marks(slice(None)))] = table.moves + 1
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
