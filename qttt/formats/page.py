"""`export html`: one self-contained page to play against the table or explore it."""

import json
from html import escape
from pathlib import Path

from qttt.formats.template import fill, read_template
from qttt.judge.answers import all_answers
from qttt.table import QTable


def write(table: QTable, draft: Path, title: str) -> None:
    board = table.board
    # Few (value, outcome) pairs are distinct, so a position lists their numbers.
    verdicts: dict[tuple[float | None, str], int] = {}
    positions = {}
    for answer in all_answers(table, "Writing the page"):
        pairs = [(answer.values.get(cell), str(result)) for cell, result in answer.outcomes.items()]
        positions[answer.state] = [
            answer.move,
            *(verdicts.setdefault(pair, len(verdicts)) for pair in pairs),
        ]
    data = {
        "rows": board.rows,
        "cols": board.cols,
        "lines": board.lines.tolist(),
        "verdicts": list(verdicts),
        "positions": positions,  # state -> the move, then a verdict for each empty cell
    }
    text = fill(
        "page.html",
        board=board,
        title=escape(title),
        style=read_template("page.css"),
        script=read_template("page.js"),
        data=json.dumps(data, separators=(",", ":")),  # our own words and numbers, no user's text
    )
    draft.write_bytes(text.encode())
