"""Notes on the readings that a file cannot rule out, where they would change the verdict."""

from collections.abc import Iterator

from qttt.checks import named
from qttt.game.board import LETTERS, SIDES
from qttt.judge.audit import Audit
from qttt.judge.losing_line import losing_line
from qttt.table.origin import Origin
from qttt.table.qtable import QTable, provenance_of, saved_rows
from qttt.words import counted, listed


def other_readings(table: QTable, origin: Origin, audit: Audit) -> Iterator[str]:
    if origin.counts_absent_as_zero and provenance_of(table).has_values:
        yield from _if_only_saved_moves(table, audit)
    if origin.other_view:
        option = named("layout", f"view={origin.other_view}")
        yield (
            "Wins have low values. Either that side takes its lowest value, or it takes its "
            "highest and the rewards are swapped between the players (win_punished). The file "
            f"cannot settle which. For the other reading: use {option}."
        )


def _if_only_saved_moves(table: QTable, audit: Audit) -> Iterator[str]:
    other = Audit(audit.graph, audit.grades, saved_rows(table).on_graph(audit.graph))
    sides = [side for side in SIDES.values() if audit.has(side)]
    safe, was_safe = (
        [side for side in sides if not losing_line(each.graph.layers, each.possible(side))]
        for each in (other, audit)
    )
    if other.count_wrong() != audit.count_wrong() or safe != was_safe:
        names = [LETTERS[side].upper() for side in safe]
        verdict = f" and is unbeatable as {listed(names)}" if safe else " and can be beaten"
        yield (
            "Moves that are not saved count as 0. If your agent plays only saved moves, it has "
            f"{counted(other.count_wrong(), 'wrong position')}{verdict * (safe != was_safe)}: "
            f"use {named('layout', 'absent=none')}."
        )
