"""What `verify` does."""

import csv
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from qttt.errors import InputError
from qttt.formats.info import INFO_NAME
from qttt.formats.safe import check_writable, open_text, refuse_overwriting, replacing
from qttt.judge.audit import Audit
from qttt.judge.faults import all_faults
from qttt.judge.outcomes import oracle
from qttt.judge.report import Report, report_on
from qttt.progress import listening, track
from qttt.runs.marks import Results
from qttt.sources.open import Source, is_path, name_of, open_sources, options_for, paths_of
from qttt.table.player import tabulate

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
    return report_on(table, audit)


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
