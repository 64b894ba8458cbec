"""Help in sections, so that the main job and its few options come first."""

from collections.abc import Mapping

import click

Rows = Mapping[str, tuple[str, str]]  # by name: what to type, and what it does


def write_sections(
    formatter: click.HelpFormatter, rows: Rows, sections: Mapping[str, list[str]], rest: str
) -> None:
    """`sections` has the names under each heading. Those that it lacks go under `rest`."""
    placed = {name for names in sections.values() for name in names}
    for heading, names in {**sections, rest: [n for n in rows if n not in placed]}.items():
        with formatter.section(heading):
            formatter.write_dl([rows[name] for name in names])
