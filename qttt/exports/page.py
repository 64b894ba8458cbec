"""`export html`: one self-contained page to play against the table or explore it."""

from collections.abc import Iterator
from itertools import chain
from math import isnan
from pathlib import Path

import numpy as np

from qttt.exports import network_page
from qttt.exports.export import Export, Subject
from qttt.exports.templating import html_page
from qttt.game.board import SIDES, Board, sides_to_move
from qttt.game.graph import count_positions
from qttt.game.keys import decode
from qttt.game.levels import LEVELS
from qttt.game.state import to_states
from qttt.judge.answers import Answers
from qttt.judge.outcomes import Oracle, outcome_of
from qttt.table.qtable import rows_of
from qttt.table.values import NO_MOVE

MAX_POSITIONS = 200_000  # about 7 MB
# Of a move: its value, its outcome in words, its grade, and how many replies to it lose.
Verdict = tuple[float | None, str, int, int]


def write(subject: Subject, draft: Path) -> None:
    board = subject.table.board
    # Few moves differ in all that is shown of them, so a position lists the numbers of its own.
    verdicts: dict[Verdict, int] = {}
    positions = {
        state: [cell + 1, *(verdicts.setdefault(move, len(verdicts)) for move in moves)]
        for answers in chain(subject.answers("Writing the page"), _where_it_has_no_row(subject))
        for state, cell, moves in _with_verdicts(answers, subject.solved)
    }
    data = {
        "levels": {name: level.random_share for name, level in LEVELS.items()},
        "seats": [subject.audit.has(side) for side in SIDES.values()],  # the opener's, the other's
        "verdicts": list(verdicts),
        "positions": positions,  # state -> the move or 0, then a verdict for each empty cell
    }
    names = ("title", "made", "reading", "legend", "verdict")
    words = {name: getattr(subject, name) for name in names}
    words |= {"board": str(board), "heading": subject.title}
    draft.write_bytes(html_page("page", ["values.js"], board, data, words))


def _where_it_has_no_row(subject: Subject) -> Iterator[Answers]:
    """Answers with the solver's grades alone."""
    keys = subject.solved.graph.all_keys()
    marks = decode(np.setdiff1d(keys, rows_of(subject.table).keys), subject.table.board.cells)
    cells, values = np.full(len(marks), NO_MOVE), np.full(marks.shape, np.nan)
    yield Answers(marks, sides_to_move(marks), cells, values, subject.solved.grades(marks))


def _with_verdicts(answers: Answers, solved: Oracle) -> Iterator[tuple[str, int, list[Verdict]]]:
    """Each state, the table's cell in it, and a verdict on each legal move."""
    columns = (answers.values, answers.grades, solved.losing_replies(answers.marks))
    rows = zip(answers.cells.tolist(), *(column.tolist() for column in columns), strict=True)
    for state, (cell, *row) in zip(to_states(answers.marks), rows, strict=True):
        empty = state.count("-")
        moves = [
            (None if isnan(value) else value, str(outcome_of(grade, empty)), grade, losing)
            for letter, value, grade, losing in zip(state, *row, strict=True)
            if letter == "-"
        ]
        yield state, cell, moves


def limit(board: Board) -> str | None:
    if not board.is_small and (count := sum(count_positions(board).values())) > MAX_POSITIONS:
        return f"a page holds {MAX_POSITIONS:,} positions, and it has {count:,}"
    return None


EXPORT = Export(
    name="html",
    summary="an offline page, to play against a table or a q network",
    write=write,
    limit=limit,
    for_line_network=network_page.EXPORT,
)
