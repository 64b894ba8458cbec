"""`qttt replay`."""

import json
from dataclasses import asdict
from pathlib import Path

import click

from qttt.cli.display import echo
from qttt.cli.options import PATH, StrictCommand, json_option


@click.command(cls=StrictCommand)
@click.argument("log", type=PATH)
@click.option("--layout", metavar="PARTS", help="Such as marks=X/O/space,moves=from-0.")
@click.option("--all", "in_full", is_flag=True, help="Each kind of fault, not just the first.")
@json_option
def replay(log: Path, layout: str | None, in_full: bool, as_json: bool) -> None:
    """Find the bug in your own learner from a log of its updates.

    LOG is a CSV with a line for each update, under the header
    state,move,reward,next_state,alpha,gamma,old,new. For values of boards, leave the move empty.
    Exits with 1 if a line breaks the rules of the game or the formula, and with 2 if the log is
    too little to tell.

    \b
    Example:
      qttt replay log.csv
    """
    from qttt.api.replay import replay

    found = replay(log, layout=layout)
    echo(json.dumps(asdict(found)) if as_json else found.screen(in_full))
    click.get_current_context().exit(2 if found.cannot_tell else int(bool(found.faults)))
