"""`qttt train`."""

from pathlib import Path
from typing import Any

import click

import qttt
from qttt.api.train import NETS, Stopped
from qttt.cli import INTERRUPTED
from qttt.cli.display import current_display, wrote
from qttt.cli.options import PATH, Count, StrictCommand, board_options, curve_option, seed_option


@click.command(cls=StrictCommand)
@click.option(
    "--net",
    type=click.Choice(list(NETS)),
    help="; ".join(f"{name}: {what}" for name, what in NETS.items()) + ".  [default: q]",
)
@board_options("Rows and columns, up to 15x15.")
@click.option("--out", type=PATH, required=True, metavar="FILE", help="Where to save the network.")
@click.option("--games", type=Count(), help="Stop after this many games.")
@click.option("--minutes", type=float, metavar="M", help="Stop after this much training.")
@seed_option
@click.option("--resume", is_flag=True, help="Carry on training the network in FILE.")
@curve_option
@click.option("--force", is_flag=True, help="Replace a --curve file that is not qttt's own.")
@click.option("--device", metavar="D", help="cpu, cuda, ...  [default: a GPU if torch sees one]")
def train(out: Path, curves: tuple[Path, ...], **options: Any) -> None:
    """Train a network by self-play (needs the neural extra).

    Without --games or --minutes it trains for under a minute on 3x3, and for 10 minutes on bigger
    boards. It saves as it goes and on Ctrl-C. --resume finishes the run or, with --games or
    --minutes, trains that much more.

    \b
    Example:
      qttt train --out network.pt
      qttt train --board 15x15 --win 5 --out mine.pt
    """
    try:
        network: Any = qttt.train(out, curve=curves, **options)
    except Stopped as stopped:
        current_display().say(f"{stopped} Carry on with: qttt train --out {out} --resume")
        click.get_current_context().exit(INTERRUPTED)
    judge = f"verify {out}" if network.board.is_small else f"match {out} counter"
    done = f"Trained the {network.info['net']} network on {network.board} from {network.training}."
    wrote([out, *curves], done, f"Judge it with: qttt {judge}")
