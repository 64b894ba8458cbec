"""How one side of an audited table plays."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from qttt.arrays import Ints
from qttt.game.board import X
from qttt.judge.audit import Audit
from qttt.judge.chances import against_random
from qttt.judge.faults import KINDS, kinds_of_fault, reached
from qttt.judge.losing_line import losing_line
from qttt.judge.results import SideReport, Worth
from qttt.table.qtable import QTable, saved_rows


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
