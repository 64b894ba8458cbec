"""Whether a file that our reader refuses is a damaged table of ours, and not someone else's."""

from contextlib import suppress
from itertools import islice
from pathlib import Path

from qttt.errors import InputError, readable
from qttt.formats.reader.columns import bare, is_blank, looks_like_value, state_in, value_columns
from qttt.formats.reader.text import text_sheet
from qttt.game.board import Board

SAMPLE = 100  # rows


def is_ours(path: Path) -> bool:
    """It has our header or our dashes, or most rows are a state and a value for each cell."""
    rows: list[list[str]] = []
    with suppress(InputError), readable(path):
        for _, row in islice(text_sheet(path, Board()).rows, SAMPLE):
            rows.append(row)
    if any([bare(field) for field in row[:4]] == ["state", "turn", "move", "best"] for row in rows):
        return True
    has_header = any([cell for cell, _ in value_columns(row)][:2] == [1, 2] for row in rows)
    tails = [tail for row in rows if (tail := _after_the_state(row)) is not None]
    whole = sum(sum(map(looks_like_value, tail)) == 9 or len(tail) == 9 for tail in tails)
    has_dashes = any(bare(field) == "-" for tail in tails for field in tail)
    wide = [row for row in rows if len(row) > 9 and not is_blank(row)]
    is_headless = bool(wide) and _after_the_state(wide[0]) is not None
    return bool(tails) and (has_header or has_dashes or (is_headless and whole > len(wide) / 2))


def _after_the_state(row: list[str]) -> list[str] | None:
    for column, field in enumerate(row):
        with suppress(InputError):
            if not bare(field).startswith(("#", "err:")):  # what a spreadsheet leaves of a state
                state_in(field, Board())
            return row[column + 1 :]
    return None
