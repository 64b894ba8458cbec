"""`verify`: every position of a source, judged against the exact solver."""

import csv
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Unpack

import numpy as np

from qttt.checks import StrPath, named, number, path_or_none
from qttt.errors import warn
from qttt.files.outputs import Outputs
from qttt.files.safe import open_text
from qttt.game.board import EMPTY, SIDES
from qttt.game.state import shown
from qttt.judge.audit import Audit, all_faults, plays_perfectly
from qttt.judge.report import Diagnosis, Report, report_on
from qttt.judge.results import Rule
from qttt.judge.solver import oracle
from qttt.origin import DOUBT_IN_WORDS, Run, run_of
from qttt.sources.code import file_with_function
from qttt.sources.kinds import Opening, Source, files_read
from qttt.sources.open import open_sources
from qttt.table.qtable import BasePlayer, QTable, rows_of, saved_of
from qttt.verdict import Advice, advice_if_perfect, advice_if_wrong

FAULT_COLUMNS = ("State", "Turn", "Kind", "Reached", "Move", "Outcome", "Optimal", "OptimalOutcome")


@dataclass(frozen=True)
class Terms:
    """What a source must achieve to pass, and how long its code may take."""

    rule: Rule | None = None
    seconds: float | None = None
    first_only: bool = False  # whether it is known to play the first of its equal moves

    @classmethod
    def of(cls, require: str | None, side: str | None, time_limit: float | None) -> "Terms":
        seconds = None if time_limit is None else number("time_limit", time_limit, 0.001, 86_400)
        return cls(Rule.of(require, side), seconds)


def verify(
    table: Source,
    *,
    faults: StrPath | None = None,
    require: str | None = None,
    side: str | None = None,
    time_limit: float | None = None,
    force: bool = False,
    **opening: Unpack[Opening],
) -> Report:
    """Judge every position against the exact solver. `faults` is a CSV for the wrong ones.

    With `require`, which is "perfect" or "unbeatable", `passed` says whether `side` is so.
    """
    terms = Terms.of(require, side, time_limit)
    return verify_as_one([table], terms, path_or_none("faults", faults), force, opening)


def verify_as_one(
    sources: Sequence[Source], terms: Terms, faults: Path | None, force: bool, opening: Opening
) -> Report:
    """Judge the sources together, as one table."""
    sources = [file_with_function(source, opening.get("function")) for source in sources]
    faults_file = None
    if faults:
        faults_file = Outputs.checked([faults], force, sources=files_read(sources or ["."]))
    opening, terms = with_ties_apart(opening, terms)
    player = open_sources(sources, **opening)
    if terms.seconds and not player.is_code:
        warn(f"{named('time_limit')} is for a function or a program, so it is not used")
    return judge(player, terms, faults_file)


def with_ties_apart(opening: Opening, terms: Terms) -> tuple[Opening, Terms]:
    """Move a layout's `ties` into the terms. They are no part of reading, and fit any source."""
    layout = opening.get("layout")
    if layout is None:
        return opening, terms
    from qttt.agents.layout import apart_from_ties

    layout, ties = apart_from_ties(layout)
    return opening | {"layout": layout}, replace(terms, first_only=ties == "first")


def judge(player: BasePlayer, terms: Terms, faults: Outputs | None) -> Report:
    """Get the player's whole table, audit it, and report."""
    needed = [SIDES[letter] for letter in (terms.rule.sides if terms.rule else SIDES)]
    with ThreadPoolExecutor(1) as pool:  # a big game is solved while its table is read
        solving = None if player.board.is_small else pool.submit(oracle, player.board)
        table = player.survey(terms.seconds, needed, terms.first_only)
    solved = solving.result() if solving else oracle(player.board)
    audit = Audit.of_table(table, solved, first_only=terms.first_only)
    if faults:
        _write_faults(audit, faults)
    return report_on(table, audit, _diagnosis(table, audit), terms.rule)


def _diagnosis(table: QTable, audit: Audit) -> Diagnosis:
    """Explain a table: by its settings if qttt made it, and otherwise by facts about its values."""
    run = run_of(table)
    if run:
        advice = _advice_from_settings(table, run, audit)
        notes = [advice.fact] if advice.fact else []
        return Diagnosis(notes=notes, next_step=advice.step or None, is_own_table=True)
    if _has_nothing_to_find(table, audit):
        return Diagnosis()  # and the code that looks is not even loaded
    from qttt.agents.findings import diagnose, notes_on_occupied_cells

    doubt = table.traits.doubt
    if doubt is None or table.traits.layout or table.traits.was_asked:
        return diagnose(table, audit)
    # No learner is to blame for an edit, so there are no findings, and no updates to log.
    notes = [DOUBT_IN_WORDS[doubt], *notes_on_occupied_cells(table, audit)]
    step = _after_an_edit() if audit.count_wrong() else None
    return Diagnosis(notes=notes, next_step=step, is_own_table=True)


def _after_an_edit() -> str:
    return (
        "Run `qttt diff OLD NEW` to see how it differs from the table that it came from. "
        f"{named('faults', 'faults.csv')} lists the wrong positions."
    )


def _has_nothing_to_find(table: QTable, audit: Audit) -> bool:
    """Whether it plays perfectly, needed no reading, and has no values at occupied cells."""
    saved = saved_of(table)
    if saved and (table.traits.layout or np.isfinite(saved.values[saved.marks != EMPTY]).any()):
        return False
    return all(plays_perfectly(audit, side) for side in SIDES.values() if audit.has(side))


def _advice_from_settings(table: QTable, run: Run, audit: Audit) -> Advice:
    """The advice that `generate` gave for this table."""
    method = run.method
    settings = run.settings
    if audit.count_wrong():
        return advice_if_wrong(audit.graph, method, settings)
    if not table.board.is_small and not method.advice(table.board, settings):
        return Advice()  # no setting could be changed, so spare a pass over millions of values
    values = rows_of(table).on_graph(audit.graph)
    return advice_if_perfect(audit.graph, method, settings, values)


def _write_faults(audit: Audit, output: Outputs) -> None:
    """Write a CSV of the wrong positions. An empty cell is _, as Excel takes - for a formula."""
    (path,) = output.files
    with output.writing() as drafts, drafts.of(path) as draft, open_text(draft) as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(FAULT_COLUMNS)
        for fault, turn, is_reached in all_faults(audit):
            where = (shown(fault.state), turn, fault.kind, "yes" if is_reached else "no")
            optimal = " or ".join(map(str, fault.optimal))  # with spaces alone it could be a date
            writer.writerow([*where, fault.move, fault.outcome, optimal, fault.optimal_outcome])
