"""`qttt diff`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

import qttt
from qttt.cli.display import current_display, echo
from qttt.cli.options import (
    PATH,
    SourceType,
    StrictCommand,
    force_option,
    json_option,
    source_options,
)
from qttt.files.safe import is_stdout
from qttt.sources.kinds import Source


@click.command(cls=StrictCommand)
@click.argument("old", type=SourceType(), metavar="OLD")
@click.argument("new", type=SourceType(), metavar="NEW")
@click.option("--out", type=PATH, metavar="FILE", help="Write every changed value as CSV.")
@source_options
@force_option
@json_option
def diff(old: Source, new: Source, out: Path | None, as_json: bool, **options: Any) -> None:
    """Show how two tables differ, and which plays better.

    OLD and NEW are each a folder of tables, or any table file. Spelling, the order of rows and
    the format do not count. The exit code is 0 if the tables are the same, and 1 if they differ.

    \b
    Example:
      qttt diff . edited
      qttt diff . qttt.xlsx --out changes.csv
    """
    found = qttt.diff(old, new, out=out, **options)
    text = json.dumps(asdict(found)) if as_json else str(found)
    if out and is_stdout(out):
        current_display().tell(text)
    else:
        echo(text)
    click.get_current_context().exit(0 if found.same else 1)
