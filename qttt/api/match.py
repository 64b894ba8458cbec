"""`match`: two players against each other."""

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import Unpack

from qttt.checks import named, refusal, seed_of, whole
from qttt.errors import InputError
from qttt.game.board import Board
from qttt.judge.match import BUILT_IN, MAX_GAMES, Entrant, Match, play_match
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
    games, seed = whole("games", games, 2, MAX_GAMES), seed_of(seed)
    opened = [source for source in (a, b) if not _is_built_in(source)]
    entrants = _searching([_entrant(source, opened, opening) for source in (a, b)], search)
    first, second = names = name_of(a), name_of(b)
    boards = [entrant.board for entrant in entrants if not isinstance(entrant, str)]
    boards = boards or [Board.parse(opening.get("board"), opening.get("win"))]
    if boards[0] != boards[-1]:
        raise InputError(f"{first} is for {boards[0]}, but {second} is for {boards[-1]}")
    return replace(play_match(boards[0], entrants[0], entrants[1], games, seed), players=names)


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
    networks = [not isinstance(e, str) and e.is_network and not e.is_search for e in entrants]
    if not isinstance(search, list | tuple):
        search = [search if is_one or not any(networks) else None for is_one in networks]  # type: ignore[misc]
    if len(search) != len(entrants):
        raise refusal("search", "one number, or one for each player", search)
    for entrant, positions in zip(entrants, search, strict=True):
        if positions and isinstance(entrant, str):
            raise InputError(f"{named('search')} applies to networks, not to {entrant}")
    return [
        e if isinstance(e, str) else with_search(e, n)
        for e, n in zip(entrants, search, strict=True)
    ]
