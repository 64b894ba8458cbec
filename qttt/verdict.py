"""What qttt says of a table that it made itself. `generate` and `verify` both say it from here.

The settings of such a table are known, so nothing has to be inferred from its values.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from qttt.arrays import Floats
from qttt.checks import named
from qttt.errors import counted, short_number
from qttt.game.graph import Graph
from qttt.game.rewards import DISCOUNT, Rewards
from qttt.judge.audit import Audit
from qttt.judge.legend import legend
from qttt.judge.solver import fixed_point
from qttt.learn.episodes import Memory
from qttt.learn.method import Method, Settings
from qttt.table.values import DECIMALS, rounded

LEAST_REWARD = 1e-4  # which still shows in six decimals after 16 moves at the usual discount
# Rounding to six decimals moves a value by half of the last one. The rest is room for float noise.
SETTLED = 0.501 * 10**-DECIMALS


@dataclass(frozen=True)
class Advice:
    """What keeps a table from being the best that it can be, and what to change."""

    fact: str = ""
    step: str = ""

    def __str__(self) -> str:
        return f"{self.fact} {self.step}".strip()


def work_done(graph: Graph, method: Method, settings: Settings) -> str:
    """Such as "Learned 3x3 with 3 in a row from 1,000 episodes"."""
    if not method.learns:
        return f"Solved (not learned) {graph.board}"
    episodes = counted(settings["episodes"], "episode")
    return f"Learned {graph.board} from {episodes}{method.episodes_note}"


def verdict(memory: Memory, method: Method, settings: Settings) -> list[str]:
    """The lines that end a run: whether the table is perfect, and what its values mean."""
    graph = memory.graph
    audit = Audit.of_values(graph, memory.q)
    positions = sum(int(layer.copies.sum()) for layer in graph.layers)
    wrong = audit.count_wrong()
    if wrong:
        untried = counted(memory.untried(), "move")
        counts = f"{wrong:,} of {positions:,} positions wrong, {untried} untried"
        lines = [f"Not perfect: {counts}. {advice_if_wrong(graph, method, settings)}".strip()]
    else:
        lines = [
            f"Perfect: the exact solver agrees in all {positions:,} positions.",
            str(advice_if_perfect(graph, method, settings, memory.q)),
        ]
    lines.append(legend(method.aim(graph.board, settings), audit.grades, memory.q))
    return [line for line in lines if line]


def advice_if_wrong(graph: Graph, method: Method, settings: Settings) -> Advice:
    """The advice for a table that has wrong positions."""
    aim = method.aim(graph.board, settings)
    if isinstance(aim, Rewards):
        wrong_in_the_end = Audit.of_values(graph, fixed_point(graph, aim)).count_wrong()
        if wrong_in_the_end:
            fact = (
                "No number of episodes makes it perfect: with these settings the rule converges "
                f"to {wrong_in_the_end:,} wrong."
            )
            return Advice(fact, _why_never_perfect(aim, settings))
    return Advice(step=method.advice(graph.board, settings))


def advice_if_perfect(
    graph: Graph, method: Method, settings: Settings, values: Iterable[Floats]
) -> Advice:
    """The advice for a table with no wrong position, whose values may not yet be the final ones.

    `values` has (positions, moves) for each layer of the graph, with NaN where there is none.
    """
    aim = method.aim(graph.board, settings)
    if not isinstance(aim, Rewards):  # against a random opponent, values never come to rest
        return Advice()
    gap = 0.0
    for learned, final in zip(values, fixed_point(graph, aim), strict=True):
        gap = max(gap, np.nanmax(abs(rounded(learned) - final), initial=0))
    if gap <= SETTLED:
        return Advice()
    fact = (
        f"Its values have not settled: they are up to {short_number(gap)} from the rule's final "
        "ones, so equal moves may look unequal."
    )
    return Advice(fact, method.advice(graph.board, settings))


def _why_never_perfect(rewards: Rewards, settings: Settings) -> str:
    """Name the setting that spoils the rule, and what to use in its place.

    With the minus, and any reward and discount above 0, only rounding can spoil it.
    """
    if rewards.sign > 0:
        return f"The opponent's gain counts as the mover's own: drop {named('negate', False)}."
    if rewards.win < LEAST_REWARD and "reward" not in settings:
        penalty = named("penalty", _as_typed(rewards.penalty))
        return f"{penalty} makes the reward {rewards.win:g} too: add {named('reward', 1)}."
    if rewards.win < LEAST_REWARD:
        return f"A reward of {rewards.win:g} is too little for a win: use {named('reward', 1)}."
    if rewards.gamma == 0:
        return (
            f"With {named('gamma', 0)}, the rule looks no move ahead, so it sees only the wins at "
            f"hand: use {named('gamma', DISCOUNT)}."
        )
    return (
        f"With {named('gamma', _as_typed(rewards.gamma))}, the differences between moves vanish "
        f"below the sixth decimal: use {named('gamma', DISCOUNT)}."
    )


def _as_typed(number: float) -> float:
    """The number, with no ".0" if it is whole."""
    return int(number) if number == int(number) else number
