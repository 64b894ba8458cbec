"""Tests for the symptoms of common bugs in one side's values. Each gives a Symptom, or None.

For an agent whose wins are worth 1 and whose certain losses are still at 0, `loss_not_punished`
gives a Symptom that says so. Values are compared with the agent's own draw and starting value, and
never with zero.
"""

from dataclasses import dataclass

import numpy as np

from qttt.agents.diagnose.rewards import FEW, Learning
from qttt.agents.evidence import ENOUGH, NEARLY_ALL
from qttt.arrays import Bools, Ints, correlation
from qttt.judge.audit import Audit
from qttt.judge.solver import decisive_grade
from qttt.table.origin import Origin
from qttt.words import short_number

MANY_WINS = 150  # learned: by then any sound learner has lost games too, and passed a value back
MARGIN = 0.1  # of the span of an agent's worths: a smaller gap may be a reward for each step
CLOSELY = 0.7  # a correlation: moves and replies that are merely tried together reach half that
MIDWAY = 0.25  # of the way from the start to a win: a draw above that shows a scale from 0 up
PASSED_BACK = 0.25  # of a win's step: a loss that is learned from a young win is smaller than this
DISCOUNT_DRIFT = 0.25  # of the start: a few discounted updates take no more than this from it
MANY_THREATS = 150  # positions, for a rate of blocking to be known within a few points


@dataclass(frozen=True)
class Evidence:
    """Everything that the tests may look at, for one side."""

    side: int
    audit: Audit
    own: Learning
    opponent: Learning
    origin: Origin | None
    has_values: bool  # or only the moves to play


@dataclass(frozen=True)
class Symptom:
    """What a test saw, in words, and where."""

    count: int
    text: str
    keys: Ints  # of the positions that show it


def _symptom(own: Learning, moves: Bools, text: str) -> Symptom | None:
    return Symptom(int(moves.sum()), text, own.moves.keys[moves]) if moves.any() else None


def _margin(own: Learning) -> float:
    """The least gap between two values that counts as a difference for this agent."""
    worths = [each for each in vars(own.worth).values() if each is not None]
    return float(MARGIN * np.ptp([own.start, *worths]) + own.noise)


def win_punished(evidence: Evidence) -> Symptom | None:
    """Wins are worth less than draws or losses."""
    own, worth = evidence.own, evidence.own.worth
    if worth.win is None:
        return None
    others = {"draws": worth.draw, "losses": worth.loss}
    above = {
        name: v for name, v in others.items() if v is not None and v > worth.win + _margin(own)
    }
    is_young = own.count(own.moves.wins) < ENOUGH  # then a win may not have come far yet
    if not above or (worth.win > own.start and (is_young or "losses" not in above)):
        return None
    name = list(above)[-1]
    text = (
        f"Your wins are worth {short_number(worth.win)}, less than your {name} at "
        f"{short_number(above[name])}. The rewards are probably swapped between the players."
    )
    return _symptom(own, own.moves.wins & (own.known | own.is_untouched(own.moves.wins)), text)


def no_propagation(evidence: Evidence) -> Symptom | None:
    """Many wins are learned, but nothing has reached the moves before them."""
    own, moves = evidence.own, evidence.own.moves
    wins = own.count(moves.wins)
    never_last = ~(moves.wins | moves.risks | moves.is_last)
    if not own.has_none(never_last) or not moves.is_quiet.any() or wins < MANY_WINS:
        return None
    if _is_young_negamax(evidence):
        return None
    keys = np.unique(moves.keys[moves.is_quiet])
    text = (
        f"{wins:,} of your winning moves have learned values, but no move before a threat has: "
        f"they are all absent or still {short_number(own.start)}, the openings too. "
        "Probably only the last move of a game is updated, or the next state is looked up in the "
        "wrong row."
    )
    return Symptom(len(keys), text, keys)


def _is_young_negamax(evidence: Evidence) -> bool:
    """Whether this may be a sound negamax learner that has not trained for long.

    Such a learner passes a win back by one move at once, and no further until every reply is
    learned. Its losses come from the opponent's values, so they are smaller and more varied than
    its wins.
    """
    own = evidence.own
    wins, risks = (abs(own.steps(kind)) for kind in (own.moves.wins, own.moves.risks))
    their_wins = evidence.opponent.count(evidence.opponent.moves.wins)
    if not len(risks) or not their_wins:
        return False
    if len(wins) < 1.5 * MANY_WINS or len(risks) < their_wins / 2:
        return True
    if own.noise or len(np.unique(wins)) > MANY_WINS:  # a random start
        return bool(np.median(risks) < PASSED_BACK * np.median(wins))
    return len(np.unique(risks)) > len(np.unique(wins))


