"""Whether rows are spelled as a table of ours, whole or damaged, and whether they mean the same."""

import re
from itertools import islice

import numpy as np

from qttt.formats.container import Container, Kind
from qttt.formats.text import Sheet, text_sheet
from qttt.formats.workbook import workbook_sheets
from qttt.game.board import EMPTY, SIDES, Board, lead, sides_to_move
from qttt.sources.ours.columns import bare, is_blank, looks_like_value, value_columns
from qttt.table.origin import Origin
from qttt.table.values import top_valued

SAMPLE = 100  # rows: past any titles
COLUMNS = 64  # that are looked at
LONGEST_LINE = 1 << 24  # a table with a column for each state has very long ones
TITLE_FIELDS = 5  # a row with more, and no state, is a header
# Of the wins at hand. Read from the wrong seat or view, even a perfect table takes far fewer.
WINS_TAKEN = 0.95
# A state in our letters, or what a spreadsheet leaves of one.
_STATE = re.compile(r"""=?["']?[-xo_. /|]{2,}|#\w.*|err:.*""")


def has_our_rows(container: Container) -> bool:
    if container.kind is Kind.WORKBOOK:
        return any(map(is_our_sheet, workbook_sheets(container, COLUMNS)))
    if container.kind is Kind.ROWS:
        return is_our_sheet(text_sheet(container, 9, LONGEST_LINE))
    return container.kind is Kind.DATABASE


def is_our_sheet(sheet: Sheet) -> bool:
    """It has our states under our header or, with no header at all, our rows."""
    rows = [row[:COLUMNS] for _, row in islice(sheet.rows, SAMPLE) if not is_blank(row[:COLUMNS])]
    for number, row in enumerate(rows):
        if _is_our_header(row):
            below = rows[number + 1 :]
            return 2 * sum(bool(_from_the_state(row)) for row in below) >= len(below)
    from_states = list(map(_from_the_state, rows))
    first = next((number for number, fields in enumerate(from_states) if fields[1:]), len(rows))
    if any(sum(map(bool, row)) > TITLE_FIELDS for row in rows[:first]):
        return False
    return 2 * sum(map(_is_our_row, from_states[first:])) >= max(1, len(rows) - first)


def _is_our_header(row: list[str]) -> bool:
    cells = [cell for cell, _ in value_columns(row)]
    return cells[:2] == [1, 2]


def _from_the_state(row: list[str]) -> list[str]:
    """The state and the fields after it; none if the row has no state."""
    for column, field in enumerate(row):
        if _STATE.fullmatch(bare(field)) or (len(field) > 2 and set(field.lower()) <= set("xo ")):
            return row[column:]
    return []


def _is_our_row(fields: list[str]) -> bool:
    """A value for each cell, with our dashes among them or our own spelling of the state."""
    state, *values = fields or [""]
    cells = len(re.sub(r"[^-xo_.]", "", bare(state)))
    has_dashes = "-" in map(bare, values) and len(values) >= cells
    is_plain = bool(re.fullmatch(r"'?[-xo_ ]+", state)) and cells > 1
    return has_dashes or (is_plain and cells in (len(values), sum(map(looks_like_value, values))))


def takes_its_wins(origin: Origin) -> bool:
    """Whether, read as ours, each side nearly always plays a winning move where it has one.

    This counts moves, so a few wild values cannot sway it as they would sway a mean.
    """
    board, marks, sides = Board(), origin.marks, sides_to_move(origin.marks)
    wins = board.winning_moves(marks, sides)
    top = top_valued(np.where(marks == EMPTY, origin.values, np.nan))
    at_hand = wins.any(axis=1) & top.any(axis=1) & board.in_play(marks)
    taken = ~np.asarray((top & ~wins).any(axis=1))
    by_side = [taken[rows] for side in SIDES.values() if (rows := at_hand & (sides == side)).any()]
    is_ours = np.isin(lead(marks), (0, 1)).all()
    return bool(is_ours and by_side and min(map(np.mean, by_side)) > WINS_TAKEN)
