"""`qttt train`. torch is imported only once the command runs, as it takes seconds."""

import os
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING

import click
import numpy as np

from qttt.cli import INTERRUPTED
from qttt.cli.display import current_display, echo
from qttt.cli.drawing import counted
from qttt.cli.options import PATH, Count, board_options, curve_option, seed_option
from qttt.errors import InputError, require_range
from qttt.formats.curves import check_curve_path, write_curve
from qttt.formats.safe import check_writable
from qttt.game.board import Board
from qttt.generation import MAX_SEED
from qttt.interrupts import interrupts_held
from qttt.judge.curve import network_curve, network_point
from qttt.policy import SMALL_CELLS
from qttt.progress import report
from qttt.sources import agreed_board

if TYPE_CHECKING:
    from qttt.neural.recipe import Recipe
    from qttt.neural.training import Run

CHECKPOINT_SECONDS = 30
MAX_GAMES = 10**12
MAX_MINUTES = 1_000_000


@click.command()
@click.option(
    "--net",
    type=click.Choice(["q", "mlp", "conv"]),
    help="The negamax rule, the simple recipe or the value network.  [default: q]",
)
@board_options("Rows and columns, up to 15x15.")
@click.option("--out", type=PATH, required=True, metavar="FILE", help="Where to save the network.")
@click.option("--games", type=Count(), help="Stop after this many games.")
@click.option("--minutes", type=float, metavar="M", help="Stop after this much training.")
@seed_option
@click.option("--resume", is_flag=True, help="Carry on training the network in FILE.")
@curve_option
@click.option("--device", metavar="D", help="cpu, cuda, ...  [default: a GPU if torch sees one]")
def train(
    net: str | None,
    board: str | None,
    win: int | None,
    out: Path,
    games: int | None,
    minutes: float | None,
    seed: int | None,
    resume: bool,
    curve: Path | None,
    device: str | None,
) -> None:
    """Train a network by self-play (needs the neural extra).

    Without --games or --minutes it trains for under a minute on 3x3, and for 10 minutes on bigger
    boards. It saves as it goes and on Ctrl-C. --resume finishes the run or, with --games or
    --minutes, trains that much more.

    \b
    Example:
      qttt train --out network.pt
      qttt train --board 6x6 --win 5 --minutes 10 --out five.pt
    """
    _check_numbers(games, minutes, seed)
    if resume:
        if not os.path.isfile(out):  # noqa: PTH113 - this one never raises
            raise InputError(f"there is no network at {out} to resume")
        if seed is not None:
            raise InputError("--seed does not apply to --resume, which carries on the saved run")
    else:
        Board.parse(board, win).require_playable_size()
        if os.path.lexists(out):
            raise InputError(
                f"{out} exists; add --resume to train it further, or choose another --out"
            )
    if curve:
        check_curve_path(curve, [out])

    from qttt.neural.files import load_checkpoint
    from qttt.neural.network import RECIPES
    from qttt.neural.training import choose_device, new_run

    if resume:
        recipe, run = load_checkpoint(out, choose_device(device))
        agreed_board(recipe.board, out, board, win)
        if net not in (None, recipe.name):
            raise InputError(f"{out} was trained with --net {recipe.name}, not {net}")
        if games or minutes:
            run.extend(games, minutes)
        elif run.progress == 1:
            raise InputError(f"the run in {out} is complete; add --games or --minutes to go on")
    else:
        recipe = RECIPES[net or "q"](Board.parse(board, win), choose_device(device), seed or 0)
        run = new_run(recipe, games, minutes)
    check_writable([out])
    _train(recipe, run, out, curve)
    if run.progress < 1:
        current_display().say(
            f"Interrupted after {counted(run.games, 'game')}, and saved. "
            f"Carry on with: qttt train --out {out} --resume"
        )
        click.get_current_context().exit(INTERRUPTED)
    echo(f"Wrote {out}" + (f" and {curve}" if curve else ""))
    echo(
        f"Trained the {recipe.name} network on {recipe.board} from {counted(run.games, 'game')} "
        f"in {run.seconds:,.1f} s ({recipe.device})."
    )
    judge = f"verify {out}" if recipe.board.cells <= SMALL_CELLS else f"match {out} tactical"
    echo(f"Judge it with: qttt {judge}")


def _check_numbers(games: int | None, minutes: float | None, seed: int | None) -> None:
    if games is not None:
        require_range("--games", games, 1, MAX_GAMES)
    if minutes is not None:
        require_range("--minutes", minutes, 0.001, MAX_MINUTES)
    require_range("--seed", seed or 0, 0, MAX_SEED)


def _train(recipe: "Recipe", run: "Run", out: Path, curve: Path | None) -> None:
    from qttt.neural import training
    from qttt.neural.files import save_checkpoint
    from qttt.neural.network import Network

    winners = np.zeros(3, dtype=int)  # the games of this tenth, by who won them
    tenth, saved_at = run.tenth, -np.inf
    # The first Ctrl-C lets the round finish, so that what is saved is whole.
    with interrupts_held(patience=1) as stop:
        for games in training.train(recipe, run):
            report(f"Training, {counted(run.games, 'game')}", run.progress)
            winners += np.bincount(games.winner, minlength=3)
            if curve and run.tenth > tenth:
                run.curve.append(network_point(Network(recipe), run.games, winners.tolist()))
                winners[:], tenth = 0, run.tenth
            if stop or run.progress == 1 or monotonic() - saved_at > CHECKPOINT_SECONDS:
                save_checkpoint(recipe, run, out)
                saved_at = monotonic()
                if stop:
                    break
    if curve and run.curve:
        write_curve(network_curve(Network(recipe), run.curve), curve)
