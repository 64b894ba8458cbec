"""`qttt export`."""

from pathlib import Path
from typing import Any

import click

from qttt.cli.display import wrote
from qttt.cli.options import PATH, Command, force_option, source_options
from qttt.cli.sources import source_option
from qttt.exports import EXPORTS
from qttt.files.dialects import DEFAULT_DIALECT, DIALECTS
from qttt.runs import export as run
from qttt.sources.kinds import Source
from qttt.words import counted, listed

FORMATS = "\n".join(
    f"  {form.name:7} {form.summary}" + (f" (needs the {form.extra} extra)" if form.extra else "")
    for form in EXPORTS.values()
)
HELP = f"""Write a table in another format.

\b
FORMAT is one of:
{FORMATS}

\b
Example:
  qttt export xlsx --out qttt.xlsx
  qttt export csv --dialect plain --out plain
"""


@click.command(cls=Command, help=HELP)
@click.argument("kind", type=click.Choice(list(EXPORTS)), metavar="FORMAT")
@click.option(
    "--out",
    type=PATH,
    required=True,
    help="The file to write, or - for stdout. For csv: a folder, or one .csv file for both sides.",
)
@source_option
@click.option(
    "--dialect",
    type=click.Choice(list(DIALECTS)),
    metavar="D",
    help=f"How to spell {listed(form.name for form in EXPORTS.values() if form.dialects)}: "
    f"{', '.join(DIALECTS)}.  [default: {DEFAULT_DIALECT}]",
)
@source_options
@force_option
def export(
    kind: str, out: Path, source: Source | None, dialect: str | None, force: bool, **reading: Any
) -> None:
    paths, subject = run.export(source or Path(), kind, out, dialect, force, **reading)
    whole = run.form_for(kind, subject.player).of_network
    wrote(paths, f" ({subject.player.board if whole else counted(len(subject.table), 'position')})")
