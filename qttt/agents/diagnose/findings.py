"""Run the tests for symptoms, and list what they find from the likeliest bug down.

A table and its audit go in. Out come findings like `Finding("loss_not_punished", side="x", ...)`,
each with a sentence and an example. They are evidence, and prove nothing.
"""

import numpy as np

from qttt.agents.diagnose import illegal_moves, symptoms
from qttt.agents.diagnose.rewards import Learning
from qttt.agents.diagnose.symptoms import Evidence, Symptom
from qttt.agents.move_kinds import moves_of
from qttt.arrays import Floats, Ints
from qttt.game.board import EMPTY, LETTERS, SIDES, other, sides_to_move
from qttt.game.graph import Graph
from qttt.game.keys import decode
from qttt.game.state import to_states
from qttt.judge.audit import Audit
from qttt.judge.faults import reached
from qttt.judge.report import Diagnosis
from qttt.judge.results import Finding, Worth
from qttt.table.qtable import QTable, origin_of, provenance_of, saved_rows

SAMPLE = 5_000  # positions of a layer, for the worth of a side that needs no findings
# From the likeliest: each of these bugs can bring about the signs of those below it.
BUGS = (
    illegal_moves.occupied_cells,
    illegal_moves.plays_on,
    symptoms.win_punished,
    symptoms.no_propagation,
    symptoms.loss_rewarded,
    symptoms.last_win_is_draw,
    symptoms.loss_not_punished,
)
CODES = (*(bug.__name__ for bug in BUGS), "untrained_side", "never_blocks", "unexplored")
NO_WORTH = Worth(win=None, draw=None, loss=None, start=None)


def diagnose(table: QTable, audit: Audit, at_fault: list[int]) -> Diagnosis:
    """Look for symptoms on the sides that are at fault, and order the findings likeliest first."""
    has_values = _has_values(table)
    learning = {
        side: _learning(table, audit.graph, side, None if side in at_fault else SAMPLE)
        for side in SIDES.values()
    }
    evidence = [
        Evidence(
            side=side,
            audit=audit,
            own=learning[side],
            opponent=learning[other(side)],
            origin=origin_of(table),
            has_values=has_values,
        )
        for side in at_fault
    ]
    seen = [
        (each, bug.__name__, symptom)
        for each in evidence
        for bug in BUGS
        if has_values and (symptom := bug(each))
    ]
    is_explained = bool(seen)
    for each in evidence:
        seen += [(each, *named) for named in _without_a_bug(each, is_explained)]
    seen.sort(key=lambda triple: CODES.index(triple[1]))
    return Diagnosis(
        worths={side: each.worth if has_values else NO_WORTH for side, each in learning.items()},
        findings=[_finding(*triple) for triple in seen],
    )


def worth_of(table: QTable, graph: Graph, side: int) -> Worth:
    """What a side that needs no findings takes each result to be worth."""
    return _learning(table, graph, side, SAMPLE).worth if _has_values(table) else NO_WORTH


def _learning(table: QTable, graph: Graph, side: int, most: int | None) -> Learning:
    moves = moves_of(saved_rows(table), graph, side, most)
    return Learning(moves, _at_occupied_cells(table, side))


def _has_values(table: QTable) -> bool:
    return provenance_of(table).has_values and not _is_policy(saved_rows(table).values[:SAMPLE])


def _without_a_bug(evidence: Evidence, is_explained: bool) -> list[tuple[str, Symptom]]:
    """Run the tests that describe the play or the training, and name no line of code."""
    if symptom := symptoms.untrained_side(evidence):
        return [("untrained_side", symptom)]
    tests = [symptoms.unexplored] if is_explained else [symptoms.never_blocks, symptoms.unexplored]
    return [(test.__name__, symptom) for test in tests if (symptom := test(evidence))]


def _is_policy(values: Floats) -> bool:
    """Whether every row has a 1 for the move to play, and 0 for the others."""
    return bool(
        np.isin(values[~np.isnan(values)], (0, 1)).all() and (values == 1).any(axis=1).all()
    )


def _at_occupied_cells(table: QTable, side: int) -> Floats:
    if (origin := origin_of(table)) is None:
        return np.zeros(0)
    own = (sides_to_move(origin.marks) == side)[:, None] & (origin.marks != EMPTY)
    return np.asarray(origin.values[own])


def _finding(evidence: Evidence, code: str, symptom: Symptom) -> Finding:
    key = _example(evidence.audit, evidence.side, symptom.keys)
    state = to_states(decode(key, evidence.audit.graph.board.cells))[0]
    return Finding(
        code=code,
        side=LETTERS[evidence.side],
        count=symptom.count,
        text=symptom.text,
        example=state,
    )


def _example(audit: Audit, side: int, keys: Ints) -> Ints:
    """(1,): the key of a position to show, if possible one where its own play goes wrong."""
    met = reached(audit, side)
    for flags in ({d: met[d] & audit.wrong[d] for d in met}, met):
        own = np.concatenate([audit.graph.layers[d].keys[flags[d]] for d in flags])
        if (shown := own[np.isin(own, keys)]).size:
            return np.asarray(shown[:1])
    return keys[:1]
