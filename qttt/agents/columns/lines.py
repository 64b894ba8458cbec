"""Tell apart the titles, the header and the body of rows of text.

>>> rows = [["My agent"], ["state", "move", "q"], ["X--------", "4", "0.5"]]
>>> lines_of(Sheet("q.csv", enumerate(rows, 1)))
Lines(header=['state', 'move', 'q'], body=[['X--------', '4', '0.5']], numbers=[3], skipped=[1])
"""

import re
from dataclasses import dataclass
from itertools import zip_longest

from qttt.agents.columns.tokens import CELLS, MAX_TEXT, is_number, of_text
from qttt.agents.refusals import MAX_ENTRIES, MAX_ITEMS, require_at_most
from qttt.files.sheets import SEPARATOR_LINE, Fields, Sheet

MAX_TITLES = 6  # lines above the body, the header among them
MAX_FIELDS = 64  # in a row: more, and the table has a column for each state
_DECIMAL_COMMA = re.compile(r"-?\d+,\d+(e[-+]?\d+)?", re.IGNORECASE)
_RULE = re.compile(r"[|\s]*(:?-{3,}:?[|\s]+)+(:?-{3,}:?)?")  # under the header of a Markdown table


@dataclass(frozen=True)
class Lines:
    header: Fields  # empty if there is none, or if it only counts the columns
    body: list[Fields]
    numbers: list[int]  # the line of each row of the body
    skipped: list[int]  # the lines that are neither: titles, and repeats of the header


def lines_of(sheet: Sheet) -> Lines:
    numbers, rows = _rows_with_content(sheet)
    start = _start_of_body(rows)
    above = [n for n in range(start) if not _RULE.fullmatch("|".join(rows[n]))]
    header = rows[above.pop()] if above and _is_header(rows[above[-1]], rows[-1]) else []
    repeats = [n for n in range(start, len(rows)) if rows[n] == header]  # as in joined files
    kept = [n for n in range(start, len(rows)) if rows[n] != header]
    header, body = _split_at_spaces(header, [rows[n] for n in kept])
    if any(_DECIMAL_COMMA.fullmatch(f) and len(f) > 3 for row in _sample(body) for f in row):
        body = [list(map(_with_point, row)) for row in body]
    return Lines(
        header=[] if _merely_counts(header) else header,
        body=body,
        numbers=[numbers[n] for n in kept],
        skipped=[numbers[n] for n in above + repeats],
    )


def _rows_with_content(sheet: Sheet) -> tuple[list[int], list[Fields]]:
    """Return the line numbers and the rows. A table with a column for each state is turned."""
    numbers, rows, items = [], [], 0
    for number, row in sheet.rows:
        require_at_most(MAX_ENTRIES, number, "lines")
        require_at_most(MAX_ITEMS, items := items + len(row), "items")
        if "".join(row).strip() and not (number == 1 and SEPARATOR_LINE.match(row[0])):
            numbers.append(number)
            rows.append(row)
    if 1 < len(rows) <= MAX_FIELDS < len(rows[0]):
        rows = [list(column) for column in zip_longest(*rows, fillvalue="")]
        numbers = [1] * len(rows)
    return numbers, rows


def _start_of_body(rows: list[Fields]) -> int:
    """Find the first row of data, damaged or not. Titles and a header are unlike the last rows."""
    body = _sample(rows[min(MAX_TITLES, len(rows) - 1) :])
    usual_kinds, usual_widths = {frozenset(_kinds(row)) for row in body}, set(map(_width, body))
    for at, row in enumerate(rows[:MAX_TITLES]):
        if row[0].startswith("#") or _names_columns(row) or _RULE.fullmatch("|".join(row)):
            continue
        kinds = _kinds(row[:MAX_FIELDS])
        is_damaged_entry = _has_fraction(row[1:]) or (
            "number" in kinds and _width(row) in usual_widths
        )
        if frozenset(kinds) in usual_kinds or "state" in kinds or is_damaged_entry:
            return at
    return 0


def _width(row: Fields) -> int:
    return len(_kinds(row[:MAX_FIELDS]))


def _kinds(row: Fields) -> list[str]:
    """Say of each field that is not blank whether it is a state, a word or a number."""
    return [_kind(field[:MAX_TEXT]) for field in row if field.strip() or field == " " * CELLS]


def _kind(field: str) -> str:
    tokens = of_text(field)
    runs = (tokens[start : start + CELLS] for start in (0, 1))  # an index may come first
    if any(len(run) == CELLS and len(set(run)) <= 3 for run in runs):
        return "state"
    return "number" if not re.search(r"[^\W\d_eE]", field) and re.search(r"\d", field) else "word"


def _names_columns(row: Fields) -> bool:
    """Whether the row is a header that numbers its columns, as pandas does."""
    names = " ".join(row).replace("|", " ").split()
    numbers = [name for name in names if name.isdecimal() and len(name) <= 2]
    words = [name for name in names if name not in numbers]
    if not numbers or "state" in _kinds(row[:MAX_FIELDS]) or not all(map(_is_word, words)):
        return False
    count_from_0 = names[len(words) :] == [str(n) for n in range(len(numbers))]
    return len(set(numbers)) == len(numbers) and (len(numbers) >= CELLS or count_from_0)


def _is_word(name: str) -> bool:
    return name.isidentifier() and not set(name.lower()) <= set("xo_0123456789")


def _is_header(row: Fields, last: Fields) -> bool:
    """Whether a row just above the body is wide enough to name its columns."""
    if len(row) == len(last) == 1:  # then spaces part the columns, if anything does
        return len(of_text(row[0][:MAX_TEXT])) > 1
    return 2 * sum(bool(name.strip()) for name in row) > len(last) or _names_columns(row)


def _split_at_spaces(header: Fields, body: list[Fields]) -> tuple[Fields, list[Fields]]:
    """Split lines under nine names at their spaces, as `DataFrame.to_string` prints them."""
    names = header[0].split() if len(header) == 1 else []
    if len(names) < CELLS or any(len(row) > 1 for row in body):
        return header, body
    rows = [row[0].rsplit(maxsplit=CELLS) for row in body]
    return ["", *names[-CELLS:]], rows


def _merely_counts(row: Fields) -> bool:
    """Whether the row is 0, 1, 2 and so on, perhaps after a blank for the index."""
    names = row[1:] if row[:1] == [""] and len(row) != CELLS + 1 else row
    return names == [str(n) for n in range(len(names))]


def _has_fraction(fields: Fields) -> bool:
    return any("." in field and is_number(field) for field in fields)


def _sample(rows: list[Fields]) -> list[Fields]:
    return [row[:MAX_FIELDS] for row in rows[:: len(rows) // 100 + 1]]


def _with_point(field: str) -> str:
    return field.replace(",", ".") if "," in field and _DECIMAL_COMMA.fullmatch(field) else field
