"""What the rest of qttt needs to know about a learning method, and the settings that they take."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from qttt.checks import named, number, one_of, refusal, seed_of, switch, whole
from qttt.errors import InputError
from qttt.game.board import Board
from qttt.game.rewards import AgainstRandom, Rewards
from qttt.learn.episodes import MAX_EPISODES, Memory

MAX_REWARD = 10_000
MAX_PENALTY = 100
Settings = Mapping[str, Any]  # by name; a table's info holds them too


@dataclass(frozen=True)
class Method:
    name: str
    summary: str  # for --help
    # Its settings and their defaults. A function is asked with the board. None means that the
    # rule has its own way, and such a setting is recorded only when it is given.
    defaults: Settings
    # Fills the memory in place, and yields the episodes played so far wherever a curve may look.
    train: Callable[[Memory, Settings], Iterator[int]]
    # The scale whose exact values it converges to, which is the target of its curves.
    aim: Callable[[Board, Settings], Rewards | AgainstRandom]
    # What to change if a run fell short of its aim. It is empty if no setting is to blame.
    advice: Callable[[Board, Settings], str]
    # Whether a value that equals one of its aim's shows what the move leads to.
    tells_outcomes: Callable[[Settings], bool] = lambda settings: False
    # Why it cannot do a run with these settings, or None if it can.
    limit: Callable[[Board, Settings], str | None] = lambda board, settings: None
    learns: bool = True
    traces: bool = False  # whether it calls `memory.trace`
    episodes_note: str = ""  # follows the count of episodes in a sentence

    def settings(self, board: Board, given: Settings) -> dict[str, Any]:
        """The settings in force: those given, checked, and the defaults of the rest."""
        chosen = {}
        for name, default in self.defaults.items():
            chosen[name] = default(board) if callable(default) else default
        for name, value in given.items():
            chosen[name] = OPTIONS[name].check(name, value)

        problem = self.limit(board, chosen)
        if problem:
            method = named("method", self.name)
            raise InputError(f"{method} {problem}; the default method has no such limit")
        return {name: value for name, value in chosen.items() if value is not None}


@dataclass(frozen=True)
class Option:
    """A setting, as a keyword and a flag. One of type bool is on unless --no-NAME is given."""

    type: Callable[[str], Any]  # which converts it from a command line
    check: Callable[[str, Any], Any]
    metavar: str
    help: str


def _learning_rate(name: str, value: Any) -> float:
    rate = number(name, value, 0, 1)
    if rate == 0:
        raise InputError(f"{named(name)} must be above 0, or nothing is learned")
    return rate


_share = partial(number, low=0, high=1)


def _number_or_text(text: str) -> float | str:
    try:
        return float(text)
    except ValueError:
        return text


def _exploration(name: str, value: Any) -> float | str:
    """Check an epsilon: a share, or text such as 1..0.05 for a share that falls."""
    if not isinstance(value, str):
        return _share(name, value)
    match [_number_or_text(end) for end in value.split("..")]:
        case [float(first), float(last)] if 0 <= last <= first <= 1:
            return "..".join(repr(end).removesuffix(".0") for end in (first, last))
    raise refusal(name, "from 0 to 1, or a fall such as 1..0.05", value)


def epsilon_at(epsilon: float | str, progress: float) -> float:
    """The share of exploring moves, when `progress`, from 0 to 1, of the run is done."""
    if not isinstance(epsilon, str):
        return epsilon
    first, last = map(float, epsilon.split(".."))
    return first + (last - first) * progress


OPTIONS = {
    "episodes": Option(
        int,
        partial(whole, low=1, high=MAX_EPISODES),
        "N",
        "Games to learn from, 1 to 10^15.  [default: 1,000,000 on 3x3; more on bigger boards]",
    ),
    "seed": Option(
        int, lambda _, seed: seed_of(seed), "S", "The same seed gives the same run.  [default: 0]"
    ),
    "symmetry": Option(bool, switch, "", "Learn rotations and reflections separately."),
    "epsilon": Option(
        _number_or_text,
        _exploration,
        "E",
        "The share of exploring moves, or its fall, as in 1..0.05.  [default: 1; classic: 1..0]",
    ),
    "explore": Option(
        str,
        partial(one_of, choices=("uniform", "guided")),
        "HOW",
        "With stepwise: uniform, or guided to where there is most to learn.  [default: uniform]",
    ),
    "alpha": Option(
        float,
        _learning_rate,
        "A",
        "A constant learning rate.  [default: rises to 0.9; classic: 0.1]",
    ),
    "gamma": Option(
        float, _share, "G", "A constant discount.  [default: rises to 0.9; classic: 0.9]"
    ),
    "reward": Option(
        float,
        partial(number, low=-MAX_REWARD, high=MAX_REWARD),
        "R",
        "What a winning move earns.  [default: cells x |penalty|]",
    ),
    "penalty": Option(
        float,
        partial(number, low=-MAX_PENALTY, high=0),
        "P",
        "What any other move earns, 0 or less.  [default: -1]",
    ),
    "negate": Option(bool, switch, "", "Drop the minus: add the opponent's value to the mover's."),
}
