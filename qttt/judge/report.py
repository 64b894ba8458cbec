"""What an audit comes to, as `qttt.verify` gives it. Cells count from 1."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from qttt.arrays import Bools, Ints
from qttt.checks import named
from qttt.game.board import LETTERS, SIDES, X
from qttt.game.graph import Layer
from qttt.judge.audit import Audit
from qttt.judge.chances import Rates, against_random
from qttt.judge.faults import KINDS, Fault, fault_at, kinds_of_fault, reached, state_at
from qttt.judge.findings import Finding, diagnose
from qttt.judge.moves import saved_rows
from qttt.judge.screen import screen
from qttt.judge.worth import Worth
from qttt.parallel import in_order
from qttt.progress import track
from qttt.table.qtable import QTable, origin_of
from qttt.words import counted, listed

EXAMPLES = 3
_NEVER = 100  # more moves than any game has


@dataclass(frozen=True)
class SideReport:
    """How one side plays. The rates are exact, against a uniformly random opponent."""

    unbeatable: bool
    losing_line: list[int] | None  # cells from the empty board
    win: float  # with the moves of `qttt move`
    draw: float
    loss: float
    lost_by_force: bool  # whether even perfect play loses as this side, on this board
    wrong: int
    missing: int
    even_ties: Rates  # with ties broken evenly, which compares fairly across tables
    positions: int
    # The wrong positions by kind of fault: those that its own play can meet, and the others.
    reached: dict[str, int]
    unreached: dict[str, int]
    slow: int  # positions where it keeps the win, and may pass over a quicker one
    first_top: Rates  # when it takes the first of its top-valued moves, as most programs do
    worth: Worth


@dataclass(frozen=True)
class Report:
    """What `qttt.verify` finds. A side with no table is None, and its positions do not count."""

    perfect: bool
    positions: int
    missing: int
    wrong: int
    x: SideReport | None
    o: SideReport | None
    wrong_examples: list[Fault]
    missing_examples: list[str]
    layout: str | None  # how someone else's table was read
    findings: list[Finding]
    left_out: list[str] = field(default_factory=list)  # the parts of its file that were not used
    unbeatable: bool = False  # on every side that it has
    board: str = "3x3"
    win: int = 3
    account: str = ""  # how someone else's table was read, in words
    notes: list[str] = field(default_factory=list)  # other readings, or how an agent was asked

    @property
    def likeliest_bug(self) -> str | None:
        """The code of the first finding, unless that is `unexplored`, which is no bug."""
        return next((each.code for each in self.findings if each.code != "unexplored"), None)

    def __str__(self) -> str:
        return screen(self)


def report_on(table: QTable, audit: Audit) -> Report:
    sides = [side for side in SIDES.values() if audit.has(side)]
    audit.count_wrong()  # once, before both sides need it
    worths, findings = diagnose(table, audit)
    each = map if table.board.is_small else in_order
    found = each(lambda side: _side(audit, side, worths[side]), sides)
    reports = dict(zip(track(sides, "Playing every game"), found, strict=True))
    if "samples" in table.info:
        reports = {side: _as_sampled(table, audit, side, each) for side, each in reports.items()}
    wrong, missing = (
        sum(getattr(r, key) for r in reports.values()) for key in ("wrong", "missing")
    )
    x, o = map(reports.get, SIDES.values())
    return Report(
        perfect=not (missing or wrong),
        positions=sum(report.positions for report in reports.values()),
        missing=missing,
        wrong=wrong,
        x=x,
        o=o,
        wrong_examples=[fault_at(audit, *at) for at in _examples(audit, audit.wrong, sides)],
        missing_examples=[state_at(audit, *at) for at in _examples(audit, audit.missing, sides)],
        layout=origin.layout if (origin := origin_of(table)) else None,
        findings=findings,
        left_out=list(origin.left_out) if origin else [],
        unbeatable=all(report.unbeatable for report in reports.values()),
        board=table.board.size,
        win=table.board.win,
        account=origin.account if origin else "",
        notes=[
            *(origin.notes if origin else ()),
            *_if_only_saved_moves(table, audit),
            *_if_another_view(table),
        ],
    )


def _as_sampled(table: QTable, audit: Audit, side: int, report: SideReport) -> SideReport:
    """An agent that uses chance gets the rates of making each move as often as it did."""
    shares = list(saved_rows(table).on_graph(audit.graph))
    odds = {depth: np.nan_to_num(shares[depth], nan=1) for depth in audit.depths(side)}
    rates = against_random(audit.graph, side, odds)
    return replace(report, **vars(rates), even_ties=rates, first_top=rates)


def _if_only_saved_moves(table: QTable, audit: Audit) -> Iterator[str]:
    origin = origin_of(table)
    if not origin or not str(origin.layout).endswith("absent=0") or "gives" in table.info:
        return
    other = Audit(audit.graph, audit.grades, saved_rows(table).on_graph(audit.graph))
    sides = [side for side in SIDES.values() if audit.has(side)]
    safe, was_safe = (
        [side for side in sides if not _losing_line(each.graph.layers, each.possible(side))]
        for each in (other, audit)
    )
    if other.count_wrong() != audit.count_wrong() or safe != was_safe:
        names = [LETTERS[side].upper() for side in safe]
        verdict = f" and is unbeatable as {listed(names)}" if safe else " and can be beaten"
        yield (
            "Moves that are not saved count as 0. If your agent plays only saved moves, it has "
            f"{counted(other.count_wrong(), 'wrong position')}{verdict * (safe != was_safe)}: "
            f"use {named('layout', 'absent=none')}."
        )


def _if_another_view(table: QTable) -> Iterator[str]:
    if (origin := origin_of(table)) and origin.other_view:
        option = named("layout", f"view={origin.other_view}")
        yield (
            "Wins have low values. Either that side takes its lowest value, or it takes its "
            "highest and the rewards are swapped between the players (win_punished). The file "
            f"cannot settle which. For the other reading: use {option}."
        )


def _side(audit: Audit, side: int, worth: Worth) -> SideReport:
    graph, depths = audit.graph, audit.depths(side)
    possible, played = audit.possible(side), audit.played(audit.moves(side))
    rates = against_random(graph, side, played)
    # Where it can, show a game that `qttt move` itself loses.
    line = _losing_line(graph.layers, played if rates.loss else possible)
    wrong = sum(int(audit.wrong[depth].sum()) for depth in depths)
    counts = np.zeros((2, len(KINDS)), dtype=int)  # by whether it is reached, and by kind
    if wrong:
        for depth, met in reached(audit, side).items():
            rows = np.flatnonzero(audit.wrong[depth])
            np.add.at(counts, (met[rows].astype(int), kinds_of_fault(audit, depth, rows)), 1)
    unreached, met_kinds = (dict(zip(KINDS, row, strict=True)) for row in counts.tolist())
    return SideReport(
        unbeatable=line is None,
        losing_line=line,
        win=rates.win,
        draw=rates.draw,
        loss=rates.loss,
        lost_by_force=int(audit.grades[0].max()) * (1 if side == X else -1) < 0,
        wrong=wrong,
        missing=sum(int(audit.missing[depth].sum()) for depth in depths),
        even_ties=against_random(graph, side, possible),
        positions=sum(len(graph.layers[depth].keys) for depth in depths),
        reached=met_kinds,
        unreached=unreached,
        slow=sum(int(audit.slow(depth).sum()) for depth in depths),
        first_top=against_random(graph, side, audit.played(audit.first_moves(side)))
        if graph.board.is_small
        else rates,
        worth=worth,
    )


def _examples(audit: Audit, flags: list[Bools], sides: list[int]) -> list[tuple[int, int]]:
    """The depth and row of a few flagged positions, first those that its own play can meet."""
    flagged = [side for side in sides if any(flags[depth].any() for depth in audit.depths(side))]
    met = {depth: rows for side in flagged for depth, rows in reached(audit, side).items()}
    found = [
        (depth, int(row))
        for is_met in (True, False)
        for depth in sorted(met)
        for row in np.flatnonzero(flags[depth] & (met[depth] == is_met))[:EXAMPLES]
    ]
    return found[:EXAMPLES]


def _losing_line(layers: list[Layer], allowed: dict[int, Bools]) -> list[int] | None:
    """The shortest game lost by the side that may play the `allowed` moves in its layers."""
    steps: list[Ints] = []  # for each layer, (positions, moves): the moves until that loss
    nearest = np.zeros(0, dtype=np.int8)
    for depth, layer in reversed(list(enumerate(layers))):
        distance = layer.follow(nearest + 1, over=_NEVER).astype(np.int8)
        if depth in allowed:
            distance[~allowed[depth]] = _NEVER
        else:
            distance[layer.wins] = 1
        steps.insert(0, distance)
        nearest = distance.min(axis=1)
    if nearest[0] >= _NEVER:
        return None
    line, row = [], 0
    for depth in range(nearest[0]):
        move = steps[depth][row].argmin()
        line.append(int(layers[depth].cells[row, move]) + 1)
        row = layers[depth].child[row, move]
    return line
