"""The methods of `qttt generate`. A new one is a file in `learn/` with a METHOD, named below."""

from collections.abc import Iterator

from qttt.checks import named, one_of
from qttt.errors import InputError, listed
from qttt.game.board import Board
from qttt.game.rewards import Rewards
from qttt.judge.solver import fixed_point
from qttt.learn import classic, stepwise, tuned
from qttt.learn.episodes import Memory
from qttt.learn.method import OPTIONS, Method, Settings


def _solve(memory: Memory, settings: Settings) -> Iterator[int]:
    memory.q[:] = fixed_point(memory.graph, Rewards.of(memory.graph.board, settings))
    yield 0


# This one uses the solver, so it cannot live among the learners.
_EXACT = Method(
    name="exact",
    summary="the tuned rule's fixed point, from the solver",
    defaults={},
    train=_solve,
    aim=Rewards.of,
    advice=lambda board, settings: "",
    tells_outcomes=lambda settings: True,
    learns=False,
)
METHODS = {
    method.name: method for method in (tuned.METHOD, stepwise.METHOD, classic.METHOD, _EXACT)
}


def chosen(name: str, board: Board, given: Settings) -> tuple[Method, Settings]:
    """A method and its settings in force. None, or True for a switch, counts as not given."""
    method = METHODS[one_of("method", name, METHODS)]
    stated = {}
    for key, value in given.items():
        is_switch = OPTIONS[key].type is bool
        if value is None or (is_switch and OPTIONS[key].check(key, value)):
            continue
        if key not in method.defaults:
            option = named(key, False) if is_switch else named(key)
            takers = [other.name for other in METHODS.values() if key in other.defaults]
            raise not_for(method, option, takers)
        stated[key] = value
    return method, method.settings(board, stated)


def not_for(method: Method, option: str, takers: list[str]) -> InputError:
    """The error for an option that only the methods named in `takers` have."""
    others = listed((named("method", name) for name in takers), "or")
    return InputError(f"{option} does not apply to {named('method', method.name)}; use {others}")
