"""`export json`: one object keyed by state, written a position at a time."""

import json
from pathlib import Path

from qttt.formats.safe import open_text
from qttt.judge.answers import all_answers
from qttt.table import QTable


def write(table: QTable, draft: Path, title: str) -> None:
    encode = json.JSONEncoder(separators=(",", ":")).encode
    with open_text(draft) as file:
        file.write(f'{{"board":"{table.board.size}","win":{table.board.win},"positions":{{')
        separator = "\n"
        for answer in all_answers(table, "Writing JSON"):
            entry = {key: getattr(answer, key) for key in ("move", "best", "outcome", "values")}
            file.write(f'{separator}"{answer.state}":{encode(entry)}')
            separator = ",\n"
        file.write("\n}}\n")
