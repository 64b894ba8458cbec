"""Take out the few entries whose key is of another kind than all the rest.

>>> table = {f"{number:09}": 0.5 for number in range(200)} | {None: 0.0}
>>> kept, strays = without_strays(table)
>>> len(kept), strays
(200, ['the entry of None'])

A `defaultdict` gets such an entry from one look-up of a state that is not there yet, and a
spreadsheet from a row of totals.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from numbers import Real
from typing import Any

from qttt.agents.columns.lines import Lines
from qttt.agents.columns.tokens import is_name, name_of, pairs_of
from qttt.agents.evidence import ODD_SHARE
from qttt.agents.refusals import MAX_ENTRIES
from qttt.agents.unpickle import Pairs
from qttt.errors import quoted

MOST_STRAYS = 20  # entries, which is room for a value of each move under two stray states
STATE_AND_MOVE = (2, 3)  # the lengths of a key that has a state and then a move


def without_strays(part: Any) -> tuple[Any, list[str]]:
    """Return a mapping or lines of text without their stray entries, and the names of those."""
    if isinstance(part, Lines):
        strays = _places_of_strays([row[0] for row in part.body])
        return replace(
            part,
            body=[row for place, row in enumerate(part.body) if place not in strays],
            numbers=[line for place, line in enumerate(part.numbers) if place not in strays],
            skipped=[*part.skipped, *(part.numbers[place] for place in strays)],
        ), []

    pairs = pairs_of(part)
    if pairs is None or len(pairs) > MAX_ENTRIES:
        return part, []
    states = [_state_in(key) for key, _ in pairs]
    strays = _places_of_strays(states)
    if not strays:
        return part, []
    kept = Pairs(pair for place, pair in enumerate(pairs) if place not in strays)
    return kept, [f"the entry of {_shown(states[place])}" for place in strays]


def _places_of_strays(states: Sequence[Any]) -> list[int]:
    """The places of the states that are of a rare kind. If there are many, none is a stray."""
    kinds = [_kind_of(state) for state in states]
    counts = Counter(kinds)
    usual = max(counts, key=counts.__getitem__, default=None)
    places = [place for place, kind in enumerate(kinds) if kind != usual]
    return places if len(places) <= min(MOST_STRAYS, ODD_SHARE * len(states)) else []


def _state_in(key: Any) -> Any:
    is_state_and_move = type(key) in (tuple, list) and len(key) in STATE_AND_MOVE
    return key[0] if is_state_and_move else key


def _kind_of(state: Any) -> str:
    """Whether it is nothing, a name such as "Total", or anything else, which may be a state."""
    if isinstance(state, str):
        if not state:
            return "nothing"
        return "name" if is_name(name_of(state)) else "other"
    is_nan = isinstance(state, Real) and state != state
    return "nothing" if state is None or is_nan else "other"


def _shown(state: Any) -> str:
    if state is None:
        return "None"
    return quoted(state) if isinstance(state, str) else name_of(state)
