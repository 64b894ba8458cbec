"""`export moves`: one answer a row, so that a reader needs no argmax."""

from pathlib import Path

from qttt.formats.safe import open_text
from qttt.judge.answers import all_answers
from qttt.table import QTable


def write(table: QTable, draft: Path, title: str) -> None:
    with open_text(draft) as file:
        file.write("State,Turn,Move,Best,Outcome,MovesLeft\n")
        for answer in all_answers(table, "Writing moves"):
            best = " ".join(map(str, answer.best))
            file.write(
                f"{answer.state},{answer.turn},{answer.move},{best},"
                f"{answer.outcome},{answer.moves_left}\n"
            )
