"""The methods of `qttt generate`. A new one is a file in `learn/` with a METHOD, named below."""

from collections.abc import Iterator
from contextlib import suppress

from qttt.checks import named, one_of
from qttt.errors import InputError, counted, listed
from qttt.game.board import Board
from qttt.game.rewards import AgainstRandom, Rewards
from qttt.judge.solver import fixed_point
from qttt.learn import classic, stepwise, tuned
from qttt.learn.episodes import Memory
from qttt.learn.method import OPTIONS, Method, Settings
from qttt.table.qtable import NETWORK, BasePlayer, Info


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


def recorded(board: Board, info: Info) -> tuple[Method, Settings] | None:
    """The method that made a table, if its info names one, with settings that make sense."""
    with suppress(InputError):
        method = METHODS[one_of("method", info.get("method"), METHODS)]
        return chosen(method.name, board, {key: info.get(key) for key in method.defaults})
    return None


def telling_scale(board: Board, info: Info) -> Rewards | None:
    """The scale on which a table's values show their outcomes, if they do."""
    if info.get("method") is None:  # a bare CSV: only the default rule's very values will match
        return Rewards.of(board, {})
    made_by = recorded(board, info)
    if made_by is None:
        return None
    method, settings = made_by
    scale = method.aim(board, settings)
    return scale if method.tells_outcomes(settings) and isinstance(scale, Rewards) else None


def how_made(player: BasePlayer) -> str:
    """Say in one sentence where a player's values come from."""
    info = player.info
    if info.get("method") == NETWORK:
        return f"Scored by the {info.get('net')} network."
    if player.traits.was_asked:
        return f"The answers of a {info.get('method')}."
    if player.traits.layout:
        return "Made by another program."
    made_by = recorded(player.board, info)
    if made_by is None:
        return "Its source does not say how it was made."
    method, settings = made_by
    if not method.learns:
        return "Solved, not learned."

    episodes = counted(settings["episodes"], "episode") + method.episodes_note
    usual = method.settings(player.board, {}) | {"episodes": settings["episodes"]}
    changed = [f"{name} {value}" for name, value in settings.items() if usual.get(name) != value]
    changes = f", with {listed(changed)}" if changed else ""
    return f"Learned by the {method.name} rule from {episodes}{changes}."


def scale_of(board: Board, info: Info) -> Rewards | AgainstRandom | None:
    """The scale that a table was learned on, if its info says."""
    made_by = recorded(board, info)
    if made_by is None:
        return None
    method, settings = made_by
    return method.aim(board, settings)
