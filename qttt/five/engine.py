"""Five in a row for a Gomocup manager: the protocol, a line at a time, and its clock.

A bad line changes nothing. All times are in seconds.
"""

import re
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field, replace
from math import inf
from time import monotonic

import numpy as np

from qttt.arrays import Floats, Ints
from qttt.errors import InputError, quoted
from qttt.five.network import Network
from qttt.five.search import MEMORY, Limits, Searcher
from qttt.game.board import Board, other, side_after
from qttt.game.levels import THINKING
from qttt.game.state import winner
from qttt.table.qtable import BasePlayer
from qttt.version import __version__

MOVES_TO_GO = 20  # a move takes this part of the time left, which so never runs out
# What is kept back for answering, and for a busy machine: a share of the time, and a fixed part.
SPARE_SHARE = 0.1
SPARE = 0.02
OWN = 1  # whose a stone is, as the protocol numbers it
OPPONENTS = 2
Stones = dict[int, int]  # by cell, from 0: OWN or OPPONENTS
WIN = 5
FREESTYLE = "0"  # the protocol's rule by which five or more in a row win
WHOLE = "-?[0-9]{1,20}"
CLOCK_KEYS = {"timeout_turn": "turn", "timeout_match": "match", "time_left": "left"}


@dataclass
class Clock:
    turn: float | None = None  # for each move, if the manager has said; 0 means at once
    match: float | None = None  # for each game; 0 means no limit
    left: float | None = None  # of the game, if the manager has said
    used: float = 0.0  # in this game

    def new_game(self) -> None:
        if self.used:
            self.left = None
            self.used = 0.0

    def spend(self, seconds: float) -> None:
        self.used += seconds
        if self.left is not None:
            self.left -= seconds

    def for_this_move(self, usual: float) -> float:
        """The time to think. `usual` is for a manager that has set no time for a move."""
        turn = usual if self.turn is None else self.turn
        return (1 - SPARE_SHARE) * min(turn, self._remaining / MOVES_TO_GO) - SPARE

    @property
    def _remaining(self) -> float:
        if self.left is None:
            return self.match - self.used if self.match else inf
        is_unlimited = self.match == 0 and self.left <= 0  # some managers send 0 for both
        return inf if is_unlimited else self.left


def search_for(network: Network) -> Searcher:
    """Make a search, and run it once, as its first step is by far its slowest.

    That takes no memory yet, as a manager may still set a limit.
    """
    search = network.new_search()
    search.scores(np.zeros(network.board.cells, dtype=np.int8), Limits(deadline=0, memory=0))
    return search


def _prepare(network: Network) -> Future[Searcher] | None:
    """Load the search. If it may have to compile, a thread does that while the game starts."""
    if not network.compiles:
        search_for(network)
        return None
    network.searching(1)  # which says at once if the compiler is not installed
    pool = ThreadPoolExecutor(1)
    compiling = pool.submit(search_for, network)
    pool.shutdown(wait=False)
    return compiling


class Game:
    def __init__(self, network: Network, compiling: Future[Searcher] | None) -> None:
        self.board = network.board
        self.stones = Stones()
        self._network = network
        self._compiling = compiling
        self._search = search_for(network) if self._can_search(deadline=0) else None

    def play(self, stones: Stones, limits: Limits) -> int:
        """Take up this position, and make a move in it."""
        marks = self._marks(stones)
        if marks.all() or winner(marks, self.board) is not None:
            raise InputError("the game is over")
        if not stones:  # the centre needs no time
            limits = replace(limits, deadline=0)
        values = self._scores(marks, limits)
        cell = int(np.nanargmax(values)) if stones else self.board.centre
        self.stones = stones | {cell: OWN}
        return cell

    def _scores(self, marks: Ints, limits: Limits) -> Floats:
        """(cells,): the values after a search, or with none if it is not compiled in time."""
        if self._search is None and self._can_search(limits.deadline):
            self._search = search_for(self._network)
        if self._search is None:
            return np.asarray(self._network.score(marks[None])[0])
        return self._search.scores(marks, limits)

    def _can_search(self, deadline: float) -> bool:
        """Whether the search is compiled. It may take half of the time left to get there."""
        if self._compiling is None:
            return True
        patience = None if deadline == inf else max(0, deadline - monotonic()) / 2
        wait([self._compiling], timeout=patience)
        return self._compiling.done()

    def _marks(self, stones: Stones) -> Ints:
        """(cells,): the engine's stones get the mark of the side to move."""
        marks = np.zeros(self.board.cells, dtype=np.int8)
        side = side_after(len(stones))
        for cell, owner in stones.items():
            marks[cell] = side if owner == OWN else other(side)
        return marks


@dataclass
class Listing:
    """What has come between BOARD and DONE."""

    stones: Stones = field(default_factory=dict)
    error: InputError | None = None  # the first; it waits for DONE, as BOARD has one answer


