"""`qttt export`."""

from pathlib import Path
from typing import Any

import click

import qttt
from qttt.api.export import FORMATS
from qttt.cli.display import wrote
from qttt.cli.options import PATH, StrictCommand, force_option, source_option, source_options
from qttt.files.dialects import DEFAULT_DIALECT, DIALECTS
from qttt.sources.kinds import Source


def _line_about(name: str) -> str:
    extra = f" (needs the {name} extra)" if FORMATS[name].needs else ""
    return f"  {name:7} {FORMATS[name].summary}{extra}"


LISTING = "\n".join(_line_about(name) for name in FORMATS)
HELP = f"""Write a table in another format.

\b
FORMAT is one of:
{LISTING}

\b
Example:
  qttt export xlsx --out qttt.xlsx
  qttt export csv --dialect plain --out plain
"""


@click.command(cls=StrictCommand, help=HELP)
@click.argument("kind", type=click.Choice(list(FORMATS)), metavar="FORMAT")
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
    help=f"How to spell csv and moves: {', '.join(DIALECTS)}.  [default: {DEFAULT_DIALECT}]",
)
@source_options
@force_option
def export(kind: str, out: Path, source: Source | None, **options: Any) -> None:
    wrote(qttt.export(source or Path(), kind, out, **options))
