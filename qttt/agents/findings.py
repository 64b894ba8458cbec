"""The findings of a report: which facts are told, each with an example and things to check."""

from collections.abc import Iterable, Mapping

import numpy as np

from qttt.agents.evidence import tempting_note
from qttt.agents.facts import Fact, Facts
from qttt.agents.foreign import OtherReading, Reading, reading_of
from qttt.agents.layout import layout_option
from qttt.errors import counted, listed
from qttt.game.board import LETTERS, SIDES
from qttt.game.keys import decode
from qttt.game.state import shown, to_states
from qttt.judge.asked import AskedTable, asking_of
from qttt.judge.audit import Audit, plays_perfectly, reached
from qttt.judge.chances import losing_line
from qttt.judge.move_kinds import has_values
from qttt.judge.report import Diagnosis
from qttt.judge.results import NO_BUGS, Finding
from qttt.table.qtable import QTable

# The facts of its values, with what to check. A fault can bring about those that come after it.
OF_VALUES = {
    "occupied_cells": "whether the board is copied before the move, and turned with its move",
    "plays_on": "whether every line is looked for, after each player's move",
    "untrained": "the learning rate, an array of integers, and whether it was saved too early",
    "diverged": "whether the update subtracts the old value, and alpha and gamma are at most 1",
    "win_punished": "which entry an update goes to, and what goes into its target when a game ends",
    "loss_rewarded": "the sign of the opponent's value, and whose win is paid",
    "last_win_is_draw": "whether a line is looked for before a full board",
    "no_propagation": "which moves are updated, gamma, and which row and cells give the next value",
    "loss_not_punished": "whether the loser's last move is updated, and with what reward",
    "untrained_side": "whether it was trained in both seats",
}
TO_CHECK = OF_VALUES | {
    "explores": "whether epsilon is 0 once training is over",
    "never_blocks": "",
    "weak_opponent": "whether its opponent in training takes a win when it has one",
    "unexplored": "",
}
LOG_ITS_UPDATES = "log its updates and run `qttt replay`, whose --help says how."
LOG_IT = f"To find the cause, {LOG_ITS_UPDATES}"
IF_EDITED = "If it is an edited copy of a table, `qttt diff OLD NEW` shows what changed."


def diagnose(table: QTable, audit: Audit) -> Diagnosis:
    """Find the facts, and drop those that another reading of the file explains away."""
    sides = {name: Facts(table, audit, side) for name, side in SIDES.items() if audit.has(side)}
    findings = []
    for facts in sides.values():
        findings += _findings_of(facts)
    findings.sort(key=lambda finding: list(TO_CHECK).index(finding.code))

    reading = reading_of(table)
    notes: list[str] = []
    if reading and sides:
        findings, notes = _try_other_readings(reading, sides, findings)
    is_told = any(finding.code == "occupied_cells" for finding in findings)
    if not is_told and not isinstance(table, AskedTable):  # code got this note as it was asked
        notes += notes_on_occupied_cells(table, audit)

    diagnosis = Diagnosis(findings, notes, _next_step(table, findings))
    if reading:
        return diagnosis._replace(
            layout=table.traits.layout, account=reading.account, side_names=reading.side_names
        )
    return diagnosis


def _findings_of(facts: Facts) -> list[Finding]:
    """The findings for one side. What sound learners show too is told only if nothing else is."""
    if plays_perfectly(facts.audit, facts.side):
        return []
    # A young learner does not block either, so that is told only of code.
    last_resort = ["never_blocks"] if facts.table.traits.was_asked else []
    if not has_values(facts.table):
        return _test(facts, ["occupied_cells", "explores"]) or _test(facts, last_resort)
    findings = _test(facts, OF_VALUES)
    if findings or _is_unbeatable(facts.audit, facts.side):
        return findings
    return _test(facts, NO_BUGS) or _test(facts, last_resort)


def _losing_game(audit: Audit, side: int) -> list[int] | None:
    return losing_line(audit.graph.layers, audit.possible(side)) if audit.has(side) else None


def _is_unbeatable(audit: Audit, side: int) -> bool:
    return audit.has(side) and not _losing_game(audit, side)


def _test(facts: Facts, codes: Iterable[str]) -> list[Finding]:
    """A finding for each of these codes whose fact holds."""
    findings = []
    for code in codes:
        fact = getattr(facts, code)()
        if fact:
            findings.append(_finding(facts, code, fact))
    return findings


def _finding(facts: Facts, code: str, fact: Fact) -> Finding:
    case = _best_example(facts.audit, facts.side, fact)
    state = _state_of(fact, case, facts.table)
    cell = int(fact.cells[case]) + 1
    notation = asking_of(facts.table).notation
    place = notation.place(state, cell) if notation else f"cell {cell} in {shown(state)}"
    text = f"{fact.text} One is {place}"
    if fact.values is not None:
        value = fact.values[case]
        text += ", with no value" if np.isnan(value) else f", at {facts.shown(value)}"
    text += f". Check {TO_CHECK[code]}." if TO_CHECK[code] else "."
    return Finding(code, LETTERS[facts.side], len(fact.keys), text, state)


