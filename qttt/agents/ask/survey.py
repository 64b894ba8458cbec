"""Ask an agent about every position, to make a table of its answers.

An agent that answers 1 and then 5 for the empty board uses chance. It is asked many more times, and
its table has a 1 for every move that it was ever seen to make.
"""

from collections.abc import Callable, Iterable, Iterator
from math import isnan
from time import perf_counter

import numpy as np

from qttt.arrays import Floats, Ints
from qttt.errors import InputError
from qttt.game.board import EMPTY, LETTERS, Board, O, X, sides_to_move
from qttt.game.graph import build_graph
from qttt.game.keys import decode, encode
from qttt.game.state import to_states
from qttt.progress import report, tell, track
from qttt.table.origin import Origin
from qttt.table.provenance import Info
from qttt.table.qtable import QTable, top_valued

RECHECKED = 5_000  # positions that are asked about twice, to see whether answers differ
OPENING_REPEATS = 8  # for the first two moves, which many agents alone choose at random
# Rounds of asking about every position, within so many seconds. A uniformly random agent's rates
# then come within about a point.
SAMPLES, SAMPLING_SECONDS = 50, 60.0

Row = list[float]  # the value of each cell; NaN where there is none


class Fault(InputError):
    """The agent raised or answered nonsense, and is still there to be asked about other states."""


Ask = Callable[[list[str]], Iterator[Row | Fault]]


def as_array(rows: Iterable[Row | Fault]) -> Floats:
    """(states, cells): the answers as an array. The first fault among them is raised."""
    sound = []
    for row in rows:
        if isinstance(row, Fault):
            raise row
        sound.append(row)
    return np.array(sound)


def survey(
    ask: Ask, board: Board, info: Info, noun: str, remarks: Callable[[], list[str]]
) -> QTable:
    """Build the agent's table. `info` and `remarks` are read last, as the answers add to them."""
    layers = build_graph(board).layers
    marks = decode(np.concatenate([layer.keys for layer in layers]), board.cells)
    values, notes = _first_answers(ask, marks, noun)
    answered = ~np.isnan(values).all(axis=1)
    marks, values = marks[answered], values[answered]
    as_given = values
    if (again := _other_answers(ask, marks, values)) is not None:
        as_given, rounds = _shares(ask, marks, values)
        as_given = np.maximum(as_given, _evenly(again) / rounds)  # those moves were seen too
        values = np.where(marks == EMPTY, as_given > 0, np.nan)
        info = {**info, "gives": "moves", "samples": rounds}
        notes.append(
            f"The {noun} uses chance, so it was asked {rounds} times in each position. Every move "
            "that it made counts as one that it may play. This is evidence, and no proof."
        )
    notes += remarks()
    for note in notes:
        tell(note)
    order = np.argsort(keys := encode(marks))
    origin = Origin(marks, as_given, notes=tuple(notes))
    return QTable(board, keys[order], values[order], info, origin)


def _first_answers(ask: Ask, marks: Ints, noun: str) -> tuple[Floats, list[str]]:
    """Ask once about each position. Return the values, and a note if it plays one side only.

    An agent may fail throughout on the side that it does not play. Any other fault is raised.
    """
    values, sides = np.full(marks.shape, np.nan), sides_to_move(marks).tolist()
    faults: dict[int, Fault] = {}  # the first of each side
    plays: set[int] = set()
    for row, answer in enumerate(ask(to_states(marks))):
        report(f"Asking the {noun}", row / len(marks))
        if isinstance(answer, Fault):
            faults.setdefault(sides[row], answer)
        elif not all(map(isnan, answer)):
            values[row] = answer
            plays.add(sides[row])
        if len(faults) == 2 or not plays.isdisjoint(faults):
            raise next(iter(faults.values()))
    if not plays:
        raise next(iter(faults.values()), InputError(f"the {noun} has no answer in any position"))
    notes = []
    for side in {X, O} - plays:
        lacks = f"has no answer as {LETTERS[side].upper()}, and is judged on the other side"
        notes.append(f"The {noun} {lacks}{f': {faults[side]}' if side in faults else ''}.")
    return values, notes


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


def _shares(ask: Ask, marks: Ints, first: Floats) -> tuple[Floats, int]:
    """Ask repeatedly. Return how often each move was made, (positions, cells), and the rounds."""
    states, deadline = to_states(marks), perf_counter() + SAMPLING_SECONDS
    total, rounds = _evenly(first), 1
    for _ in track(range(1, SAMPLES), "Sampling"):
        total, rounds = total + _evenly(as_array(ask(states))), rounds + 1
        if perf_counter() > deadline:
            break
    return total / rounds, rounds


def _evenly(values: Floats) -> Floats:
    """Share each position equally among its top-valued moves."""
    top = top_valued(values)
    return np.asarray(top / top.sum(axis=1, keepdims=True).clip(min=1))
