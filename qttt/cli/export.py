"""`qttt export`."""

from pathlib import Path

import click

from qttt.cli.display import echo
from qttt.cli.drawing import counted, listed
from qttt.cli.options import PATH, source_board_options, source_option
from qttt.errors import InputError
from qttt.formats.dialects import DIALECTS
from qttt.formats.exports import MODULES, require_fit, write_export
from qttt.formats.info import INFO_NAME
from qttt.formats.safe import check_writable, refuse_overwriting
from qttt.formats.tables import table_paths, write_joined, write_tables
from qttt.sources import files_of, open_source


@click.command()
@click.argument("kind", type=click.Choice(["csv", *MODULES]), metavar="FORMAT")
@click.option(
    "--out",
    type=PATH,
    required=True,
    help="The file to write. For csv: a folder, or one .csv file for both sides.",
)
@source_option
@click.option(
    "--dialect", type=click.Choice(list(DIALECTS)), help="How to spell csv.  [default: plain]"
)
@source_board_options
def export(
    kind: str,
    out: Path,
    source: Path | None,
    dialect: str | None,
    board: str | None,
    win: int | None,
) -> None:
    """Write a table in another format.

    \b
    FORMAT is one of:
      csv     the two tables again, in any dialect
      moves   a CSV with one answer a row
      json    one object, keyed by state
      sqlite  a database of answers and values
      c       a C99 header with one look-up function
      xlsx    a workbook with a look-up sheet (needs the xlsx extra)
      html    a page to play against, which needs no network

    \b
    Example:
      qttt export xlsx --out qttt.xlsx
      qttt export csv --dialect excel --out for-excel
    """
    if dialect and kind != "csv":
        raise InputError(f"--dialect applies to `export csv`, not to `export {kind}`")
    source = source or Path()
    player = open_source(source, board=board, win=win)
    require_fit(kind, player.board)
    to_folder = kind == "csv" and (out.is_dir() or out.suffix.lower() != ".csv")
    paths = table_paths(out) if to_folder else [out]
    files = files_of(source)
    # A folder of tables gets an info file of its own; no other export may take that one's place.
    refuse_overwriting(paths, files if to_folder else [*files, files[0].with_name(INFO_NAME)])
    check_writable(paths)
    table = player.tabulate()
    if to_folder:
        paths = write_tables(table, out, DIALECTS[dialect or "plain"])
    elif kind == "csv":
        write_joined(table, out, DIALECTS[dialect or "plain"])
    else:
        write_export(kind, table, out, title=listed([file.name for file in files]))
    echo(f"Wrote {listed([str(path) for path in paths])} ({counted(len(table), 'position')})")
