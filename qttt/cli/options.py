"""What several commands share: options, the types of their values, and help in sections."""

import os
import re
import shlex
from collections import Counter
from collections.abc import Callable, Mapping
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from qttt.errors import quoted
from qttt.game.board import SIDES
from qttt.sources.kinds import Command

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

F = TypeVar("F", bound=Callable[..., Any])
Rows = Mapping[str, tuple[str, str]]  # by name: what to type, and what it does
RUN = "run:"
_COUNT = re.compile(
    r"""
    [-+]?
    ( \d+
    | \d{1,3} ([,_] \d{3})+          # in groups of three
    | \d+ (\.\d+)? e \+? \d{1,9}     # with an exponent
    )
    """,
    re.VERBOSE,
)
_LONG_OPTION = re.compile(
    r"""
    -- (?! [xo]+ $)    # but not a state such as --x
    [a-z]+ (=.*)?
    """,
    re.VERBOSE,
)


class StrictCommand(click.Command):
    """Refuses a second value for an option, where click would drop the first in silence."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if ctx.resilient_parsing:  # the shell is completing a line that is still unfinished
            return super().parse_args(ctx, args)
        _, _, given = self.make_parser(ctx).parse_args(list(args))
        for option, times in Counter(given).items():
            if not isinstance(option, click.Option) or option.multiple or option.is_flag:
                continue
            if times > 1:
                raise click.UsageError(f"Give {option.opts[0]} only once.", ctx)
        return super().parse_args(ctx, args)


class TakesStates(StrictCommand):
    """A command that takes a state. Most states look like options, so they are put after a `--`."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if ctx.resilient_parsing:
            return super().parse_args(ctx, args)
        flags = []
        words = []
        remaining = iter(args)
        for arg in remaining:
            option = self._option_named(ctx, arg)
            if option and not option.is_flag:
                value = next(remaining, None)
                if value is None:
                    raise click.UsageError(f"Option '{arg}' requires an argument.", ctx)
                flags += [arg, value]
            elif option or _LONG_OPTION.fullmatch(arg):
                flags.append(arg)
            else:
                words.append(arg)

        if len(words) > 1 and words[0] == "--":  # the usual end of options, out of habit
            del words[0]
        return super().parse_args(ctx, [*flags, "--", *words] if words else flags)

    def _option_named(self, ctx: click.Context, name: str) -> click.Option | None:
        for option in self.get_params(ctx):
            if isinstance(option, click.Option) and name in option.opts:
                return option
        return None


class Count(click.ParamType):  # type: ignore[type-arg, unused-ignore]
    """A whole number as people write big ones: 1000000, 1,000,000, 1_000_000, 1e6 or 10^6."""

    name = "N"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> int:
        text = str(value).strip().lower()
        for power in ("10^", "10**"):
            if text.startswith(power):
                text = "1e" + text.removeprefix(power)
        if _COUNT.fullmatch(text):
            number = Decimal(text.replace(",", "").replace("_", ""))
            # Anything past 1e30 is past every limit, and could take for ever to spell out.
            number = max(Decimal(-1), min(number, Decimal("1e30")))
            if number == int(number):
                return int(number)
        self.fail(f"{quoted(str(value))} is not a whole number", param, ctx)


PATH = click.Path(path_type=Path, readable=False)  # the library explains what is wrong with one

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, for programs.")
turn_option = click.option(
    "--turn",
    type=click.Choice(list(SIDES), case_sensitive=False),
    help="The side to move. It is needed only for games that O opened.",
)

seed_option = click.option(
    "--seed", type=Count(), metavar="S", help="The same seed gives the same run.  [default: 0]"
)
curve_option = click.option(
    "--curve",
    "curves",
    type=PATH,
    multiple=True,
    metavar="FILE",
    help="Record a learning curve: .csv, .png or .svg. Repeat it for more than one.",
)
force_option = click.option(
    "--force", is_flag=True, help="Replace files that qttt did not write, or that were changed."
)


def board_options(purpose: str) -> Callable[[F], F]:
    """Return a decorator that adds --board and --win."""
    board = click.option("--board", metavar="RxC", help=f"{purpose}  [default: 3x3]")
    win = click.option(
        "--win", type=Count(), metavar="K", help="Marks in a row that win.  [default: shorter side]"
    )
    return lambda command: board(win(command))


def source_options(command: F) -> F:
    """Add the options that say how to read a source."""
    layout = click.option(
        "--layout",
        metavar="TEXT",
        help="How to read your own table, as in marks=1/2/0,seat=mover. Or how to call your "
        "function, as in board=rows,marks=X/O/None,moves=row-col.",
    )
    board = board_options(
        "The board of a table that has no info file, or the one for a network to play on."
    )
    function = click.option(
        "--function", metavar="NAME", help="The function or Class.method to ask in FILE.py."
    )
    timeout = click.option(
        "--timeout",
        type=float,
        metavar="SECONDS",
        help="How long FILE.py or run:COMMAND may take over one answer.  [default: 60]",
    )
    return board(layout(function(timeout(command))))


def write_sections(
    formatter: click.HelpFormatter, rows: Rows, sections: Mapping[str, list[str]], rest: str
) -> None:
    """Write help under the headings of `sections`. Rows that it lacks go under `rest`."""
    placed = {name for names in sections.values() for name in names}
    others = [name for name in rows if name not in placed]
    for heading, names in {**sections, rest: others}.items():
        with formatter.section(heading):
            formatter.write_dl([rows[name] for name in names])


class SourceType(click.ParamType):  # type: ignore[type-arg, unused-ignore]
    """A path, or run:COMMAND."""

    name = "SOURCE"

    def __init__(self, otherwise: type = Path) -> None:
        self._otherwise = otherwise

    def shell_complete(
        self, ctx: click.Context, param: click.Parameter, incomplete: str
    ) -> list["CompletionItem"]:
        """Offer files and folders."""
        return PATH.shell_complete(ctx, param, incomplete)

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if not isinstance(value, str):
            return value
        if not value.startswith(RUN) or os.path.lexists(value):  # a wildcard may bring such a file
            return self._otherwise(value)
        words = shlex.shlex(value.removeprefix(RUN), posix=True)
        words.whitespace_split = True
        words.commenters = ""
        words.escape = "" if os.name == "nt" else "\\"  # there a backslash is part of a path
        try:
            command = tuple(map(os.path.expanduser, words))
        except ValueError:
            self.fail("a quote in the command is never closed", param, ctx)
        if not command:
            self.fail("run: needs a command", param, ctx)
        if re.match(r"\w+=", command[0]):  # which may be a secret, so it is not repeated
            self.fail("run: has no shell to set a variable; set it before qttt starts", param, ctx)
        return Command(command)


source_option = click.option(
    "--from",
    "source",
    type=SourceType(),
    help="A folder of tables, any table file, a network such as five, FILE.py or run:COMMAND.  "
    "[default: the current folder]",
)