class Engine:
    def __init__(self, network: BasePlayer) -> None:
        if not isinstance(network, Network):
            raise InputError(f"an engine needs a network, not a {network.noun}")
        if network.board.win != WIN:
            raise InputError(f"an engine plays five in a row, and this is for {network.board}")
        self._network = network
        self._compiling = _prepare(network)
        self._clock = Clock()
        self._rule = FREESTYLE
        self._limits = Limits()
        self._game: Game | None = None
        self._listing: Listing | None = None
        self.has_ended = False

    def answer(self, line: str) -> str | None:
        """The line to send back, if any."""
        line = " ".join(line.lower().split())
        if not line:
            return None
        if line == "end":
            self.has_ended = True
            return None
        try:
            if self._listing is not None:
                return self._list(self._listing, line)
            name, _, rest = line.partition(" ")
            if name not in COMMANDS:
                return "UNKNOWN"
            return COMMANDS[name](self, rest)
        except InputError as error:
            return f"ERROR {error}"

    @property
    def game(self) -> Game:
        if self._game is None:
            raise InputError("there is no board yet: send START first")
        return self._game

    def start(self, text: str) -> str:
        if re.search("[ ,]", text):  # as Yixin-Board sends it
            return self.rectstart(",".join(text.replace(",", " ").split()))
        (side,) = _numbers(text, "n")
        return self._new_game(side, side)

    def rectstart(self, text: str) -> str:
        width, height = _numbers(text, "w,h")
        return self._new_game(height, width)

    def restart(self, _: str) -> str:
        return self._new_game(self.game.board.rows, self.game.board.cols)

    def takeback(self, text: str) -> str:
        x, y = _numbers(text, "x,y")
        cell = self._cell(x, y)
        if cell not in self.game.stones:
            raise InputError(f"there is no stone on {text}")
        del self.game.stones[cell]
        return "OK"

    def begin(self, _: str) -> str:
        if self.game.stones:
            raise InputError("the game has begun already")
        return self._move({})

    def turn(self, text: str) -> str:
        x, y = _numbers(text, "x,y")
        stones = dict(self.game.stones)
        self._place(stones, x, y, OPPONENTS)
        return self._move(stones)

    def board(self, _: str) -> None:
        self._listing = Listing()

    def info(self, text: str) -> None:
        """Take note of a setting. A manager reads no answer, so even a malformed one gets none."""
        key, _, value = text.partition(" ")
        if not re.fullmatch(WHOLE, value):
            return
        if key == "rule":
            self._rule = str(int(value))
        elif key in CLOCK_KEYS:
            setattr(self._clock, CLOCK_KEYS[key], int(value) / 1_000)
        elif key == "max_node":
            self._limits = replace(self._limits, positions=int(value) if int(value) > 0 else inf)
        elif key == "max_memory":
            self._limits = replace(self._limits, memory=int(value) if int(value) > 0 else MEMORY)

    def about(self, _: str) -> str:
        return f'name="qttt", version="{__version__}"'

    def _new_game(self, rows: int, cols: int) -> str:
        if max(rows, cols) < WIN:
            raise InputError(f"five in a row does not fit a {rows}x{cols} board")
        network = self._network
        board = Board(rows, cols, WIN)
        if board != network.board:
            network = network.on_board(board)
        if board != network.board:
            raise InputError(f"this network plays only on {network.board.size}")
        self._game = Game(network, self._compiling)
        self._clock.new_game()
        return "OK"

    def _list(self, listing: Listing, line: str) -> str | None:
        if line == "done":
            self._listing = None
            if listing.error:
                raise listing.error
            return self._move(listing.stones)
        try:
            self._place(listing.stones, *_numbers(line, "x,y,owner"))
        except InputError as error:
            listing.error = listing.error or error
        return None

    def _cell(self, x: int, y: int) -> int:
        board = self.game.board
        if not (0 <= x < board.cols and 0 <= y < board.rows):
            raise InputError(f"{x},{y} is off the board")
        return y * board.cols + x

    def _place(self, stones: Stones, x: int, y: int, owner: int) -> None:
        if owner not in (OWN, OPPONENTS):
            raise InputError(f"the owner of {x},{y} must be {OWN} or {OPPONENTS}")
        cell = self._cell(x, y)
        if cell in stones:
            raise InputError(f"{x},{y} is taken")
        stones[cell] = owner

    def _move(self, stones: Stones) -> str:
        if self._rule != FREESTYLE:
            raise InputError(f"only rule 0, five or more, is played, not {quoted(self._rule)}")
        started = monotonic()
        usual = THINKING if self._limits.positions == inf else inf  # a match by nodes has no clock
        limits = replace(self._limits, deadline=started + self._clock.for_this_move(usual))
        cell = self.game.play(stones, limits)
        self._clock.spend(monotonic() - started)
        y, x = divmod(cell, self.game.board.cols)
        return f"{x},{y}"


COMMANDS: dict[str, Callable[[Engine, str], str | None]] = {
    "start": Engine.start,
    "rectstart": Engine.rectstart,
    "restart": Engine.restart,
    "takeback": Engine.takeback,
    "begin": Engine.begin,
    "turn": Engine.turn,
    "board": Engine.board,
    "info": Engine.info,
    "about": Engine.about,
}


def _numbers(text: str, form: str) -> list[int]:
    """The whole numbers in `text`, which has as many as `form`, such as "x,y", has names."""
    words = [word.strip() for word in text.split(",")]
    is_whole = all(re.fullmatch(WHOLE, word) for word in words)
    if not is_whole or len(words) != len(form.split(",")):
        raise InputError(f"expected {form}, not {quoted(text)}")
    return list(map(int, words))
