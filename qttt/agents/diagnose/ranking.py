"""The law that a win is worth more than a draw, and a draw no less than a loss, on every cell.

For an agent whose wins are worth 1 and whose certain losses are still at 0, `loss_not_punished`
gives a Symptom that says so. Values are compared with the agent's own draw and starting value, and
never with zero.
"""

import numpy as np

from qttt.agents.diagnose.rewards import FEW, MANY_WINS, Learning
from qttt.agents.diagnose.symptoms import Evidence, Symptom, at_moves
from qttt.agents.evidence import ENOUGH
from qttt.arrays import Bools, Floats, correlation
from qttt.errors import short_number
from qttt.game.board import X

CLOSELY = 0.7  # a correlation: moves and replies that are merely tried together reach half that
SAME_REWARD = 0.01  # of their size: two estimates of one reward agree this closely
CLEAR_STEP = 0.25  # of the margin: more than rounding, and less than one update at a rate of 0.1
ALIKE_STEPS = 1.5  # times: kinds with one reward differ less, though one is tried more often
DISCOUNT_DRIFT = 0.25  # of the start: a few discounted updates take no more than this from it


def win_punished(evidence: Evidence) -> Symptom | None:
    """Wins are worth less than draws or losses, or some are rewarded and others punished."""
    own, worth = evidence.own, evidence.own.worth
    if worth.win is None:
        return None
    if symptom := _wins_go_both_ways(own):
        return symptom
    is_paid = _are_wins_paid(own)
    is_young = own.count(own.moves.wins) < ENOUGH  # then a win may not have come far yet
    for name, rival in (("losses", worth.loss), ("draws", worth.draw)):
        is_above = rival is not None and rival > worth.win + own.margin
        if is_above and not (is_paid and (is_young or name == "draws")):
            text = (
                f"Your wins are worth {short_number(worth.win)}, less than your {name} at "
                f"{rival:.3g}. The rewards are probably swapped between the players."
            )
            return at_moves(own, _wins_to_show(own), text)
    return None if is_paid else _wins_are_like_draws(own)


def _wins_go_both_ways(own: Learning) -> Symptom | None:
    """Every win is paid the same, so all must leave the start in one direction."""
    wins, values = own.moves.wins & own.known, own.moves.values
    up, down = (wins & (sign * (values - own.start) > CLEAR_STEP * own.margin) for sign in (1, -1))
    if own.found_start is None or min(up.sum(), down.sum()) < ENOUGH:
        return None
    if not (_are_steps(values[up]) and _are_steps(values[down])):
        return None
    text = (
        f"Of your moves that win at once, {up.sum():,} have risen from the starting value, "
        f"{short_number(own.start)}, and {down.sum():,} have fallen. Probably some moves get the "
        "other player's reward, or that of another move."
    )
    return at_moves(own, down, text)


def _are_steps(values: Floats) -> bool:
    """Whether several values recur. Random starts all differ, and untried moves are all equal."""
    return bool((np.unique(values, return_counts=True)[1] >= FEW).sum() > 1)


def draw_is_paid_as_a_win(evidence: Evidence) -> Symptom | None:
    """Draws get the reward of a win. A second player may be meant to play for a draw."""
    own = evidence.own
    return _wins_are_like_draws(own) if evidence.side == X and _are_wins_paid(own) else None


def _wins_are_like_draws(own: Learning) -> Symptom | None:
    win, draw, loss = own.worth.win, own.worth.draw, own.worth.loss
    if win is None or not _are_equal(own, win, draw) or _are_equal(own, win, loss):
        return None
    text = (
        f"Your wins are worth {short_number(win)}, the same as your draws, so it has no reason to "
        "win. Probably a win is paid a draw's reward, or a draw a win's."
    )
    return at_moves(own, _wins_to_show(own), text)


def _are_wins_paid(own: Learning) -> bool:
    return own.worth.win is not None and own.worth.win > own.start + own.noise


def _wins_to_show(own: Learning) -> Bools:
    return np.asarray(own.moves.wins & (own.known | own.is_untouched(own.moves.wins)))


def _are_equal(own: Learning, first: float | None, second: float | None) -> bool:
    """Whether two worths agree so closely that they must be the same reward."""
    if first is None or second is None:
        return False
    size = max(abs(each) for each in (first, second, own.start))
    return abs(first - second) <= SAME_REWARD * size


