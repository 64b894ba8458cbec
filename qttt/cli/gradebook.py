"""The three forms of `verify --each`. Each prints a source's row as soon as it can."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from typing import Any

from qttt.api.gradebook import Result, columns, results_of, row_of
from qttt.api.verify import Terms
from qttt.cli.display import echo
from qttt.errors import InputError, printable
from qttt.judge.report import Report
from qttt.sources.kinds import Opening, Source, name_of

VERDICTS = ("perfect", "unbeatable")
NUMBERS = ("wrong", "missing", "X wins", "O wins", "X, first top", "O, first top")


def print_gradebook(sources: Sequence[Source], terms: Terms, form: str, opening: Opening) -> int:
    """Print a row for each source, and return the highest exit code that any one would get."""
    statuses, has_rule = [], terms.rule is not None

    def results() -> Iterator[Result]:
        for name, found in results_of(sources, terms, opening):
            statuses.append(status_of(found))
            yield name, found

    if form in ("json", "csv"):
        (print_json if form == "json" else print_csv)(results(), has_rule)
    else:
        print_table(results(), has_rule, list(map(name_of, sources)), form == "all")
    return max(statuses)


def status_of(found: Report | InputError) -> int:
    if isinstance(found, InputError):
        return 2
    return int(not (found.perfect if found.passed is None else found.passed))


def as_object(found: Report | InputError, has_rule: bool) -> dict[str, Any]:
    """What `--json` prints of one source."""
    if isinstance(found, InputError):
        return {"error": str(found)} | ({"passed": False} if has_rule else {})
    fields = asdict(found) | {"likeliest_bug": found.likeliest_bug}
    return {key: fields[key] for key in fields if has_rule or key not in ("rule", "passed")}


def print_json(results: Iterable[Result], has_rule: bool) -> None:
    done = []
    try:
        for name, found in results:
            done.append({"source": name} | as_object(found, has_rule))
    finally:  # after Ctrl-C too
        echo(json.dumps(done))


def print_csv(results: Iterable[Result], has_rule: bool) -> None:
    _print_line(columns(has_rule))
    for result in results:
        _print_line(map(_field, row_of(*result, has_rule).values()))


def _print_line(fields: Iterable[str]) -> None:
    csv.writer(text := io.StringIO(), lineterminator="\n").writerow(fields)
    echo(text.getvalue(), newline=False)


def _field(value: object) -> str:
    if isinstance(value, str):
        # An apostrophe keeps a spreadsheet from seeing a formula. It may split fields at a ; too.
        return re.sub(r"""(^|;)(?=[\s"]*[-+=@])""", r"\1'", printable(value))
    if isinstance(value, bool):
        return "yes" if value else "no"
    return f"{value:.6f}" if isinstance(value, float) else "" if value is None else str(value)


def print_table(results: Iterable[Result], has_rule: bool, names: list[str], in_full: bool) -> None:
    """A column is as wide as its heading, so that a row need not wait for the others."""
    width = max(len(printable(name)) for name in ["source", *names])
    words = ["source".ljust(width), *(["passed"] if has_rule else []), *VERDICTS]
    form = "  ".join(
        [*(f"{{:<{len(w)}}}" for w in words), *(f"{{:>{len(n)}}}" for n in NUMBERS), "{}"]
    )
    echo(form.format(*words, *NUMBERS, "likeliest bug"))
    details = []
    for name, found in results:
        passed = [_field(isinstance(found, Report) and found.passed)] if has_rule else []
        echo(form.format(printable(name), *passed, *_cells(found)).rstrip())
        if in_full and isinstance(found, Report):
            lines = [*([f"--layout {found.layout}"] if found.layout else []), *found.notes]
            details += [printable(f"  {name}: {line}") for line in lines]
    if details:
        echo("\n".join(["", "Read as:", *details]))


def _cells(found: Report | InputError) -> list[str]:
    if isinstance(found, InputError):
        return ["error", "", *[""] * len(NUMBERS), printable(str(found))]
    sides = {"X": found.x, "O": found.o}
    safe = " ".join(name for name, side in sides.items() if side and side.unbeatable)
    is_unsettled = any(side.is_unsettled for side in sides.values() if side)
    rated = [side if side and not side.is_unsettled else None for side in sides.values()]
    return [
        _perfect(found),
        safe or ("?" if is_unsettled else "no"),
        f"{found.wrong:,}",
        f"{found.missing:,}",
        *(f"{side.even_ties.win:.1%}" if side else "-" for side in rated),
        *(f"{side.first_top.win:.1%}" if side else "-" for side in rated),
        "; ".join(_remarks(found)),
    ]


def _perfect(report: Report) -> str:
    if report.perfect and report.failures:
        return "X only" if report.x else "O only"
    return (
        "?" if report.unasked and not (report.wrong or report.missing) else _field(report.perfect)
    )


def _remarks(report: Report) -> Iterable[str]:
    if report.findings:
        yield report.likeliest_bug or f"none, but {report.findings[0].code}"
    for letter, cause in report.failures.items():
        yield f"fails as {letter.upper()}: {cause}"
    if report.unasked:
        yield f"{report.unasked:,} not asked in time"
    if report.notes and report.layout is None and not (report.failures or report.unasked):
        yield "see its note under --all"
