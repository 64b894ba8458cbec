"""The report of `qttt.verify`: the audit of both sides, and what a diagnosis adds to it."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from qttt.arrays import Bools, Ints, in_order
from qttt.game.board import LETTERS, SIDES, O, X
from qttt.judge.audit import KINDS, Audit, fault_at, kinds_of_fault, reached, state_at
from qttt.judge.chances import against_random, losing_line
from qttt.judge.results import Finding, Results, SideReport, Worth
from qttt.judge.screen import screen
from qttt.progress import track
from qttt.table.qtable import QTable, origin_of, saved_rows
from qttt.table.values import OUR_NAMES

EXAMPLES = 3
SETTLE_TIES = (
    "Break ties by the first cell, or explore more, so that the moves which tie are told apart."
)


@dataclass(frozen=True)
class Report(Results):
    """What `qttt.verify` finds. Printed, it is the command's screen."""

    def __str__(self) -> str:
        return screen(self)


@dataclass(frozen=True)
class Diagnosis:
    """What a table's own values say about how it learned. The solver has no part in it."""

    # For each side. A function is called only if someone reads that side's worth.
    worths: dict[int, Worth | Callable[[], Worth]]
    findings: list[Finding] = field(default_factory=list)
    next_steps: dict[int, str] = field(default_factory=dict)  # for each side, if it can be beaten


def report_on(table: QTable, audit: Audit, diagnosis: Diagnosis, notes: list[str]) -> Report:
    reports, origin = _side_reports(table, audit, diagnosis), origin_of(table)
    sides, unasked = list(reports), len(origin.unasked) if origin else 0
    failures = origin.failures if origin else {}
    is_a_side_unasked = unasked > sum(report.unasked for report in reports.values())
    wrong = sum(report.wrong for report in reports.values())
    missing = sum(report.missing for report in reports.values())
    gaps = _asked_in_vain(audit, origin.unasked) if origin and unasked else audit.missing
    return Report(
        perfect=not (missing or wrong or unasked),
        positions=sum(report.positions for report in reports.values()),
        missing=missing,
        wrong=wrong,
        x=reports.get(X),
        o=reports.get(O),
        wrong_examples=[fault_at(audit, *at) for at in _examples(audit, audit.wrong, sides)],
        missing_examples=[state_at(audit, *at) for at in _examples(audit, gaps, sides)],
        layout=origin.layout if origin else None,
        findings=diagnosis.findings,
        left_out=list(origin.left_out) if origin else [],
        unbeatable=not is_a_side_unasked and all(each.unbeatable for each in reports.values()),
        board=table.board.size,
        win=table.board.win,
        account=origin.account if origin else "",
        notes=notes,
        side_names=list((origin.side_names if origin else OUR_NAMES).values()),
        next_step=_next_step(reports, diagnosis),
        unasked=unasked,
        failures={LETTERS[side]: cause for side, cause in failures.items()},
    )


def _side_reports(table: QTable, audit: Audit, diagnosis: Diagnosis) -> dict[int, SideReport]:
    sides = [side for side in SIDES.values() if audit.has(side)]
    audit.count_wrong()  # once, before both sides need it
    each = map if table.board.is_small else in_order
    played = each(lambda side: side_report(audit, side, diagnosis.worths[side]), sides)
    reports = dict(zip(track(sides, "Playing every game"), played, strict=True))
    if "samples" in table.info:
        reports = {side: as_sampled(reports[side], table, audit, side) for side in sides}
    if (origin := origin_of(table)) and len(origin.unasked):
        reports = {s: as_far_as_asked(reports[s], audit, s, origin.unasked) for s in sides}
    return reports


def _asked_in_vain(audit: Audit, unasked: Ints) -> list[Bools]:
    layers = zip(audit.graph.layers, audit.missing, strict=True)
    return [missing & ~np.isin(layer.keys, unasked) for layer, missing in layers]


def _next_step(reports: dict[int, SideReport], diagnosis: Diagnosis) -> str | None:
    """Give the advice for the side that loses most often, if any can be beaten."""
    beaten = [side for side in diagnosis.next_steps if _is_needlessly_beaten(reports[side])]
    if not beaten:
        return None
    if all(reports[side].loses_only_by_ties for side in beaten):
        return SETTLE_TIES
    return diagnosis.next_steps[max(beaten, key=lambda side: reports[side].even_ties.loss)]


