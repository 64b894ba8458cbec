"""The report of `qttt.verify`: the audit of both sides, and what a diagnosis adds to it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from qttt.arrays import Bools, Ints
from qttt.errors import listed
from qttt.game.board import LETTERS, SIDE_NAMES, SIDES, O, X, side_after
from qttt.game.state import shown
from qttt.judge.asked import Asking, Notation, as_it_was_asked, asking_of
from qttt.judge.audit import KINDS, Audit, Fault, fault_at, kinds_of_fault, reached, state_at
from qttt.judge.chances import against_random, losing_line
from qttt.judge.move_kinds import worth_of
from qttt.judge.results import Finding, Results, Rule, SideReport, Worth, all_hold
from qttt.judge.screen import screen
from qttt.judge.solver import RESULT_OF_SIGN
from qttt.notebook import HasScreen
from qttt.progress import track
from qttt.table.qtable import QTable, saved_of

EXAMPLES = 3
SETTLE_TIES = "If it plays the first of its equal moves, say so with the layout part ties=first."
VERBS = {"win": "wins", "draw": "draws", "loss": "loses"}


@dataclass(frozen=True)
class Report(Results, HasScreen):
    """What `qttt.verify` finds. Printed, it is the command's screen."""

    def __str__(self) -> str:
        return screen(self)


class Diagnosis(NamedTuple):
    """What is known of how a table was read, and of why it plays as it does."""

    findings: Sequence[Finding] = ()
    notes: Sequence[str] = ()
    next_step: str | None = None  # if it can be beaten
    is_own_table: bool = False  # whether qttt wrote it; the step then holds in any case
    layout: str | None = None  # how someone else's table was read
    account: str = ""  # the same in words
    side_names: Mapping[int, str] = SIDE_NAMES


def report_on(table: QTable, audit: Audit, diagnosis: Diagnosis, rule: Rule | None) -> Report:
    """Put together all that `verify` says of a table, and grade it by the rule if there is one."""
    asking = asking_of(table)
    saved = saved_of(table)
    reports = _side_reports(table, audit)
    sides = list(reports)
    wrong = sum(report.wrong for report in reports.values())
    missing = sum(report.missing for report in reports.values())
    unbeatable = [report.unbeatable for report in reports.values()]

    examples = [fault_at(audit, *place) for place in _examples(audit, audit.wrong, sides)]
    gaps = _examples(audit, _asked_in_vain(audit, asking.unasked), sides)
    lost = {side: report.losing_line for side, report in reports.items() if report.losing_line}
    beaten = [reports[side] for side in lost if not reports[side].lost_by_force]
    mistake = _first_mistake(audit, lost, examples)

    report = Report(
        perfect=all_hold([missing == wrong == 0, _is_complete(asking, asking.unchecked)]),
        unbeatable=all_hold([*unbeatable, _is_complete(asking, asking.unsettled)]),
        positions=sum(report.positions for report in reports.values()),
        missing=missing,
        wrong=wrong,
        x=reports.get(X),
        o=reports.get(O),
        wrong_examples=examples,
        missing_examples=[state_at(audit, *place) for place in gaps],
        layout=_with_ties(diagnosis.layout, audit),
        findings=list(diagnosis.findings),
        left_out=list(saved.left_out) if saved else [],
        board=table.board.size,
        win=table.board.win,
        account=diagnosis.account,
        notes=[*asking.notes, *diagnosis.notes],
        side_names=list(diagnosis.side_names.values()),
        next_step=_next_step(diagnosis, beaten),
        unasked=len(asking.unasked),
        failures={LETTERS[side]: cause for side, cause in asking.failures.items()},
        first_mistake=_in_words(mistake, asking.notation) if mistake else None,
        losing_games={LETTERS[side]: _game(line, asking.notation) for side, line in lost.items()},
        unsettled=asking.why_unchecked,
    )
    if rule is None:
        return report
    cut_short = asking.unchecked if rule.require == "perfect" else asking.unsettled
    return replace(report, rule=str(rule), passed=rule.is_met_by(report, cut_short))


def _with_ties(layout: str | None, audit: Audit) -> str | None:
    if layout and audit.is_first_only:
        return f"{layout},ties=first"
    return layout


def _is_complete(asking: Asking, cut_short: Sequence[int]) -> bool | None:
    """False if a side has failed; otherwise None if a side was cut short; otherwise True."""
    if asking.failures:
        return False
    return None if cut_short else True


def _next_step(diagnosis: Diagnosis, beaten: list[SideReport]) -> str | None:
    """What the owner should do next. `beaten` has the sides that lose where they need not."""
    if diagnosis.is_own_table:
        return diagnosis.next_step
    if not beaten:
        return None
    if all(side.loses_only_by_ties for side in beaten):
        return SETTLE_TIES
    return diagnosis.next_step


