"""`qttt engine`."""

from itertools import chain

import click

from qttt.arrays import without_collecting
from qttt.cli.display import MAX_LINE, arrivals, current_display, echo
from qttt.cli.options import StrictCommand
from qttt.files.text import text_of
from qttt.sources.kinds import FIVE
from qttt.sources.open import open_sources


@click.command(cls=StrictCommand)
@click.option(
    "--from",
    "source",
    type=click.Path(readable=False),
    metavar="NETWORK",
    default=FIVE,
    help=f"five, five-patterns, or a network of your own.  [default: {FIVE}]",
)
def engine(source: str) -> None:
    """Play five in a row for a Gomocup manager.

    It reads the protocol's commands on stdin, answers on stdout, and searches by the clock.

    \b
    Example:
      qttt engine
      qttt engine --from five-patterns
    """
    from qttt.five.engine import Engine  # no other command needs the search

    display = current_display()
    display.quiet = True
    display.tells = False  # a manager takes any line, even on stderr, for an answer
    player = Engine(open_sources([source]))
    with without_collecting():  # a collection can outlast a move, and the search leaves no cycles
        for line in chain.from_iterable(arrivals()):
            reply = player.answer(text_of(line[:MAX_LINE]).rstrip("\r"))
            if reply is not None:
                echo(reply)
            if player.has_ended:
                break
