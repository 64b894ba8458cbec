"""What to say of a side that breaks no law. It says only what is known.

More episodes are advised only if the laws were tested, clearly hold, and values have reached the
opening. A side with 20 learned wins gets "too young to test" instead.
"""

from enum import Enum

from qttt.agents.diagnose.bounds import ceiling
from qttt.agents.diagnose.propagation import MANY_FORKS, propagates_clearly
from qttt.agents.diagnose.ranking import has_many_wins, loss_may_be_unlearned, ranks_clearly
from qttt.agents.diagnose.symptoms import Evidence, Symptom, at_moves
from qttt.agents.evidence import ENOUGH
from qttt.errors import short_number

WELL_EXPLORED = 0.95  # of the moves that win at once are learned
# Of the learned moves that let the opponent win. In self-play the opponent soon takes such wins.
OFTEN_UNPUNISHED = 1 / 3
STILL_UNPUNISHED = 0.1  # and once nearly all wins are learned, it takes nearly all of them


class Standing(Enum):
    """How far the laws could be tested."""

    HOLD = "they were tested, and clearly hold"
    YOUNG = "too little is learned to test them"
    LOSS_UNSEEN = "a loss is at the start, so that it may or may not be learned"
    UNCLEAR = "none is clearly broken, and not all clearly hold"


TESTED = (
    "Its wins share a ceiling, a win is worth more than a draw and a draw more than a loss, and "
    "values have reached its forks and its opening."
)
NARROW_IT_DOWN = (
    "Train for ten times as long. If it can still be beaten, print the targets of one game's "
    "updates, and check each by hand."
)


def standing_of(evidence: Evidence) -> Standing:
    own = evidence.own
    if loss_may_be_unlearned(evidence):
        return Standing.LOSS_UNSEEN
    if ceiling(own) is not None and ranks_clearly(own) and propagates_clearly(evidence):
        return Standing.HOLD
    is_tested = has_many_wins(own) and evidence.ready_forks >= MANY_FORKS
    return Standing.UNCLEAR if is_tested or _is_well_explored(evidence) else Standing.YOUNG


def weak_opponent(evidence: Evidence) -> Symptom | None:
    """Many moves that let the opponent win at once are worth more than a draw."""
    own, moves, draw = evidence.own, evidence.own.moves, evidence.own.worth.draw
    if draw is None or standing_of(evidence) is not Standing.HOLD:
        return None
    risks = moves.risks & ~moves.loses & own.known
    hopes = risks & (moves.values > max(draw, own.start) + own.noise)
    share = STILL_UNPUNISHED if _is_well_explored(evidence) else OFTEN_UNPUNISHED
    if hopes.sum() < max(ENOUGH, share * risks.sum()):
        return None
    text = (
        f"{hopes.sum():,} of the {risks.sum():,} learned moves that let the opponent win at once "
        f"are worth more than a draw at {short_number(draw)}, so its values count on an opponent "
        f"who errs. {TESTED}"
    )
    return at_moves(own, hopes, text)


def unexplored(evidence: Evidence) -> Symptom | None:
    """Some moves that win at once have never been tried."""
    own, wins = evidence.own, evidence.own.moves.wins
    untried, untried_wins = int((~own.known).sum()), wins & ~own.known
    standing = standing_of(evidence)
    if standing not in (Standing.HOLD, Standing.YOUNG) or own.is_untouched(wins):
        return None
    if not untried_wins.any():
        return None
    text = (
        f"{untried:,} of its {len(wins):,} legal moves, with {untried_wins.sum():,} of the "
        f"{wins.sum():,} that win at once, are absent or at the starting value. "
        + (TESTED if standing is Standing.HOLD else "It is too young to test for bugs.")
    )
    return Symptom(untried, text, own.moves.keys[untried_wins])


def next_step(evidence: Evidence) -> str:
    """Say what to do about a side that can be beaten."""
    standing = standing_of(evidence)
    if standing is Standing.LOSS_UNSEEN:
        return (
            f"Your losses are at the starting value, {short_number(evidence.own.start)}. Either "
            "that is your reward for a loss, or the loser is not updated. To tell which, give a "
            "loss a lower reward and train again."
        )
    if standing is Standing.YOUNG:
        return f"Too little is learned to tell whether it has a bug. {NARROW_IT_DOWN}"
    if standing is Standing.UNCLEAR:
        return (
            "No law of learning is clearly broken, and not all clearly hold, so qttt cannot tell "
            f"why it loses. {NARROW_IT_DOWN}"
        )
    if weak_opponent(evidence):
        return (
            "Train by self-play, or if you do, let the opponent make fewer random moves towards "
            "the end. Against a weak opponent a gamble pays, however long it trains."
        )
    if _is_well_explored(evidence):
        return (
            "It is well explored and breaks no law, so qttt cannot tell why it loses. Follow its "
            "values through the losing game, and try a lower learning rate."
        )
    return "Train for more episodes, or explore more, for example from random openings."


def _is_well_explored(evidence: Evidence) -> bool:
    wins = evidence.own.moves.wins
    return bool(evidence.own.count(wins) >= WELL_EXPLORED * wins.sum())
