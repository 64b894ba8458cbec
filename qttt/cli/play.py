"""`qttt play`: a game in the terminal."""

import re
import sys
from typing import Any

import click

from qttt.cli.display import current_display, echo
from qttt.cli.options import Command, Count, source_options
from qttt.cli.sources import source_option
from qttt.errors import InputError
from qttt.game.board import EMPTY, LETTERS, SIDES, side_after, swapped
from qttt.game.drawing import draw, draw_lettered
from qttt.game.levels import LEVELS
from qttt.game.notation import cell_name, cells_by_name
from qttt.game.state import replay, to_states, winner
from qttt.judge.answers import advice
from qttt.runs.play import Computer, player_for
from qttt.sources.kinds import Source

SIDE = click.Choice(list(SIDES), case_sensitive=False)


@click.command(cls=Command)
@source_option
@click.option("--as", "side", type=SIDE, default="x", help="Your side.  [default: x]")
@click.option("--first", type=SIDE, default="x", help="The side that opens.  [default: x]")
@click.option(
    "--level",
    type=click.Choice(list(LEVELS), case_sensitive=False),
    default="best",
    help="How well the computer plays.  [default: best]",
)
@click.option(
    "--search",
    type=Count(),
    help="With a network, look at up to N positions.  [default: at level best, a second's worth]",
)
@source_options
def play(
    source: Source | None, side: str, first: str, level: str, search: int | None, **reading: Any
) -> None:
    """Play a game in the terminal.

    With no tables in the current folder, it learns some in memory first.

    \b
    Example:
      qttt play --as o --level medium
      qttt play --as o --first o
    """
    computer = Computer(player_for(source, **reading), level, search, opens=side != first)
    where = "a square such as c3" if computer.board.is_roomy else "a cell's number"
    keys = f"Type {where}, h for a hint, u to undo or q to quit."
    echo(f"You are {side.upper()} on {computer.board}, at level {level}.\n{keys}")
    results = []
    try:
        while True:
            results.append(Game(computer, side, first, keys).play())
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
    def __init__(self, computer: Computer, side: str, first: str, keys: str) -> None:
        self.computer, self.board = computer, computer.board
        self.side, self.first, self.keys = side, first, keys
        self.moves: list[int] = []

    def play(self) -> int:
        """Play to the end: 1 if the person wins, 0 for a draw, -1 for a loss."""
        while True:
            marks, turn = replay(self.moves, self.board), LETTERS[side_after(len(self.moves))]
            if self.first == "o":
                marks, turn = swapped(marks), "x" if turn == "o" else "o"
            state, won = to_states(marks[None])[0], winner(marks, self.board)
            over = won is not None or EMPTY not in marks
            if not over and turn != self.side:
                self.moves.append(self.computer.move(state, turn))
                echo(f"The computer plays {cell_name(self.moves[-1], self.board)}.")
                continue
            echo("\n" + re.sub("[XO]", _coloured, self._picture(state)) + "\n")
            if over:
                result = 0 if won is None else 1 if won == SIDES[self.side] else -1
                echo(("A draw.", "You win!", "The computer wins.")[result])
                return result
            self._person_moves(state)

    def _picture(self, state: str) -> str:
        if self.board.is_roomy:
            return draw_lettered(state, self.board, self.moves[-1] if self.moves else None)
        return draw(state, self.board)

    def _person_moves(self, state: str) -> None:
        """Ask until the position changes."""
        cell_named = cells_by_name(self.board)
        while True:
            reply = _ask(f"Your move ({self.side.upper()}):").replace(" ", "")
            if reply in ("h", "hint"):
                echo(f"Hint: {self._hint(state)}")
            elif reply in ("u", "undo") and len(self.moves) < 2:
                echo("There is nothing to undo.")
            elif reply in ("u", "undo"):
                del self.moves[-2:]
                return
            elif reply not in cell_named:
                echo(self.keys)
            elif cell_named[reply] in self.moves:
                echo(f"Cell {reply} is taken.")
            else:
                self.moves.append(cell_named[reply])
                return

    def _hint(self, state: str) -> str:
        answer = self.computer.hint(state, self.side)
        if isinstance(answer, InputError):
            return f"{self.computer.gap}."
        return advice(answer, lambda cell: cell_name(cell - 1, self.board))


def _coloured(mark: re.Match[str]) -> str:
    return click.style(mark[0], fg="cyan" if mark[0] == "X" else "yellow", bold=True)