def loss_rewarded(evidence: Evidence) -> Symptom | None:
    """A move that loses for certain is worth more than a draw."""
    own, worth = evidence.own, evidence.own.worth
    if worth.win is None or worth.win <= own.start + own.noise:
        return None
    name, usual = "a move never tried", own.start
    if worth.draw is not None and own.start <= worth.draw < worth.win - own.margin:
        name, usual = "a draw", worth.draw
    losses = own.moves.values[own.moves.loses & own.known]
    above = losses > usual + own.margin
    risks = own.moves.risks & own.known
    are_most = above.sum() >= max(FEW, (losses < own.start).sum())
    is_worth_above = above.any() and (worth.loss or usual) > usual + own.margin
    may_be_untried = own.found_start is None and np.unique(losses[above]).size == 1
    if (are_most or is_worth_above) and not (may_be_untried and losses.max() < worth.win):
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
    return at_moves(own, risks & (own.moves.values > usual), f"{seen} {cause}")


def loss_not_punished(evidence: Evidence) -> Symptom | None:
    """Many wins are learned, but letting the opponent win costs nothing."""
    own, moves, worth = evidence.own, evidence.own.moves, evidence.own.worth
    if not has_many_wins(own) or worth.win is None or worth.win < own.start - own.noise:
        return None
    draw = own.start if worth.draw is None else worth.draw
    if own.count(moves.loses) >= ENOUGH and _are_equal(own, worth.loss, worth.draw):
        seen = f"{short_number(draw)}, the same as a draw. Probably both get the same reward."
    elif own.found_start is None and own.count(moves.loses):  # those may be learned, or untried
        return None
    elif not (_is_punished(own, draw) or loss_may_be_unlearned(evidence)):
        seen = (
            f"{short_number(own.start)}, the same as a move never tried. The loser is probably "
            "not updated when the opponent's move ends the game."
        )
    else:
        return None
    shown = moves.risks & moves.saved if (moves.risks & moves.saved).any() else moves.risks
    text = f"Your wins are worth {short_number(worth.win)} and your losses {seen}"
    return at_moves(own, shown, text)


def has_many_wins(own: Learning) -> bool:
    """Whether many wins are learned, or are paid just the start and so cannot show it."""
    return own.count(own.moves.wins) >= MANY_WINS or own.is_untouched(own.moves.wins)


def _is_punished(own: Learning, draw: float) -> bool:
    """Whether letting the opponent win is ever worth less than anything else is."""
    moves, floor = own.moves, min(own.start, draw)
    if (own.steps(moves.loses) < -own.noise).any():
        return True
    # A cost for each step lowers the safe moves too, but by little.
    lowest_safe = float(np.min(moves.values[own.known & ~moves.risks], initial=floor))
    # A discount draws a value towards 0, a little further at each step.
    floor = max(lowest_safe, floor - 2 * own.margin) - own.noise - DISCOUNT_DRIFT * abs(own.start)
    return bool((moves.values[moves.risks] < floor - 1e-9).any())


def last_win_is_draw(evidence: Evidence) -> Symptom | None:
    """A win on the last cell is worth the same as a draw.

    The side that does not play the last cell shows this in its losses instead.
    """
    own, moves, worth = evidence.own, evidence.own.moves, evidence.own.worth
    has_last_cell = evidence.audit.graph.layers[-1].side == evidence.side
    last = moves.is_last & (moves.wins if has_last_cell else moves.loses)
    if worth.win is None or worth.draw is None or worth.win < worth.draw + own.margin:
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
    return at_moves(own, last, text)


def _alike(own: Learning, first: Bools, second: Bools) -> bool:
    """Whether two kinds of move, which are tried about as often, have learned the same value."""
    steps = [own.steps(first), own.steps(second)]
    if min(map(len, steps)) < FEW:
        return own.is_untouched(first) and own.is_untouched(second)
    if abs(np.concatenate(steps)).max() < own.margin / FEW:  # all that is left of a random start
        return True
    gap = abs((own.worth_of(first) or 0) - (own.worth_of(second) or 0))
    have_come_as_far = 1 / ALIKE_STEPS < steps[0].mean() / steps[1].mean() < ALIKE_STEPS
    return bool(have_come_as_far and gap < own.margin / 2)


def ranks_clearly(own: Learning) -> bool:
    """Whether a win, a draw and a loss are all known, and clearly in that order."""
    win, draw, loss = own.worth.win, own.worth.draw, own.worth.loss
    if win is None or draw is None or loss is None:
        return False
    return win > draw + own.margin and draw > loss + own.margin / 2


def loss_may_be_unlearned(evidence: Evidence) -> bool:
    """Whether losses are at a start below a draw, so that they may be learned or not.

    With rewards of 1, 0.1 and 0 and a start of 0, a loss that is learned looks like one that is
    not. A file that holds only the moves that were updated does tell them apart.
    """
    own, draw = evidence.own, evidence.own.worth.draw
    if not has_many_wins(own) or not own.has_none(own.moves.loses):
        return False
    if own.saves_only_updates and not (own.moves.loses & own.moves.saved).any():
        return False
    return draw is None or draw > own.start + own.noise
