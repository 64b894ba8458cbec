"""`export json`: one object keyed by state, with a position on each line."""

from pathlib import Path

import numpy as np

from qttt.exports import spelling
from qttt.exports.export import Export, Subject
from qttt.files.fields import lines, numbers, picked
from qttt.game.board import LETTERS
from qttt.judge.answers import Answers
from qttt.parallel import in_order


def write(subject: Subject, draft: Path) -> None:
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
    keys = spelling.listing(codes >= 0, ",", '"{}":').reshape(shape)
    values = np.dstack([keys, picked([*texts, ""], codes).reshape(shape)])
    return lines(
        *(',\n"', picked(LETTERS, answers.marks)),
        *('":{"move":', spelling.move(answers)),
        *(',"best":[', spelling.best(answers, ",")),
        *('],"outcome":"', spelling.outcome(answers)),
        *('","values":{', values.reshape(len(values), -1)),
        "}}",
    )


EXPORT = Export(name="json", summary="one object, keyed by state", write=write)
