"""`qttt verify`."""

import csv
import io
import json
import re
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from qttt.cli.display import aligned, current_display, echo
from qttt.cli.options import PATH, json_option, source_options
from qttt.cli.sources import SourceType
from qttt.errors import InputError
from qttt.formats.safe import is_stdout
from qttt.judge.report import Report
from qttt.judge.screen import screen
from qttt.runs import verify as run
from qttt.runs.marks import COLUMNS, Results, row_of
from qttt.sources.kinds import Source
from qttt.words import printable


@click.command()
@click.argument("sources", nargs=-1, type=SourceType(), metavar="[SOURCE]...")
@click.option("--faults", type=PATH, metavar="FILE", help="Write every wrong position as CSV.")
@click.option("--all", "in_full", is_flag=True, help="Every finding, count and example.")
@click.option("--each", is_flag=True, help="Judge every source on its own, one row each.")
@click.option("--csv", "as_csv", is_flag=True, help="With --each, print the rows as CSV.")
@source_options
@json_option
def verify(
    sources: tuple[Source, ...],
    faults: Path | None,
    in_full: bool,
    each: bool,
    as_csv: bool,
    as_json: bool,
    **reading: Any,
) -> None:
    """Prove a table with the exact solver, or show its faults.

    SOURCE is a folder of tables (by default the current one), a network, or a table file: ours,
    or your own agent's CSV, JSON, pickle or .npy. Several files are judged as one table. It may
    also be code, which runs with your own rights: FILE.py with --function, or run:COMMAND. Exits
    with 1 if any position is wrong or missing.

    \b
    Example:
      qttt verify
      qttt verify q_table.pkl --faults faults.csv
      qttt verify agent.py --function choose
      qttt verify "run:./bot --hard"
      qttt verify --each class/*.pkl
    """
    if as_csv and (as_json or not each):
        raise InputError("--csv goes with --each, and not with --json")
    if each and faults:
        raise InputError("--faults is for one table, so it does not go with --each")
    if each:
        results = run.verify_each(sources or [Path()], **reading)
        echo((_as_json if as_json else _as_csv if as_csv else _as_table)(results))
        statuses = (2 if isinstance(r, InputError) else int(not r.perfect) for _, r in results)
        click.get_current_context().exit(max(statuses))
    display = current_display()
    display.tells = as_json  # otherwise the account of the reading is part of the result
    report = run.verify(sources, faults, **reading)
    text = json.dumps(asdict(report)) if as_json else screen(report, in_full)
    display.tells = True
    (display.tell if faults and is_stdout(faults) else echo)(text)
    click.get_current_context().exit(0 if report.perfect else 1)


def _as_json(results: Results) -> str:
    return json.dumps(
        [
            {"source": name}
            | (asdict(found) if isinstance(found, Report) else {"error": str(found)})
            for name, found in results
        ]
    )


def _as_csv(results: Results) -> str:
    writer = csv.writer(text := io.StringIO(), lineterminator="\n")
    writer.writerow(COLUMNS)
    writer.writerows(map(_field, row_of(*result).values()) for result in results)
    return text.getvalue().rstrip("\n")


def _field(value: object) -> str:
    if isinstance(value, str):
        # An apostrophe keeps a spreadsheet from seeing a formula. It may split fields at a ; too.
        return re.sub(r"""(^|;)(?=[\s"]*[-+=@])""", r"\1'", printable(value))
    if isinstance(value, bool):
        return "yes" if value else "no"
    return f"{value:.6f}" if isinstance(value, float) else "" if value is None else str(value)


def _as_table(results: Results) -> str:
    rows = [
        [
            "source",
            "perfect",
            "unbeatable",
            "wrong",
            "missing",
            "X wins",
            "O wins",
            "X, first top",
            "O, first top",
        ]
    ]
    remarks, layouts = ["likeliest bug"], []
    for name, found in results:
        if isinstance(found, InputError):
            rows.append([printable(name), "error", *[""] * 7])
            remarks.append(printable(str(found)))
            continue
        rows.append([printable(name), _field(found.perfect), *_counts_and_wins(found)])
        remarks.append(
            found.likeliest_bug or "".join(f"none, but {f.code}" for f in found.findings[:1])
        )
        layouts += [f"  {printable(name)}: --layout {found.layout}"] if found.layout else []
    lines = zip(aligned(rows, left=3).split("\n"), remarks, strict=True)
    table = [f"{line}  {remark}".rstrip() for line, remark in lines]
    return "\n".join([*table, *(["", "Read as:", *layouts] if layouts else [])])


def _counts_and_wins(report: Report) -> list[str]:
    sides = {"X": report.x, "O": report.o}
    safe = " ".join(name for name, side in sides.items() if side and side.unbeatable)
    evenly = [f"{side.even_ties.win:.1%}" if side else "-" for side in sides.values()]
    first = [f"{side.first_top.win:.1%}" if side else "-" for side in sides.values()]
    return [safe or "no", f"{report.wrong:,}", f"{report.missing:,}", *evenly, *first]