def _best_example(audit: Audit, side: int, fact: Fact) -> int:
    """The case to show: if possible one that its own play can meet, and where it goes wrong."""
    met_keys = []
    wrong_keys = []
    for depth, is_met in reached(audit, side).items():
        keys = audit.graph.layers[depth].keys
        met_keys.append(keys[is_met])
        wrong_keys.append(keys[is_met & audit.wrong[depth]])

    merit = np.ones(len(fact.keys), dtype=int)
    merit += np.isin(fact.keys, np.concatenate(met_keys))
    merit += np.isin(fact.keys, np.concatenate(wrong_keys))
    merit[fact.keys == 0] = 0  # the empty board shows little
    return int(merit.argmax())


def _state_of(fact: Fact, case: int, table: QTable) -> str:
    return to_states(decode(fact.keys[case, None], table.board.cells))[0]


def _try_other_readings(
    reading: Reading, sides: dict[str, Facts], findings: list[Finding]
) -> tuple[list[Finding], list[str]]:
    """Return the findings that no other reading explains away, and a note on each that matters."""
    audit = next(iter(sides.values())).audit
    notes = []
    for another in reading.others:
        has_low_wins = any(finding.code == "win_punished" for finding in findings)
        if another.is_for_low_wins and not has_low_wins:
            continue
        table = another.read()
        if table is None:
            continue

        other = Audit.of_table(table, first_only=audit.is_first_only)
        left = [each for each in findings if not _explains(table, other, sides[each.side], each)]
        explains_any = len(left) < len(findings)
        if explains_any or (not another.is_for_low_wins and _changes_the_result(audit, other)):
            notes.append(_note_on(another, audit, other, reading.side_names))
        findings = left
    return findings, notes


def _changes_the_result(audit: Audit, other: Audit) -> bool:
    """Whether another reading has other wrong positions or another losing game."""
    for side in SIDES.values():
        if _losing_game(audit, side) != _losing_game(other, side):
            return True
    return not all(map(np.array_equal, audit.wrong, other.wrong))


def _explains(table: QTable, audit: Audit, facts: Facts, finding: Finding) -> bool:
    """Whether another reading lacks the finding's side, or the finding without lowering wins."""
    if not audit.has(facts.side):
        return True
    if finding.code not in OF_VALUES:
        return False
    other = Facts(table, audit, facts.side)
    still_holds = getattr(other, finding.code)()
    return not still_holds and other.low_wins.sum() <= facts.low_wins.sum()


def _note_on(reading: OtherReading, audit: Audit, other: Audit, names: Mapping[int, str]) -> str:
    """Say what the result is in another reading, and how to ask for it."""
    wrong = other.count_wrong()
    wrong_now = audit.count_wrong()
    safe = [names[side] for side in names if _is_unbeatable(other, side)]
    safe_now = [names[side] for side in names if _is_unbeatable(audit, side)]
    if wrong == wrong_now and safe == safe_now:
        result = "scores alike, but the positions and the losing game shown here may not be its own"
    else:
        result = f"has {counted(wrong, 'wrong position')} in place of {wrong_now:,}"
    if safe != safe_now:
        result += f", and is unbeatable as {listed(safe)}" if safe else ", and can be beaten"
    return f"{reading.why} Read the other way, it {result}: use {layout_option(reading.layout)}."


def notes_on_occupied_cells(table: QTable, audit: Audit) -> list[str]:
    """A note if the highest value of some row is on an occupied cell."""
    sides = [Facts(table, audit, side) for side in SIDES.values() if audit.has(side)]
    facts = [side.of_rows(side.top_on_occupied(), "") for side in sides]
    count = sum(len(fact.keys) for fact in facts)
    if not count:
        return []
    first = next(fact for fact in facts if len(fact.keys))
    return [tempting_note(count, f"{first.cells[0] + 1} in {shown(_state_of(first, 0, table))}")]


def _next_step(table: QTable, findings: list[Finding]) -> str | None:
    """What a table with values cannot tell, and the step that can."""
    if not has_values(table):
        return None
    if not table.traits.layout and not table.traits.was_asked:  # it is spelled as qttt's own are
        return f"{IF_EDITED} If a learner of yours wrote it, {LOG_ITS_UPDATES}"
    if not findings:
        return f"Nothing in its values shows why it loses. {LOG_IT}"
    if all(each.code in NO_BUGS for each in findings):
        return f"A table cannot tell too little exploration from a bug. {LOG_IT}"
    return LOG_IT
