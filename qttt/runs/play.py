"""What `play` does: the computer's side of a game."""

from pathlib import Path
from typing import Any

import numpy as np

from qttt.checks import named
from qttt.errors import InputError
from qttt.files.folder import has_tables
from qttt.game.board import SIDES, Board, O, X
from qttt.game.levels import LEVELS, among_the_best, odds_of_moves
from qttt.game.state import as_x_opened, to_marks
from qttt.judge.answers import Answer
from qttt.judge.choice import has_no_answer
from qttt.progress import tell
from qttt.runs.generate import generate
from qttt.runs.lookup import Lookup
from qttt.sources.kinds import Source
from qttt.sources.open import open_sources, with_search
from qttt.table.qtable import BasePlayer, QTable, rows_of


class Computer:
    def __init__(self, player: BasePlayer, level: str, search: int | None, *, opens: bool) -> None:
        is_usual = search is None and level == "best"
        self.lookup = Lookup(player.at_its_best() if is_usual else with_search(player, search))
        self.board = player.board
        self._level, self._rng = level, np.random.default_rng()
        has_own_levels = player.is_network and self.board.is_roomy
        self._randomness = 0 if has_own_levels else LEVELS[level].random_share
        self.gap = f"{has_no_answer(player)} for this position"
        table = self.lookup.player
        if isinstance(table, QTable) and not len(rows_of(table).of_side(X if opens else O)):
            seat = "first" if opens else "second"
            raise InputError(
                f"the table has no values for the side that moves {seat}; change sides with "
                f"{named('as')} or {named('first')}"
            )

    def move(self, state: str, turn: str) -> int:
        """The cell to play, from 0."""
        if self._rng.random() >= self._randomness:
            if isinstance(answer := self.hint(state, turn), Answer):
                return self._choice(answer)
            if not self.lookup.player.guesses:
                raise answer
            tell(f"{self.gap.capitalize()}, so the move is random.")
        return int(self._rng.choice([at for at, letter in enumerate(state) if letter == "-"]))

    def _choice(self, answer: Answer) -> int:
        if not self.lookup.player.is_network or not answer.state.strip("-"):
            return answer.move - 1
        values = np.array([answer.values.get(cell + 1, np.nan) for cell in range(self.board.cells)])
        if self.board.is_roomy:
            marks = as_x_opened(
                to_marks([answer.state], self.board), SIDES[answer.turn], self.board
            )[0][0]
            odds = odds_of_moves(self.board, marks, values, self._level)
        else:
            odds = among_the_best(values)
        return int(self._rng.choice(len(odds), p=odds))

    def hint(self, state: str, turn: str) -> Answer | InputError:
        return self.lookup.answers([state], turn)[0]


def player_for(source: Source | None, **reading: Any) -> BasePlayer:
    if source is None and not has_tables(Path()):
        tell("No tables in this folder, so learning some in memory.")
        return generate(Board.parse(reading["board"], reading["win"]), "tuned", {}).table
    return open_sources([source or "."], **reading)
