"""The law that what is learned late in a game reaches what is played early.

A table whose wins are worth 1, while the forks that force those wins are all still at 0, gives the
finding `no_propagation`.
"""

import numpy as np

from qttt.agents.diagnose.forks import may_be_negamax
from qttt.agents.diagnose.rewards import FEW, MANY_WINS, Learning
from qttt.agents.diagnose.symptoms import Evidence, Symptom, at_moves
from qttt.agents.evidence import NEARLY_ALL
from qttt.arrays import Bools, Floats
from qttt.errors import short_number

# A ready fork may never have been played, as other moves lead to its wins too. Still, of this many
# a sound learner has lifted several times this share.
MANY_FORKS, FEW_OF_THEM = 20, 0.05
# Of the way up to a win, for the best forks. A discount of 0.8 over two plies gives 0.64 at last.
CLEAR_GAIN = 0.3
HOPEFUL = 0.6  # of a win: from a start above this, a discounted fork may rightly go down
ALIKE = 0.02  # of the margin: one more step of discount changes a value by more
CAUSES = (
    "The usual causes are that only the last move is updated, that gamma is 0, or that the next "
    "value comes from the wrong row, has the wrong sign, or is a maximum over occupied cells too."
)


def no_propagation(evidence: Evidence) -> Symptom | None:
    """Wins are learned, and the moves that lead to them do not show it."""
    tests = (_forks_gain_nothing, _only_last_moves_are_learned, _openings_are_like_forks)
    return next(filter(None, (test(evidence) for test in tests)), None)


def _forks_gain_nothing(evidence: Evidence) -> Symptom | None:
    own, forks = evidence.own, evidence.forks
    shown = forks.is_ready & (forks.values <= own.start + own.noise)
    ready, failed = int(forks.is_ready.sum()), int(shown.sum())
    # Wins that a rule has set do not show that any game has come through their forks.
    enough_gains = 1 if own.has_fixed_wins else FEW_OF_THEM * ready
    if evidence.ready_forks < MANY_FORKS or ready - failed >= enough_gains:
        return None
    if _may_rightly_be_below_the_start(own, forks.values[forks.is_ready]):
        return None
    text = (
        f"{ready:,} forks win whatever the reply, and those wins are learned, yet {failed:,} of "
        f"the forks are worth no more than the starting value, {short_number(own.start)}. {CAUSES}"
    )
    return Symptom(failed, text, forks.keys[shown], forks.cells[shown], forks.values[shown])


def _may_rightly_be_below_the_start(own: Learning, forks: Floats) -> bool:
    """Whether the start is above a draw, and most forks that have left it still are."""
    learned, draw = forks[own.is_learned(forks)], own.worth.draw
    if draw is not None and own.start <= draw + own.noise:
        return False
    if not len(learned):
        return own.is_untouched(own.moves.wins)
    return draw is None or bool(np.percentile(learned, 25) > draw)


def _only_last_moves_are_learned(evidence: Evidence) -> Symptom | None:
    own, moves = evidence.own, evidence.own.moves
    wins = own.count(moves.wins)
    never_last = ~(moves.wins | moves.risks | moves.is_last)
    if wins < MANY_WINS or not own.has_none(never_last) or may_be_negamax(evidence.opponent):
        return None
    text = (
        f"{wins:,} of your winning moves have learned values, but every move that cannot be a "
        f"game's last is absent or still {short_number(own.start)}, the openings too. {CAUSES}"
    )
    return at_moves(own, never_last & np.isin(moves.keys, evidence.forks.keys), text)


def _openings_are_like_forks(evidence: Evidence) -> Symptom | None:
    own, openings = evidence.own, _first_moves(evidence, turns=1)
    forks = evidence.forks.values[own.is_learned(evidence.forks.values)]
    if min(openings.sum(), len(forks)) < FEW or own.worth.win is None or own.worth.draw is None:
        return None
    best, tolerance = forks.max(), ALIKE * own.margin
    is_alike = abs(own.moves.values - best) < tolerance
    is_discounted = own.worth.draw + own.margin < best < own.worth.win - tolerance
    if not is_discounted or is_alike[openings].mean() <= 0.5:
        return None
    text = (
        f"Most of your first moves are worth {short_number(best)}, just as much as a fork that "
        "wins for certain. Probably the target does not depend on the next position's value."
    )
    return at_moves(own, is_alike & ~own.moves.wins, text)


def propagates_clearly(evidence: Evidence) -> bool:
    """Whether several forks are worth much of a win, and the first moves differ in value.

    It takes two turns, because every first move of X is rightly a draw.
    """
    own, forks = evidence.own, evidence.forks.values
    if own.worth.win is None or own.worth.draw is None:
        return False
    base = min(own.start, own.worth.draw)
    is_high = forks > base + CLEAR_GAIN * (own.worth.win - base)
    if own.start < HOPEFUL * own.worth.win:
        are_high = (is_high & (forks > own.start + own.noise)).sum() >= FEW
    else:  # then every fork starts high, and nearly all must have stayed so
        are_high = is_high.sum() > NEARLY_ALL * len(forks)
    early = own.moves.values[_first_moves(evidence, turns=2)]
    return bool(are_high and len(early) and np.ptp(early) > own.margin)


def _first_moves(evidence: Evidence, turns: int) -> Bools:
    """Flag the learned moves of the side's first turns."""
    layers, depths = evidence.audit.graph.layers, evidence.audit.depths(evidence.side)[:turns]
    keys = np.concatenate([layers[depth].keys for depth in depths])
    return np.asarray(np.isin(evidence.own.moves.keys, keys) & evidence.own.known)
