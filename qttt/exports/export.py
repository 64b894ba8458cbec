"""What the rest of qttt needs to know about a format, and what a format is given to write."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from qttt.files.dialects import Dialect
from qttt.game.board import SIDES, Board
from qttt.game.rewards import AgainstRandom, Rewards
from qttt.judge.answers import Answers, all_answers
from qttt.judge.audit import Audit
from qttt.judge.legend import legend
from qttt.judge.outcomes import Oracle, oracle
from qttt.table.qtable import NETWORK, BasePlayer, QTable, rows_of

OPENER_WINS = "On this board the opener can force a win, even against perfect play."


@dataclass(frozen=True)
class Subject:
    """The player to export, and the words for the formats that people look at."""

    player: BasePlayer
    dialect: Dialect
    title: str  # names the source
    made: str  # how the table was made
    reading: str  # how someone else's file was read, if it is one
    scale: Rewards | AgainstRandom | None  # that it was learned on

    @cached_property
    def table(self) -> QTable:
        return self.player.tabulate()

    @cached_property
    def solved(self) -> Oracle:
        return oracle(self.player.board)

    @cached_property
    def audit(self) -> Audit:
        return Audit.of_table(self.table, self.solved)

    def answers(self, stage: str) -> Iterator[Answers]:
        return all_answers(self.table, self.solved, stage)

    @cached_property
    def legend(self) -> str:
        if self.table.info.get("method") == NETWORK:
            return "Values run from -1, a loss, to 1, a win."
        values = rows_of(self.table).on_graph(self.audit.graph)
        return legend(self.scale, self.audit.grades, values)

    @property
    def verdict(self) -> str:
        if self.solved.by_layer[0].max() > 0:
            return f"{self._soundness} {OPENER_WINS}"
        return self._soundness

    @property
    def _soundness(self) -> str:
        audit, count = self.audit, len(self.table)
        sides = [side for side in SIDES.values() if audit.has(side)]
        missing = sum(int(audit.missing[d].sum()) for side in sides for d in audit.depths(side))
        if not (wrong := audit.count_wrong()) and not missing:
            return f"Perfect: the exact solver agrees in all {count:,} positions that it has."
        verb = "is" if missing == 1 else "are"
        gaps = f", and {missing:,} more {verb} missing" if missing else ""
        return f"Not perfect: {wrong:,} of its {count:,} positions are wrong{gaps}."


@dataclass(frozen=True)
class Export:
    name: str
    summary: str  # for --help
    write: Callable[[Subject, Path], object]  # into a draft
    limit: Callable[[Board], str | None] = lambda board: None  # why the board is too large
    extra: str = ""  # the optional extra that it needs ...
    modules: tuple[str, ...] = ()  # ... for these
    dialects: tuple[str, ...] = ()
    is_text: bool = True  # so it may go to stdout
    of_network: bool = False  # whether it writes a network's weights, not a table
    for_line_network: "Export | None" = None  # takes its place for that network, on a bigger board
    check: Callable[[Board, Path], None] = lambda board, path: None  # before the file is replaced
    # For a path that does not end in the format's name: writes a folder, and returns its files.
    write_folder: Callable[[Subject, Path], list[Path]] | None = None
