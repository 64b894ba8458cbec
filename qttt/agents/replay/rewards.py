"""Whether wins, draws and losses earn what they should.

Each side is compared with itself alone, as one may take the lowest value. In a log of boards, a
result earns the value that its finished boards have.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from qttt.agents.evidence import ODD_SHARE
from qttt.agents.replay.check import Check
from qttt.agents.replay.earnings import Earnings, groups_of
from qttt.agents.replay.faults import LogFault, Words
from qttt.agents.replay.steps import (
    DRAW,
    LOSS,
    ONE_MOVE,
    OTHER,
    RESULTS,
    TWO_MOVES,
    WIN,
    Steps,
    is_over,
)
from qttt.errors import quoted
from qttt.game.board import EMPTY, O, X

CALLED = {WIN: "a win", DRAW: "a draw", LOSS: "a loss", OTHER: "any other move"}
TO_CHECK = {
    "win_like_loss": "Check who is paid for each result.",
    "win_like_draw": "Check who is paid for each result, and that a line is looked for before a "
    "full board.",
    "draw_like_loss": "The learner then has no reason to prefer a draw.",
    "loss_above_draw": "The learner then prefers to lose.",
    "draw_differs": "Check that a draw earns the same, whoever fills the board.",
}
DRAW_IS_WIN = "A draw earns what a win does, which is sound if the aim is never to lose."
DRAW_IS_LOSS = "A drawn board is worth what a lost one is, as in the textbook: the aim is to win."


@dataclass(frozen=True)
class Payments:
    """What each result earns for one side in one table."""

    table: int
    side: int
    sign: int  # -1 if the side takes the lowest value
    earnings: dict[int, Earnings]  # by result
    ignores_rare: bool  # whether a reward on very few lines may come from a broken game

    def of(self, result: int) -> list[float]:
        """The rewards of a result, the best for this side first."""
        counts = self.earnings[result].counts
        least = ODD_SHARE * counts.total() if self.ignores_rare else 0
        rewards = [reward for reward, count in counts.items() if count > least]
        return sorted(rewards, key=lambda reward: -self.sign * reward)

    def usual(self, result: int) -> float:
        return self.earnings[result].counts.most_common(1)[0][0]

    def is_better(self, reward: float, another: float) -> bool:
        return self.sign * reward > self.sign * another


@dataclass(frozen=True)
class Clash:
    """Two rewards that do not go together. Each is a result and what it earns."""

    code: str
    odd: tuple[int, float]  # the one that is likelier to be wrong
    beside: tuple[int, float]


def payments_in(check: Check) -> list[Payments]:
    found = []
    for group in sorted({group for group, _ in check.ledger.earnings}):
        earnings = {result: check.ledger.earnings[group, result] for result in range(len(RESULTS))}
        side = O if group % 2 else X
        sign = check.design.signs[group % 2]
        if not check.steps.has_moves:
            side = _side_of_boards(earnings) or _owner(check.steps, group)
            if side == O:
                earnings[WIN], earnings[LOSS] = earnings[LOSS], earnings[WIN]
        found.append(Payments(group // 2, side, sign, earnings, bool(check.steps.broken.any())))
    return found


def _side_of_boards(earnings: dict[int, Earnings]) -> int:
    """The side that these boards are valued for, or EMPTY. The results are given for X."""
    seen = [result for result in (WIN, DRAW, LOSS) if earnings[result].counts]
    usual = [earnings[result].counts.most_common(1)[0][0] for result in seen]
    if len(set(usual[:1] + usual[-1:])) < 2:
        return EMPTY
    return O if usual[0] < usual[-1] else X


def _owner(steps: Steps, group: int) -> int:
    """The side whose own moves lead to the group's boards, so that it wins on them."""
    is_own_board = (groups_of(steps) == group) & (is_over(steps.marks) | (steps.links == TWO_MOVES))
    results = steps.results[is_own_board]
    return O if (results == LOSS).sum() > (results == WIN).sum() else X


def rewards_by_result(all_payments: list[Payments]) -> dict[str, list[float]]:
    """For each result, the rewards that it earns, the commonest first."""
    rewards = {}
    for result in CALLED:
        counts: Counter[float] = Counter()
        for payments in all_payments:
            counts += payments.earnings[result].counts
        rewards[RESULTS[result]] = [reward for reward, _ in counts.most_common()]
    return rewards


def of_the_rewards(all_payments: list[Payments], words: Words) -> list[LogFault]:
    """The first fault of each kind."""
    faults = [
        _fault(payments, clash, words)
        for payments in all_payments
        for clash in _clashes(payments, words.steps.has_moves)
    ]
    latest_first = sorted(faults, key=lambda fault: -(fault.line or 0))
    return list({fault.code: fault for fault in latest_first}.values())


