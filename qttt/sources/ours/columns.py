"""Which column holds what: from a header or, failing that, from the first row of data."""

import re
from dataclasses import dataclass
from itertools import zip_longest

from qttt.checks import named
from qttt.errors import InputError
from qttt.game.board import Board
from qttt.game.state import plain_state
from qttt.words import quoted

_VALUE_NAME = re.compile(r"(?:a|action)[ _]*(\d{1,3})")
_NUMBER = re.compile(r"[-+]?(?:\d+[.,]?\d*|[.,]\d+)(?:e[-+]?\d+)?", re.ASCII)
_DASHES = str.maketrans("\u2212\u2013\u2014\u2010\u2011", "-----")
_WRAPPING = " \t\r\n\u00a0\u202f\u200b\ufeff\x1a\"'\u2018\u2019\u201c\u201d"


@dataclass(frozen=True)
class Columns:
    state: int  # the column of the state
    values: tuple[int, ...]  # the column of each cell
    width: int  # the columns that are accounted for
    names: tuple[str, ...] = ()  # the header

    @property
    def needed(self) -> int:
        return max(self.state, *self.values) + 1

    def spare(self, row: list[str]) -> list[str]:
        """The other columns that have a name, or something in this row."""
        fields = enumerate(zip_longest(self.names, row, fillvalue=""))
        return [
            f"column {name.strip() or column + 1}"
            for column, (name, field) in fields
            if column not in (self.state, *self.values) and not is_blank([name, field])
        ]


def bare(field: str) -> str:
    """A field without its padding, quotes and leading apostrophe, in lower case."""
    return field.strip(_WRAPPING).translate(_DASHES).lower()


def is_blank(row: list[str]) -> bool:
    return not "".join(row).strip(_WRAPPING)


def number_in(field: str) -> float | None:
    text = bare(field)
    return float(text.replace(",", ".")) if _NUMBER.fullmatch(text) else None


def looks_like_value(field: str) -> bool:
    return bare(field) == "-" or number_in(field) is not None


def state_in(field: str, board: Board) -> str:
    """The plain state in a field. Spaces survive the unwrapping, as they may be empty cells."""
    if bare(field).startswith(("#", "err:")):
        raise InputError(
            f"the state is {quoted(field.strip())}: a spreadsheet turned states into formulas, "
            "and they are lost. Write the tables again in the default dialect, which is safe there"
        )
    text = re.sub(r"""^\ufeff?(\s*(=?["'\u2018\u2019]+|=))?|["'\u2018\u2019]+\s*$""", "", field)
    return plain_state(text, board)


def value_columns(row: list[str]) -> list[tuple[int, int]]:
    """The cell and the column of each header field such as `A3` or `Action 3`, by cell."""
    names = (_VALUE_NAME.fullmatch(bare(field)) for field in row)
    return sorted((int(name[1]), column) for column, name in enumerate(names) if name)


def columns_of_header(row: list[str], board: Board) -> Columns | None:
    """None if the row is no header; InputError if it is one that cannot be used."""
    names = [bare(field) for field in row]
    found = value_columns(row)
    if len(found) < 2 and not ("state" in names and sum(map(bool, names)) > 2):
        return None
    cells, columns = [cell for cell, _ in found], tuple(column for _, column in found)
    if cells != list(range(1, board.cells + 1)):
        if len(cells) > 1 and cells == list(range(1, len(cells) + 1)):
            raise InputError(
                f"the header has {len(cells)} cells, and the {board.size} board has "
                f"{board.cells}; name the table's board with {named('board')} and {named('win')}"
            )
        raise InputError(
            f"unknown layout: a header needs State, and A1 to A{board.cells} once each"
        )
    if names.count("state") == 1:
        return Columns(names.index("state"), columns, len(row), tuple(row))
    before = min(columns) - 1
    if "state" not in names and before >= 0 and not names[before]:  # an index with no name
        return Columns(before, columns, len(row), tuple(row))
    raise InputError("unknown layout: the header needs one column named State")


def columns_of_data(row: list[str], board: Board) -> Columns | None:
    """For a file with no header: a state, then a value for each cell. None for a title."""
    complaint = None
    for column, field in enumerate(row):
        if number_in(field) is not None or not field:  # an index, or a margin
            continue
        try:
            state_in(field, board)
        except InputError as error:
            complaint = complaint or error
            continue
        if is_blank(row[column + 1 :]) and "x" not in bare(field):  # a ruled line
            return None
        end = column + 1 + board.cells
        return Columns(column, tuple(range(column + 1, end)), end)
    if sum(map(looks_like_value, row)) >= board.cells:
        raise complaint or InputError("unknown layout: the row has numbers and no state")
    return None
