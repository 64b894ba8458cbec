"""`qttt play`: a game in the terminal."""

import re
import sys
from pathlib import Path
from typing import Any

import click
import numpy as np

from qttt.api.generate import generate
from qttt.api.move import Lookup
from qttt.arrays import Ints
from qttt.checks import named
from qttt.cli.display import current_display, echo
from qttt.cli.options import Count, StrictCommand, source_option, source_options
from qttt.errors import InputError, listed
from qttt.files.folder import has_tables
from qttt.files.text import text_of
from qttt.game.board import EMPTY, LETTERS, SIDES, O, X, other, side_after, swapped
from qttt.game.keys import encode
from qttt.game.levels import LEVELS, among_the_best, odds_of_moves
from qttt.game.notation import cell_name, cells_by_name, draw, draw_lettered, read_moves
from qttt.game.state import as_x_opened, replay, to_marks, to_states, winner
from qttt.judge.answers import MOST_TIES_NAMED, Answer, advice, equal_cells, has_no_answer
from qttt.judge.audit import Audit
from qttt.progress import tell
from qttt.sources.kinds import Source
from qttt.sources.open import open_sources, with_search
from qttt.table.qtable import BasePlayer, QTable, rows_of

SIDE = click.Choice(list(SIDES), case_sensitive=False)
ENDINGS = {"won": "You win!", "drawn": "A draw.", "lost": "The computer wins."}


class Computer:
    """The opponent: a player at some level."""

    def __init__(self, player: BasePlayer, level: str, search: int | None, *, opens: bool) -> None:
        if search is None and level == "best":
            self.lookup = Lookup(player.at_its_best())
        else:
            self.lookup = Lookup(with_search(player, search))
        self.board = player.board
        self.gap = f"{has_no_answer(player)} for this position"
        self._level = level
        self._rng = np.random.default_rng()
        has_own_levels = player.is_network and self.board.is_roomy
        self._randomness = 0 if has_own_levels else LEVELS[level].random_share

        table = self.lookup.player
        self._equal_cells = None
        if isinstance(table, QTable) and self.board.is_small:
            self._equal_cells = equal_cells(Audit.of_table(table))
        if isinstance(table, QTable) and not len(rows_of(table).of_side(X if opens else O)):
            seat = "first" if opens else "second"
            raise InputError(
                f"the table has no values for the side that moves {seat}; change sides with "
                f"{named('as')} or {named('first')}"
            )

    def move(self, state: str, turn: str) -> int:
        """The cell to play, from 0."""
        if self._rng.random() >= self._randomness:
            answer = self.hint(state, turn)
            if isinstance(answer, Answer):
                return self._choice(answer)
            if not self.lookup.player.guesses:
                raise answer
            tell(f"{self.gap.capitalize()}, so the move is random.")
        empty_cells = [cell for cell, letter in enumerate(state) if letter == "-"]
        return int(self._rng.choice(empty_cells))

    def _choice(self, answer: Answer) -> int:
        """A small table varies among moves that are just as strong, and a big one plays its move.

        A network varies its play, once the game is opened.
        """
        typed = to_marks([answer.state], self.board)
        marks, _ = as_x_opened(typed, SIDES[answer.turn], self.board)
        if self._equal_cells is not None:
            is_equal = self._equal_cells[encode(marks)[0]]
            return int(self._rng.choice(np.flatnonzero(is_equal)))

        is_opening = not answer.state.strip("-")
        if not self.lookup.player.is_network or is_opening:
            return answer.move - 1
        values = np.array([answer.values.get(cell + 1, np.nan) for cell in range(self.board.cells)])
        if self.board.is_roomy:
            odds = odds_of_moves(self.board, marks[0], values, self._level)
        else:
            odds = among_the_best(values)
        return int(self._rng.choice(len(odds), p=odds))

    def hint(self, state: str, turn: str) -> Answer | InputError:
        return self.lookup.answers([state], turn)[0]


def player_for(source: Source | None, **reading: Any) -> BasePlayer:
    if source is None and not has_tables(Path()):
        tell("No tables in this folder, so learning some in memory.")
        return generate(board=reading["board"] or "3x3", win=reading["win"])
    return open_sources([source or "."], **reading)


