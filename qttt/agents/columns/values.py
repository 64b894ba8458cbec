"""Choose the column, or the set of nine, that holds the values.

Of the columns `visits`, `reward` and `q`, it is `q`. The names decide first. After that, counts are
known by being whole numbers, and rewards by being few.
"""

import re
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from qttt.agents.columns.grid import Column
from qttt.agents.layout import Layout, ambiguous
from qttt.agents.refusals import Unreadable
from qttt.arrays import Floats
from qttt.words import quoted

Group = list[Column]
_VALUE_NAME = re.compile(r"(q|v|.*val(ue)?|score|weight|prob\w*)s?([\W_\d].*)?", re.IGNORECASE)
_SPARE_NAME = re.compile(
    r"(n|r|id|.*(reward|visit|count|index|episode|step|done|alpha|epsilon|time|max|best).*)[\W\d]*",
    re.IGNORECASE,
)
FEW = 5  # distinct numbers: rewards have no more


def are_counts(values: Floats) -> bool:
    saved = values[~np.isnan(values)]
    return bool(((saved >= 0) & (saved == saved.round())).all())


def may_be_values(column: Column) -> bool:
    """Whether a column is mostly numbers and blanks. A few words in it are taken for damage."""
    if column.field.is_key or not column.words:
        return not column.field.is_key
    words = sum(each in column.words for each in column.tokens)
    return bool(2 * words < np.isfinite(column.numbers).sum())


def matrix_of(group: Group) -> Floats:
    """(entries, columns): the numbers, with NaN for blanks. A word among them is refused."""
    for column in group:
        if column.words:
            row, word = next((n, t) for n, t in enumerate(column.tokens) if t in column.words)
            cause = f"{quoted(str(word).lower())} stands where a value should be"
            raise Unreadable(cause, "mend or delete it", row)
    return np.column_stack([column.numbers for column in group])


def narrowed_down(groups: list[Group], *tests: Callable[[Group], bool]) -> list[Group]:
    """Apply each test in turn, keeping the groups that pass it unless none does."""
    for passes in tests:
        groups = (list(filter(passes, groups)) or groups) if len(groups) > 1 else groups
    return groups


def choose_values(groups: list[Group], columns: list[Column], given: Layout) -> Group:
    """Choose among groups of columns. `columns` are all those of the table, for labelling."""
    labels = {id(group): label_of(group[0], columns) for group in groups}
    if given.column is not None:
        if named := [group for group in groups if labels[id(group)] == given.column]:
            return named[0]
        cause = f"it has no values in a column named {quoted(given.column)}"
        raise ambiguous(cause, [replace(given, column=label) for label in labels.values()])
    candidates = narrowed_down(
        groups,
        lambda group: not _SPARE_NAME.fullmatch(group[0].field.name),
        lambda group: bool(_VALUE_NAME.fullmatch(group[0].field.name)),
        lambda group: not all(column.is_whole(0) for column in group),
        lambda group: any(len(column.distinct) > 1 for column in group),
        lambda group: any(len(column.distinct) > FEW for column in group),
    )
    if len(candidates) > 1:
        readings = [replace(given, column=labels[id(group)]) for group in candidates]
        raise ambiguous("which column holds the values cannot be told", readings)
    if any(_is_total(candidates[0], group) for group in groups if group is not candidates[0]):
        cause = "it seems to hold totals and counts, not values"
        raise Unreadable(cause, "divide them, or choose with the layout part column=")
    return candidates[0]


def label_of(column: Column, columns: list[Column]) -> str:
    """Name a column by its field, and by its place in the field if that has several."""
    own = [each for each in columns if each.field is column.field]
    label = column.field.label
    return label if len(own) == 1 else f"{label}.{own.index(column) + 1}"


def _is_total(group: Group, other: Group) -> bool:
    """Whether `group` holds sums of results and `other` the counts that they are sums of."""
    totals, counts = np.nan_to_num(matrix_of(group)), np.nan_to_num(other[0].numbers)
    if len(group) == len(other) and not any(column.words for column in other):
        counts = np.nan_to_num(matrix_of(other))
        are_sums = are_counts(2 * abs(totals)) and abs(totals).max() > FEW
        return bool(are_sums and are_counts(counts) and (abs(totals) <= counts).all())
    return False
