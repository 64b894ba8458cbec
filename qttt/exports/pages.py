"""`export html`: one self-contained page, to play against a table or a network."""

import json
from base64 import b64encode
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from html import escape
from itertools import chain
from math import isnan
from pathlib import Path
from string import Template

import numpy as np

from qttt.arrays import Bools
from qttt.exports.subject import Subject
from qttt.game.board import SIDES, Board, sides_to_move
from qttt.game.keys import decode, encode
from qttt.game.levels import (
    DECISIVE,
    LEVELS,
    NEARLY_EQUAL,
    OPENING_GAP,
    OPENING_MOVES,
    THINKING,
    stones_of_an_opening,
)
from qttt.game.notation import square_name
from qttt.game.state import to_states
from qttt.judge.answers import Answers, choose, equal_cells
from qttt.judge.solver import Oracle, outcome_of
from qttt.table.qtable import BasePlayer, rows_of
from qttt.table.values import DECIMALS, NO_MOVE

# Of a move: its value, its outcome in words, its grade, how many replies to it lose, and whether
# it is as strong as the table's own choice.
Verdict = tuple[float | None, str, int, int, bool]
SEARCHES = "At level best, and for a hint, it thinks for a second."
NUMBER_WORDS = {3: "three", 4: "four", 5: "five", 6: "six", 7: "seven"}


def write_page(subject: Subject, draft: Path) -> None:
    board = subject.table.board
    # Few moves differ in all that is shown of them, so a position lists the numbers of its own.
    verdicts: dict[Verdict, int] = {}
    positions = {}
    equal = equal_cells(subject.audit)
    for answers in chain(subject.answers("Writing the page"), _where_it_has_no_row(subject)):
        for state, cell, moves in _with_verdicts(answers, subject.solved, equal):
            numbers = [verdicts.setdefault(verdict, len(verdicts)) for verdict in moves]
            positions[state] = [cell + 1, *numbers]
    data = {
        "levels": {name: level.random_share for name, level in LEVELS.items()},
        "seats": [subject.audit.has(side) for side in SIDES.values()],  # the opener's, the other's
        "verdicts": list(verdicts),
        "positions": positions,  # state -> the move or 0, then a verdict for each empty cell
    }
    names = ("title", "made", "reading", "legend", "verdict")
    words = {name: getattr(subject, name) for name in names}
    words |= {"board": str(board), "heading": subject.title}
    scripts = ["position.js", "values.js", "game.js", "puzzle.js"]
    draft.write_bytes(html_page("page", scripts, board, data, words))


def _where_it_has_no_row(subject: Subject) -> Iterator[Answers]:
    """Yield answers for the positions that the table lacks, with the solver's grades alone."""
    keys = subject.solved.graph.all_keys()
    lacking = np.setdiff1d(keys, rows_of(subject.table).keys)
    marks = decode(lacking, subject.table.board.cells)
    cells = np.full(len(marks), NO_MOVE)
    values = np.full(marks.shape, np.nan)
    yield Answers(marks, sides_to_move(marks), cells, values, subject.solved.grades(marks))


def _with_verdicts(
    answers: Answers, solved: Oracle, equal: Bools
) -> Iterator[tuple[str, int, list[Verdict]]]:
    """Yield each state, the table's cell in it, and a verdict on each legal move."""
    values = answers.values.tolist()
    grades = answers.grades.tolist()
    losing_replies = solved.losing_replies(answers.marks).tolist()
    is_equal = equal[encode(answers.marks)].tolist()
    for row, state in enumerate(to_states(answers.marks)):
        empty_cells = [cell for cell, letter in enumerate(state) if letter == "-"]
        verdicts = []
        for cell in empty_cells:
            value = None if isnan(values[row][cell]) else values[row][cell]
            grade = grades[row][cell]
            outcome = str(outcome_of(grade, len(empty_cells)))
            verdicts.append((value, outcome, grade, losing_replies[row][cell], is_equal[row][cell]))
        yield state, int(answers.cells[row]), verdicts


def arrays_of(player: BasePlayer) -> dict[str, np.ndarray]:
    """The arrays with which a page can run the player. There are none if no page can."""
    from qttt.five.network import Network  # an export of a table need not wait for it

    return player.page_arrays() if isinstance(player, Network) else {}


def write_network_page(subject: Subject, draft: Path) -> None:
    network = subject.player
    board = network.board
    searches = network.info["net"] == "patterns"
    data = {
        "squares": [square_name(cell, board) for cell in range(board.cells)],
        "opening": int(choose(network, np.zeros((1, board.cells), dtype=np.int8))[0]),
        "decimals": DECIMALS,
        "levels": list(LEVELS),
        "easier": {name: asdict(level) for name, level in LEVELS.items() if level.moves},
        "nearlyEqual": NEARLY_EQUAL,
        "decisive": DECISIVE,
        "variety": {
            "stones": stones_of_an_opening(board),
            "moves": OPENING_MOVES,
            "gap": OPENING_GAP,
        },
        "symmetries": board.symmetries.tolist(),
        "seconds": THINKING if searches else 0,
        "arrays": {name: _encoded(each) for name, each in arrays_of(network).items()},
    }
    has_longer_lines = max(board.rows, board.cols) > board.win
    words = {
        "title": subject.title,
        "heading": f"{_in_a_row(board.win)}, against {subject.title}",
        "size": board.size,
        "search": SEARCHES if searches else "Here it looks no further ahead.",
        "game": _in_a_row(board.win).capitalize(),
        "longer": f", and {_in_a_row(board.win + 1)} wins too" if has_longer_lines else "",
    }
    player = ["patterns.js", "puct.js"] if searches else ["line_net.js"]
    scripts = ["arrays.js", *player, "levels.js", "thinking.js"]
    draft.write_bytes(html_page("network_page", scripts, board, data, words))


def _encoded(array: np.ndarray) -> str:
    """The array's bytes, little-endian, in base 64."""
    little_endian = array.astype(array.dtype.newbyteorder("<"))
    return b64encode(little_endian.tobytes()).decode()


def _in_a_row(length: int) -> str:
    return f"{NUMBER_WORDS.get(length, length)} in a row"


def read_template(name: str) -> str:
    return (Path(__file__).parent / "templates" / name).read_text(encoding="utf-8")


def fill(name: str, **parts: object) -> str:
    return Template(read_template(name)).substitute(parts)


def _script(name: str) -> str:
    return f'<script id="{name}">\n"use strict";\n{read_template(name)}</script>'


def html_page(
    name: str, scripts: list[str], board: Board, data: Mapping[str, object], words: dict[str, str]
) -> bytes:
    """`name`.html, .css and .js as one file, with `scripts` and what both pages share.

    `words` fill the HTML, and stay text; `heading` names the tab.
    `data` is for the scripts, and holds no user's text.
    """
    escaped = {key: escape(text) for key, text in words.items()}
    rules = {"rows": board.rows, "cols": board.cols, "lines": board.lines.tolist()}
    return fill(
        "frame.html",
        title=escaped["heading"],
        main=fill(f"{name}.html", **escaped),
        style="\n".join(map(read_template, ("frame.css", f"{name}.css"))),
        scripts="\n".join(map(_script, ("board.js", "address.js", *scripts, f"{name}.js"))),
        data=json.dumps({**rules, **data}, separators=(",", ":")),
    ).encode()
