"""The calls behind `import qttt`."""

from pathlib import Path

from qttt.formats.dialects import dialect_named
from qttt.formats.tables import write_tables
from qttt.game.board import Board
from qttt.generation import Settings, make_table
from qttt.judge.answers import Answer, move
from qttt.judge.audit import Audit, Report
from qttt.player import Player
from qttt.sources import StrPath, open_source
from qttt.table import QTable

__all__ = [
    "Answer",
    "QTable",
    "Report",
    "generate",
    "load",
    "move",
    "open_source",
    "save",
    "verify",
]


def generate(
    episodes: int | None = None,
    *,
    seed: int | None = None,
    symmetry: bool = True,
    epsilon: float | None = None,
    method: str = "tuned",
    alpha: float | None = None,
    gamma: float | None = None,
    board: str = "3x3",
    win: int | None = None,
) -> QTable:
    """Learn a table in memory. The arguments are those of `qttt generate`; None is the default."""
    shape = Board.parse(board, win)
    return make_table(Settings(shape, method, episodes, seed, symmetry, epsilon, alpha, gamma))[0]


def save(table: Player, folder: StrPath = ".", *, dialect: str = "plain") -> list[Path]:
    """Write the two CSVs and the info file into `folder`, and return their paths."""
    return write_tables(table.tabulate(), Path(folder), dialect_named(dialect))


def load(*sources: StrPath, board: str | None = None, win: int | None = None) -> QTable:
    """Read a whole table from a folder (by default the current one), table files or a network."""
    return open_source(*sources, board=board, win=win).tabulate()


def verify(table: Player) -> Report:
    """Judge every position against the exact solver."""
    return Audit(table.tabulate()).report()
