"""Whether rows are a table of ours, whole or damaged. It goes by their spelling, not their play."""

import re
from itertools import islice

from qttt.sources.container import Container, Kind
from qttt.sources.ours.columns import bare, is_blank, looks_like_value, value_columns
from qttt.sources.text import Sheet, text_sheet
from qttt.sources.workbook import workbook_sheets

SAMPLE = 100  # rows: past any titles
COLUMNS = 64  # that are looked at
LONGEST_LINE = 1 << 24  # a table with a column for each state has very long ones
TITLE_FIELDS = 5  # a row with more, and no state, is a header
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