def _is_needlessly_beaten(report: SideReport) -> bool:
    return report.losing_line is not None and not report.lost_by_force


def _examples(audit: Audit, flags: list[Bools], sides: list[int]) -> list[tuple[int, int]]:
    """The depth and row of a few flagged positions, first those that its own play can meet."""
    flagged = [side for side in sides if any(flags[depth].any() for depth in audit.depths(side))]
    met = {depth: rows for side in flagged for depth, rows in reached(audit, side).items()}
    places = [
        (depth, int(row))
        for is_met in (True, False)
        for depth in sorted(met)
        for row in np.flatnonzero(flags[depth] & (met[depth] == is_met))[:EXAMPLES]
    ]
    return places[:EXAMPLES]


def side_report(audit: Audit, side: int, worth: Worth | Callable[[], Worth]) -> SideReport:
    graph, depths = audit.graph, audit.depths(side)
    possible, played = audit.possible(side), audit.played(audit.moves(side))
    rates = first_top = against_random(graph, side, played)
    if graph.board.is_small:  # on a bigger board the first top move is the one that is played
        first_top = against_random(graph, side, audit.played(audit.first_moves(side)))
    # Where it can, show a game that `qttt move` itself loses.
    line = losing_line(graph.layers, played if rates.loss else possible)
    unreached_kinds, reached_kinds = _faults_by_kind(audit, side)
    return SideReport(
        unbeatable=line is None,
        losing_line=line,
        win=rates.win,
        draw=rates.draw,
        loss=rates.loss,
        lost_by_force=int(audit.grades[0].max()) * (1 if side == X else -1) < 0,
        wrong=sum(int(audit.wrong[depth].sum()) for depth in depths),
        missing=sum(int(audit.missing[depth].sum()) for depth in depths),
        even_ties=against_random(graph, side, possible),
        positions=sum(len(graph.layers[depth].keys) for depth in depths),
        reached=reached_kinds,
        unreached=unreached_kinds,
        slow=sum(int(audit.slow(depth).sum()) for depth in depths),
        first_top=first_top,
        worth=worth,
    )


def as_sampled(report: SideReport, table: QTable, audit: Audit, side: int) -> SideReport:
    """An agent that uses chance gets the rates of making each move as often as it did."""
    shares = list(saved_rows(table).on_graph(audit.graph))
    odds = {depth: np.nan_to_num(shares[depth], nan=1) for depth in audit.depths(side)}
    rates = against_random(audit.graph, side, odds)
    return replace(
        report, win=rates.win, draw=rates.draw, loss=rates.loss, even_ties=rates, first_top=rates
    )


def as_far_as_asked(report: SideReport, audit: Audit, side: int, unasked: Ints) -> SideReport:
    """Positions that were not asked neither lose a game nor prove that none is lost."""
    layers, possible, met = audit.graph.layers, audit.possible(side), reached(audit, side)
    is_open = {depth: np.isin(layers[depth].keys, unasked) for depth in possible}
    count = sum(int(flags.sum()) for flags in is_open.values())
    line = losing_line(layers, {d: possible[d] & ~is_open[d][:, None] for d in possible})
    is_settled = not any((met[depth] & is_open[depth]).any() for depth in possible)
    return replace(
        report,
        unbeatable=is_settled and line is None,
        losing_line=line,
        missing=report.missing - count,
        unasked=count,
    )


def _faults_by_kind(audit: Audit, side: int) -> list[dict[str, int]]:
    """Count the wrong positions that its own play never reaches, and then those that it can."""
    counts = np.zeros((2, len(KINDS)), dtype=int)
    if any(audit.wrong[depth].any() for depth in audit.depths(side)):
        for depth, is_reached in reached(audit, side).items():
            rows = np.flatnonzero(audit.wrong[depth])
            np.add.at(counts, (is_reached[rows].astype(int), kinds_of_fault(audit, depth, rows)), 1)
    return [dict(zip(KINDS, row, strict=True)) for row in counts.tolist()]
