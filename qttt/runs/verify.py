"""What `verify` does."""

import csv
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

from qttt.errors import InputError
from qttt.formats.info import INFO_NAME
from qttt.formats.safe import check_writable, open_text, refuse_overwriting, replacing
from qttt.game.board import SIDES
from qttt.game.graph import Graph
from qttt.judge.audit import Audit
from qttt.judge.faults import all_faults, plays_perfectly
from qttt.judge.outcomes import oracle
from qttt.judge.report import Diagnosis, Report, report_on
from qttt.judge.results import Worth
from qttt.progress import listening, track
from qttt.runs.marks import Results
from qttt.sources.kinds import Source, is_path, name_of, options_for
from qttt.sources.open import open_sources
from qttt.sources.paths import paths_of
from qttt.table.player import tabulate
from qttt.table.qtable import QTable, origin_of

FAULT_COLUMNS = ("State", "Turn", "Kind", "Reached", "Move", "Outcome", "Optimal", "OptimalOutcome")


def verify(sources: Sequence[Source], faults: Path | None = None, **reading: Any) -> Report:
    player = open_sources(sources, **reading)
    if faults:
        files = paths_of([source for source in sources or ["."] if is_path(source)])
        refuse_overwriting([faults], [*files, *(f.with_name(INFO_NAME) for f in files)], "faults")
        check_writable([faults])
    with ThreadPoolExecutor(1) as pool:  # a big game is solved while its table is read
        solving = None if player.board.is_small else pool.submit(oracle, player.board)
        table = tabulate(player)
    audit = Audit.of_table(table, solving.result() if solving else None)
    if faults:
        _write_faults(audit, faults)
    return report_on(table, audit, _diagnosis(table, audit), _notes(table, audit))


def _diagnosis(table: QTable, audit: Audit) -> Diagnosis:
    """A table that plays perfectly has nothing to diagnose, so that code is not even loaded."""
    sides = list(SIDES.values())
    if at_fault := [side for side in sides if audit.has(side) and not plays_perfectly(audit, side)]:
        from qttt.agents.diagnose.findings import diagnose

        return diagnose(table, audit, at_fault)
    return Diagnosis(worths={side: partial(_worth, table, audit.graph, side) for side in sides})


def _worth(table: QTable, graph: Graph, side: int) -> Worth:
    from qttt.agents.diagnose.findings import worth_of

    return worth_of(table, graph, side)


def _notes(table: QTable, audit: Audit) -> list[str]:
    if (origin := origin_of(table)) is None:
        return []
    if origin.layout is None:
        return list(origin.notes)
    from qttt.agents.other_readings import other_readings

    return list(other_readings(origin, audit))


def verify_each(sources: Sequence[Source], **reading: Any) -> Results:
    """A report on each source alone, or the reason why it has none."""
    results: Results = []
    for source in track(sources, "Judging"):
        try:
            with listening(None):
                results.append((name_of(source), verify([source], **options_for(source, reading))))
        except InputError as error:
            results.append((name_of(source), error))
    return results


def _write_faults(audit: Audit, path: Path) -> None:
    """States have _ for empty, as Excel takes a leading - for a formula."""
    with replacing(path) as draft, open_text(draft) as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(FAULT_COLUMNS)
        for fault, turn, is_reached in all_faults(audit):
            where = (fault.state.replace("-", "_"), turn, fault.kind, "yes" if is_reached else "no")
            optimal = " or ".join(map(str, fault.optimal))  # with spaces alone it could be a date
            writer.writerow([*where, fault.move, fault.outcome, optimal, fault.optimal_outcome])
