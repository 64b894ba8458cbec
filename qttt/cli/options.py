"""Options that several commands share."""

import re
from collections import Counter
from collections.abc import Callable
from decimal import Decimal
from pathlib import Path
from typing import Any, TypeVar

import click

from qttt.words import quoted

F = TypeVar("F", bound=Callable[..., Any])


class Command(click.Command):
    """Refuses a second value for an option, where click would drop the first in silence."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        *_, given = self.make_parser(ctx).parse_args(list(args))
        for option, times in Counter(given).items():
            if (
                times > 1
                and isinstance(option, click.Option)
                and not (option.multiple or option.is_flag)
            ):
                raise click.UsageError(f"Give {option.opts[0]} only once.", ctx)
        return super().parse_args(ctx, args)


class Count(click.ParamType):  # type: ignore[type-arg, unused-ignore]
    """A whole number as people write big ones: 1000000, 1,000,000, 1_000_000, 1e6 or 10^6."""

    name = "N"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> int:
        text = re.sub(r"^10(\^|\*\*)", "1e", str(value).strip().lower())
        if re.fullmatch(r"[-+]?(\d+|\d{1,3}([,_]\d{3})+|\d+(\.\d+)?e\+?\d{1,9})", text):
            # Anything past 1e30 is past every limit, and could take for ever to spell out.
            number = max(Decimal(-1), min(Decimal(re.sub("[,_]", "", text)), Decimal("1e30")))
            if number == int(number):
                return int(number)
        self.fail(f"{quoted(str(value))} is not a whole number", param, ctx)


PATH = click.Path(path_type=Path, readable=False)  # the library explains what is wrong with one

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, for programs.")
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
force_option = click.option("--force", is_flag=True, help="Replace files that are not qttt's own.")


def board_options(purpose: str) -> Callable[[F], F]:
    board = click.option("--board", metavar="RxC", help=f"{purpose}  [default: 3x3]")
    win = click.option(
        "--win", type=Count(), metavar="K", help="Marks in a row that win.  [default: shorter side]"
    )
    return lambda command: board(win(command))


def source_options(command: F) -> F:
    """How to read a source."""
    layout = click.option(
        "--layout",
        metavar="TEXT",
        help="How to read your own table, as in marks=1/2/0,seat=mover, or to call your "
        "function, as in board=rows,marks=X/O/None,moves=row-col.",
    )
    board = board_options("The board of a table with no info file, or another for a network.")
    function = click.option(
        "--function", metavar="NAME", help="The function or Class.method to ask in FILE.py."
    )
    timeout = click.option(
        "--timeout",
        type=float,
        metavar="SECONDS",
        help="For each answer of FILE.py or run:COMMAND.  [default: 60]",
    )
    return board(layout(function(timeout(command))))
