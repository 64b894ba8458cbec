"""Ask an agent again, to see whether it uses chance, and how often it then makes each move.

An agent that answers 1 and then 5 for the empty board uses chance.
"""

from contextlib import suppress
from time import perf_counter

import numpy as np

from qttt.agents.ask.faults import OutOfTime
from qttt.agents.ask.survey import Ask, as_array
from qttt.arrays import Floats, Ints
from qttt.game.state import to_states
from qttt.progress import track
from qttt.table.values import top_valued

RECHECKED = 5_000  # positions that are asked about twice, to see whether answers differ
OPENING_REPEATS = 8  # for the first two moves, which many agents alone choose at random
# Rounds of asking about every position, within so many seconds. A uniformly random agent's rates
# then come within about a point.
SAMPLES, SAMPLING_SECONDS = 50, 60.0


def sampled(ask: Ask, marks: Ints, first: Floats) -> tuple[Floats, int] | None:
    """Return how often each move was made, (positions, cells), and the rounds of asking.

    Return None if its best moves never differ from those of its `first` values.
    """
    if (again := _other_answers(ask, marks, first)) is None:
        return None
    states, deadline = to_states(marks), perf_counter() + SAMPLING_SECONDS
    total, rounds = _evenly(first), 1
    with suppress(OutOfTime):
        for _ in track(range(1, SAMPLES), "Sampling"):
            total, rounds = total + _evenly(as_array(ask(states))), rounds + 1
            if perf_counter() > deadline:
                break
    return np.maximum(total, _evenly(again)) / rounds, rounds  # the other answers were seen too


def _other_answers(ask: Ask, marks: Ints, values: Floats) -> Floats | None:
    """Ask again about a sample. If any best move differs, return the values with those answers."""
    openings = np.flatnonzero(np.count_nonzero(marks, axis=1) < 2)
    spread = np.arange(len(marks))[:: len(marks) // RECHECKED + 1]
    batches = [*np.array_split(spread[::-1], 10), *[openings] * OPENING_REPEATS]  # quick ones first
    for rows in track(list(filter(len, batches)), "Asking again"):
        answers = as_array(ask(to_states(marks[rows])))
        if (top_valued(answers) != top_valued(values[rows])).any():
            again = values.copy()
            again[rows] = answers
            return again
    return None


def _evenly(values: Floats) -> Floats:
    """Share each position equally among its top-valued moves."""
    top = top_valued(values)
    return np.asarray(top / top.sum(axis=1, keepdims=True).clip(min=1))
