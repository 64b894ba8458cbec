"""What `explain` finds, as plain data and in words. Cells count from 1."""

from dataclasses import dataclass, field
from textwrap import wrap

from qttt.game.state import shown
from qttt.judge.screen import WIDTH
from qttt.notebook import HasScreen
from qttt.table.values import as_in_a_csv


@dataclass(frozen=True)
class Step:
    """One move of the line, and the arithmetic for its value."""

    state: str
    turn: str
    cell: int
    arithmetic: str  # such as "-1 + 0.9 * -9"
    implied: float  # what that comes to
    value: float  # what the table has
    settled: bool  # whether the two agree
    tried: bool | None  # whether any episode made the move; None if qttt cannot tell


@dataclass(frozen=True)
class Explanation(HasScreen):
    """What `qttt.explain` finds. Printed, it is the command's screen."""

    state: str
    turn: str
    cell: int
    value: float
    line: list[int]  # this cell, and then the move that the rule's max picks, until the game ends
    winner: str | None  # of that line: "x", "o", or None for a draw
    rule: str  # in words
    steps: list[Step]  # from the last move to the first
    settled: bool  # whether every step is
    notes: list[str] = field(default_factory=list)
    is_best_play: bool = True  # False if the line passes over a move that was never tried

    def __str__(self) -> str:
        sides = "XO" if self.turn == "x" else "OX"
        moves = " ".join(f"{sides[number % 2]}{cell}" for number, cell in enumerate(self.line))
        play = "The table's best play" if self.is_best_play else "The line that the rule follows"
        ending = f"{self.winner.upper()} wins" if self.winner else "it is a draw"
        lines = [
            f"In {shown(self.state)}, with {sides[0]} to move, cell {self.cell} has the value "
            f"{as_in_a_csv(self.value)}.",
            *wrap(f"{play} from there is {moves}, and {ending}.", WIDTH),
            *wrap(self.rule, WIDTH),
            "",
            "From the last move to the first:",
        ]
        for step in self.steps:
            move = f"{step.turn.upper()}{step.cell}"
            start = f"  {shown(step.state)}  {move:<3}  "
            indent = " " * len(start)
            lines += wrap(_in_words(step), WIDTH, initial_indent=start, subsequent_indent=indent)
        for note in self.notes:
            lines += ["", *wrap(note, WIDTH)]
        return "\n".join(lines)


def _in_words(step: Step) -> str:
    words = step.arithmetic
    if words != as_in_a_csv(step.implied):
        words += f" = {as_in_a_csv(step.implied)}"
    if step.tried is False:
        return f"{words}; the table has 0, as this move was never tried"
    if not step.settled:
        return f"{words}, but the table has {as_in_a_csv(step.value)}: it has not settled"
    return words
