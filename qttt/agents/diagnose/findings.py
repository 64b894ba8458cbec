"""Test the laws of a sound learner, and list what is found from the likeliest bug down.

A table and its audit go in. Out come findings like `Finding("loss_not_punished", side="x", ...)`,
each with a sentence and an example. They are evidence, and prove nothing.
"""

from collections.abc import Callable, Sequence

import numpy as np

from qttt.agents.diagnose import advice, bounds, illegal_moves, play, propagation, ranking
from qttt.agents.diagnose.rewards import Learning
from qttt.agents.diagnose.symptoms import Evidence, Symptom
from qttt.agents.move_kinds import moves_of
from qttt.arrays import Floats, Ints
from qttt.errors import short_number
from qttt.game.board import EMPTY, LETTERS, SIDES, other, sides_to_move
from qttt.game.graph import Graph
from qttt.game.keys import decode
from qttt.game.state import to_states
from qttt.judge.audit import Audit, reached
from qttt.judge.report import Diagnosis
from qttt.judge.results import Finding, Worth
from qttt.table.qtable import QTable, origin_of, saved_rows

Test = Callable[[Evidence], Symptom | None]

SAMPLE = 5_000  # positions of a layer, for the worth of a side that needs no findings
# From the likeliest: breaking one law can bring about the signs of those below it.
LAWS = (
    illegal_moves.occupied_cells,
    illegal_moves.plays_on,
    bounds.untrained,
    bounds.diverged,
    ranking.win_punished,
    ranking.loss_rewarded,
    ranking.last_win_is_draw,
    propagation.no_propagation,
    ranking.draw_is_paid_as_a_win,
    ranking.loss_not_punished,
    bounds.untrained_side,
)
CODES = {"draw_is_paid_as_a_win": "win_punished"}  # any other test's name is its code
HABITS = (play.explores, play.never_blocks)  # these are tested only if no law is broken
ADVICE = (advice.weak_opponent, advice.unexplored)  # and these only if nothing else is found
MEND = "Mend the likeliest bug, and verify again."
REPLAY = "Replay the losing game against it, and find why it made its last two moves."
NO_WORTH = Worth(win=None, draw=None, loss=None, start=None)


def diagnose(table: QTable, audit: Audit, at_fault: list[int]) -> Diagnosis:
    """Test the sides that are at fault, and order the findings likeliest first."""
    has_values, saved = _has_values(table), saved_rows(table)
    learning = {
        side: _learning(table, audit.graph, side, None if side in at_fault else SAMPLE)
        for side in SIDES.values()
    }
    sides = [
        Evidence(
            side=side,
            audit=audit,
            own=learning[side],
            opponent=learning[other(side)],
            saved=saved,
            origin=origin_of(table),
            has_values=has_values,
            is_sampled="samples" in table.info,
        )
        for side in at_fault
    ]
    findings = (has_values and _findings(LAWS, sides)) or _findings(HABITS, sides)
    if findings and findings[0].code == "untrained":  # then it breaks other laws, to no purpose
        findings = [each for each in findings if each.code == "untrained"]
    steps = dict.fromkeys(at_fault, MEND if findings else REPLAY)
    if has_values and not findings:
        findings = _findings(ADVICE, sides)
        steps = {each.side: advice.next_step(each) for each in sides}
    return Diagnosis(
        worths={side: each.worth if has_values else NO_WORTH for side, each in learning.items()},
        findings=findings,
        next_steps=steps,
    )


def _findings(tests: Sequence[Test], sides: list[Evidence]) -> list[Finding]:
    return [
        _finding(evidence, CODES.get(test.__name__, test.__name__), symptom)
        for test in tests
        for evidence in sides
        if (symptom := test(evidence))
    ]


def worth_of(table: QTable, graph: Graph, side: int) -> Worth:
    """What a side that needs no findings takes each result to be worth."""
    return _learning(table, graph, side, SAMPLE).worth if _has_values(table) else NO_WORTH


def _learning(table: QTable, graph: Graph, side: int, most: int | None) -> Learning:
    moves = moves_of(saved_rows(table), graph, side, most)
    return Learning(moves, _at_occupied_cells(table, side))


def _has_values(table: QTable) -> bool:
    """Values that were cut short by a time limit would look untried, so they do not count."""
    if (origin := origin_of(table)) and len(origin.unasked):
        return False
    return table.info.get("gives") != "moves" and not _is_policy(saved_rows(table).values[:SAMPLE])


def _is_policy(values: Floats) -> bool:
    """Whether every row has a 1 for the move to play, and 0 for the others."""
    is_binary = np.unique(values[~np.isnan(values)]).tolist() == [0, 1]
    return bool(is_binary and (values == 1).any(axis=1).all())


def _at_occupied_cells(table: QTable, side: int) -> Floats:
    if (origin := origin_of(table)) is None:
        return np.zeros(0)
    own = (sides_to_move(origin.marks) == side)[:, None] & (origin.marks != EMPTY)
    return np.asarray(origin.values[own])


def _finding(evidence: Evidence, code: str, symptom: Symptom) -> Finding:
    at = _example(evidence.audit, evidence.side, symptom.keys)
    state = to_states(decode(symptom.keys[at, None], evidence.audit.graph.board.cells))[0]
    example = "The example is one such position."
    if symptom.cells is not None and symptom.values is not None:
        value = short_number(symptom.values[at])
        example = f"In the example, cell {symptom.cells[at] + 1} is worth {value}."
    text = f"{symptom.text} {example}"
    return Finding(
        code=code, side=LETTERS[evidence.side], count=symptom.count, text=text, example=state
    )


def _example(audit: Audit, side: int, keys: Ints) -> int:
    """Choose one of the positions to show, if possible one where its own play goes wrong."""
    met = reached(audit, side)
    for flags in ({d: met[d] & audit.wrong[d] for d in met}, met):
        own = np.concatenate([audit.graph.layers[d].keys[flags[d]] for d in flags])
        if (is_own := np.isin(keys, own) & (keys > 0)).any():  # the empty board shows nothing
            return int(is_own.argmax())
    return int((keys > 0).argmax())
