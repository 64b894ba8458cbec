"""The table of a function or a program, and what the judge must know of how it was asked."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Protocol

import numpy as np

from qttt.arrays import Ints
from qttt.judge.audit import Audit
from qttt.judge.chances import against_random, losing_line
from qttt.judge.results import SideReport
from qttt.table.qtable import QTable, saved_rows


class Notation(Protocol):
    """How someone's code is called, and how it writes a move. Cells count from 1."""

    def call(self, state: str, cell: int) -> str:
        """Say that the call for this state, which is ready to paste, gave this cell."""

    def move(self, cell: int) -> str:
        """The cell as the code would return it."""

    def place(self, state: str, cell: int) -> str:
        """Name a move in a position, whether or not the code plays it."""

    def mark(self, side: int) -> str:
        """The side as the code is told it."""


@dataclass(frozen=True, eq=False)
class Asking:
    """How far the asking got. The defaults are those of a table that was not asked at all."""

    notation: Notation | None = None
    notes: tuple[str, ...] = ()  # for the report
    failures: Mapping[int, str] = field(default_factory=dict)  # by side: why it cannot be judged
    unasked: Ints = field(default_factory=lambda: np.zeros(0, dtype=int))  # the positions' keys
    unchecked: tuple[int, ...] = ()  # the sides that were not fully asked and checked for chance
    unsettled: tuple[int, ...] = ()  # those of them whose own play was not, either
    why_unchecked: str | None = None


class AskedTable(QTable):
    """The answers of someone's code."""

    asking: Asking


def asking_of(table: QTable) -> Asking:
    return table.asking if isinstance(table, AskedTable) else Asking()


def as_it_was_asked(report: SideReport, table: QTable, audit: Audit, side: int) -> SideReport:
    """Correct a side's report for chance, and for positions that were never asked about."""
    asking = asking_of(table)
    if table.traits.samples:
        report = _with_sampled_rates(report, table, audit, side)
    if side in asking.unsettled:
        report = _as_far_as_seen(report, audit, side, asking.unasked)
    if side in asking.unchecked:
        keys = np.concatenate([audit.graph.layers[depth].keys for depth in audit.depths(side)])
        unasked = int(np.isin(keys, asking.unasked).sum())
        report = replace(report, missing=report.missing - unasked, unasked=unasked)
    return report


def _with_sampled_rates(report: SideReport, table: QTable, audit: Audit, side: int) -> SideReport:
    """Give the report the rates of making each move as often as the agent did."""
    shares = list(saved_rows(table).on_graph(audit.graph))
    odds = {depth: np.nan_to_num(shares[depth], nan=1) for depth in audit.depths(side)}
    rates = against_random(audit.graph, side, odds)
    report = replace(report, win=rates.win, draw=rates.draw, loss=rates.loss)
    return replace(report, even_ties=rates, first_top=rates)


def _as_far_as_seen(report: SideReport, audit: Audit, side: int, unasked: Ints) -> SideReport:
    """Drop the rates, and keep only a game that the side was seen to lose."""
    layers = audit.graph.layers
    seen_moves = {}
    for depth, moves in audit.possible(side).items():
        was_asked = ~np.isin(layers[depth].keys, unasked)
        seen_moves[depth] = moves & was_asked[:, None]
    line = losing_line(layers, seen_moves)
    report = replace(report, win=None, draw=None, loss=None, even_ties=None, first_top=None)
    return replace(report, unbeatable=False if line else None, losing_line=line)