def loss_rewarded(evidence: Evidence) -> Symptom | None:
    """A move that loses for certain is worth more than a draw."""
    own, worth = evidence.own, evidence.own.worth
    if worth.win is None or worth.win <= own.start:
        return None
    name, usual = "a move never tried", own.start
    if worth.draw is not None and worth.draw >= own.start:
        name, usual = "a draw", worth.draw
    losses = own.moves.values[own.moves.loses & own.known]
    above = losses > usual + _margin(own)
    risks = own.moves.risks & own.known
    if above.sum() >= max(FEW, (losses < own.start).sum()) or (
        above.any() and (worth.loss or usual) > usual + _margin(own)
    ):
        seen = f"A certain loss is worth up to {short_number(losses.max())} to you, "
        seen += f"more than {name} at {short_number(usual)}."
    elif (
        risks.sum() >= ENOUGH
        and correlation(own.moves.values[risks], own.moves.reply[risks]) > CLOSELY
    ):
        seen = (
            "The better the opponent's reply is for the opponent, the more a move is worth to you."
        )
    else:
        return None
    cause = (
        "Probably the opponent's value is added where it should be subtracted, or any win pays, "
        "whoever made it."
    )
    return _symptom(own, risks & (own.moves.values > usual), f"{seen} {cause}")


def loss_not_punished(evidence: Evidence) -> Symptom | None:
    """Many wins are learned, but letting the opponent win costs nothing."""
    own, moves, worth = evidence.own, evidence.own.moves, evidence.own.worth
    if own.count(moves.wins) < MANY_WINS or worth.win is None or worth.win <= own.start:
        return None
    draw = own.start if worth.draw is None else worth.draw
    if _is_punished(own, draw) or _loss_may_be_the_start(evidence, draw):
        return None
    loss = own.start if worth.loss is None else worth.loss
    same = "a move never tried" if abs(loss - own.start) <= own.noise else "a draw"
    text = (
        f"Your wins are worth {short_number(worth.win)} and your losses {short_number(loss)}, "
        f"the same as {same}. The loser is probably not updated when the opponent's move ends the "
        "game."
    )
    return _symptom(
        own, moves.risks & moves.saved if (moves.risks & moves.saved).any() else moves.risks, text
    )


def _is_punished(own: Learning, draw: float) -> bool:
    """Whether letting the opponent win is ever worth less than anything else is."""
    moves, floor = own.moves, min(own.start, draw)
    loss = own.worth.loss
    if (own.steps(moves.loses) < 0).any() and (loss is None or loss < floor - _margin(own)):
        return True
    # A cost for each step lowers the safe moves too, but by little.
    lowest_safe = float(np.min(moves.values[own.known & ~moves.risks], initial=floor))
    # A discount draws a value towards 0, a little further at each step.
    floor = max(lowest_safe, floor - 2 * _margin(own)) - own.noise - DISCOUNT_DRIFT * abs(own.start)
    return bool((moves.values[moves.risks] < floor - 1e-9).any())


def _loss_may_be_the_start(evidence: Evidence, draw: float) -> bool:
    """With rewards such as 1, 0.5 and 0, a loss that is learned looks like one that is not."""
    own, worth = evidence.own, evidence.own.worth
    if own.saves_only_updates and draw > own.start + own.noise:
        return bool((own.moves.loses & own.moves.saved).any())
    return draw - own.start > MIDWAY * ((worth.win or 0) - own.start)


def last_win_is_draw(evidence: Evidence) -> Symptom | None:
    """A win on the last cell is worth the same as a draw.

    The side that does not play the last cell shows this in its losses instead.
    """
    own, moves, worth = evidence.own, evidence.own.moves, evidence.own.worth
    has_last_cell = evidence.audit.graph.layers[-1].side == evidence.side
    last = moves.is_last & (moves.wins if has_last_cell else moves.loses)
    if worth.win is None or worth.draw is None or worth.win < worth.draw + _margin(own):
        return None
    if not _alike(own, last, moves.draws):
        return None
    opponent_table_shows_it = evidence.opponent.known.any() and not has_last_cell
    if opponent_table_shows_it or not (has_last_cell or _is_punished(own, worth.draw)):
        return None
    seen = "A win on the last cell" if has_last_cell else "A loss on the last cell"
    text = (
        f"{seen} is worth {short_number(worth.draw)} to you, the same as a draw, while your "
        f"other wins are worth {short_number(worth.win)}. You probably check for a full board "
        "before checking for a line."
    )
    return _symptom(own, last, text)


