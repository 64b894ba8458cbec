"""`qttt verify`."""

import json
from dataclasses import asdict
from pathlib import Path
from textwrap import indent
from typing import Any

import click

from qttt.cli.display import echo
from qttt.cli.options import PATH, json_option, source_options
from qttt.game.board import LETTERS, Board, side_after
from qttt.game.drawing import draw
from qttt.game.state import replay, to_states
from qttt.judge.report import Report, SideReport
from qttt.runs import verify as run
from qttt.words import counted, listed


@click.command()
@click.argument("sources", nargs=-1, type=PATH, metavar="[SOURCE]...")
@source_options
@json_option
def verify(sources: tuple[Path, ...], as_json: bool, **reading: Any) -> None:
    """Prove a table against the exact solver.

    SOURCE is a folder of tables (by default the current one), a table file or a network. Several
    files are judged as one table. Exits with 1 if any position is wrong or missing.

    \b
    Example:
      qttt verify
      qttt verify my-x.csv my-o.csv --json
    """
    verified = run.verify(sources, **reading)
    table, report = verified.table, verified.report
    echo(json.dumps(asdict(report)) if as_json else "\n".join(_describe(report, table.board)))
    click.get_current_context().exit(0 if report.perfect else 1)


def _describe(report: Report, board: Board) -> list[str]:
    verdict = "Perfect" if report.perfect else "Not perfect"
    lines = [
        f"{verdict}: {counted(report.positions, 'position')} "
        f"on {board}, {report.wrong:,} wrong, {report.missing:,} missing."
    ]
    for fault in report.wrong_examples:
        lines += _drawn(
            f"Wrong: in {fault.state} the table may play {fault.move} (a {fault.outcome}), "
            f"but {listed(fault.optimal, 'or')} is a {fault.optimal_outcome}.",
            fault.state,
            board,
        )
    for state in report.missing_examples:
        lines += _drawn(f"Missing: {state} has no values.", state, board)
    lines.append("")
    lines += _side("X", report.x, board) + _side("O", report.o, board)
    if report.missing:
        lines.append("In a missing position, any move is assumed possible, and equally likely.")
    return lines


def _drawn(caption: str, state: str, board: Board) -> list[str]:
    return ["", caption, indent(draw(state, board), "  ")]


def _side(name: str, side: SideReport | None, board: Board) -> list[str]:
    if side is None:
        return [f"{name} is absent: the source has no table for it."]
    even = side.even_ties
    rates = (
        f"  Against a random opponent, with ties broken evenly, it wins {even.win:.2%}, "
        f"draws {even.draw:.2%} and loses {even.loss:.2%}.\n"
        f"  As `qttt move` plays it, it wins {side.win:.2%}, "
        f"draws {side.draw:.2%} and loses {side.loss:.2%}."
    )
    if side.losing_line is None:
        return [f"{name} is unbeatable.", rates]
    why = f", as any {name} can on this board" if side.lost_by_force else ""
    moves = (f"{LETTERS[side_after(n)].upper()}{cell}" for n, cell in enumerate(side.losing_line))
    final = to_states(replay([cell - 1 for cell in side.losing_line], board)[None])[0]
    return [
        f"{name} can be beaten{why}. A losing game: {' '.join(moves)}",
        indent(draw(final, board), "  "),
        rates,
    ]
