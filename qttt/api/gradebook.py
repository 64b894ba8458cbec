"""`verify_each`: a report on each of many sources, and a row that sums it up."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, Unpack

from qttt.api.verify import Terms, judge
from qttt.errors import InputError
from qttt.judge.report import Report
from qttt.judge.results import SideReport
from qttt.progress import within
from qttt.sources.code import file_with_function
from qttt.sources.kinds import Opening, Source, name_of, options_for
from qttt.sources.open import open_sources

if TYPE_CHECKING:
    import pandas as pd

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


def verify_each(
    *sources: Source,
    require: str | None = None,
    side: str | None = None,
    time_limit: float | None = None,
    **opening: Unpack[Opening],
) -> "pd.DataFrame":
    """Judge each source on its own. Gives a row for each, and a bad one has its reason there."""
    import pandas as pd

    terms, has_rule = Terms.of(require, side, time_limit), require is not None
    rows = [row_of(*each, has_rule) for each in results_of(sources, terms, opening)]
    return pd.DataFrame(rows, columns=list(columns(has_rule))).convert_dtypes()


def results_of(sources: Sequence[Source], terms: Terms, reading: Opening) -> Iterator[Result]:
    """Yield a report on each source alone as it is finished, or the reason why it has none."""
    found = [_found(source, reading.get("function")) for source in sources]
    among = [each for each in found if not isinstance(each, InputError)]
    for done, (given, source) in enumerate(zip(sources, found, strict=True)):
        with within(name_of(given), done, len(sources)):
            is_refused = isinstance(source, InputError)
            report = (
                source if is_refused else _alone(source, terms, options_for(source, among, reading))
            )
        yield name_of(given), report


def _found(source: Source, function: str | None) -> Source | InputError:
    try:
        return file_with_function(source, function)
    except InputError as error:
        return error


def _alone(source: Source, terms: Terms, reading: Opening) -> Report | InputError:
    try:
        return judge(open_sources([source], **reading), terms, None)
    except InputError as error:
        return error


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
