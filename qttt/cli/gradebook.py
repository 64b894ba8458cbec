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
        print_table(results(), has_rule, distinct_names(sources), form == "all")
    return max(statuses)


def status_of(found: Report | InputError) -> int:
    if isinstance(found, InputError):
        return 2
    return int(not (found.passed if found.rule else found.perfect))


def as_object(found: Report | InputError, has_rule: bool) -> dict[str, Any]:
    """What `--json` prints of one source."""
    if isinstance(found, InputError):
        passed = None if isinstance(found, TooSlow) else False
        return {"error": str(found)} | ({"passed": passed} if has_rule else {})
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
    _print_line(COLUMNS)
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
    echo(form.format(*words, *NUMBERS, "remarks"))
    details = []
    for name, found in results:
        row = row_of(name, found, has_rule)
        passed = [_field(row["passed"])] if has_rule else []
        echo(form.format(printable(name), *passed, *_cells(row)).rstrip())
        if in_full and isinstance(found, Report):
            lines = [*([f"--layout {found.layout}"] if found.layout else []), *found.notes]
            details += [printable(f"  {name}: {line}") for line in lines]
    if details:
        echo("\n".join(["", "Read as:", *details]))


def _cells(row: dict[str, Any]) -> list[str]:
    if row["error"]:
        verdicts = [UNSETTLED] * 2 if row["unsettled"] else ["error", ""]
        return [*verdicts, *[""] * len(NUMBERS), printable(row["error"])]
    verdicts = [row[f"{side}_unbeatable"] for side in "xo"]
    safe = " ".join(side.upper() for side in "xo" if row[f"{side}_unbeatable"] is True)
    counts = (sum(row[f"{side}_{key}"] or 0 for side in "xo") for key in ("wrong", "missing"))
    rates = (row[f"{side}_{key}"] for key in ("win", "first_top_win") for side in "xo")
    remarks = [row[key] for key in ("findings", "failure", "unsettled", "first_mistake")]
    return [
        _field(row["perfect"]),
        f"{safe} {UNSETTLED * (UNSETTLED in verdicts)}".strip() or "no",
        *(f"{count:,}" for count in counts),
        *("-" if rate is None else f"{rate:.1%}" for rate in rates),
        printable("; ".join(filter(None, remarks))),
    ]
