"""`verify_each`: a report on each of many sources, and a row that sums it up."""

import gc
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, Unpack

from qttt.api.verify import Terms, judge, with_ties_apart
from qttt.errors import InputError, TooSlow
from qttt.judge.report import Report
from qttt.judge.screen import feedback_on
from qttt.progress import within
from qttt.sources.code import file_with_function
from qttt.sources.kinds import Opening, Source, distinct_names, options_for
from qttt.sources.open import open_sources

if TYPE_CHECKING:
    import pandas as pd

Result = tuple[str, Report | InputError]  # a source's name, and its report or why it has none

UNSETTLED = "?"  # in place of a verdict, if time ran out
_OF_A_SIDE = ("unbeatable", "wrong", "reached", "missing", "win")
_FIRST_TOP = ("first_top_win", "first_top_draw", "first_top_loss")
COLUMNS = (
    *("source", "passed", "feedback", "perfect"),
    *(f"{side}_{name}" for side in "xo" for name in _OF_A_SIDE),
    *("findings", "layout", "error", "likeliest_bug"),
    *(f"{side}_{name}" for side in "xo" for name in _FIRST_TOP),
    *("unasked", "failure", "unsettled", "first_mistake", "losing_game"),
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

    terms, has_rule = Terms.of(require, side, time_limit), bool(require or side)
    rows = [row_of(*each, has_rule) for each in results_of(sources, terms, opening)]
    rows = [
        {key: None if value is UNSETTLED else value for key, value in row.items()} for row in rows
    ]
    return pd.DataFrame(rows, columns=list(COLUMNS)).convert_dtypes()


def results_of(sources: Sequence[Source], terms: Terms, reading: Opening) -> Iterator[Result]:
    """Yield a report on each source alone as it is finished, or the reason why it has none."""
    reading, terms = with_ties_apart(reading, terms)
    found = [_found(source, reading.get("function")) for source in sources]
    among = [each for each in found if not isinstance(each, InputError)]
    for done, (name, source) in enumerate(zip(distinct_names(sources), found, strict=True)):
        with within(name, done, len(sources)):
            report = source
            if not isinstance(source, InputError):
                report = _alone(source, terms, options_for(source, among, reading))
        yield name, report
        gc.collect()  # readings that were tried and refused hold the file's entries in cycles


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


def row_of(name: str, found: Report | InputError, has_rule: bool) -> dict[str, Any]:
    """None is an empty field."""
    row: dict[str, Any] = {"source": name}
    if isinstance(found, TooSlow):
        row |= dict.fromkeys(("perfect", "x_unbeatable", "o_unbeatable", "passed"), UNSETTLED)
        row |= {"error": str(found), "unsettled": str(found)}
    elif isinstance(found, InputError):
        row |= {"error": str(found), "passed": False}
    else:
        row |= vars(found) | _of_side(found, "x") | _of_side(found, "o")
        row |= {key: UNSETTLED for key in ("perfect", "passed") if row[key] is None}
        row["findings"] = " ".join(dict.fromkeys(finding.code for finding in found.findings))
        row["likeliest_bug"] = found.likeliest_bug
        row["failure"] = next(iter(found.failures.values()), None)
        row["losing_game"] = next(iter(found.losing_games.values()), None)
    row["feedback"] = feedback_on(found) if isinstance(found, Report) else f"Not judged: {found}."
    if not has_rule:
        row["passed"] = None
    return {column: row.get(column) for column in COLUMNS}


def _of_side(report: Report, letter: str) -> dict[str, Any]:
    if (side := getattr(report, letter)) is None:
        was_cut_short = report.unasked > sum(each.unasked for each in (report.x, report.o) if each)
        return {f"{letter}_unbeatable": UNSETTLED} if was_cut_short else {}
    own = vars(side) | {"reached": sum(side.reached.values())}
    own["unbeatable"] = UNSETTLED if side.unbeatable is None else side.unbeatable
    if side.even_ties:
        own |= {f"first_top_{key}": rate for key, rate in vars(side.first_top).items()}
        own["win"] = side.even_ties.win
    return {f"{letter}_{key}": value for key, value in own.items()}
