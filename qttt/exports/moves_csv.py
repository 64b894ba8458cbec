"""`export moves`: one answer a row, so that a reader needs no argmax."""

from pathlib import Path

from qttt.exports import spelling
from qttt.exports.export import Export, Subject
from qttt.files.fields import lines, picked
from qttt.game.board import EMPTY, LETTERS
from qttt.judge.answers import Answers
from qttt.judge.outcomes import moves_left
from qttt.parallel import in_order

COLUMNS = ("State", "Turn", "Move", "Best", "Outcome", "MovesLeft")


def write(subject: Subject, draft: Path) -> None:
    gap, counts = subject.dialect.separator, spelling.cell_numbers(subject.table.board.cells)

    def rows(answers: Answers) -> bytes:
        left = moves_left(answers.played_grades, (answers.marks == EMPTY).sum(axis=1))
        fields = (
            picked(LETTERS, answers.turns),
            spelling.move(answers),
            spelling.best(answers, " "),
            spelling.outcome(answers),
            picked(counts, left - 1),
        )
        states = picked(subject.dialect.letters, answers.marks)
        return lines(states, *(part for field in fields for part in (gap, field)), "\n")

    with draft.open("wb") as file:
        file.write(f"{gap.join(COLUMNS)}\n".encode())
        file.writelines(in_order(rows, subject.answers("Writing moves")))


EXPORT = Export(
    name="moves",
    summary="a CSV with one answer a row",
    write=write,
    dialects=("excel", "excel-semicolon", "plain"),
)
