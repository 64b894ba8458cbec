"""Someone's code as a player. It is asked about each state as that comes up, or about all."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from math import inf
from time import monotonic

import numpy as np

from qttt.agents.ask.asking import Asker, Code, Fault, Nonsense, OutOfTime
from qttt.agents.ask.signature import other_numbering, swapped_marks
from qttt.agents.ask.survey import Survey, as_array
from qttt.agents.evidence import tempting_note
from qttt.arrays import Floats, Ints
from qttt.checks import named
from qttt.errors import InputError, TooSlow, counted
from qttt.game.board import EMPTY, LETTERS, SIDES, Board
from qttt.game.state import shown, to_states
from qttt.progress import report, tell
from qttt.table.qtable import BasePlayer, QTable
from qttt.table.values import Origin

PROBES = 60  # late positions that are put to an agent after an illegal move, to see its numbering
PROBED_MOVES = 3  # that those leave, so that a wrong numbering soon names an occupied cell


class Agent(BasePlayer):
    is_code = True

    def __init__(self, code: Code, board: Board) -> None:
        board.require_playable_size()
        super().__init__(board, {"method": code.noun, "learned": None, "asked": True})
        self._code, self._asker, self.noun = code, Asker(code, board), code.noun

    @property
    def info(self) -> dict[str, object]:
        return self._info | ({"gives": "moves"} if self._asker.gives_moves else {})

    def score(self, marks: Ints) -> Floats:
        try:
            return as_array(self._asker.rows(to_states(marks))).reshape(marks.shape)
        except Fault as fault:
            raise self._explained(fault) from fault.__cause__

    def tabulate(self) -> QTable:
        return self.survey(None, list(SIDES.values()))

    def survey(self, seconds: float | None, needed: Sequence[int]) -> QTable:
        """Ask about every position for up to so long, and about the `needed` sides first."""
        survey = Survey(self._asker.rows, self.board, self._show_progress)
        self._asker.deadline = monotonic() + (seconds or inf)
        try:
            with suppress(OutOfTime):
                survey.run(needed)
            self._require_an_answer(survey)
            return self._table_of(survey)
        except Fault as fault:
            if isinstance(fault, Nonsense):
                self._probe(survey.marks)
            raise self._explained(fault) from fault.__cause__
        finally:
            self._asker.deadline = inf
            self._code.stop()

    def _show_progress(self, share: float) -> None:
        left = self._asker.deadline - monotonic()
        clock = "" if left == inf else f", {max(left, 0):.0f} s left"
        report(f"Asking the {self.noun}{clock}", share)

    def _require_an_answer(self, survey: Survey) -> None:
        if survey.plays:
            return
        if survey.faults:
            raise next(iter(survey.faults.values()))
        if survey.is_asked.all():
            raise InputError(f"the {self.noun} has no answer in any position")
        cause = f"gave no answer within {named('time_limit')}"
        raise TooSlow(f"in {shown(self._asker.latest)} the {self.noun} {cause}")

    def _probe(self, marks: Ints) -> None:
        late = marks[(marks == EMPTY).sum(axis=1) == PROBED_MOVES]
        with suppress(InputError, OutOfTime):
            list(self._asker.rows(to_states(late[:: len(late) // PROBES + 1])))

    def _explained(self, fault: InputError) -> InputError:
        """Add what may be wrong with how it is called, if its answers show any sign of that."""
        if not isinstance(fault, Nonsense):
            return fault
        hint = other_numbering(self._asker.moves, self._code.signature, self.board)
        return Fault(f"{fault}; {hint}") if hint else fault

    def _table_of(self, survey: Survey) -> QTable:
        has_answer = ~np.isnan(survey.values).all(axis=1)
        keys, marks, values = (
            each[has_answer] for each in (survey.keys, survey.marks, survey.values)
        )
        unasked = survey.keys[~survey.is_asked & ~np.isin(survey.sides, list(survey.faults))]
        unchecked = tuple(set(SIDES.values()) - survey.checked - survey.faults.keys())
        info, as_given, notes = self.info, values, [*self._remarks(survey, marks, values)]
        if survey.rounds:
            as_given = survey.shares[has_answer]
            values = np.where(marks == EMPTY, as_given > 0, np.nan)
            info |= {"gives": "moves", "samples": survey.rounds}
        why = None
        if unchecked:
            left = f"with {counted(len(unasked), 'position')} not asked"
            left = left if len(unasked) else "before it was checked for random moves"
            why = f"The time limit passed in {shown(self._asker.latest)}, {left}."
            notes.append(why)
        for note in notes:
            tell(note)
        origin = Origin(
            marks,
            as_given,
            notes=tuple(notes),
            notation=self._asker,
            unchecked=unchecked,
            why_unchecked=why,
            failures={side: str(self._explained(fault)) for side, fault in survey.faults.items()},
            unasked=unasked,
        )
        order = np.argsort(keys)
        return QTable(self.board, keys[order], values[order], info, origin)

    def _remarks(self, survey: Survey, marks: Ints, values: Floats) -> Iterator[str]:
        for side in set(SIDES.values()) - survey.plays:
            if side in survey.faults or survey.is_asked[survey.sides == side].all():
                lacks = f"has no answer as {LETTERS[side].upper()}, and is judged on the other side"
                yield f"The {self.noun} {lacks}."
        if hint := swapped_marks(marks, values, self._code.signature, self.board):
            yield hint
        if tempting := self._asker.tempting:
            state, cell = next(iter(tempting.items()))
            yield tempting_note(len(tempting), cell, state)
        if survey.rounds:
            yield (
                f"The {self.noun} uses chance, so it was asked up to {survey.rounds} times in a "
                "position. Every move that it made counts as one that it may play. This is "
                "evidence, and no proof."
            )
