"""`verify_each`: a report on each of many sources, and a row that sums it up."""

import gc
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, Unpack

from qttt.api.verify import Terms, judge, with_ties_apart
from qttt.errors import InputError, TooSlow
from qttt.judge.report import Report
from qttt.judge.screen import feedback_on, for_a_student
from qttt.progress import within
from qttt.sources.code import file_with_function
from qttt.sources.kinds import Opening, Source, distinct_names, options_for
from qttt.sources.open import open_sources

if TYPE_CHECKING:
    import pandas as pd

Result = tuple[str, Report | InputError]  # a source's name, and its report or why it has none

UNSETTLED = "?"  # in place of a verdict, if time ran out
COLUMNS = (
    "source", "passed", "feedback", "perfect",
    "x_unbeatable", "x_wrong", "x_reached", "x_missing", "x_win",
    "o_unbeatable", "o_wrong", "o_reached", "o_missing", "o_win",
    "findings", "layout", "error", "likeliest_bug",
    "x_first_top_win", "x_first_top_draw", "x_first_top_loss",
    "o_first_top_win", "o_first_top_draw", "o_first_top_loss",
    "unasked", "failure", "unsettled", "first_mistake", "losing_game",
)  # fmt: skip


def verify_each(
    *sources: Source,
    require: str | None = None,
    side: str | None = None,
    time_limit: float | None = None,
    **opening: Unpack[Opening],
) -> "pd.DataFrame":
    """Judge each source on its own. Gives a row for each, and a bad one has its reason there."""
    import pandas as pd

    terms = Terms.of(require, side, time_limit)
    rows = []
    for name, found in results_of(sources, terms, opening):
        row = row_of(name, found, has_rule=terms.rule is not None)
        rows.append({key: None if value is UNSETTLED else value for key, value in row.items()})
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
    """The gradebook's row for one source, by column. None is an empty field."""
    row = _of_report(found) if isinstance(found, Report) else _of_error(found)
    row["source"] = name
    if not has_rule:
        row["passed"] = None
    return {column: row.get(column) for column in COLUMNS}


def _of_error(error: InputError) -> dict[str, Any]:
    row: dict[str, Any] = {"error": str(error), "feedback": for_a_student(f"Not judged: {error}.")}
    if isinstance(error, TooSlow):
        row |= dict.fromkeys(("perfect", "x_unbeatable", "o_unbeatable", "passed"), UNSETTLED)
        row["unsettled"] = str(error)
    else:
        row["passed"] = False
    return row


def _of_report(report: Report) -> dict[str, Any]:
    codes = dict.fromkeys(finding.code for finding in report.findings)
    return {
        "passed": _verdict(report.passed),
        "feedback": feedback_on(report),
        "perfect": _verdict(report.perfect),
        **_of_side(report, "x"),
        **_of_side(report, "o"),
        "findings": " ".join(codes),
        "layout": report.layout,
        "likeliest_bug": report.likeliest_bug,
        "unasked": report.unasked,
        "failure": next(iter(report.failures.values()), None),
        "unsettled": report.unsettled,
        "first_mistake": report.first_mistake,
        "losing_game": next(iter(report.losing_games.values()), None),
    }


def _of_side(report: Report, letter: str) -> dict[str, Any]:
    side = getattr(report, letter)
    if side is None:
        was_cut_short = report.unasked > sum(each.unasked for each in (report.x, report.o) if each)
        return {f"{letter}_unbeatable": UNSETTLED} if was_cut_short else {}
    fields = {
        "unbeatable": _verdict(side.unbeatable),
        "wrong": side.wrong,
        "reached": sum(side.reached.values()),
        "missing": side.missing,
    }
    if side.even_ties:
        fields["win"] = side.even_ties.win
        fields["first_top_win"] = side.first_top.win
        fields["first_top_draw"] = side.first_top.draw
        fields["first_top_loss"] = side.first_top.loss
    return {f"{letter}_{name}": value for name, value in fields.items()}


def _verdict(claim: bool | None) -> bool | str:
    return UNSETTLED if claim is None else claim
