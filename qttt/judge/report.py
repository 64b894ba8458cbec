"""The report of `qttt.verify`: the audit of both sides, and what a diagnosis adds to it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from qttt.arrays import Bools, Ints, in_order
from qttt.errors import listed
from qttt.game.board import LETTERS, SIDES, O, X, side_after
from qttt.game.state import shown
from qttt.judge.audit import KINDS, Audit, Fault, fault_at, kinds_of_fault, reached, state_at
from qttt.judge.chances import against_random, losing_line
from qttt.judge.move_kinds import worth_of
from qttt.judge.results import Finding, Results, Rule, SideReport, Worth, all_hold
from qttt.judge.screen import screen
from qttt.judge.solver import RESULT_OF_SIGN
from qttt.progress import track
from qttt.table.qtable import QTable, origin_of, saved_rows
from qttt.table.values import Notation, Origin

EXAMPLES = 3
SETTLE_TIES = "If it plays the first of its equal moves, say so with the layout part ties=first."
VERBS = {"win": "wins", "draw": "draws", "loss": "loses"}


@dataclass(frozen=True)
class Report(Results):
    """What `qttt.verify` finds. Printed, it is the command's screen."""

    def __str__(self) -> str:
        return screen(self)


class Diagnosis(NamedTuple):
    """What is known of why a table plays as it does."""

    findings: Sequence[Finding] = ()
    notes: Sequence[str] = ()
    next_step: str | None = None  # if it can be beaten
    is_from_settings: bool = False  # for a table of qttt's own; its step holds in any case


def report_on(table: QTable, audit: Audit, diagnosis: Diagnosis, rule: Rule | None) -> Report:
    origin = origin_of(table) or Origin(np.zeros((0, table.board.cells), np.int8), np.zeros(0))
    reports = _side_reports(table, audit, origin)
    sides, each = list(reports), reports.values()
    wrong, missing = sum(side.wrong for side in each), sum(side.missing for side in each)
    examples = [fault_at(audit, *at) for at in _examples(audit, audit.wrong, sides)]
    gaps = _asked_in_vain(audit, origin.unasked) if len(origin.unasked) else audit.missing
    lost = {side: line for side in sides if (line := reports[side].losing_line)}
    beaten = [reports[side] for side in lost if not reports[side].lost_by_force]
    mistakes = [
        *(fault for side in lost for fault in _faults_along(audit, side, lost[side])),
        *examples,
    ]
    report = Report(
        perfect=all_hold([not (missing or wrong), _is_complete(origin, origin.unchecked)]),
        unbeatable=all_hold(
            [*(side.unbeatable for side in each), _is_complete(origin, origin.unsettled)]
        ),
        positions=sum(side.positions for side in each),
        missing=missing,
        wrong=wrong,
        x=reports.get(X),
        o=reports.get(O),
        wrong_examples=examples,
        missing_examples=[state_at(audit, *at) for at in _examples(audit, gaps, sides)],
        layout=origin.layout and origin.layout + ",ties=first" * audit.is_first_only,
        findings=list(diagnosis.findings),
        left_out=list(origin.left_out),
        board=table.board.size,
        win=table.board.win,
        account=origin.account,
        notes=[*origin.notes, *diagnosis.notes],
        side_names=list(origin.side_names.values()),
        next_step=_next_step(diagnosis, beaten),
        unasked=len(origin.unasked),
        failures={LETTERS[side]: cause for side, cause in origin.failures.items()},
        first_mistake=_in_words(mistakes[0], origin.notation) if mistakes else None,
        losing_games={LETTERS[side]: _game(line, origin.notation) for side, line in lost.items()},
        unsettled=origin.why_unchecked,
    )
    if rule is None:
        return report
    cut_short = origin.unchecked if rule.require == "perfect" else origin.unsettled
    return replace(report, rule=str(rule), passed=rule.is_met_by(report, cut_short))


def _is_complete(origin: Origin, cut_short: Sequence[int]) -> bool | None:
    """False if a side has failed; otherwise None if a side was cut short; otherwise True."""
    if origin.failures:
        return False
    return None if cut_short else True


