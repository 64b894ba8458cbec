"""`generate` and `save`: learn a table, and write what was asked for."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from qttt.checks import Paths, StrPath, named, path_list, path_of, path_or_none
from qttt.curves import Curve, TableCurve, check_chart_name, write_curve
from qttt.files.dialects import DEFAULT_DIALECT, dialect_named, tracing
from qttt.files.folder import draft_tables
from qttt.files.outputs import Outputs
from qttt.game.board import Board
from qttt.game.graph import build_graph
from qttt.judge.solver import fixed_point
from qttt.learn.episodes import Memory
from qttt.learn.method import Method, Settings
from qttt.methods import METHODS, chosen, not_for
from qttt.table.qtable import QTable, table_from_graph
from qttt.table.values import rounded


def generate(
    episodes: int | None = None,
    *,
    seed: int | None = None,
    symmetry: bool = True,
    epsilon: float | str | None = None,
    method: str = "tuned",
    alpha: float | None = None,
    gamma: float | None = None,
    board: str = "3x3",
    win: int | None = None,
    reward: float | None = None,
    penalty: float | None = None,
    negate: bool = True,
    explore: str | None = None,
    curve: Paths = None,
    trace: StrPath | None = None,
    dialect: str = DEFAULT_DIALECT,
    force: bool = False,
) -> QTable:
    """Learn a table in memory. The arguments are those of `qttt generate`; None is the default."""
    settings: dict[str, Any] = {"episodes": episodes, "seed": seed, "symmetry": symmetry}
    settings |= {"epsilon": epsilon, "alpha": alpha, "gamma": gamma, "explore": explore}
    settings |= {"reward": reward, "penalty": penalty, "negate": negate}
    files = Files(None, dialect, path_list("curve", curve), path_or_none("trace", trace), force)
    return run_method(Board.parse(board, win), method, settings, files).table


def save(
    table: object, folder: StrPath = ".", *, dialect: str = DEFAULT_DIALECT, force: bool = False
) -> list[Path]:
    """Write the two CSVs and the info file into `folder`, and return their paths."""
    folder, spelling = path_of("folder", folder), dialect_named(dialect)
    outputs = Outputs.checked([], force, table_folder=folder)
    from qttt.sources.open import open_sources  # the command `generate` need not wait for it

    whole_table = open_sources([table]).tabulate()
    with outputs.writing() as drafts:
        return draft_tables(whole_table, folder, spelling, drafts)


class Files(NamedTuple):
    """What a run is to write."""

    out: Path | None = None  # with none, the table stays in memory
    dialect: str = DEFAULT_DIALECT
    curves: Sequence[Path] = ()
    trace: Path | None = None
    force: bool = False


@dataclass(frozen=True)
class Generated:
    table: QTable
    paths: list[Path]  # the files written
    method: Method
    settings: Settings
    memory: Memory


def run_method(board: Board, name: str, given: Settings, files: Files) -> Generated:
    """One run of the method of that name."""
    out, dialect, curves, trace, force = files
    board.require_table_size()
    method, settings = chosen(name, board, given)
    spelling = dialect_named(dialect)
    for curve in curves:
        if not method.learns:
            raise not_for(method, named("curve"), [m.name for m in METHODS.values() if m.learns])
        check_chart_name(curve, "curve")
    if trace and not method.traces:
        raise not_for(method, named("trace"), [m.name for m in METHODS.values() if m.traces])
    extras = [*curves, trace] if trace else curves
    outputs = Outputs.checked(extras, force, table_folder=out)

    memory = Memory.blank(build_graph(board, symmetry=settings.get("symmetry", True)))
    with outputs.writing() as drafts:
        with tracing(trace, board, spelling, drafts) if trace else nullcontext() as write:
            measured = _trained(replace(memory, trace=write), method, settings, bool(curves))
        info = {"method": method.name, **settings} | ({} if method.learns else {"learned": False})
        table = table_from_graph(memory.graph, list(map(rounded, memory.q)), info)
        paths = draft_tables(table, out, spelling, drafts) if out else []
        if measured:
            for curve in curves:
                write_curve(measured, curve, drafts)
    return Generated(table, [*paths, *extras], method, settings, memory)


def _trained(memory: Memory, method: Method, settings: Settings, with_curve: bool) -> Curve | None:
    recorder = None
    if with_curve:
        target = fixed_point(memory.graph, method.aim(memory.graph.board, settings))
        recorder = TableCurve(memory, target, method.name, settings["episodes"])
    for played in method.train(memory, settings):
        if recorder:
            recorder.record(played)
    return recorder.curve if recorder else None
