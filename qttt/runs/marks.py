"""The sheet of `verify --each`: a row for each source."""

from typing import Any

from qttt.errors import InputError
from qttt.judge.report import Report
from qttt.judge.results import SideReport

Result = tuple[str, Report | InputError]  # a source's name, and its report or why it has none

_OF_A_SIDE = ("unbeatable", "wrong", "reached", "missing", "win")
_FIRST_TOP = ("first_top_win", "first_top_draw", "first_top_loss")
COLUMNS = (
    *("source", "perfect"),
    *(f"{side}_{name}" for side in "xo" for name in _OF_A_SIDE),
    *("findings", "layout", "error", "likeliest_bug"),
    *(f"{side}_{name}" for side in "xo" for name in _FIRST_TOP),
    *("unasked", "failure"),
)


def columns(has_rule: bool) -> tuple[str, ...]:
    return (*COLUMNS, "passed") if has_rule else COLUMNS


def row_of(name: str, found: Report | InputError, has_rule: bool) -> dict[str, Any]:
    """None is an empty field."""
    row: dict[str, Any] = dict.fromkeys(COLUMNS) | {"source": name}
    if has_rule:
        row["passed"] = isinstance(found, Report) and found.passed
    if isinstance(found, InputError):
        return row | {"error": str(found)}
    for letter, side in (("x", found.x), ("o", found.o)):
        row |= {f"{letter}_{key}": value for key, value in (_of_side(side) if side else {}).items()}
    return row | {
        "perfect": found.perfect,
        "findings": " ".join(dict.fromkeys(finding.code for finding in found.findings)),
        "layout": found.layout,
        "likeliest_bug": found.likeliest_bug,
        "unasked": found.unasked,
        "failure": next(iter(found.failures.values()), None),
    }


def _of_side(side: SideReport) -> dict[str, Any]:
    return {
        "unbeatable": None if side.is_unsettled else side.unbeatable,
        "wrong": side.wrong,
        "reached": sum(side.reached.values()),
        "missing": side.missing,
        "win": side.even_ties.win,
        **{f"first_top_{result}": rate for result, rate in vars(side.first_top).items()},
    }
