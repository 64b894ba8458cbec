"""`qttt verify`."""

import json
from pathlib import Path
from typing import Any, cast

import click

from qttt.api.verify import Terms, verify_as_one
from qttt.cli.display import current_display, echo
from qttt.cli.gradebook import as_object, print_gradebook, status_of
from qttt.cli.options import (
    PATH,
    SourceType,
    StrictCommand,
    force_option,
    json_option,
    source_options,
)
from qttt.errors import InputError, listed
from qttt.files.safe import is_stdout
from qttt.judge.results import REQUIREMENTS, SIDE_CHOICES
from qttt.judge.screen import screen
from qttt.sources.kinds import Opening, Source, name_of


@click.command(cls=StrictCommand)
@click.argument("sources", nargs=-1, type=SourceType(), metavar="[SOURCE]...")
@click.option("--faults", type=PATH, metavar="FILE", help="Write every wrong position as CSV.")
@click.option("--all", "in_full", is_flag=True, help="Show every finding, count and example.")
@click.option("--each", is_flag=True, help="Judge every source on its own, one row each.")
@click.option("--csv", "as_csv", is_flag=True, help="With --each, print the rows as CSV.")
@click.option(
    "--require", type=click.Choice(REQUIREMENTS), help="What a source must be in order to pass."
)
@click.option(
    "--side", type=click.Choice(SIDE_CHOICES), help="The side that must pass.  [default: both]"
)
@click.option(
    "--time-limit",
    type=float,
    metavar="SECONDS",
    help="How long each FILE.py or run:COMMAND may take over all its answers.",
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
    require: str | None,
    side: str | None,
    time_limit: float | None,
    **options: Any,
) -> None:
    """Prove a table with the exact solver, or show its faults.

    SOURCE is a folder of tables (by default the current one), a network, or a table file, such as
    your own agent's CSV, JSON, pickle or .npy. Several files are judged as one table. SOURCE may
    also be code, which runs with your own rights: FILE.py with --function, or run:COMMAND.

    The exit code is 1 if any position is wrong or missing. With --require, it is 1 if the source
    does not pass.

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
    terms = Terms.of(require, side, time_limit)
    has_rule = terms.rule is not None
    opening = cast(Opening, options)
    if each:
        form = _form(as_json, as_csv, in_full)
        click.get_current_context().exit(print_gradebook(sources or [Path()], terms, form, opening))

    display = current_display()
    display.tells = as_json  # otherwise the account of the reading is part of the result
    try:
        report = verify_as_one(sources, terms, faults, force, opening)
    except InputError as error:
        if as_json:
            name = listed(map(name_of, sources or ["."]))
            echo(json.dumps({"source": name} | as_object(error, has_rule)))
        raise
    finally:
        display.tells = True
    text = json.dumps(as_object(report, has_rule)) if as_json else screen(report, in_full)
    if faults and is_stdout(faults):
        display.tell(text)
    else:
        echo(text)
    click.get_current_context().exit(status_of(report))


def _form(as_json: bool, as_csv: bool, in_full: bool) -> str:
    if as_json:
        return "json"
    if as_csv:
        return "csv"
    return "all" if in_full else "table"
