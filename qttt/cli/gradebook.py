"""The three forms of `verify --each`. Each prints a source's row as soon as it can."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from typing import Any

from qttt.api.gradebook import COLUMNS, UNSETTLED, Result, results_of, row_of
from qttt.api.verify import Terms
from qttt.cli.display import echo
from qttt.errors import InputError, TooSlow, printable
from qttt.judge.report import Report
from qttt.sources.kinds import Opening, Source, distinct_names

VERDICTS = ("perfect", "unbeatable")
NUMBERS = ("wrong", "missing", "X wins", "O wins", "X, first top", "O, first top")
_FORMULA_START = re.compile(
    r"""
    (^ | ;)                 # where a field starts; some spreadsheets split at semicolons
    (?= [\s"]* [-+=@] )     # and what follows would be taken for a formula
    """,
    re.VERBOSE,
)


def print_gradebook(sources: Sequence[Source], terms: Terms, form: str, opening: Opening) -> int:
    """Print a row for each source, and return the highest exit code that any one would get."""
    has_rule = terms.rule is not None
    statuses = []

    def results() -> Iterator[Result]:
        for name, found in results_of(sources, terms, opening):
            statuses.append(status_of(found))
            yield name, found

    if form == "json":
        print_json(results(), has_rule)
    elif form == "csv":
        print_csv(results(), has_rule)
    else:
        print_table(results(), has_rule, distinct_names(sources), form == "all")
    return max(statuses)


def status_of(found: Report | InputError) -> int:
    """The exit code for one source."""
    if isinstance(found, InputError):
        return 2
    is_good = found.passed if found.rule else found.perfect
    return 0 if is_good else 1


def as_object(found: Report | InputError, has_rule: bool) -> dict[str, Any]:
    """What `--json` prints of one source."""
    if isinstance(found, InputError):
        fields = {"error": str(found), "passed": None if isinstance(found, TooSlow) else False}
    else:
        fields = asdict(found) | {"likeliest_bug": found.likeliest_bug}
    if not has_rule:
        fields.pop("rule", None)
        fields.pop("passed")
    return fields


def print_json(results: Iterable[Result], has_rule: bool) -> None:
    done = []
    try:
        for name, found in results:
            done.append({"source": name} | as_object(found, has_rule))
    finally:  # after Ctrl-C too
        echo(json.dumps(done))


def print_csv(results: Iterable[Result], has_rule: bool) -> None:
    _print_line(COLUMNS)
    for name, found in results:
        row = row_of(name, found, has_rule)
        _print_line([_field(value) for value in row.values()])


def _print_line(fields: Iterable[str]) -> None:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerow(fields)
    echo(text.getvalue().encode(), newline=False)  # a CSV is UTF-8, whatever the terminal is


def _field(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, str):
        return _FORMULA_START.sub(r"\1'", printable(value))  # an apostrophe keeps it text
    if isinstance(value, bool):
        return "yes" if value else "no"
    return f"{value:.6f}" if isinstance(value, float) else str(value)


def print_table(results: Iterable[Result], has_rule: bool, names: list[str], in_full: bool) -> None:
    """Print a table. A column is as wide as its heading, so a row need not wait for the others."""
    width = max(len(printable(name)) for name in ["source", *names])
    passed = ["passed"] if has_rule else []
    headings = ["source".ljust(width), *passed, *VERDICTS, *NUMBERS, "remarks"]
    echo("  ".join(headings))

    details = []
    for name, found in results:
        row = row_of(name, found, has_rule)
        passed = [_field(row["passed"])] if has_rule else []
        echo(_under(headings, [printable(name), *passed, *_cells(row)]))
        if in_full and isinstance(found, Report):
            layout = [f"--layout {found.layout}"] if found.layout else []
            details += [printable(f"  {name}: {line}") for line in layout + found.notes]
    if details:
        echo("\n".join(["", "Read as:", *details]))


def _under(headings: list[str], fields: list[str]) -> str:
    """A line of the table. Numbers are flush right under their headings, and words flush left."""
    padded = []
    for heading, field in zip(headings, fields, strict=True):
        pad = field.rjust if heading in NUMBERS else field.ljust
        padded.append(pad(len(heading)))
    return "  ".join(padded).rstrip()


def _cells(row: dict[str, Any]) -> list[str]:
    """The fields of a row under VERDICTS, NUMBERS and the remarks."""
    if row["error"]:
        verdicts = [UNSETTLED, UNSETTLED] if row["unsettled"] else ["error", ""]
        blanks = [""] * len(NUMBERS)
        return [*verdicts, *blanks, printable(row["error"])]

    unbeatable = [side.upper() for side in "xo" if row[f"{side}_unbeatable"] is True]
    if UNSETTLED in (row["x_unbeatable"], row["o_unbeatable"]):
        unbeatable.append(UNSETTLED)
    cells = [_field(row["perfect"]), " ".join(unbeatable) or "no"]
    for key in ("wrong", "missing"):
        count = (row[f"x_{key}"] or 0) + (row[f"o_{key}"] or 0)
        cells.append(f"{count:,}")
    for key in ("x_win", "o_win", "x_first_top_win", "o_first_top_win"):
        cells.append("-" if row[key] is None else f"{row[key]:.1%}")
    remarks = [
        row[key] for key in ("findings", "failure", "unsettled", "first_mistake") if row[key]
    ]
    return [*cells, printable("; ".join(remarks))]