def _next_step(diagnosis: Diagnosis, beaten: list[SideReport]) -> str | None:
    """What the owner should do next. `beaten` has the sides that lose where they need not."""
    if diagnosis.is_from_settings:
        return diagnosis.next_step
    if not beaten:
        return None
    if all(side.loses_only_by_ties for side in beaten):
        return SETTLE_TIES
    return diagnosis.next_step


def _side_reports(table: QTable, audit: Audit, origin: Origin) -> dict[int, SideReport]:
    def report_of(side: int) -> SideReport:
        report = side_report(audit, side, worth_of(table, audit.graph, side))
        report = as_sampled(report, table, audit, side) if "samples" in table.info else report
        if side in origin.unsettled:
            report = as_far_as_asked(report, audit, side, origin.unasked)
        if side in origin.unchecked:
            keys = np.concatenate([audit.graph.layers[depth].keys for depth in audit.depths(side)])
            unasked = int(np.isin(keys, origin.unasked).sum())
            report = replace(report, missing=report.missing - unasked, unasked=unasked)
        return report

    sides = [side for side in SIDES.values() if audit.has(side)]
    audit.count_wrong()  # once, before both sides need it
    each = map if table.board.is_small else in_order
    return dict(zip(track(sides, "Playing every game"), each(report_of, sides), strict=True))


def _faults_along(audit: Audit, side: int, line: list[int]) -> Iterator[Fault]:
    """The side's moves in a game that give up the result."""
    row = 0
    for depth, (layer, cell) in enumerate(zip(audit.graph.layers, line, strict=False)):
        move, results = layer.cells[row].tolist().index(cell - 1), np.sign(audit.grades[depth][row])
        if layer.side == side and audit.wrong[depth][row] and results[move] < results.max():
            outcome = RESULT_OF_SIGN[results[move]]
            yield replace(fault_at(audit, depth, row), move=cell, outcome=outcome)
        row = layer.child[row, move]


def _in_words(fault: Fault, notation: Notation | None) -> str:
    move = notation.move if notation else str
    call = f"in {shown(fault.state)} it may play {fault.move}"
    if notation:
        call = notation.call(fault.state, fault.move)
    right = listed(map(move, fault.optimal), "or")
    return f"{call}, which {VERBS[fault.outcome]}; {right} {VERBS[fault.optimal_outcome]}"


def _game(line: list[int], notation: Notation | None) -> str:
    moves = [(side_after(number), cell) for number, cell in enumerate(line)]
    if notation is None:
        return " ".join(f"{LETTERS[side].upper()}{cell}" for side, cell in moves)
    return ", ".join(f"{notation.mark(side)} {notation.move(cell)}" for side, cell in moves)


def _asked_in_vain(audit: Audit, unasked: Ints) -> list[Bools]:
    layers = zip(audit.graph.layers, audit.missing, strict=True)
    return [missing & ~np.isin(layer.keys, unasked) for layer, missing in layers]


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


def side_report(audit: Audit, side: int, worth: Worth) -> SideReport:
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
    """Where time ran out, only what was seen counts: a wrong move, or a lost game."""
    layers, possible = audit.graph.layers, audit.possible(side)
    is_open = {depth: np.isin(layers[depth].keys, unasked) for depth in possible}
    line = losing_line(layers, {d: possible[d] & ~is_open[d][:, None] for d in possible})
    report = replace(report, win=None, draw=None, loss=None, even_ties=None, first_top=None)
    return replace(report, unbeatable=False if line else None, losing_line=line)


def _faults_by_kind(audit: Audit, side: int) -> list[dict[str, int]]:
    """Count the wrong positions that its own play never reaches, and then those that it can."""
    counts = np.zeros((2, len(KINDS)), dtype=int)
    if any(audit.wrong[depth].any() for depth in audit.depths(side)):
        for depth, is_reached in reached(audit, side).items():
            rows = np.flatnonzero(audit.wrong[depth])
            np.add.at(counts, (is_reached[rows].astype(int), kinds_of_fault(audit, depth, rows)), 1)
    return [dict(zip(KINDS, row, strict=True)) for row in counts.tolist()]
