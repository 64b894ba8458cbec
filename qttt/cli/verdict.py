"""A report of `qttt verify`, in words and pictures."""

from textwrap import fill, indent

from qttt.game.board import LETTERS, Board, side_after
from qttt.game.drawing import draw
from qttt.game.state import replay, to_states
from qttt.judge.chances import Rates
from qttt.judge.report import SideReport
from qttt.runs.verify import Verified
from qttt.sources.foreign.account import left_out_line
from qttt.table.qtable import origin_of
from qttt.words import counted, listed, printable


def describe(verified: Verified) -> str:
    report, board, origin = verified.report, verified.table.board, origin_of(verified.table)
    sides = {"X": report.x, "O": report.o}
    verdict = "Perfect" if report.perfect else "Not perfect"
    counts = f"{report.wrong:,} wrong, {report.missing:,} missing"
    lines = [f"{verdict}: {counted(report.positions, 'position')} on {board}, {counts}."]
    if not report.perfect and (safe := [name for name, s in sides.items() if s and s.unbeatable]):
        is_the_news = report.layout or all(side.unbeatable for side in sides.values() if side)
        news = f"Unbeatable as {listed(safe)}: no opponent can lead it to a fault that loses."
        lines.insert(0 if is_the_news else 1, news)
    if origin and origin.account:
        lines += ["", *map(printable, origin.account.split("\n"))]
        lines.append("Below, X is the side that opens, whatever mark the file gives it.")
    elif report.left_out:
        lines += ["", printable(left_out_line(report.left_out))]
    lines.append("")
    for name, side in sides.items():
        lines += _side(name, side, board)
    if report.missing:
        lines.append("In a missing position, any move is assumed possible, and equally likely.")
    for finding in report.findings:
        caption = f"A sign of {finding.code} as {finding.side.upper()}: {finding.text}"
        lines += _drawn(fill(f"{caption} For example:", 100), finding.example, board)
    for fault in report.wrong_examples:
        lines += _drawn(
            f"Wrong: in {fault.state} the table may play {fault.move} (a {fault.outcome}), "
            f"but {listed(fault.optimal, 'or')} is a {fault.optimal_outcome}.",
            fault.state,
            board,
        )
    for state in report.missing_examples:
        lines += _drawn(f"Missing: {state} has no values.", state, board)
    return "\n".join(lines)


def _drawn(caption: str, state: str, board: Board) -> list[str]:
    return ["", caption, indent(draw(state, board), "  ")]


def _side(name: str, side: SideReport | None, board: Board) -> list[str]:
    if side is None:
        return [f"{name} is absent: the source has no table for it."]
    lines = [f"{name} is unbeatable."]
    if side.losing_line:
        why = f", as any {name} can on this board" if side.lost_by_force else ""
        moves = (f"{LETTERS[side_after(n)].upper()}{c}" for n, c in enumerate(side.losing_line))
        final = to_states(replay([cell - 1 for cell in side.losing_line], board)[None])[0]
        lines = [f"{name} can be beaten{why}. A losing game: {' '.join(moves)}"]
        lines.append(indent(draw(final, board), "  "))
    lines += [
        f"  Against a random opponent, with ties broken evenly, it {_rates(side.even_ties)}.",
        f"  As `qttt move` plays it, it {_rates(side)}.",
    ]
    for where, kinds in (
        ("its own play can meet", side.reached),
        ("it never reaches", side.unreached),
    ):
        if count := sum(kinds.values()):
            parts = ", ".join(f"{kind.replace('_', ' ')} {n:,}" for kind, n in kinds.items() if n)
            lines.append(f"  {counted(count, 'wrong position')} that {where}: {parts}.")
    if side.missing:
        lines.append(f"  {side.missing:,} of its {side.positions:,} positions are missing.")
    return lines


def _rates(rates: Rates | SideReport) -> str:
    return f"wins {rates.win:.2%}, draws {rates.draw:.2%} and loses {rates.loss:.2%}"
