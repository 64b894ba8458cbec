"""`qttt verify`."""

import csv
import io
import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from qttt.cli.display import aligned, current_display, echo
from qttt.cli.options import PATH, json_option, source_options
from qttt.cli.verdict import describe
from qttt.errors import InputError
from qttt.formats.safe import is_stdout
from qttt.judge.report import Report
from qttt.runs import verify as run
from qttt.words import printable

SIDE_COLUMNS = ("unbeatable", "wrong", "reached", "missing", "win")
COLUMNS = ("source", "perfect", *(f"{s}_{name}" for s in "xo" for name in SIDE_COLUMNS))
COLUMNS += ("findings", "layout", "error")


@click.command()
@click.argument("sources", nargs=-1, type=PATH, metavar="[SOURCE]...")
@click.option("--faults", type=PATH, metavar="FILE", help="Write every wrong position as CSV.")
@click.option("--each", is_flag=True, help="Judge every source on its own, one row each.")
@click.option("--csv", "as_csv", is_flag=True, help="With --each, print the rows as CSV.")
@source_options
@json_option
def verify(
    sources: tuple[Path, ...],
    faults: Path | None,
    each: bool,
    as_csv: bool,
    as_json: bool,
    **reading: Any,
) -> None:
    """Prove a table with the exact solver, or show its faults.

    SOURCE is a folder of tables (by default the current one), a network, or a table file: ours,
    or your own agent's CSV, JSON, pickle or .npy. Several files are judged as one table. Exits
    with 1 if any position is wrong or missing.

    \b
    Example:
      qttt verify
      qttt verify q_table.pkl --faults faults.csv
      qttt verify --each class/*.pkl
    """
    if as_csv and (as_json or not each):
        raise InputError("--csv goes with --each, and not with --json")
    if each and faults:
        raise InputError("--faults is for one table, so it does not go with --each")
    if each:
        sources = sources or (Path(),)
        found = dict(zip(map(str, sources), run.verify_each(sources, **reading), strict=True))
        results = [(str(source), found[str(source)]) for source in sources]
        echo((_as_json if as_json else _as_csv if as_csv else _as_table)(results))
        statuses = (2 if isinstance(r, InputError) else int(not r.perfect) for _, r in results)
        click.get_current_context().exit(max(statuses))
    display = current_display()
    display.tells = as_json  # otherwise the account of the reading is part of the result
    verified = run.verify(sources, faults, **reading)
    text = json.dumps(asdict(verified.report)) if as_json else describe(verified)
    display.tells = True
    (display.tell if faults and is_stdout(faults) else echo)(text)
    click.get_current_context().exit(0 if verified.report.perfect else 1)


Results = list[tuple[str, Report | InputError]]


def _as_json(results: Results) -> str:
    return json.dumps(
        [
            {"source": name}
            | (asdict(found) if isinstance(found, Report) else {"error": str(found)})
            for name, found in results
        ]
    )


def _row(name: str, found: Report | InputError) -> dict[str, Any]:
    row: dict[str, Any] = dict.fromkeys(COLUMNS, "") | {"source": name}
    if isinstance(found, InputError):
        return row | {"error": str(found)}
    for letter, side in (("x", found.x), ("o", found.o)):
        if side:
            counts = (side.wrong, sum(side.reached.values()), side.missing)
            fields = ("yes" if side.unbeatable else "no", *counts, f"{side.even_ties.win:.6f}")
            row |= zip((f"{letter}_{name}" for name in SIDE_COLUMNS), fields, strict=True)
    codes = " ".join(dict.fromkeys(finding.code for finding in found.findings))
    return row | {
        "perfect": "yes" if found.perfect else "no",
        "findings": codes,
        "layout": found.layout,
    }


def _as_csv(results: Results) -> str:
    writer = csv.DictWriter(text := io.StringIO(), COLUMNS, lineterminator="\n")
    writer.writeheader()
    for row in (_row(*result) for result in results):
        writer.writerow(row | {key: _as_text(printable(row[key])) for key in ("source", "error")})
    return text.getvalue().rstrip("\n")


def _as_text(field: str) -> str:
    """An apostrophe keeps a spreadsheet from taking a name for a formula, a number or a date."""
    is_safe = not field or (
        (field[0].isalpha() or field[0] == "/") and ";" not in field and "." in field
    )
    return field if is_safe else "'" + field.replace(";", ";'")


def _as_table(results: Results) -> str:
    rows = [["source", "perfect", "unbeatable", "wrong", "missing", "X wins", "O wins"]]
    remarks = ["findings"]
    for name, found in results:
        row = _row(name, found)
        fields = [""] * 5
        if isinstance(found, Report):
            safe = " ".join(s.upper() for s in "xo" if row[f"{s}_unbeatable"] == "yes") or "no"
            wins = [f"{side.even_ties.win:.1%}" if side else "-" for side in (found.x, found.o)]
            fields = [safe, f"{found.wrong:,}", f"{found.missing:,}", *wins]
        rows.append([printable(name), row["perfect"] or "error", *fields])
        remarks.append(printable(row["error"]) or row["findings"])
    lines = zip(aligned(rows, left=3).split("\n"), remarks, strict=True)
    layouts = [
        f"  {printable(n)}: --layout {r.layout}"
        for n, r in results
        if isinstance(r, Report) and r.layout
    ]
    table = [f"{line}  {remark}".rstrip() for line, remark in lines]
    return "\n".join([*table, *(["", "Read as:", *layouts] if layouts else [])])