@click.command(cls=StrictCommand)
@source_option
@click.option("--as", "side", type=SIDE, default="x", help="Your side.  [default: x]")
@click.option("--first", type=SIDE, default="x", help="The side that opens.  [default: x]")
@click.option("--moves", metavar="TEXT", default="", help='Go on from a game, as "h8 i9 h9".')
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
    source: Source | None,
    side: str,
    first: str,
    moves: str,
    level: str,
    search: int | None,
    **reading: Any,
) -> None:
    """Play a game in the terminal.

    With no tables in the current folder, it learns some in memory first.

    \b
    Example:
      qttt play --as o --level medium
      qttt play --as o --first o
      qttt play --from five --moves "h8 i9"
    """
    computer = Computer(player_for(source, **reading), level, search, opens=side != first)
    where = "a square such as c3" if computer.board.is_roomy else "a cell's number"
    keys = f"Type {where}, h for a hint, u to undo or q to quit."
    cells, _ = read_moves(moves, computer.board)
    game = Game(computer, side, first, keys, cells)
    echo(f"You are {side.upper()} on {computer.board}, at level {level}.\n{keys}")

    score = dict.fromkeys(ENDINGS, 0)
    try:
        while True:
            score[game.play()] += 1
            echo(f"So far: {score['won']} won, {score['drawn']} drawn, {score['lost']} lost.")
            if not _wants_another():
                break
            game = Game(computer, side, first, keys, [])
    except EOFError:
        pass
    finally:  # after Ctrl-C too
        if game.moves:
            names = " ".join(cell_name(cell, computer.board) for cell in game.moves)
            echo(f'To come back to this game, add --moves "{names}"')
    echo("Thanks for playing.")


def _wants_another() -> bool:
    while True:
        reply = _ask("Play again? (y/n)")
        if reply in ("y", "yes", "n", "no"):
            return reply.startswith("y")
        echo("Type y or n.")


def _ask(question: str) -> str:
    """The reply in lower case. Raises EOFError at the end of input, and for q."""
    echo(f"{question} ", newline=False)
    line = sys.stdin.buffer.readline(1_024)
    if not line:
        echo()
    current_display().restart()
    reply = text_of(line).strip().lower()
    if not line or reply in ("q", "quit", "exit"):
        raise EOFError
    return reply


class Game:
    """One game between the person, who plays `side`, and the computer."""

    def __init__(
        self, computer: Computer, side: str, first: str, keys: str, moves: list[int]
    ) -> None:
        self.computer = computer
        self.board = computer.board
        self.side = side
        self.first = first
        self.keys = keys  # the line that says what to type
        self.moves = moves  # cells, from 0

    def play(self) -> str:
        """Play to the end, and return how it went for the person: a key of ENDINGS."""
        while True:
            marks = replay(self.moves, self.board)
            turn = side_after(len(self.moves))
            if self.first == "o":
                marks = swapped(marks)
                turn = other(turn)
            state = to_states(marks[None])[0]
            ending = self._ending(marks)

            if not ending and turn != SIDES[self.side]:
                self.moves.append(self.computer.move(state, LETTERS[turn]))
                echo(f"The computer plays {cell_name(self.moves[-1], self.board)}.")
                continue
            echo("\n" + re.sub("[XO]", _coloured, self._picture(state)) + "\n")
            if ending:
                echo(ENDINGS[ending])
                return ending
            self._person_moves(state)

    def _ending(self, marks: Ints) -> str | None:
        won_by = winner(marks, self.board)
        if won_by is not None:
            return "won" if won_by == SIDES[self.side] else "lost"
        return None if EMPTY in marks else "drawn"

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
                name = cell_name(cell_named[reply], self.board)
                echo(f"{'Square' if self.board.is_roomy else 'Cell'} {name} is taken.")
            else:
                self.moves.append(cell_named[reply])
                return

    def _hint(self, state: str) -> str:
        answer = self.computer.hint(state, self.side)
        if isinstance(answer, InputError):
            return f"{self.computer.gap}."
        if not self.board.is_roomy:
            return advice(answer)
        cells = dict.fromkeys([answer.move, *answer.best][: 1 + MOST_TIES_NAMED])
        squares = listed((cell_name(cell - 1, self.board) for cell in cells), "or")
        outcome = answer.outcomes.get(answer.move)
        return f"{squares}, which leads to a {outcome}" if outcome else squares


def _coloured(mark: re.Match[str]) -> str:
    return click.style(mark[0], fg="cyan" if mark[0] == "X" else "yellow", bold=True)