def _alike(own: Learning, first: Bools, second: Bools) -> bool:
    """Whether two kinds of move, which are tried about as often, have learned the same value."""
    steps = [own.steps(first), own.steps(second)]
    if min(map(len, steps)) < FEW:
        return own.is_untouched(first) and own.is_untouched(second)
    if abs(np.concatenate(steps)).max() < _margin(own) / FEW:  # all that is left of a random start
        return True
    means = steps[0].mean() / steps[1].mean()
    worths = ((own.worth_of(first) or 0) - own.start) / (
        (own.worth_of(second) or 0) - own.start or 1
    )
    return bool(2 / 3 < means < 3 / 2 and 3 / 4 < worths < 4 / 3)


def untrained_side(evidence: Evidence) -> Symptom | None:
    """This side's rows all hold the starting value, while the other side has learned."""
    own, opponent = evidence.own, evidence.opponent
    if (
        not evidence.has_values
        or not own.has_none(own.moves.saved)
        or opponent.count(opponent.moves.wins) < ENOUGH
    ):
        return None
    keys = np.unique(own.moves.keys[own.moves.saved])
    if not len(keys):
        return None
    text = (
        f"All {len(keys):,} of this side's rows are still at the starting value, "
        f"{short_number(own.start)}, unlike the other side's. It was probably trained in one "
        "seat only."
    )
    return Symptom(len(keys), text, keys)


def never_blocks(evidence: Evidence) -> Symptom | None:
    """The agent blocks a single threat no more often than chance would.

    Until nearly every win is learned, only the rows in which every move is learned count.
    """
    audit, own = evidence.audit, evidence.own
    all_rows = (
        not evidence.has_values or own.count(own.moves.wins) >= NEARLY_ALL * own.moves.wins.sum()
    )
    unlearned = own.moves.keys[~own.known]
    cases, blocked, chance, fails = 0, 0.0, 0.0, []
    for depth in audit.depths(evidence.side):
        layer, top = audit.graph.layers[depth], audit.top[depth]
        loses, moves = audit.grades[depth] == decisive_grade(2), top.shape[1]
        rows = (loses.sum(axis=1) == moves - 1) & loses.any(axis=1) & ~layer.wins.any(axis=1)
        rows &= ~audit.missing[depth] & (all_rows or ~np.isin(layer.keys, unlearned))
        cases, chance = cases + rows.sum(), chance + rows.sum() / moves
        blocked += ((top & ~loses)[rows].sum(axis=1) / top[rows].sum(axis=1)).sum()
        fails.append(layer.keys[rows & (top & loses).any(axis=1)])
    slack = 0.15 if all_rows else 0.05  # a sound table that is half learned is near chance too
    if cases < MANY_THREATS or blocked > chance + slack * (cases - chance):
        return None
    cause = "A sign may be flipped, or a loss may never reach the table."
    text = (
        f"It blocks a single threat in {blocked / cases:.0%} of {cases:,} positions, where chance "
        f"blocks {chance / cases:.0%}. {cause if evidence.has_values else 'It may not look ahead.'}"
    )
    return Symptom(len(keys := np.concatenate(fails)), text, keys)


def unexplored(evidence: Evidence) -> Symptom | None:
    """Some moves that win at once have never been tried."""
    own, wins = evidence.own, evidence.own.moves.wins
    untried, untried_wins = int((~own.known).sum()), wins & ~own.known
    a_win_earns_the_start = not own.count(wins) and untried < len(wins) / 2
    if not evidence.has_values or not untried_wins.any() or a_win_earns_the_start:
        return None
    text = (
        f"{untried:,} of its {len(wins):,} legal moves, with {untried_wins.sum():,} of the "
        f"{wins.sum():,} that win at once, are absent or at the starting value. That is no bug: it "
        "needs more episodes, or more exploration."
    )
    return Symptom(untried, text, own.moves.keys[untried_wins])
