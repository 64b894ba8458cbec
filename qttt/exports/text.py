"""`export csv`, `moves`, `json` and `c`: every position's answer as text, spelled in bulk."""

from hashlib import sha256
from pathlib import Path

import numpy as np

from qttt.arrays import Bools, in_order
from qttt.exports.pages import fill
from qttt.exports.subject import Subject
from qttt.files.exporter import Style, write_csv
from qttt.files.fields import Column, lines, numbers, picked
from qttt.game.board import EMPTY, LETTERS, Board
from qttt.judge.answers import Answers, choose
from qttt.judge.solver import RESULT_OF_SIGN, moves_left
from qttt.table.qtable import rows_of
from qttt.table.values import top_valued

MOVES_COLUMNS = ("State", "Turn", "Move", "Best", "Outcome", "MovesLeft")
PER_LINE = 32


def write_joined_csv(subject: Subject, draft: Path) -> None:
    table = subject.table
    write_csv(table, np.arange(len(table)), draft, Style.of(table, subject.dialect))


def write_moves(subject: Subject, draft: Path) -> None:
    gap = subject.dialect.separator
    counts = _cell_numbers(subject.table.board.cells)

    def rows(answers: Answers) -> bytes:
        empty_cells = (answers.marks == EMPTY).sum(axis=1)
        left = moves_left(answers.played_grades, empty_cells)
        return lines(
            picked(subject.dialect.letters, answers.marks), gap,
            picked(LETTERS, answers.turns), gap,
            _move(answers), gap,
            _best(answers, " "), gap,
            _outcome(answers), gap,
            picked(counts, left - 1), "\n",
        )  # fmt: skip

    with draft.open("wb") as file:
        file.write(f"{gap.join(MOVES_COLUMNS)}\n".encode())
        file.writelines(in_order(rows, subject.answers("Writing moves")))


def write_json(subject: Subject, draft: Path) -> None:
    board = subject.table.board
    parts = in_order(_entries, subject.answers("Writing JSON"))
    with draft.open("wb") as file:
        file.write(f'{{"board":"{board.size}","win":{board.win},"positions":{{'.encode())
        file.write(next(parts).removeprefix(b","))
        file.writelines(parts)
        file.write(b"\n}}\n")


def _entries(answers: Answers) -> bytes:
    """The JSON of each position, with a comma before it."""
    return lines(
        ',\n"', picked(LETTERS, answers.marks),
        '":{"move":', _move(answers),
        ',"best":[', _best(answers, ","),
        '],"outcome":"', _outcome(answers),
        '","values":{', _values(answers), "}}",
    )  # fmt: skip


def _values(answers: Answers) -> Column:
    """Each position's values by cell, as in `"1":0.5,"3":-1.0`."""
    texts, codes = numbers(answers.values, repr)
    by_cell = (*answers.marks.shape, -1)  # (positions, cells, bytes)
    keys = _listing(codes >= 0, ",", '"{}":').reshape(by_cell)
    values = picked([*texts, ""], codes).reshape(by_cell)
    return np.dstack([keys, values]).reshape(len(keys), -1)


def _cell_numbers(cells: int) -> list[str]:
    return [str(cell + 1) for cell in range(cells)]


def _move(answers: Answers) -> Column:
    return picked(_cell_numbers(answers.marks.shape[1]), answers.cells)


def _best(answers: Answers, gap: str) -> Column:
    return _listing(top_valued(answers.values), gap, "{}")


def _outcome(answers: Answers) -> Column:
    return picked(RESULT_OF_SIGN, np.sign(answers.played_grades))


def _listing(included: Bools, gap: str, form: str) -> Column:
    """The numbers of the included cells, (rows, cells), with `gap` before all but the first."""
    rows, cells = included.shape
    names = [form.format(number) for number in _cell_numbers(cells)]
    texts = [gap + name for name in names] + names + [""]

    codes = np.where(included, np.arange(cells), -1)  # which picks the empty text
    codes[np.arange(rows), included.argmax(axis=1)] += cells  # the first is a name with no gap
    return picked(texts, codes)


def write_c(subject: Subject, draft: Path) -> None:
    board = subject.table.board
    stored = rows_of(subject.table)
    moves = np.zeros(3**board.cells + 1, dtype=np.uint8)  # (every key,) an even number of them
    moves[stored.keys] = choose(subject.table, stored.marks()) + 1
    two_to_a_byte = moves[0::2] | (moves[1::2] << 4)
    packed = [str(byte) for byte in two_to_a_byte.tolist()]
    rows = [",".join(packed[start : start + PER_LINE]) for start in range(0, len(packed), PER_LINE)]
    text = fill(
        "qttt.h",
        guard=_include_guard(board, moves),
        board=board,
        rows=board.rows,
        cols=board.cols,
        cells=board.cells,
        win=board.win,
        example="x".ljust(board.cells, "-"),
        size=len(packed),
        table=",\n".join(rows),
    )
    draft.write_bytes(text.encode())


def _include_guard(board: Board, moves: np.ndarray) -> str:
    """A name that only headers of the same moves share, so that no other table is skipped."""
    digest = sha256(str(board).encode() + moves.tobytes()).hexdigest()
    return f"QTTT_H_{digest[:16].upper()}"
