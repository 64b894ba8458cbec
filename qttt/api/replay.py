"""`replay`: check each line of a log of updates."""

from collections.abc import Iterator
from itertools import product, takewhile
from math import inf
from tempfile import TemporaryFile
from typing import TYPE_CHECKING

import numpy as np

from qttt.agents.layout import Layout
from qttt.agents.replay.log import COLUMNS, FADED, Log
from qttt.agents.replay.report import CHANCES, RESULTS, Replay, Words, rule_of
from qttt.agents.replay.steps import Step, steps_of
from qttt.agents.replay.table import BY_POSITION, SHARING, Rebuilt
from qttt.arrays import without_collecting
from qttt.checks import StrPath, named, path_of
from qttt.errors import FileError, InputError, listed
from qttt.files.kinds import Container, Kind, container_of
from qttt.files.sheets import Sheet, text_sheet

if TYPE_CHECKING:
    import pandas as pd

LONGEST_LINE = 65_536  # characters
TRIAL = 10_000  # lines, on which each way to keep a table is tried
PARTS = ("marks", "seat", "moves", "cells", "digits", "view")


def replay(log: "StrPath | pd.DataFrame", *, layout: str | None = None) -> Replay:
    """Check a log of `state,move,reward,next_state,alpha,gamma,old,new`, and find its faults."""
    given, (sheet, file) = _parsed(layout), _opened(log)
    with TemporaryFile() as spool, np.errstate(all="ignore"):
        with without_collecting():
            lines = Log(sheet, file, spool)
            found, steps = steps_of(lines.seen, given, sheet)
        table = Rebuilt(steps, *_how_it_is_kept(lines, steps, found)).check(lines.updates())
    return _report(lines, table, found)


def _parsed(layout: str | None) -> Layout:
    given = Layout.parse(layout)
    parts = [part.partition("=")[0] for part in str(given).split(",") if part]
    if given.view == "next" or not set(parts) <= set(PARTS):
        raise InputError(f"for a log, {named('layout')} has {listed(PARTS)}, but no view=next")
    return given


def _opened(log: "StrPath | pd.DataFrame") -> tuple[Sheet, Container | None]:
    if hasattr(log, "itertuples"):
        return Sheet("the DataFrame", _rows_of(log)), None  # type: ignore[arg-type]
    file = container_of(path_of("log", log))
    if file.kind is not Kind.ROWS:
        raise FileError(f"{file.path} is {file.kind.value}, and a log of updates is a CSV")
    return text_sheet(file, len(COLUMNS) - 1, LONGEST_LINE, separators="\t;,"), file


def _rows_of(frame: "pd.DataFrame") -> Iterator[tuple[int, list[str]]]:
    """Numbered as the lines of its CSV would be."""
    yield 1, list(map(str, frame.columns))
    for line, row in enumerate(frame.itertuples(index=False), 2):
        yield line, list(map(str, row))


def _how_it_is_kept(log: Log, steps: list[Step], layout: Layout) -> tuple[str, dict[str, int]]:
    """Which moves share an entry, and the signs. The plainest that fits the first lines wins."""
    start = next(iter(log.seen.values())).line - 1
    first = list(takewhile(lambda chunk: chunk.lines[0] <= start + TRIAL, log.updates()))
    tables = []
    used = steps[: max(chunk.steps.max() for chunk in first) + 1]
    views, is_long = _views(log, steps, layout), sum(log.counts) >= TRIAL
    for sharing in SHARING:
        tables += [Rebuilt(used, sharing, signs).check(first) for signs in views]
        forgotten, *others = min(map(_misfit, tables))
        if not forgotten and (not any(others) or (is_long and tables[-1].max_misses.slip)):
            break
    table = min(tables, key=_misfit)
    return table.sharing, table.signs


def _misfit(table: Rebuilt) -> tuple[float, bool, bool, bool]:
    """Sharing by position checks less, so it counts only if nothing is then forgotten."""
    rule, misses = rule_of(table)
    forgotten = inf if table.forgotten and table.sharing == BY_POSITION else table.forgotten
    return forgotten, rule is None, misses is not None, rule == "sarsa"


def _views(log: Log, steps: list[Step], layout: Layout) -> list[dict[str, int]]:
    """The sign of each side's values. One side may take the lowest, if its wins earn least."""
    if view := layout.view:
        return [{side: 1 if view in ("mover", side) else -1 for side in "xo"}]
    earned: dict[tuple[str, bool], list[float]] = {key: [] for key in product("xo", (True, False))}
    for step, seen in zip(steps, log.seen.values(), strict=True):
        earned[step.mover, step.result == "win"].append(seen.reward)
    signs = {
        side: -1 if _are_lower(earned[side, True], earned[side, False]) else 1 for side in "xo"
    }
    # An X that plays alone and has low wins has its rewards swapped, unless a layout says not.
    is_lone_x = not earned["o", False] and (layout.marks or "X")[0] in ("X", 1)
    is_view = signs["x"] != signs["o"] and not is_lone_x
    return [signs] * is_view + [{"x": 1, "o": 1}]


def _are_lower(wins: list[float], others: list[float]) -> bool:
    return bool(wins and others) and max(wins) < max(others) and min(wins) <= min(others)


def _report(log: Log, table: Rebuilt, layout: Layout) -> Replay:
    firsts = (seen.line for seen in log.seen.values())
    lines = dict(zip(table.steps, zip(firsts, log.counts, strict=True), strict=True))
    words, (rule, misses) = Words(layout, table, lines), rule_of(table)
    broken, sums = list(words.of_the_game()), list(words.of_the_sums(misses))
    faults = [*broken, *words.of_the_memory(), *words.of_the_rewards()]
    # Where the game itself is wrong, a gap or an odd sum may only be the result.
    faults += [each for each in sums if each.code != "unknown_rule"] if broken else sums
    faults += [] if broken else words.never()
    lowest = [words.marks[side] for side in "xo" if table.signs[side] < 0]
    notes = [f"Player {mark} must take its lowest value when it plays." for mark in lowest]
    notes += [table.sharing, *words.replies_alike()]
    for name, (since, count) in log.faded.items():
        if count >= CHANCES and (name == "alpha" or rule != "monte_carlo"):
            notes.append(f"From line {since:,} on, {name} is below {FADED}.")
    if table.in_part and not faults:
        notes.append(f"{table.in_part:,} futures rest on entries that the log had not yet shown.")
    earned = {key: table.rewards["x", key] + table.rewards["o", key] for key in RESULTS}
    return Replay(
        updates=sum(log.counts),
        rule=rule,
        rewards={key: [value for value, _ in earned[key].most_common()] for key in RESULTS},
        faults=sorted(faults, key=lambda fault: fault.line or inf),
        layout=str(layout),
        notes=list(filter(None, notes)),
    )
