"""`export csv`, `moves`, `json` and `c`: every position's answer as text, spelled in bulk."""

from functools import cache
from pathlib import Path

import numpy as np

from qttt.arrays import Bools, in_order
from qttt.exports.pages import fill
from qttt.exports.subject import Subject
from qttt.files.exporter import Style, write_csv
from qttt.files.fields import Column, lines, numbers, picked
from qttt.game.board import EMPTY, LETTERS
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
    gap, counts = subject.dialect.separator, _cell_numbers(subject.table.board.cells)

    def rows(answers: Answers) -> bytes:
        left = moves_left(answers.played_grades, (answers.marks == EMPTY).sum(axis=1))
        fields = (
            picked(LETTERS, answers.turns),
            _move(answers),
            _best(answers, " "),
            _outcome(answers),
            picked(counts, left - 1),
        )
        states = picked(subject.dialect.letters, answers.marks)
        return lines(states, *(part for field in fields for part in (gap, field)), "\n")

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
    shape = (*answers.marks.shape, -1)  # (positions, cells, bytes)
    texts, codes = numbers(answers.values, repr)
    keys = _listing(codes >= 0, ",", '"{}":').reshape(shape)
    values = np.dstack([keys, picked([*texts, ""], codes).reshape(shape)])
    return lines(
        *(',\n"', picked(LETTERS, answers.marks)),
        *('":{"move":', _move(answers)),
        *(',"best":[', _best(answers, ",")),
        *('],"outcome":"', _outcome(answers)),
        *('","values":{', values.reshape(len(values), -1)),
        "}}",
    )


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
    cells = included.shape[1]
    codes = np.where(included, np.arange(cells), -1)
    codes[np.arange(len(codes)), included.argmax(axis=1)] += cells
    return picked(_numbered(cells, gap, form), codes)


@cache
def _numbered(cells: int, gap: str, form: str) -> list[str]:
    names = list(map(form.format, _cell_numbers(cells)))
    return [*(gap + name for name in names), *names, ""]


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
