"""`qttt verify`."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import click

from qttt.cli import gradebook
from qttt.cli.display import current_display, echo
from qttt.cli.options import PATH, Command, force_option, json_option, source_options
from qttt.cli.sources import SourceType
from qttt.errors import InputError
from qttt.files.safe import is_stdout
from qttt.judge.passing import REQUIREMENTS, SIDE_CHOICES
from qttt.judge.report import Report
from qttt.judge.screen import screen
from qttt.runs import verify as run
from qttt.runs.marks import Result
from qttt.sources.kinds import Source, name_of
from qttt.words import listed


@click.command(cls=Command)
@click.argument("sources", nargs=-1, type=SourceType(), metavar="[SOURCE]...")
@click.option("--faults", type=PATH, metavar="FILE", help="Write every wrong position as CSV.")
@click.option("--all", "in_full", is_flag=True, help="Every finding, count and example.")
@click.option("--each", is_flag=True, help="Judge every source on its own, one row each.")
@click.option("--csv", "as_csv", is_flag=True, help="With --each, print the rows as CSV.")
@click.option("--require", type=click.Choice(REQUIREMENTS), help="What it takes to pass.")
@click.option("--side", type=click.Choice(SIDE_CHOICES), help="For --require.  [default: both]")
@click.option(
    "--time-limit", type=float, metavar="SECONDS", help="For each FILE.py or run:COMMAND in all."
)
@source_options
@force_option
@json_option
def verify(
    sources: tuple[Source, ...],
    faults: Path | None,
    in_full: bool,
    each: bool,
    as_csv: bool,
    as_json: bool,
    force: bool,
    **options: Any,
) -> None:
    """Prove a table with the exact solver, or show its faults.

    SOURCE is a folder of tables (by default the current one), a network, or a table file: ours,
    or your own agent's CSV, JSON, pickle or .npy. Several files are judged as one table. It may
    also be code, which runs with your own rights: FILE.py with --function, or run:COMMAND. Exits
    with 1 if any position is wrong or missing, or with --require if it does not pass.

    \b
    Example:
      qttt verify
      qttt verify q_table.pkl --faults faults.csv
      qttt verify agent.py --function choose
      qttt verify "run:./bot --hard"
      qttt verify --each class/* --function choose --require unbeatable
    """
    if as_csv and (as_json or not each):
        raise InputError("--csv goes with --each, and not with --json")
    if each and faults:
        raise InputError("--faults is for one table, so it does not go with --each")
    terms = run.Terms.of(*map(options.pop, ("require", "side", "time_limit")))
    if each:
        form = "json" if as_json else "csv" if as_csv else "all" if in_full else "table"
        status = _judge_each(sources or [Path()], terms, form, options)
    else:
        report = _judge_one(sources, terms, faults, as_json, options | {"force": force})
        if as_json:
            text = json.dumps(gradebook.as_object(report, terms.rule is not None))
        else:
            text = screen(report, in_full)
        (current_display().tell if faults and is_stdout(faults) else echo)(text)
        status = _status_of(report)
    click.get_current_context().exit(status)


def _judge_one(
    sources: Sequence[Source],
    terms: run.Terms,
    faults: Path | None,
    as_json: bool,
    reading: dict[str, Any],
) -> Report:
    display = current_display()
    display.tells = as_json  # otherwise the account of the reading is part of the result
    try:
        return run.verify(sources, terms, faults, **reading)
    except InputError as error:
        if as_json:
            name = listed(map(name_of, sources or ["."]))
            echo(json.dumps({"source": name} | gradebook.as_object(error, terms.rule is not None)))
        raise
    finally:
        display.tells = True


def _judge_each(
    sources: Sequence[Source], terms: run.Terms, form: str, reading: dict[str, Any]
) -> int:
    """Print a row for each source, and return the highest exit code that any one would get."""
    statuses, has_rule = [], terms.rule is not None

    def results() -> Iterator[Result]:
        for name, found in run.verify_each(sources, terms, **reading):
            statuses.append(_status_of(found))
            yield name, found

    if form == "json":
        gradebook.print_json(results(), has_rule)
    elif form == "csv":
        gradebook.print_csv(results(), has_rule)
    else:
        gradebook.print_table(results(), has_rule, list(map(name_of, sources)), form == "all")
    return max(statuses)


def _status_of(found: Report | InputError) -> int:
    if isinstance(found, InputError):
        return 2
    return int(not (found.perfect if found.passed is None else found.passed))
