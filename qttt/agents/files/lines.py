"""Tell apart the titles, the header and the body of rows of text.

>>> rows = [["My agent"], ["state", "move", "q"], *[["X--------", "4", "0.5"]] * 3]
>>> lines = lines_of(Sheet("q.csv", enumerate(rows, 1)))
>>> lines.header, lines.numbers
(['state', 'move', 'q'], [3, 4, 5])
"""

import re
from dataclasses import dataclass
from itertools import zip_longest

from qttt.agents.files.limits import MAX_ENTRIES, MAX_ITEMS, Budget
from qttt.agents.files.tokens import CELLS, MAX_TEXT, is_number, of_text
from qttt.formats.text import SEPARATOR_LINE, Sheet

MAX_TITLES = 6  # lines above the body, the header among them
MAX_FIELDS = 64  # in a row: more, and the table has a column for each state
_DECIMAL_COMMA = re.compile(r"-?\d+,\d+(e[-+]?\d+)?", re.IGNORECASE)


@dataclass(frozen=True)
class Lines:
    header: list[str]  # empty if there is none
    body: list[list[str]]
    numbers: list[int]  # the line of each row of the body


def lines_of(sheet: Sheet) -> Lines:
    entries, items = Budget(MAX_ENTRIES, "lines"), Budget(MAX_ITEMS, "items")
    numbers, rows = [], []
    for number, row in sheet.rows:
        entries.spend()
        items.spend(len(row))
        if "".join(row).strip() and not (number == 1 and SEPARATOR_LINE.match(row[0])):
            numbers.append(number)
            rows.append(row)
    if 1 < len(rows) <= MAX_FIELDS < len(rows[0]):
        rows = [list(column) for column in zip_longest(*rows, fillvalue="")]
        numbers = [1] * len(rows)
    start = _start_of_body(rows)
    header = rows[start - 1] if start and _is_header(rows[start - 1], rows[-1]) else []
    kept = [n for n in range(start, len(rows)) if rows[n] != header]  # joined files repeat it
    body = [rows[n] for n in kept]
    if any(_DECIMAL_COMMA.fullmatch(f) and len(f) > 3 for row in _sample(body) for f in row):
        body = [list(map(_with_point, row)) for row in body]
    return Lines(header, body, [numbers[n] for n in kept])


def _start_of_body(rows: list[list[str]]) -> int:
    """Find the first row of data.

    Titles and a header are unlike the rows below them. A damaged entry is unlike them too, but it
    still has a state or a fraction in it.
    """
    usual = set(map(_kinds, _sample(rows[min(MAX_TITLES, len(rows) // 2) :])))
    for at, row in enumerate(rows[:MAX_TITLES]):
        is_title = row[0].startswith("#") or _names_columns(row)
        kinds = _kinds(row[:MAX_FIELDS])
        if not is_title and (kinds in usual or "state" in kinds or _has_fraction(row[1:])):
            return at
    return 0


def _kinds(row: list[str]) -> frozenset[str]:
    """Say which kinds of field a row has: states, words or numbers."""
    return frozenset(_kind(field[:MAX_TEXT]) for field in row if field.strip())


def _kind(field: str) -> str:
    tokens = of_text(field)
    if len(tokens) >= CELLS and len(set(tokens[:CELLS])) <= 3:
        return "state"
    return "word" if re.search(r"[^\W\d_eE]", field) else "number"


def _names_columns(row: list[str]) -> bool:
    """Whether the row is a header of numbers, none of them twice, as pandas writes it."""
    names = [name for name in row if name.strip()]
    are_numbers = all(name.strip().isdecimal() for name in names)
    return (
        are_numbers
        and len(set(names)) == len(names)
        and (len(names) >= CELLS or _merely_counts(row))
    )


def _is_header(row: list[str], last: list[str]) -> bool:
    """Whether a row above the body names its columns. Names that only count them say nothing."""
    return 2 * len(row) > len(last) and not _merely_counts(row)


def _merely_counts(row: list[str]) -> bool:
    """Whether the row is 0, 1, 2 and so on, perhaps after a blank for the index."""
    names = row[1:] if row[0] == "" and len(row) != CELLS + 1 else row
    return names == [str(n) for n in range(len(names))]


def _has_fraction(fields: list[str]) -> bool:
    return any("." in field and is_number(field) for field in fields)


def _sample(rows: list[list[str]]) -> list[list[str]]:
    return [row[:MAX_FIELDS] for row in rows[:: len(rows) // 100 + 1]]


def _with_point(field: str) -> str:
    return field.replace(",", ".") if "," in field and _DECIMAL_COMMA.fullmatch(field) else field
