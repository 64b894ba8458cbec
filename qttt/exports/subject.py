"""What a format is given to write."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from qttt.errors import printable
from qttt.files.dialects import Dialect
from qttt.game.board import SIDES
from qttt.judge.answers import Answers, all_answers
from qttt.judge.audit import Audit
from qttt.judge.legend import legend
from qttt.judge.solver import Oracle, oracle
from qttt.origin import how_made, run_of
from qttt.table.qtable import NETWORK, BasePlayer, QTable, rows_of

OPENER_WINS = "On this board the opener can force a win, even against perfect play."


@dataclass(frozen=True)
class Subject:
    """The player to export, and the words for the formats that people look at."""

    player: BasePlayer
    dialect: Dialect
    title: str  # names the source

    @property
    def made(self) -> str:
        return printable(how_made(self.table))

    @property
    def reading(self) -> str:
        """How someone else's file was read, if it is one."""
        if not self.table.traits.layout:
            return ""
        from qttt.agents.foreign import reading_of

        reading = reading_of(self.table)
        if reading is None:
            return ""
        words = printable(reading.in_words)
        return f"How the table's file is written, which is no rule of the game: {words}."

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
        run = run_of(self.table)
        if run is None:
            return ""
        return legend(run.scale, self.audit.grades, rows_of(self.table).on_graph(self.audit.graph))

    @property
    def verdict(self) -> str:
        if self.solved.by_layer[0].max() > 0:
            return f"{self._soundness} {OPENER_WINS}"
        return self._soundness

    @property
    def _soundness(self) -> str:
        audit = self.audit
        count = len(self.table)
        wrong = audit.count_wrong()
        missing = 0
        for side in filter(audit.has, SIDES.values()):
            missing += sum(int(audit.missing[depth].sum()) for depth in audit.depths(side))
        if not wrong and not missing:
            return f"Perfect: the exact solver agrees in all {count:,} positions that it has."
        verb = "is" if missing == 1 else "are"
        gaps = f", and {missing:,} more {verb} missing" if missing else ""
        return f"Not perfect: {wrong:,} of its {count:,} positions are wrong{gaps}."
