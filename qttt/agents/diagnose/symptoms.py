"""What a test of a law is given, and what it gives back if the law is broken."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from qttt.agents.diagnose.forks import Forks, forks_of
from qttt.agents.diagnose.rewards import Learning
from qttt.agents.evidence import ENOUGH
from qttt.arrays import Bools, Floats, Ints
from qttt.game.keys import decode, encode
from qttt.judge.audit import Audit
from qttt.table.values import Origin, Rows


@dataclass(frozen=True)
class Evidence:
    """Everything that the tests may look at, for one side."""

    side: int
    audit: Audit
    own: Learning
    opponent: Learning
    saved: Rows  # both sides' values, with nothing filled in
    origin: Origin | None
    has_values: bool  # or only the moves to play
    is_sampled: bool  # then `saved` has how often it made each move

    @cached_property
    def ready_forks(self) -> float:
        """Count the ready forks. Mirror images that share their learning count as one."""
        board, keys = self.audit.graph.board, self.forks.keys
        mirrored = encode(decode(keys, board.cells)[:, board.symmetries[-1]])
        rows = [np.sort(self.saved.values[self.saved.find(each)[0]]) for each in (keys, mirrored)]
        is_shared = (
            np.array_equal(rows[0], rows[1], equal_nan=True) and len(np.unique(rows[0])) > ENOUGH
        )
        return float(self.forks.is_ready.sum() / (len(board.symmetries) if is_shared else 1))

    @cached_property
    def forks(self) -> Forks:
        return forks_of(self.audit.graph.layers, self.side, self.saved, self.own, self.opponent)


@dataclass(frozen=True)
class Symptom:
    """What a test saw, in words, and where."""

    count: int
    text: str
    keys: Ints  # of the positions that show it
    cells: Ints | None = None  # the move that shows it in each of those positions
    values: Floats | None = None  # and the value of that move


def at_moves(own: Learning, moves: Bools, text: str) -> Symptom | None:
    """Return the symptom that these moves show, or None if there are no such moves."""
    if not moves.any():
        return None
    values = np.nan_to_num(own.moves.values[moves], nan=own.start)
    return Symptom(int(moves.sum()), text, own.moves.keys[moves], own.moves.cells[moves], values)
