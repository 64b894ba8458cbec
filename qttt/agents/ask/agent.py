"""Someone's code as a player. It is asked about each state as that comes up, or about all."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from math import inf
from time import monotonic

import numpy as np

from qttt.agents.ask.asking import Asker, Code, Fault, Nonsense, OutOfTime
from qttt.agents.ask.signature import other_numbering, swapped_marks
from qttt.agents.ask.survey import Survey
from qttt.agents.evidence import tempting_note
from qttt.arrays import Bools, Floats, Ints
from qttt.checks import named
from qttt.errors import InputError, TooSlow, counted
from qttt.game.board import EMPTY, SIDE_NAMES, SIDES, Board
from qttt.game.graph import build_graph
from qttt.game.keys import decode
from qttt.game.state import shown, to_states
from qttt.judge.asked import AskedTable, Asking
from qttt.progress import report, tell
from qttt.table.qtable import BasePlayer, QTable
from qttt.table.saved import Saved
from qttt.table.traits import Traits

PROBES = 60  # late positions that are put to an agent after an illegal move, to see its numbering
PROBED_MOVES = 3  # that those leave, so that a wrong numbering soon names an occupied cell


class Agent(BasePlayer):
    is_code = True

    def __init__(self, code: Code, board: Board) -> None:
        board.require_playable_size()
        super().__init__(board, {"method": code.noun, "learned": None})
        self.noun = code.noun
        self._code = code
        self._asker = Asker(code, board)

    @property
    def traits(self) -> Traits:
        return Traits(was_asked=True, gives_moves=self._asker.gives_moves)

    def score(self, marks: Ints) -> Floats:
        rows = []
        for answer in self._asker.rows(to_states(marks)):
            if isinstance(answer, Fault):
                raise self._explained(answer) from answer.__cause__
            rows.append(answer)
        return np.array(rows).reshape(marks.shape)

    def tabulate(self) -> QTable:
        """Its whole table. That would hide a fault, so a side that it plays may have none."""
        survey = self._surveyed(None, list(SIDES.values()), first_only=False)
        sides_played = set(survey.sides[survey.has_answer].tolist())
        for row, fault in survey.faults.items():
            if survey.sides[row] in sides_played:
                raise self._explained(fault) from fault.__cause__
        if survey.stops:
            raise next(iter(survey.stops.values()))
        return self._table_of(survey)

    def survey(self, seconds: float | None, needed: Sequence[int], first_only: bool) -> QTable:
        return self._table_of(self._surveyed(seconds, needed, first_only))

    def _surveyed(self, seconds: float | None, needed: Sequence[int], first_only: bool) -> Survey:
        """Ask about every position for up to so long. Fail unless a side can be judged."""
        survey = Survey(self._asker.rows, self.board, self._show_progress, first_only)
        self._asker.deadline = monotonic() + (seconds or inf)
        self._asker.looks_for_chance = True
        try:
            with suppress(OutOfTime):
                survey.run(needed)
            if any(isinstance(fault, Nonsense) for fault in survey.failures.values()):
                self._probe()
        finally:
            self._asker.deadline = inf
            self._asker.looks_for_chance = False
            self._code.stop()
        self._require_an_answer(survey)
        return survey

    def _show_progress(self, share: float) -> None:
        left = self._asker.deadline - monotonic()
        clock = "" if left == inf else f", {max(left, 0):.0f} s left"
        report(f"Asking the {self.noun}{clock}", share)

    def _require_an_answer(self, survey: Survey) -> None:
        if _judged_rows(survey).any():
            return
        if survey.failures:
            fault = next(iter(survey.failures.values()))
            raise self._explained(fault) from fault.__cause__
        if survey.times.all():
            raise InputError(f"the {self.noun} has no answer in any position")
        cause = f"gave no answer within {named('time_limit')}"
        raise TooSlow(f"in {shown(self._asker.latest)} the {self.noun} {cause}")

    def _probe(self) -> None:
        """Ask about some late positions, so that the asker has seen how it numbers its moves."""
        marks = decode(build_graph(self.board).all_keys(), self.board.cells)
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
        rows = np.flatnonzero(_judged_rows(survey))
        rows = rows[np.argsort(survey.keys[rows])]
        marks = survey.marks[rows]
        values = survey.values[rows]
        remarks = list(self._remarks(survey, marks, values))

        saved = Saved(marks, values)
        traits = self.traits
        if survey.uses_chance:  # every move that it has made is one that it may play
            saved = Saved(marks, survey.shares[rows])
            values = np.where(marks == EMPTY, saved.values > 0, np.nan)
            traits = replace(traits, gives_moves=True, samples=int(survey.times.max()))

        table = AskedTable(self.board, survey.keys[rows], values, self._info, saved, traits)
        table.asking = self._how_far_it_got(survey, remarks)
        for note in table.asking.notes:
            tell(note)
        return table

    def _how_far_it_got(self, survey: Survey, remarks: list[str]) -> Asking:
        judged = [side for side in SIDES.values() if side not in survey.failures]
        unasked = survey.keys[(survey.times == 0) & np.isin(survey.sides, judged)]
        unchecked = tuple(side for side in judged if side not in survey.finished)
        why_unchecked = self._why_unchecked(survey, len(unasked)) if unchecked else None
        return Asking(
            notation=self._asker,
            notes=(*remarks, why_unchecked) if why_unchecked else tuple(remarks),
            failures={side: str(self._explained(each)) for side, each in survey.failures.items()},
            unasked=unasked,
            unchecked=unchecked,
            unsettled=tuple(side for side in judged if side not in survey.settled),
            why_unchecked=why_unchecked,
        )

    def _why_unchecked(self, survey: Survey, unasked: int) -> str:
        left = "before it was checked for random moves"
        if unasked:
            left = f"with {counted(unasked, 'position')} not asked"
        if survey.stops:
            return f"Asking stopped {left}, as {next(iter(survey.stops.values()))}."
        return f"The time limit passed in {shown(self._asker.latest)}, {left}."

    def _remarks(self, survey: Survey, marks: Ints, values: Floats) -> Iterator[str]:
        """The notes on how it answered. `marks` and `values` are the rows that are judged."""
        for side in SIDES.values():
            own = survey.sides == side
            never_answers = survey.times[own].all() and not survey.has_answer[own].any()
            if never_answers and side not in survey.failures:
                lacks = f"has no answer as {SIDE_NAMES[side]}, and is judged on the other side"
                yield f"The {self.noun} {lacks}."

        elsewhere = [row for row in survey.faults if survey.sides[row] not in survey.failures]
        if elsewhere:
            yield (
                f"It fails in {counted(len(elsewhere), 'position')} that its own play never "
                f"reaches, which count as missing. For one, {survey.faults[elsewhere[0]]}."
            )
        hint = swapped_marks(marks, values, self._code.signature, self.board)
        if hint:
            yield hint
        if self._asker.tempting:
            state, cell = next(iter(self._asker.tempting.items()))
            yield tempting_note(len(self._asker.tempting), self._asker.place(state, cell))
        if survey.uses_chance:
            yield (
                f"The {self.noun} uses chance, so it was asked up to {survey.times.max()} times in "
                "a position. Every move that it made counts as one that it may play. This is "
                "evidence, and no proof."
            )


def _judged_rows(survey: Survey) -> Bools:
    """(rows,): the positions with an answer, except those of a side that has failed."""
    return np.asarray(survey.has_answer & ~np.isin(survey.sides, list(survey.failures)))
