"""`export html`: one self-contained page to play against the table or explore it."""

from pathlib import Path

from qttt.exports import network_page
from qttt.exports.export import Export, Subject
from qttt.exports.templating import html_page
from qttt.game.board import SIDES, Board
from qttt.game.graph import count_positions
from qttt.game.state import to_states
from qttt.judge.opponents import LEVELS
from qttt.judge.outcomes import outcome_of

MAX_POSITIONS = 200_000  # about 7 MB


def write(subject: Subject, draft: Path) -> None:
    board, solved = subject.table.board, subject.solved
    # Few moves differ in all that is shown of them, so a position lists the numbers of its own.
    verdicts: dict[tuple[float | None, str, int, int], int] = {}
    positions = {}
    for answers in subject.answers("Writing the page"):
        columns = (answers.values, answers.grades, solved.losing_replies(answers.marks))
        rows = zip(answers.cells.tolist(), *(column.tolist() for column in columns), strict=True)
        for state, (cell, *row) in zip(to_states(answers.marks), rows, strict=True):
            empty = state.count("-")
            moves = (
                (value if value == value else None, str(outcome_of(grade, empty)), grade, losing)
                for letter, value, grade, losing in zip(state, *row, strict=True)
                if letter == "-"
            )
            positions[state] = [cell + 1, *(verdicts.setdefault(m, len(verdicts)) for m in moves)]
    data = {
        "levels": LEVELS,
        "seats": [subject.audit.has(side) for side in SIDES.values()],  # the opener's, the other's
        "verdicts": list(verdicts),
        "positions": positions,  # state -> the move, then a verdict for each empty cell
    }
    words = {name: getattr(subject, name) for name in ("title", "made", "legend", "verdict")}
    words |= {"board": str(board), "heading": subject.title}
    draft.write_bytes(html_page("page", ["values.js"], board, data, words))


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
