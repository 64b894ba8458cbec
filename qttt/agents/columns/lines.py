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
from qttt.files.text import number_pattern

MAX_TITLES = 6  # lines above the body, the header among them
MAX_FIELDS = 64  # in a row: more, and the table has a column for each state
_WITH_A_COMMA = re.compile(number_pattern(","), re.IGNORECASE)
_RULE = re.compile(  # the line under the header of a Markdown table
    r"""
    [|\s]*
    ( :? -{3,} :? [|\s]+ )+    # dashes under each column, perhaps with colons to align it
    ( :? -{3,} :? )?
    """,
    re.VERBOSE,
)
_LETTER = re.compile(r"[^\W\d_eE]")  # other than the e of an exponent


@dataclass(frozen=True)
class Lines:
    header: Fields  # empty if there is none, or if it only counts the columns
    body: list[Fields]
    numbers: list[int]  # the line of each row of the body
    skipped: list[int]  # the lines that are neither: titles, and repeats of the header


def lines_of(sheet: Sheet) -> Lines:
    """Read a sheet whole, and sort its rows into the header, the body and the rest."""
    numbers, rows = _rows_with_content(sheet)
    start = _start_of_body(rows)
    titles = [index for index in range(start) if not _is_rule(rows[index])]
    header = []
    if titles and _is_header(rows[titles[-1]], rows[-1]):
        header = rows[titles.pop()]

    below = range(start, len(rows))
    repeats = [index for index in below if rows[index] == header]  # as in joined files
    kept = [index for index in below if rows[index] != header]
    header, body = _split_at_spaces(header, [rows[index] for index in kept])
    if _has_decimal_commas(body):
        body = [[_with_point(field) for field in row] for row in body]
    return Lines(
        header=[] if _merely_counts(header) else header,
        body=body,
        numbers=[numbers[index] for index in kept],
        skipped=[numbers[index] for index in titles + repeats],
    )


def _is_rule(row: Fields) -> bool:
    return bool(_RULE.fullmatch("|".join(row)))


def _has_decimal_commas(body: list[Fields]) -> bool:
    """Whether any field is like 0,25. One like 1,2 does not count, as it may be a move."""
    fields = (field for row in _sample(body) for field in row)
    return any(len(field) > len("1,2") and _has_decimal_comma(field) for field in fields)


def _rows_with_content(sheet: Sheet) -> tuple[list[int], list[Fields]]:
    """Return the line numbers and the rows. A table with a column for each state is turned."""
    numbers = []
    rows = []
    items = 0
    for number, row in sheet.rows:
        require_at_most(MAX_ENTRIES, number, "lines")
        items += len(row)
        require_at_most(MAX_ITEMS, items, "items")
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
    usual_kinds = {frozenset(_kinds(row)) for row in body}
    usual_widths = {_width(row) for row in body}
    for at, row in enumerate(rows[:MAX_TITLES]):
        if row[0].startswith("#") or _names_columns(row) or _is_rule(row):
            continue
        kinds = _kinds(row[:MAX_FIELDS])
        is_as_wide = "number" in kinds and _width(row) in usual_widths
        is_damaged_entry = is_as_wide or _has_fraction(row[1:])
        # An entry with no values has only its state, which may be a number, and blank fields.
        has_only_a_state = kinds == ["number"] and row[0].isdecimal() and len(row) == len(rows[-1])
        if frozenset(kinds) in usual_kinds or "state" in kinds:
            return at
        if is_damaged_entry or has_only_a_state:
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
    has_digits = any(character.isdecimal() for character in field)
    return "number" if has_digits and not _LETTER.search(field) else "word"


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
    names = [name for name in row if name.strip()]
    return len(names) > len(last) / 2 or _names_columns(row)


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
    return field.replace(",", ".") if _has_decimal_comma(field) else field


def _has_decimal_comma(field: str) -> bool:
    """Whether it is a number such as -0,25."""
    return "," in field.strip(",") and bool(_WITH_A_COMMA.fullmatch(field))
