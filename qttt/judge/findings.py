"""The likeliest bugs of an agent that is not perfect. They are signs, and prove nothing."""

from dataclasses import dataclass

import numpy as np

from qttt.arrays import Floats, Ints
from qttt.game.board import EMPTY, LETTERS, SIDES, other, sides_to_move
from qttt.game.keys import decode
from qttt.game.state import to_states
from qttt.judge import signs, strays
from qttt.judge.audit import Audit
from qttt.judge.faults import reached
from qttt.judge.moves import moves_of, saved_rows
from qttt.judge.signs import Evidence, Sign
from qttt.judge.worth import Learning, Worth
from qttt.table.qtable import QTable, origin_of

SAMPLE = 5_000  # positions of a layer, for the worth of a side that needs no findings
# From the likeliest: each of these bugs can bring about the signs of those below it.
BUGS = (
    strays.occupied_cells,
    strays.plays_on,
    signs.win_punished,
    signs.no_propagation,
    signs.loss_rewarded,
    signs.last_win_is_draw,
    signs.loss_not_punished,
)
CODES = (*(bug.__name__ for bug in BUGS), "untrained_side", "never_blocks", "unexplored")
NO_WORTH = Worth(None, None, None, None)


@dataclass(frozen=True)
class Finding:
    code: str
    side: str
    count: int
    text: str
    example: str  # a state that shows it


def diagnose(table: QTable, audit: Audit) -> tuple[dict[int, Worth], list[Finding]]:
    """What each side takes the results to be worth, and the findings from the likeliest."""
    saved, learning, at_fault = saved_rows(table), {}, []
    for side in SIDES.values():
        if audit.has(side) and not _plays_perfectly(audit, side):
            at_fault.append(side)
        moves = moves_of(saved, audit.graph, side, None if side in at_fault else SAMPLE)
        learning[side] = Learning(moves, _at_occupied_cells(table, side))
    has_values = table.info.get("gives") != "moves" and not _is_policy(saved.values[:SAMPLE])
    evidence = [
        Evidence(side, audit, learning[side], learning[other(side)], origin_of(table), has_values)
        for side in at_fault
    ]
    found = [
        (each, bug.__name__, sign)
        for each in evidence
        for bug in BUGS
        if has_values and (sign := bug(each))
    ]
    is_explained = bool(found)
    for each in evidence:
        found += [(each, *named) for named in _without_a_bug(each, is_explained)]
    found.sort(key=lambda triple: CODES.index(triple[1]))
    worths = {side: each.worth if has_values else NO_WORTH for side, each in learning.items()}
    return worths, [_finding(*triple) for triple in found]


def _without_a_bug(evidence: Evidence, is_explained: bool) -> list[tuple[str, Sign]]:
    if sign := signs.untrained_side(evidence):
        return [("untrained_side", sign)]
    tests = [signs.unexplored] if is_explained else [signs.never_blocks, signs.unexplored]
    return [(test.__name__, sign) for test in tests if (sign := test(evidence))]


def _plays_perfectly(audit: Audit, side: int) -> bool:
    depths = audit.depths(side)
    if any(audit.wrong[depth].any() for depth in depths):
        return False
    has_gaps = any(audit.missing[depth].any() for depth in depths)
    return not has_gaps or not any(
        (audit.missing[d] & met).any() for d, met in reached(audit, side).items()
    )


def _is_policy(values: Floats) -> bool:
    """Whether it has a 1 in every row, for the move to play, and otherwise 0."""
    return bool(
        np.isin(values[~np.isnan(values)], (0, 1)).all() and (values == 1).any(axis=1).all()
    )


def _at_occupied_cells(table: QTable, side: int) -> Floats:
    if (origin := origin_of(table)) is None:
        return np.zeros(0)
    own = (sides_to_move(origin.marks) == side)[:, None] & (origin.marks != EMPTY)
    return np.asarray(origin.values[own])


def _finding(evidence: Evidence, code: str, sign: Sign) -> Finding:
    key = _example(evidence.audit, evidence.side, sign.keys)
    state = to_states(decode(key, evidence.audit.graph.board.cells))[0]
    return Finding(code, LETTERS[evidence.side], sign.count, sign.text, state)


def _example(audit: Audit, side: int, keys: Ints) -> Ints:
    """(1,): where the side's own play goes wrong; else where it goes; else anywhere."""
    met = reached(audit, side)
    for flags in ({d: met[d] & audit.wrong[d] for d in met}, met):
        own = np.concatenate([audit.graph.layers[d].keys[flags[d]] for d in flags])
        if (shown := own[np.isin(own, keys)]).size:
            return np.asarray(shown[:1])
    return keys[:1]
