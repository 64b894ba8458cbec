"""`match`: two players against each other."""

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Unpack

from qttt.checks import named, refusal, seed_of, whole
from qttt.errors import InputError
from qttt.game.board import Board
from qttt.judge.match import BUILT_IN, MAX_GAMES, Entrant, play_match
from qttt.judge.tally import Match
from qttt.sources.kinds import SHIPPED, Opening, Source, is_path, is_shipped, name_of, options_for
from qttt.sources.open import open_sources, with_search

# A file or a folder with one of these names is played in place of the built-in player.
YIELDING = ("counter",)
Searching = int | Sequence[int | None] | None  # for every network, or for each player


def match(
    a: Source,
    b: Source,
    *,
    games: int = 1_000,
    seed: int | None = None,
    search: Searching = None,
    **opening: Unpack[Opening],
) -> Match:
    """Play `a` against `b`, half the games from each side. Either may name a built-in player."""
    games = whole("games", games, 2, MAX_GAMES)
    seed = seed_of(seed)
    to_open = [source for source in (a, b) if not _is_built_in(source)]
    entrants = [_entrant(source, to_open, opening) for source in (a, b)]
    first, second = _searching(entrants, search)

    boards = [entrant.board for entrant in (first, second) if not isinstance(entrant, str)]
    if not boards:
        boards = [Board.parse(opening.get("board"), opening.get("win"))]
    if boards[0] != boards[-1]:
        raise InputError(f"{name_of(a)} is for {boards[0]}, but {name_of(b)} is for {boards[-1]}")
    result = play_match(boards[0], first, second, games, seed)
    return replace(result, players=(name_of(a), name_of(b)))


def _is_built_in(source: Source) -> bool:
    is_named = isinstance(source, str) and source in BUILT_IN
    return is_named and not (source in YIELDING and os.path.lexists(source))


def _entrant(source: Source, among: list[Source], reading: Opening) -> Entrant:
    if _is_built_in(source):
        return str(source)
    if is_path(source) and not os.path.lexists(source) and not is_shipped(source):
        names = ", ".join([*BUILT_IN, *SHIPPED])
        raise InputError(f"{source} is not a file, a folder or one of {names}")
    return open_sources([source], **options_for(source, among, reading))


def _searching(entrants: list[Entrant], search: Searching) -> list[Entrant]:
    """The entrants, each with the search that was asked for it."""
    searching = []
    for entrant, positions in zip(entrants, _for_each(entrants, search), strict=True):
        if not isinstance(entrant, str):
            entrant = with_search(entrant, positions)
        elif positions:
            raise InputError(f"{named('search')} applies to networks, not to {entrant}")
        searching.append(entrant)
    return searching


def _for_each(entrants: list[Entrant], search: Any) -> Sequence[int | None]:
    """A number of positions for each entrant. A single number is for those that are networks."""
    if isinstance(search, list | tuple):
        if len(search) != len(entrants):
            raise refusal("search", "one number, or one for each player", search)
        return search
    if not any(_can_search(entrant) for entrant in entrants):
        return [search] * len(entrants)  # so that it is refused, and not dropped in silence
    return [search if _can_search(entrant) else None for entrant in entrants]


def _can_search(entrant: Entrant) -> bool:
    return not isinstance(entrant, str) and entrant.is_network and not entrant.is_search
