"""Work out how a learner keeps its table, and which rule it follows.

The plainest design that fits the first lines of the log is taken, and the whole log is held to it.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from math import inf

import numpy as np

from qttt.agents.layout import Layout
from qttt.agents.orient.direction import SIGNS
from qttt.agents.replay.check import Check
from qttt.agents.replay.design import Design
from qttt.agents.replay.fitting import Misses
from qttt.agents.replay.log import Log, Updates
from qttt.agents.replay.memory import (
    SHARINGS_OF_BOARDS,
    SHARINGS_OF_MOVES,
    Entries,
    Sharing,
    fits_two_tables,
    restarts_in,
)
from qttt.agents.replay.rules import YES
from qttt.agents.replay.steps import ONE_MOVE, WIN, Steps
from qttt.arrays import Floats
from qttt.game.board import O, X

TRIAL = 10_000  # lines, on which each design is tried
WORST_LINES = 10  # that take the worst of unequal values, before that is no chance of exploring


@dataclass(frozen=True)
class Followed:
    rule: str | None  # None if no known rule fits
    misses: Misses | None = None  # the lines that slip from it


def checked(log: Log, steps: Steps, layout: Layout) -> Check:
    """Check the whole log, in the design that fits its first lines best."""
    design = _best_design(log, steps, layout)
    entries = Entries.of(steps, design.sharing, design.is_relative)
    restarts = restarts_in(log.updates(), entries, log.reader.headers)
    return Check(log, steps, design, entries, restarts).run(log.updates())


def has_two_tables(log: Log, check: Check) -> bool:
    """Whether what looks forgotten would all fit if the log mixed two tables."""
    if not check.forgotten.count:
        return False
    for sharing in _sharings(check.steps):
        entries = Entries.of(check.steps, sharing, check.design.is_relative)
        if not sharing.skips_symmetric and fits_two_tables(_of_first_run(log, check), entries):
            return True
    return False


def rule_followed(check: Check) -> Followed:
    steps = check.steps
    fitting = check.fitting
    best_misses = fitting.best_misses
    any_misses = fitting.any_misses
    if not (steps.broken == 0).any():
        return Followed(None)
    rule = _plain_rule(check)
    if not best_misses.count:
        is_best_tried = steps.has_moves and fitting.fits_best_tried and fitting.passes_over_unseen
        return Followed("best_tried" if is_best_tried else rule)
    if not any_misses.count:
        for misses in fitting.takes_the_worst.values():
            if misses.count >= WORST_LINES:
                return Followed(rule, replace(misses, fits={"minimum": {YES}}))
        return Followed("sarsa")
    if best_misses.slip:
        return Followed(rule, best_misses)
    return Followed("sarsa" if any_misses.slip else None, any_misses)


def _plain_rule(check: Check) -> str:
    """The rule that the log follows if no line misses."""
    has_future = check.steps.has_future
    if not check.steps.bootstraps:
        return "monte_carlo"
    if not check.steps.has_moves:
        return "boards" if check.design.flip is None else "negamax_boards"
    return "negamax" if (check.steps.links[has_future] == ONE_MOVE).any() else "q_learning"


def _best_design(log: Log, steps: Steps, layout: Layout) -> Design:
    first_lines = _head(log.updates(), TRIAL)
    first_steps = steps.head(int(first_lines.steps.max()) + 1)
    is_relative = layout.seat == "mover"
    checks: list[Check] = []
    for sharing in _sharings(steps):
        entries = Entries.of(first_steps, sharing, is_relative)
        restarts = restarts_in([first_lines], entries, log.reader.headers)
        for design in _designs(steps, layout, sharing):
            checks.append(Check(log, first_steps, design, entries, restarts).run([first_lines]))
        leader = min(checks, key=_misfit)
        # In few lines, a slip may be only a shared value that has not yet shown as forgotten.
        has_sure_slip = len(first_lines.lines) == TRIAL and leader.fitting.best_misses.slip
        if not any(_misfit(leader)) or (has_sure_slip and not leader.forgotten.count):
            break
    return leader.design


def _misfit(check: Check) -> tuple[float, bool, bool, bool]:
    """How badly a design fits, the gravest sign first."""
    followed = rule_followed(check)
    forgotten: float = check.forgotten.count
    if forgotten and check.design.sharing.skips_symmetric:
        forgotten = inf  # it checks fewer lines, so it counts only if it explains them all
    return forgotten, followed.rule is None, followed.misses is not None, followed.rule == "sarsa"


def _sharings(steps: Steps) -> tuple[Sharing, ...]:
    return SHARINGS_OF_MOVES if steps.has_moves else SHARINGS_OF_BOARDS


def _designs(steps: Steps, layout: Layout, sharing: Sharing) -> list[Design]:
    """The designs to try with one way of sharing entries, the likeliest first."""
    if not steps.has_moves:
        return [Design(sharing, flip=flip) for flip in (None, 0, 1)]
    return [Design(sharing, SIGNS[view], layout.seat == "mover") for view in _views(steps, layout)]


def _views(steps: Steps, layout: Layout) -> list[str]:
    """For whom a high value may be good. A side may take the lowest, if its wins earn least."""
    if layout.view:
        return [layout.view]
    has_low_wins = {}
    for side in (X, O):
        is_own = steps.is_sound & (steps.movers == side)
        wins = steps.rewards[is_own & (steps.results == WIN)]
        has_low_wins[side] = _are_lower(wins, steps.rewards[is_own & (steps.results != WIN)])

    has_o = (steps.is_sound & (steps.movers == O)).any()
    has_both = has_o and (steps.is_sound & (steps.movers == X)).any()
    # An X that plays alone and has low wins has its rewards swapped, unless a layout says not.
    is_lone_x = not has_o and (layout.marks or "X")[0] in ("X", 1)
    views = ["mover", "x"] if has_both else ["mover"]
    if has_low_wins[X] != has_low_wins[O] and not is_lone_x:
        views.insert(0, "x" if has_low_wins[O] else "o")
    return list(dict.fromkeys(views))


def _are_lower(wins: Floats, others: Floats) -> bool:
    if not len(wins) or not len(others):
        return False
    return bool(wins.max() < others.max() and wins.min() <= others.min())


def _head(chunks: Iterable[Updates], count: int) -> Updates:
    """The first so many lines, as one chunk."""
    taken: list[Updates] = []
    for updates in chunks:
        taken.append(updates)
        if sum(len(each.lines) for each in taken) >= count:
            break
    columns = zip(*(vars(each).values() for each in taken), strict=True)
    return Updates(*(np.concatenate(parts, axis=-1)[..., :count] for parts in columns))


def _of_first_run(log: Log, check: Check) -> Iterable[Updates]:
    """The lines before the values first start again."""
    end = check.restarts[0] if check.restarts else inf
    for updates in log.updates():
        is_before = updates.lines < end
        yield Updates(*(column[..., is_before] for column in vars(updates).values()))
