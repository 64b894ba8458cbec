"""Notes on the readings that a file cannot rule out, where they would change the verdict.

For example: "Moves that are not saved count as 0. Your agent may play only saved moves. Read the
other way, it has 262 wrong positions: use --layout absent=none."
"""

from collections.abc import Iterator

from qttt.agents.layout import layout_option
from qttt.game.board import SIDES
from qttt.judge.audit import Audit
from qttt.judge.losing_line import losing_line
from qttt.table.origin import Origin
from qttt.table.values import Rows
from qttt.words import counted, listed


def other_readings(origin: Origin, audit: Audit) -> Iterator[str]:
    for reading in origin.other_readings:
        if (rows := reading.read()) is None:
            continue
        keys, values = rows
        other = Audit(audit.graph, audit.grades, Rows(keys, values).on_graph(audit.graph))
        safe, was_safe = _unbeatable_sides(other), _unbeatable_sides(audit)
        if other.count_wrong() == audit.count_wrong() and safe == was_safe:
            continue
        verdict = counted(other.count_wrong(), "wrong position")
        if safe != was_safe:
            names = listed(origin.side_names[side] for side in safe) if safe else ""
            verdict += f" and is unbeatable as {names}" if safe else " and can be beaten"
        option = layout_option(reading.layout)
        yield f"{reading.why} Read the other way, it has {verdict}: use {option}."


def _unbeatable_sides(audit: Audit) -> list[int]:
    sides = [side for side in SIDES.values() if audit.has(side)]
    return [side for side in sides if not losing_line(audit.graph.layers, audit.possible(side))]
