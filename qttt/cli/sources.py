"""A SOURCE as it is typed. Only here can a string become a command."""

import os
import shlex
from pathlib import Path
from typing import Any

import click

from qttt.sources.kinds import Command

RUN = "run:"


class SourceType(click.ParamType):  # type: ignore[type-arg, unused-ignore]
    name = "SOURCE"

    def __init__(self, otherwise: type = Path) -> None:
        self._otherwise = otherwise

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if not isinstance(value, str):
            return value
        if not value.startswith(RUN) or os.path.lexists(value):  # a wildcard may bring such a file
            return self._otherwise(value)
        words = shlex.shlex(value.removeprefix(RUN), posix=True)
        words.whitespace_split, words.commenters = True, ""
        words.escape = "" if os.name == "nt" else "\\"  # there a backslash is part of a path
        try:
            command = tuple(map(os.path.expanduser, words))
        except ValueError:
            self.fail("a quote in the command is never closed", param, ctx)
        return Command(command, value) if command else self.fail("run: needs a command", param, ctx)


source_option = click.option(
    "--from",
    "source",
    type=SourceType(),
    help="A folder of tables, any table file, a network such as five, FILE.py or run:COMMAND.  "
    "[default: the current folder]",
)