def _side_reports(table: QTable, audit: Audit) -> dict[int, SideReport]:
    """A report for each side that the table has."""
    sides = [side for side in SIDES.values() if audit.has(side)]
    reports = {}
    for side in track(sides, "Playing every game"):
        report = side_report(audit, side, worth_of(table, audit.graph, side))
        reports[side] = as_it_was_asked(report, table, audit, side)
    return reports


def _first_mistake(audit: Audit, lost: dict[int, list[int]], examples: list[Fault]) -> Fault | None:
    """The first fault in a lost game, or else the first of the examples."""
    mistakes: list[Fault] = []
    for side, line in lost.items():
        mistakes += _faults_along(audit, side, line)
    mistakes += examples
    return mistakes[0] if mistakes else None


def _faults_along(audit: Audit, side: int, line: list[int]) -> Iterator[Fault]:
    """Yield the side's moves in a game that give up the result."""
    row = 0
    for depth, cell in enumerate(line):
        layer = audit.graph.layers[depth]
        move = layer.cells[row].tolist().index(cell - 1)
        results = np.sign(audit.grades[depth][row])
        if layer.side == side and audit.wrong[depth][row] and results[move] < results.max():
            outcome = RESULT_OF_SIGN[results[move]]
            yield replace(fault_at(audit, depth, row), move=cell, outcome=outcome)
        row = layer.child[row, move]


def _in_words(fault: Fault, notation: Notation | None) -> str:
    if notation:
        mistake = notation.call(fault.state, fault.move)
        right = listed([notation.move(cell) for cell in fault.optimal], "or")
    else:
        mistake = f"in {shown(fault.state)} it may play {fault.move}"
        right = listed(fault.optimal, "or")
    return f"{mistake}, which {VERBS[fault.outcome]}; {right} {VERBS[fault.optimal_outcome]}"


def _game(line: list[int], notation: Notation | None) -> str:
    """The moves of a game in words, such as "X5 O1 X9"."""
    moves = [(side_after(number), cell) for number, cell in enumerate(line)]
    if notation is None:
        return " ".join(f"{SIDE_NAMES[side]}{cell}" for side, cell in moves)
    return ", ".join(f"{notation.mark(side)} {notation.move(cell)}" for side, cell in moves)


def _asked_in_vain(audit: Audit, unasked: Ints) -> list[Bools]:
    """For each layer, (positions,): whether it is missing, and not just for lack of time."""
    if not len(unasked):
        return audit.missing
    layers = zip(audit.graph.layers, audit.missing, strict=True)
    return [missing & ~np.isin(layer.keys, unasked) for layer, missing in layers]


def _examples(audit: Audit, flags: list[Bools], sides: list[int]) -> list[tuple[int, int]]:
    """The depth and row of a few flagged positions, first those that its own play can meet."""
    met: dict[int, Bools] = {}
    for side in sides:
        if any(flags[depth].any() for depth in audit.depths(side)):
            met |= reached(audit, side)

    places = []
    for is_met in (True, False):
        for depth in sorted(met):
            rows = np.flatnonzero(flags[depth] & (met[depth] == is_met))
            places += [(depth, int(row)) for row in rows[:EXAMPLES]]
    return places[:EXAMPLES]


def side_report(audit: Audit, side: int, worth: Worth) -> SideReport:
    """Work out how one side of the audited table plays."""
    graph = audit.graph
    depths = audit.depths(side)
    possible = audit.possible(side)
    played = audit.played(audit.moves(side))

    rates = against_random(graph, side, played)
    first_top = rates  # on a big board, the first top move is the one that is played
    if graph.board.is_small:
        first_top = against_random(graph, side, audit.played(audit.first_moves(side)))
    # Where it can, show a game that `qttt move` itself loses.
    line = losing_line(graph.layers, played if rates.loss else possible)
    grade_for_x = int(audit.grades[0].max())
    reached_kinds, unreached_kinds = _faults_by_kind(audit, side)
    return SideReport(
        unbeatable=line is None,
        losing_line=line,
        win=rates.win,
        draw=rates.draw,
        loss=rates.loss,
        lost_by_force=grade_for_x < 0 if side == X else grade_for_x > 0,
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


def _faults_by_kind(audit: Audit, side: int) -> tuple[dict[str, int], dict[str, int]]:
    """Count the wrong positions that its own play can meet, and then those that it cannot."""
    met = dict.fromkeys(KINDS, 0)
    unmet = dict.fromkeys(KINDS, 0)
    if not audit.has_faults(side):
        return met, unmet
    for depth, is_reached in reached(audit, side).items():
        rows = np.flatnonzero(audit.wrong[depth])
        kinds = kinds_of_fault(audit, depth, rows)
        for index, kind in enumerate(KINDS):
            met[kind] += int(((kinds == index) & is_reached[rows]).sum())
            unmet[kind] += int(((kinds == index) & ~is_reached[rows]).sum())
    return met, unmet
