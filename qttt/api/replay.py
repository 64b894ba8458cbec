"""`replay`: check each line of a log of updates."""

from dataclasses import replace
from tempfile import TemporaryFile
from typing import TYPE_CHECKING, Any

import numpy as np

from qttt.agents.evidence import ENOUGH
from qttt.agents.layout import Layout
from qttt.agents.replay.inference import checked
from qttt.agents.replay.lines import LineReader
from qttt.agents.replay.log import Log
from qttt.agents.replay.report import TWO_TABLES, Replay, replay_of
from qttt.agents.replay.spelling import Spelled, best_layout
from qttt.agents.replay.steps import BROKEN
from qttt.arrays import without_collecting
from qttt.checks import StrPath, named, path_of
from qttt.errors import FileError, InputError, listed
from qttt.files.kinds import Kind, container_of
from qttt.files.sheets import lines_in

if TYPE_CHECKING:
    import pandas as pd

LONGEST_LINE = 65_536  # characters
PARTS = ("marks", "seat", "moves", "cells", "digits", "view")  # of a layout, which apply to a log
MISFITS = (*BROKEN, "overwritten", "unknown_rule")
AS_BOARDS = "The column move is ignored, as the log fits a value for each board, and not each move."


def replay(log: "StrPath | pd.DataFrame", *, layout: str | None = None) -> Replay:
    """Check a log of `state,move,reward,next_state,alpha,gamma,old,new`, and find its faults."""
    given = _parsed(layout)
    with TemporaryFile() as spool, np.errstate(all="ignore"):  # a buggy learner's numbers overflow
        with without_collecting():
            whole = Log(_reader_of(log), spool)
            spelled = Spelled.of(whole)
        found = _replayed(spelled, given)
        may_ignore_moves = spelled.moves is not None and not (given.moves or given.cells)
        if may_ignore_moves and _is_misfit(found):
            as_boards = _replayed(replace(spelled, moves=None), given)
            if not _is_misfit(as_boards) and as_boards.checked >= ENOUGH:
                return replace(as_boards, notes=[AS_BOARDS, *as_boards.notes])
        return found


def _replayed(spelled: Spelled, given: Layout) -> Replay:
    layout = best_layout(spelled, given)
    return replay_of(spelled.log, checked(spelled.log, spelled.read(layout), layout), layout)


def _is_misfit(found: Replay) -> bool:
    """Whether the log does not even fit the kind of table that it was read as."""
    has_misfits = any(fault.code in MISFITS for fault in found.faults)
    return has_misfits or found.cannot_tell == TWO_TABLES


def _parsed(layout: str | None) -> Layout:
    given = Layout.parse(layout)
    parts = {part.partition("=")[0] for part in str(given).split(",") if part}
    if given.view == "next" or not parts <= set(PARTS):
        raise InputError(f"for a log, {named('layout')} has {listed(PARTS)}, but no view=next")
    return given


def _reader_of(log: Any) -> LineReader:
    """A DataFrame is read as the CSV that it would make."""
    if hasattr(log, "to_csv"):
        lines = log.to_csv(index=False, lineterminator="\n").splitlines(keepends=True)
        return LineReader("the DataFrame", iter(lines))
    file = container_of(path_of("log", log))
    if file.kind is not Kind.ROWS:
        raise FileError(f"{file.path} is {file.kind.value}, and a log of updates is a CSV")
    return LineReader(str(file.path), lines_in(file, LONGEST_LINE))
