"""The workbook's X and O sheets: the CSV's columns, then notes on the move to play."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from qttt.errors import listed
from qttt.exports.subject import Subject
from qttt.game.board import Board
from qttt.game.state import shown
from qttt.judge.answers import Answer
from qttt.judge.solver import Outcome
from qttt.table.values import column_names

OF_THE_MOVE = ("Move", "Outcome", "Ties", "Better")  # which an edit of the values can outdate
NOTES = (*OF_THE_MOVE, "Losing replies")
RESULTS = ("loss", "draw", "win")  # from the worst to the best


@dataclass(frozen=True)
class SheetEntry:
    answer: Answer
    notes: dict[str, str]  # by their names in NOTES, all but the move


def heat_map(largest: float) -> dict[str, object]:
    """The colour scale. It is the same everywhere, so the worst draw never looks like a loss."""
    stops = {"min": (-largest, "#F4A46C"), "mid": (0, "#FFFFFF"), "max": (largest, "#74B3EA")}
    scale: dict[str, object] = {"type": "3_color_scale"}
    for stop, (value, colour) in stops.items():
        scale |= {f"{stop}_type": "num", f"{stop}_value": value, f"{stop}_color": colour}
    return scale


def reply_width(board: Board) -> int:
    """The characters that each cell has in the note of losing replies, so that MID can find it."""
    return 1 + len(str(board.cells - 1))


def entries_for(subject: Subject) -> Iterator[SheetEntry]:
    """Yield the answer and the notes for each position of the table."""
    board = subject.table.board
    width = reply_width(board)
    for answers in subject.answers("Writing the workbook"):
        counts = subject.solved.losing_replies(answers.marks).tolist()
        for answer, losing in zip(answers.each(board.cols), counts, strict=True):
            ties = [cell for cell in answer.best if cell != answer.move]
            notes = {
                "Outcome": str(answer.outcomes[answer.move]),
                "Ties": listed(ties) if ties else "none",
                "Better": _better(answer.outcomes, answer.move),
                "Losing replies": _losing_replies(answer.outcomes, losing, width),
            }
            yield SheetEntry(answer, notes)


def _losing_replies(outcomes: dict[int, Outcome], counts: list[int], width: int) -> str:
    """Each cell's count of replies that lose, or a dash where no reply can follow."""
    note = ""
    for cell, count in enumerate(counts, 1):
        has_replies = len(outcomes) > 1 and cell in outcomes and outcomes[cell] != ("win", 1)
        note += (str(count) if has_replies else "-").rjust(width)
    return note


def _better(outcomes: dict[int, Outcome], move: int) -> str:
    """Name the moves that have a better result than `move`, or win sooner."""
    best = max((outcome.result for outcome in outcomes.values()), key=RESULTS.index)
    as_good = {cell: outcome for cell, outcome in outcomes.items() if outcome.result == best}
    if move not in as_good:
        return f"{listed(as_good, 'or')}: a {best}"
    quickest = min(as_good.values())
    if best != "win" or outcomes[move] == quickest:
        return "No move is better."
    cells = [cell for cell, outcome in as_good.items() if outcome == quickest]
    return f"{listed(cells, 'or')}: a quicker {quickest}"


class TableSheet:
    def __init__(self, book: Any, board: Board, side: str) -> None:
        sheet = book.add_worksheet(side.upper())
        self.sheet = sheet
        self.cells = board.cells
        self.row = 0  # the last one written
        self.fixed = book.add_format({"num_format": "@", "font_name": "Courier New"})
        self.number = book.add_format({"num_format": "0.000000"})
        self.best = book.add_format({"num_format": "0.000000", "bold": True, "border": 2})
        self.centred = book.add_format({"align": "center"})
        heading = {"bold": True, "bg_color": "#E8EBEF", "bottom": 1, "align": "center"}
        notes = [f"{name} (as exported)" if name in OF_THE_MOVE else name for name in NOTES]
        sheet.write_row(0, 0, ["State", *column_names(board), *notes], book.add_format(heading))
        sheet.set_column(0, 0, 4 + 1.3 * self.cells)
        sheet.set_column(1, self.cells, 12)
        sheet.set_column(self.cells + 1, self.cells + 2, 25)
        sheet.set_column(self.cells + 3, self.cells + 5, 4 + 1.3 * self.cells * reply_width(board))
        sheet.freeze_panes(1, 1)
        sheet.set_landscape()
        sheet.fit_to_pages(1, 0)
        sheet.repeat_rows(0)

    def append(self, entry: SheetEntry) -> None:
        self.row += 1
        sheet = self.sheet
        row = self.row
        answer = entry.answer
        sheet.write_string(row, 0, shown(answer.state), self.fixed)
        # A spreadsheet keeps 15 digits, at which a move that is not the best must still be lower.
        best = answer.values[answer.move]
        ceiling = best - abs(best) * 2e-14
        for cell, letter in enumerate(answer.state, 1):
            if cell in answer.values:
                value = best if cell in answer.best else min(answer.values[cell], ceiling)
                style = self.best if cell == answer.move else self.number
                sheet.write_number(row, cell, value, style)
            elif letter != "-":  # not blank, which a look-up would turn into 0
                sheet.write_string(row, cell, "-", self.centred)
        sheet.write_number(row, self.cells + 1, answer.move, self.centred)
        for column, name in enumerate(NOTES[1:], self.cells + 2):
            style = self.fixed if name == "Losing replies" else self.centred
            sheet.write_string(row, column, entry.notes[name], style)

    def finish(self, largest: float) -> None:
        self.sheet.autofilter(0, 0, self.row, self.cells + len(NOTES))
        self.sheet.conditional_format(1, 1, self.row, self.cells, heat_map(largest))
