"""`qttt play`: a game in the terminal."""

import re
import sys
from pathlib import Path

import click
import numpy as np

from qttt import api
from qttt.cli.display import current_display, echo
from qttt.cli.drawing import draw
from qttt.cli.move import advice
from qttt.cli.options import source_board_options, source_option
from qttt.game.board import EMPTY, LETTERS, SIDES, side_after
from qttt.game.state import replay, to_states, winner
from qttt.player import Player
from qttt.policy import SMALL_CELLS
from qttt.sources import has_tables

RANDOM_SHARE = {"easy": 0.7, "medium": 0.25, "best": 0.0}  # of the computer's moves
KEYS = "Type a cell's number, h for a hint, u to undo or q to quit."


@click.command()
@source_option
@click.option(
    "--as",
    "side",
    type=click.Choice(list(SIDES), case_sensitive=False),
    default="x",
    help="Your side; X moves first.  [default: x]",
)
@click.option(
    "--level",
    type=click.Choice(list(RANDOM_SHARE), case_sensitive=False),
    default="best",
    help="The computer moves at random 70%, 25% or 0% of the time.  [default: best]",
)
@source_board_options
def play(source: Path | None, side: str, level: str, board: str | None, win: int | None) -> None:
    """Play a game in the terminal.

    With no tables in the current folder, it learns some in memory first.

    \b
    Example:
      qttt play --as o --level medium
    """
    player: Player
    if source is None and not has_tables(Path()):
        current_display().say("No tables in this folder, so learning some in memory.")
        player = api.generate(board=board or "3x3", win=win)
    else:
        player = api.open_source(source or ".", board=board, win=win)
    if player.board.cells <= SMALL_CELLS:
        player = player.tabulate()  # a damaged table should stop the command before the game
    echo(f"You are {side.upper()} on {player.board}, at level {level}.\n{KEYS}")
    rng, results = np.random.default_rng(), []
    try:
        while True:
            results.append(Game(player, SIDES[side], RANDOM_SHARE[level], rng).play())
            won, drawn, lost = (results.count(result) for result in (1, 0, -1))
            echo(f"So far: {won} won, {drawn} drawn, {lost} lost.")
            while (again := _ask("Play again? (y/n)")) not in ("y", "yes", "n", "no"):
                echo("Type y or n.")
            if again.startswith("n"):
                break
    except EOFError:
        pass
    echo("Thanks for playing.")


def _ask(question: str) -> str:
    """The reply in lower case. Raises EOFError at the end of input, and for q."""
    echo(f"{question} ", newline=False)
    line = sys.stdin.buffer.readline(1_024)
    if not line:
        echo()
    current_display().restart()
    reply = line.decode(errors="replace").strip().lower()
    if not line or reply in ("q", "quit", "exit"):
        raise EOFError
    return reply


class Game:
    def __init__(self, player: Player, side: int, randomness: float, rng: np.random.Generator):
        self.player, self.side, self.randomness, self.rng = player, side, randomness, rng
        self.board = player.board
        self.moves: list[int] = []

    def play(self) -> int:
        """Play to the end: 1 if the person wins, 0 for a draw, -1 for a loss."""
        while True:
            marks = replay(self.moves, self.board)
            state, won = to_states(marks[None])[0], winner(marks, self.board)
            over = won is not None or EMPTY not in marks
            if not over and side_after(len(self.moves)) != self.side:
                self._computer_moves(state)
                continue
            picture = draw(state, self.board)
            echo("\n" + re.sub("[XO]", _coloured, picture) + "\n")
            if over:
                result = 0 if won is None else 1 if won == self.side else -1
                echo(("A draw.", "You win!", "The computer wins.")[result])
                return result
            self._person_moves(state)

    def _computer_moves(self, state: str) -> None:
        if self.rng.random() < self.randomness:
            cell = int(self.rng.choice([at for at, letter in enumerate(state) if letter == "-"]))
        else:
            cell = api.move(self.player, state).move - 1
        echo(f"The computer plays {cell + 1}.")
        self.moves.append(cell)

    def _person_moves(self, state: str) -> None:
        """Ask until the position changes."""
        cell_named = {str(cell + 1): cell for cell in range(self.board.cells)}
        while True:
            reply = _ask(f"Your move ({LETTERS[self.side].upper()}):")
            if reply in ("h", "hint"):
                echo(f"Hint: {advice(api.move(self.player, state))}")
            elif reply in ("u", "undo") and len(self.moves) < 2:
                echo("There is nothing to undo.")
            elif reply in ("u", "undo"):
                del self.moves[-2:]
                return
            elif reply not in cell_named:
                echo(KEYS)
            elif cell_named[reply] in self.moves:
                echo(f"Cell {reply} is taken.")
            else:
                self.moves.append(cell_named[reply])
                return


def _coloured(mark: re.Match[str]) -> str:
    return click.style(mark[0], fg="cyan" if mark[0] == "X" else "yellow", bold=True)
