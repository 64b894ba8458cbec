"""Tests of how an agent plays, which need no values.

An agent that plays cell 5 of the empty board in 46 of 50 calls, and other cells in the rest, gives
the finding `explores`.
"""

import numpy as np

from qttt.agents.diagnose.symptoms import Evidence, Symptom
from qttt.agents.evidence import ENOUGH, NEARLY_ALL
from qttt.agents.move_kinds import values_on
from qttt.arrays import Floats
from qttt.judge.solver import decisive_grade

MANY_THREATS = 150  # positions, for a rate of blocking to be known within a few points
NEAR_CHANCE = 0.15  # of the way from chance to always blocking
# Of the share of a position's favourite move. Moves that tie with it are hardly ever this rare.
RARE = 0.25
CLEAR_FAVOURITE = 0.45  # of the calls: one of five random moves hardly ever gets so many
WIDE = 5  # legal moves, for a random move to be rare even if half of all moves are random
LEAST_EPSILON = 0.005  # ties that are broken at random can look like nearly this much


def explores(evidence: Evidence) -> Symptom | None:
    """The agent has favourite moves, and now and then plays any other."""
    if not evidence.is_sampled:
        return None
    played = by_chance = 0.0
    keys = []
    for depth in evidence.audit.depths(evidence.side):
        layer, shares = evidence.audit.graph.layers[depth], _shares(evidence, depth)
        if (moves := shares.shape[1]) >= WIDE:
            favourite = shares.max(axis=1, keepdims=True)
            is_rare = (shares < RARE * favourite) & (favourite > CLEAR_FAVOURITE)
            played, by_chance = played + shares[is_rare].sum(), by_chance + is_rare.sum() / moves
            keys.append(layer.keys[(is_rare & (shares > 0)).any(axis=1)])
    if by_chance < ENOUGH or (epsilon := played / by_chance) < LEAST_EPSILON:
        return None
    text = (
        f"About {epsilon:.0%} of its moves are random. Exploration is probably still on: set "
        "epsilon to 0 once training is over."
    )
    return Symptom(len(shown := np.concatenate(keys)), text, shown)


def never_blocks(evidence: Evidence) -> Symptom | None:
    """The agent blocks a single threat no more often than chance would.

    A sound table that is half learned is near chance too, so nearly every win must be learned.
    """
    audit, own = evidence.audit, evidence.own
    if evidence.has_values and own.count(own.moves.wins) < NEARLY_ALL * own.moves.wins.sum():
        return None
    cases, blocked, chance, fails = 0, 0.0, 0.0, []
    for depth in audit.depths(evidence.side):
        layer, shares = audit.graph.layers[depth], _shares(evidence, depth)
        loses, moves = audit.grades[depth] == decisive_grade(2), shares.shape[1]
        rows = (loses.sum(axis=1) == moves - 1) & loses.any(axis=1) & ~layer.wins.any(axis=1)
        rows &= ~audit.missing[depth]
        cases, chance = cases + rows.sum(), chance + rows.sum() / moves
        blocked += (shares * ~loses)[rows].sum()
        fails.append(layer.keys[rows & (shares * loses).any(axis=1)])
    if cases < MANY_THREATS or blocked > chance + NEAR_CHANCE * (cases - chance):
        return None
    cause = "A sign may be flipped, or a loss may never reach the table."
    text = (
        f"It blocks a single threat in {blocked / cases:.0%} of {cases:,} positions, where chance "
        f"blocks {chance / cases:.0%}. {cause if evidence.has_values else 'It may not look ahead.'}"
    )
    return Symptom(len(keys := np.concatenate(fails)), text, keys)


def _shares(evidence: Evidence, depth: int) -> Floats:
    """(positions, moves): how often it plays each move. Ties in a table are shared evenly."""
    if evidence.is_sampled:
        return np.nan_to_num(values_on(evidence.saved, evidence.audit.graph.layers[depth]))
    top = evidence.audit.top[depth]
    return np.asarray(top / top.sum(axis=1, keepdims=True).clip(min=1))
