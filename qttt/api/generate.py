"""`generate` and `save`: learn a table, and write what was asked for."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from qttt.checks import Paths, StrPath, named, path_list, path_of, path_or_none
from qttt.files.dialects import DEFAULT_DIALECT, dialect_named
from qttt.files.exporter import Style
from qttt.files.folder import draft_tables
from qttt.files.outputs import Outputs
from qttt.files.safe import Drafts
from qttt.files.trace import tracing
from qttt.game.board import Board
from qttt.game.graph import build_graph
from qttt.learn.episodes import Memory
from qttt.learn.method import Method, Settings
from qttt.methods import METHODS, chosen, not_for
from qttt.table.qtable import Info, QTable, rows_of_graph, table_from_graph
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
    settings = {
        "episodes": episodes,
        "seed": seed,
        "symmetry": symmetry,
        "epsilon": epsilon,
        "alpha": alpha,
        "gamma": gamma,
        "explore": explore,
        "reward": reward,
        "penalty": penalty,
        "negate": negate,
    }
    files = Files(
        dialect=dialect,
        curves=path_list("curve", curve),
        trace=path_or_none("trace", trace),
        force=force,
    )
    return run_method(Board.parse(board, win), method, settings, files).table


def save(
    table: object, folder: StrPath = ".", *, dialect: str = DEFAULT_DIALECT, force: bool = False
) -> list[Path]:
    """Write the two CSVs and the info file into `folder`, and return their paths."""
    from qttt.sources.open import open_sources  # the command `generate` need not wait for it

    folder = path_of("folder", folder)
    spelling = dialect_named(dialect)
    outputs = Outputs.checked([], force, table_folder=folder)
    whole_table = open_sources([table]).tabulate()
    with outputs.writing() as drafts:
        return draft_tables(whole_table, folder, Style.of(whole_table, spelling), drafts)


@dataclass(frozen=True)
class Files:
    """What a run is to write."""

    out: Path | None = None  # the folder for the tables; with none, the table stays in memory
    dialect: str = DEFAULT_DIALECT
    curves: Sequence[Path] = ()
    trace: Path | None = None
    force: bool = False

    @property
    def extras(self) -> list[Path]:
        """The files other than the tables."""
        return [*self.curves, self.trace] if self.trace else list(self.curves)


@dataclass(frozen=True)
class Generated:
    """A finished run."""

    table: QTable
    paths: list[Path]  # the files written
    method: Method
    settings: Settings
    memory: Memory


def run_method(board: Board, name: str, given: Settings, files: Files) -> Generated:
    """Check the options, learn a table by the method of that name, and write the files."""
    board.require_table_size()
    method, settings = chosen(name, board, given)
    dialect = dialect_named(files.dialect)
    _require_extras_to_fit(method, files)
    outputs = Outputs.checked(files.extras, files.force, table_folder=files.out)

    graph = build_graph(board, symmetry=settings.get("symmetry", True))
    with outputs.writing() as drafts:
        with tracing(files.trace, board, dialect, drafts) as trace:
            memory = replace(Memory.blank(graph), trace=trace)
            _train(memory, method, settings, files.curves, drafts)
        q = [rounded(values) for values in memory.q]
        table = table_from_graph(graph, q, _info_of(method, settings))

        paths = []
        if files.out:
            # Mirror images have the same values, so the graph's rows are enough to choose a style.
            style = Style.of_rows(*rows_of_graph(graph, q), dialect)
            paths = draft_tables(table, files.out, style, drafts)
    return Generated(table, paths + files.extras, method, settings, memory)


def _require_extras_to_fit(method: Method, files: Files) -> None:
    """Refuse a curve or a trace that the method cannot give."""
    for path in files.curves:
        from qttt.curves import check_chart_name  # a plain run need not wait for it

        if not method.learns:
            learners = [each.name for each in METHODS.values() if each.learns]
            raise not_for(method, named("curve"), learners)
        check_chart_name(path, "curve")
    if files.trace and not method.traces:
        tracers = [each.name for each in METHODS.values() if each.traces]
        raise not_for(method, named("trace"), tracers)


def _train(
    memory: Memory, method: Method, settings: Settings, curves: Sequence[Path], drafts: Drafts
) -> None:
    """Fill the memory, and draft any learning curves."""
    if not curves:
        list(method.train(memory, settings))  # it pauses for a curve's sake, so run it to the end
        return
    from qttt.curves import TableCurve, write_curve

    recorder = TableCurve(memory, method, settings)
    for played in method.train(memory, settings):
        recorder.record(played)
    for path in curves:
        write_curve(recorder.curve, path, drafts)


def _info_of(method: Method, settings: Settings) -> Info:
    info = {"method": method.name, **settings}
    if not method.learns:
        info["learned"] = False
    return info
