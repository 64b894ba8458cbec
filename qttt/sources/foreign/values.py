"""Which of several columns, or sets of nine, hold the values: not rewards, visits or an index."""

import re
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from qttt.arrays import Bools, Floats
from qttt.sources.foreign.columns import Column
from qttt.sources.foreign.layout import Layout, undecided
from qttt.sources.foreign.refusals import Unreadable
from qttt.words import quoted

Group = list[Column]
_VALUE_NAME = re.compile(r"(q|v|.*val(ue)?|score|weight|prob\w*)s?([\W_\d].*)?", re.IGNORECASE)
_SPARE_NAME = re.compile(
    r"(n|r|id|.*(reward|visit|count|index|episode|step|done|alpha|epsilon|time|max|best).*)[\W\d]*",
    re.IGNORECASE,
)
FEW = 5  # distinct numbers: rewards have no more
# A table has a starting value if this share of it, and this many entries, have one value.
START_SHARE, START_COUNT = 0.3, 20


def learned(values: Floats) -> Bools:
    """The values that differ from the one that the table seems to have started with."""
    return np.asarray(np.isfinite(values) & (values != start_of(values)))


def start_of(values: Floats) -> float:
    distinct, counts = np.unique(values[np.isfinite(values)], return_counts=True)
    is_common = counts.max(initial=0) > max(START_COUNT, START_SHARE * counts.sum())
    is_policy = distinct.tolist() == [1]  # a 1 for each move to play
    return float(distinct[counts.argmax()]) if is_common and not is_policy else 0.0


def are_counts(values: Floats) -> bool:
    saved = values[~np.isnan(values)]
    return bool(((saved >= 0) & (saved == saved.round())).all())


def may_be_values(column: Column) -> bool:
    """It is mostly numbers and blanks. The odd word in it is damage."""
    if column.field.is_key or not column.words:
        return not column.field.is_key
    words = sum(each in column.words for each in column.tokens)
    return bool(2 * words < np.isfinite(column.numbers).sum())


def matrix_of(group: Group) -> Floats:
    """(entries, columns): NaN where there is no value."""
    for column in group:
        if column.words:
            row, word = next((n, t) for n, t in enumerate(column.tokens) if t in column.words)
            cause = f"{quoted(str(word).lower())} stands where a value should be"
            raise Unreadable(cause, "mend or delete it", row)
    return np.column_stack([column.numbers for column in group])


def narrowed(groups: list[Group], *tests: Callable[[Group], bool]) -> list[Group]:
    """Those that pass each test in turn, where any do."""
    for passes in tests:
        groups = (list(filter(passes, groups)) or groups) if len(groups) > 1 else groups
    return groups


def the_values(groups: list[Group], columns: list[Column], given: Layout) -> Group:
    """`columns` are all those of the table."""
    labels = {id(group): label_of(group[0], columns) for group in groups}
    if given.column is not None:
        if named := [group for group in groups if labels[id(group)] == given.column]:
            return named[0]
        cause = f"it has no values in a column named {quoted(given.column)}"
        raise undecided(cause, [replace(given, column=label) for label in labels.values()])
    found = narrowed(
        groups,
        lambda group: not _SPARE_NAME.fullmatch(group[0].field.name),
        lambda group: bool(_VALUE_NAME.fullmatch(group[0].field.name)),
        lambda group: not all(column.is_whole(0) for column in group),
        lambda group: any(len(column.distinct) > 1 for column in group),
        lambda group: any(len(column.distinct) > FEW for column in group),
    )
    if len(found) > 1:
        readings = [replace(given, column=labels[id(group)]) for group in found]
        raise undecided("which column holds the values cannot be told", readings)
    if any(_is_total(found[0], group) for group in groups if group is not found[0]):
        cause = "it seems to hold totals and counts, not values"
        raise Unreadable(cause, "divide them, or choose with the layout part column=")
    return found[0]


def label_of(column: Column, columns: list[Column]) -> str:
    """Its field's name or place, and its own place in a field that has several."""
    own = [each for each in columns if each.field is column.field]
    label = column.field.label
    return label if len(own) == 1 else f"{label}.{own.index(column) + 1}"


def _is_total(group: Group, other: Group) -> bool:
    """A sum of results of 1, 0.5, 0 or -1, which is never more than their count."""
    totals, counts = np.nan_to_num(matrix_of(group)), np.nan_to_num(other[0].numbers)
    if len(group) == len(other) and not any(column.words for column in other):
        counts = np.nan_to_num(matrix_of(other))
        are_sums = are_counts(2 * abs(totals)) and abs(totals).max() > FEW
        return bool(are_sums and are_counts(counts) and (abs(totals) <= counts).all())
    return False