def notes_on_rewards(all_payments: list[Payments], has_moves: bool) -> Iterator[str]:
    for payments in all_payments:
        wins, draws, losses = map(payments.of, (WIN, DRAW, LOSS))
        if draws and wins[:1] == draws[:1] != losses[:1]:
            yield DRAW_IS_WIN
        elif draws and draws == losses and not has_moves:
            yield DRAW_IS_LOSS


def are_checked(all_payments: list[Payments], steps: Steps) -> bool:
    """Whether each table's wins could be compared with what its other results earn.

    A learner of moves that updates after every move sees no loss, and needs none.
    """
    sees_no_loss = steps.has_moves and (steps.links[steps.has_future] == ONE_MOVE).any()
    needed = (WIN,) if sees_no_loss else (WIN, LOSS)
    is_seen = [payments.of(result) for payments in all_payments for result in needed]
    return bool(is_seen) and all(is_seen)


def views_in_words(all_payments: list[Payments], names: list[str], words: Words) -> Iterator[str]:
    """For a log of boards, say in whose view each table was judged. `names` are the tables'."""
    for payments in all_payments:
        name = names[payments.table]
        which = f"The table {quoted(name)} is" if name else "Its values are"
        if not name and len(all_payments) > 1:
            which = "Some of its values are"
        if any(payments.of(result) for result in (WIN, LOSS)):
            yield f"{which} judged in the view of player {words.marks[payments.side]}."


def _clashes(payments: Payments, has_moves: bool) -> list[Clash]:
    """If a loss is paid like a win, that is the fault, and its place beside a draw goes untold."""
    with_losses = list(_wins_beside_losses(payments, has_moves))
    if with_losses:
        return [*with_losses, *_wins_beside_draws(payments)]
    return [*_wins_beside_draws(payments), *_draws_beside_losses(payments, has_moves)]


def _wins_beside_losses(payments: Payments, has_moves: bool) -> Iterator[Clash]:
    wins, losses, others = map(payments.of, (WIN, LOSS, OTHER))
    for win, loss in _not_better(payments, wins, losses):
        if win == loss == payments.usual(WIN):
            yield Clash("win_like_loss", (LOSS, loss), (WIN, win))
        else:
            yield Clash("win_like_loss", (WIN, win), (LOSS, loss))

    # A learner that updates after every move never sees a loss, so its wins must beat playing on.
    sees_no_loss = has_moves and wins and not losses and len(others) == 1
    if sees_no_loss and payments.is_better(others[0], wins[0]):
        yield Clash("win_like_loss", (WIN, wins[0]), (OTHER, others[0]))


def _wins_beside_draws(payments: Payments) -> Iterator[Clash]:
    """If the best draw earns just what the best win does, that is a design, and no fault."""
    wins = payments.of(WIN)
    draws = payments.of(DRAW)
    if wins[:1] != draws[:1]:
        for win, draw in _not_better(payments, wins, draws):
            yield Clash("win_like_draw", (WIN, win), (DRAW, draw))


def _draws_beside_losses(payments: Payments, has_moves: bool) -> Iterator[Clash]:
    draws = payments.of(DRAW)
    losses = payments.of(LOSS)
    for draw, loss in _not_better(payments, draws, losses):
        if draw != loss:
            yield Clash("loss_above_draw", (DRAW, draw), (LOSS, loss))
        elif has_moves:
            yield Clash("draw_like_loss", (DRAW, draw), (LOSS, loss))
    for draw in draws:
        if draw < 0 and -draw in draws:
            yield Clash("draw_differs", (DRAW, draw), (DRAW, -draw))


def _not_better(
    payments: Payments, higher: list[float], lower: list[float]
) -> list[tuple[float, float]]:
    """Pairs of rewards, one of each list, that show that the first result is not paid better."""
    if higher and lower and payments.is_better(lower[-1], higher[0]):
        return [(higher[0], lower[-1])]
    return [(reward, reward) for reward in higher if reward in lower]


def _fault(payments: Payments, clash: Clash, words: Words) -> LogFault:
    def earns(result: int, reward: float) -> str:
        line = payments.earnings[result].firsts[reward]
        return f"{CALLED[result]} earns {reward:g} on line {line.number:,}"

    player = f"For player {words.marks[payments.side]}"
    if payments.sign < 0:
        player += ", who takes the lowest value"
    text = f"{player}, {earns(*clash.odd)}, and {earns(*clash.beside)}. {TO_CHECK[clash.code]}"
    result, reward = clash.odd
    line = payments.earnings[result].firsts[reward]
    count = payments.earnings[result].counts[reward]
    return words.fault(clash.code, line.number, line.step, count, text)
