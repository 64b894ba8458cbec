"""Find how a log spells its boards and moves. The right layout is the one that fits the game.

The symbols, the marks and the moves are decoded by the code that reads other people's tables.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from qttt.agents.columns.grid import grid_of
from qttt.agents.columns.states import States, states_in
from qttt.agents.columns.tokens import Tokeniser, of_text
from qttt.agents.evidence import ODD_SHARE
from qttt.agents.layout import CHOICES, Layout, symbol_name
from qttt.agents.numbering import NUMBERINGS, cells_of
from qttt.agents.orient.marks import choices_of_marks, marks_of
from qttt.agents.refusals import Unreadable
from qttt.agents.replay.lines import is_nothing
from qttt.agents.replay.log import Log
from qttt.agents.replay.steps import (
    WIN,
    Logged,
    Steps,
    has_o_opened,
    steps_of_boards,
    steps_of_moves,
)
from qttt.arrays import Ints
from qttt.errors import InputError, listed, quoted
from qttt.game.board import lead

SAMPLE = 1_000  # different steps, on which each layout is tried
MAX_TABLES = 16
NO_BOARD = -1  # in place of a next state
LARGEST_MOVE = 1_000  # any number past the board is as wrong as this one


@dataclass(frozen=True)
class Spelled:
    """The steps of a log as symbols and numbers, whose meaning is not yet known."""

    log: Log
    boards: States  # the different ones
    states: Ints  # (steps,) places among those boards
    next_states: Ints  # (steps,) likewise, or NO_BOARD
    moves: Ints | None  # (steps, 1) numbers or (steps, 2) pairs; None for a log of boards
    tables: Ints  # (steps,)

    @classmethod
    def of(cls, log: Log) -> "Spelled":
        states, moves, next_states, tables = zip(*log.steps, strict=True)
        texts = [text for text in dict.fromkeys(states + next_states) if not is_nothing(text)]
        place_of = {text: place for place, text in enumerate(texts)}
        for step, state in enumerate(states):
            if state not in place_of:
                raise log.reader.error(log.first_lines[step], "it has no state")
        return cls(
            log,
            boards=_boards(texts, log),
            states=np.array([place_of[text] for text in states]),
            next_states=np.array([place_of.get(text, NO_BOARD) for text in next_states]),
            moves=_moves(moves, log),
            tables=_tables(tables, log),
        )

    def read(self, layout: Layout, count: int | None = None) -> Steps:
        """The first so many steps, or all of them, as they are in this layout."""
        rows = slice(count)
        states = self.states[rows]
        next_states = self.next_states[rows]
        codes = self.boards.codes
        symbols = self.boards.symbols
        has_next = next_states != NO_BOARD
        cells = None if self.moves is None else cells_of(self.moves, layout)[rows]
        logged = Logged(
            marks=marks_of(codes[states], symbols, layout),
            cells=cells,
            next_marks=marks_of(codes[next_states], symbols, layout) * has_next[:, None],
            has_next=has_next,
            tables=self.tables[rows],
            counts=self.log.counts[rows],
            rewards=self.log.first_rewards[rows],
        )
        if cells is None:
            return steps_of_boards(logged)
        return steps_of_moves(logged, cells, is_relative=layout.seat == "mover")


def best_layout(spelled: Spelled, given: Layout) -> Layout:
    """The layout under which most steps keep the rules. A few that cannot do not decide it."""
    tried = [(layout, spelled.read(layout, SAMPLE)) for layout in _layouts(spelled, given)]
    for misfit in (_share_broken, _share_punished, _share_opened_by_o):
        shares = [misfit(layout, steps) for layout, steps in tried]
        limit = min(shares) + ODD_SHARE
        tried = [pair for pair, share in zip(tried, shares, strict=True) if share <= limit]
    return min(tried, key=lambda pair: _rewards_of_wins(pair[1]))[0]


def _share_broken(layout: Layout, steps: Steps) -> float:
    return float((steps.broken > 0).mean())


def _share_punished(layout: Layout, steps: Steps) -> float:
    return float(steps.is_punished.mean())


def _share_opened_by_o(layout: Layout, steps: Steps) -> float:
    """The first mark should be the one that opens, unless it is always the mover."""
    if layout.seat == "mover":
        return 0.0
    if not steps.has_moves:
        return float((lead(steps.marks) < 0).mean())
    return float((has_o_opened(steps) | steps.is_unsure).mean())


def _rewards_of_wins(steps: Steps) -> int:
    """With no next states, only the rewards tell the marks apart: true wins earn alike."""
    wins = steps.rewards[steps.is_sound & (steps.results == WIN)]
    return max(1, len(np.unique(wins))) if steps.has_moves else 1


def _layouts(spelled: Spelled, given: Layout) -> Iterator[Layout]:
    """Yield every layout that the given one allows. The usual ones come first, and win a tie."""
    symbols = spelled.boards.symbols
    try:
        orders = choices_of_marks(symbols, given)
    except Unreadable as error:
        shown = listed(map(symbol_name, symbols))
        raise InputError(f"the log's marks are {shown}, and not those of the layout") from error
    if not given.marks:
        orders += [(second, first, empty) for first, second, empty in orders]

    if spelled.moves is None:  # no board shows which end of a number is its first cell
        for marks in orders:
            yield replace(given, marks=marks)
        return
    is_pair = spelled.moves.shape[1] == 2
    numberings = [name for name, each in NUMBERINGS.items() if each.is_pair == is_pair]
    ends = CHOICES["digits"] if spelled.boards.numbered else [None]
    for marks, seat, moves, digits in product(orders, CHOICES["seat"], numberings, ends):
        layout = Layout(seat=seat, moves=moves, digits=digits).updated(given)
        yield replace(layout, marks=marks)


def _boards(texts: list[str], log: Log) -> States:
    """Read the different boards of a log as the states of a table are read."""
    try:
        return states_in(grid_of(dict.fromkeys(texts, 0.5), Tokeniser()))
    except Unreadable as error:
        text = texts[error.row or 0]
        step = next(
            at for at, each in enumerate(log.steps) if text in (each.state, each.next_state)
        )
        cause = "is no 3x3 board in a form that qttt reads, or not as the others are"
        raise log.reader.error(log.first_lines[step], f"{quoted(text)} {cause}") from error


def _moves(texts: tuple[str, ...], log: Log) -> Ints | None:
    """(steps, 1 or 2): the numbers of each move. None if no line has a move."""
    distinct = dict.fromkeys(texts)
    if all(map(is_nothing, distinct)):
        return None
    numbers = {text: _whole_numbers(text) for text in distinct}
    width = len(numbers[texts[0]])
    for text, found in numbers.items():
        if len(found) != width or width not in (1, 2):
            cause = f"the move {quoted(text)} is no number, and no row and column"
            if len(found) in (1, 2):
                cause = f"the move {quoted(text)} is not written as the others are"
            raise log.reader.error(log.first_lines[texts.index(text)], cause)
    return np.array([numbers[text] for text in texts])


def _whole_numbers(text: str) -> list[int]:
    """The numbers in a text that holds nothing else, and otherwise none."""
    numbers = []
    for token in of_text(text.strip()):
        if not isinstance(token, float) or not token.is_integer():
            return []
        numbers.append(int(np.clip(token, -LARGEST_MOVE, LARGEST_MOVE)))
    return numbers


def _tables(names: tuple[str, ...], log: Log) -> Ints:
    """(steps,): a number for each name in the column `table`."""
    number_of: dict[str, int] = {}
    for step, name in enumerate(names):
        number_of.setdefault(name, len(number_of))
        if len(number_of) > MAX_TABLES:
            cause = f"it names more than {MAX_TABLES} tables, the limit"
            raise log.reader.error(log.first_lines[step], cause)
    return np.array([number_of[name] for name in names])
