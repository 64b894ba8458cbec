"""What `verify` does."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from qttt.judge.audit import Audit
from qttt.judge.report import Report, report_on
from qttt.runs.sources import Source, open_sources
from qttt.table.player import tabulate
from qttt.table.qtable import QTable


@dataclass(frozen=True)
class Verified:
    table: QTable
    report: Report


def verify(sources: Sequence[Source], **reading: Any) -> Verified:
    table = tabulate(open_sources(sources, **reading))
    return Verified(table, report_on(table, Audit.of_table(table)))
