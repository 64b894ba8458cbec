"""Two laws of size: something was learned, and what was learned stays within the rewards.

Wins that hold 0.5, 0.75 and 0.875 are closing in on a reward of 1. Wins that hold 0.5, 1 and 1.5
are closing in on nothing, and give the finding `diverged`.
"""

import numpy as np

from qttt.agents.diagnose.rewards import Learning, share_of_the_last_step
from qttt.agents.diagnose.symptoms import Evidence, Symptom, at_moves
from qttt.agents.evidence import ENOUGH
from qttt.arrays import Bools, Floats
from qttt.errors import short_number
from qttt.table.values import LARGEST

MANY_ROWS = 100  # saved positions: a run that met so many has finished dozens of games
FAR_ABOVE = 2  # times a win: bonuses for blocks or threats seldom add up to a second win
RUNAWAY = 200  # times the typical win: a learning rate of 0.01 gives at most half that spread
NEAR_THE_TOP = 0.9  # of the largest win's distance from the start
CROWDED_SHARE = 0.02  # of the wins: more at the top show a ceiling that rounded steps may hide
ROUNDING = 1e-6  # what adding up floats can take from a step
CROWD = 3  # wins near the top, before they count as a ceiling


def untrained(evidence: Evidence) -> Symptom | None:
    """Neither side has a value that has left the start, unless the rules set it."""
    own, opponent = evidence.own, evidence.opponent
    rows = len(np.unique(own.moves.keys[own.moves.saved]))
    if rows < MANY_ROWS or not (_has_learned_nothing(own) and _has_learned_nothing(opponent)):
        return None
    but = " but those that end the game" if own.count(own.moves.wins) >= ENOUGH else ""
    text = (
        f"In all its {rows:,} positions, all moves{but} still have the starting value, "
        f"{short_number(own.start)}. The usual causes are an array of integers, which rounds each "
        "update away; a learning rate of 0; a reward that is never paid; or saving before training."
    )
    return at_moves(own, own.moves.saved & (own.moves.risks if but else own.moves.wins), text)


def _has_learned_nothing(side: Learning) -> bool:
    moves = side.moves
    may_be_set = (moves.wins | moves.draws) & side.has_fixed_wins
    return side.has_none(moves.saved & ~may_be_set)


def untrained_side(evidence: Evidence) -> Symptom | None:
    """This side's rows all hold the starting value, while the other side has learned."""
    own, opponent = evidence.own, evidence.opponent
    if not own.has_none(own.moves.saved) or opponent.count(opponent.moves.wins) < ENOUGH:
        return None
    keys = np.unique(own.moves.keys[own.moves.saved])
    text = (
        f"All {len(keys):,} of this side's rows are still at the starting value, "
        f"{short_number(own.start)}, unlike the other side's. It was probably trained in one "
        "seat only."
    )
    return Symptom(len(keys), text, keys) if len(keys) else None


def diverged(evidence: Evidence) -> Symptom | None:
    """Values have no ceiling, or have passed that of a win by far."""
    own, moves = evidence.own, evidence.own.moves
    sizes = np.sort(abs(own.steps(moves.wins)))
    if _has_overflowed(own) or _has_no_ceiling(sizes):
        furthest = moves.values[np.nanargmax(abs(moves.values))]
        reach = "infinity" if abs(furthest) >= LARGEST else short_number(furthest)
        seen, shown = f"Your values share no ceiling: they reach {reach}.", moves.values == furthest
    elif (win := ceiling(own)) is not None and (shown := _far_above(own, win)).any():
        seen = (
            f"Moves that do not win are worth up to {short_number(moves.values[shown].max())}, "
            f"far more than a win at {short_number(win)}."
        )
    else:
        return None
    cause = "The usual causes are an update by += with no - q in it, or gamma or alpha above 1."
    return at_moves(own, shown, f"{seen} {cause}")


def ceiling(own: Learning) -> float | None:
    """Return the value that the wins close in on, or None if they do not show one yet."""
    steps = own.steps(own.moves.wins)
    if own.is_untouched(own.moves.wins):
        return own.start
    if len(steps) < ENOUGH:
        return None
    if (share := share_of_the_last_step(steps)) is not None and share < 1:
        first = steps[abs(steps).argmin()]
        return own.start + max(float(first / (1 - share)), float(steps.max()))
    is_crowded = (abs(steps) >= NEAR_THE_TOP * abs(steps).max()).sum() >= CROWD
    return own.start + float(steps.max()) if is_crowded else None


def _far_above(own: Learning, win: float) -> Bools:
    # A negamax learner turns the opponent's losses into its gains, so their size is allowed too.
    scale = max(abs(win), abs(own.start), abs(own.worth.draw or 0), abs(own.worth.loss or 0))
    return np.asarray(own.known & ~own.moves.wins & (own.moves.values > FAR_ABOVE * scale))


def _has_overflowed(own: Learning) -> bool:
    """Whether some values are infinite. A minimax may use those, but has few other values."""
    values = own.moves.values[own.known]
    return bool((abs(values) >= LARGEST).any() and len(np.unique(values)) > ENOUGH)


def _has_no_ceiling(sizes: Floats) -> bool:
    """Whether the wins, by their sorted distances from the start, take steps that never shrink."""
    if len(sizes) < ENOUGH:
        return False
    is_crowded = (sizes >= NEAR_THE_TOP * sizes[-1]).mean() > CROWDED_SHARE
    if (share := share_of_the_last_step(sizes)) is not None:
        return bool(share > 1 - ROUNDING and not is_crowded)
    return bool(sizes[-1] > RUNAWAY * np.median(sizes) and not is_crowded)
