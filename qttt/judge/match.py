"""Matches between any two players, from both sides, and the built-in players to try."""

from collections.abc import Callable

import numpy as np

from qttt.arrays import Ints
from qttt.errors import warn
from qttt.game.board import EMPTY, SIDE_NAMES, Board, O, X, other, sides_to_move
from qttt.game.rollout import Mover, pick_any, play_games
from qttt.game.state import shown_state
from qttt.judge.answers import choose, has_no_answer, no_values, settled
from qttt.judge.solver import oracle
from qttt.judge.tally import Match, Tally
from qttt.progress import chunks
from qttt.table.qtable import BasePlayer
from qttt.table.values import NO_MOVE, top_valued

MAX_GAMES = 1_000_000
FEW_GAMES = 20  # with fewer distinct games than this, varying the ties was not enough
Entrant = BasePlayer | str  # a table or network, or the name of a built-in player
# To `counter`, a line is worth this many times more with each mark, and blocking one is worth
# this share of extending one as long.
GROWTH = 12.0
DEFENCE = 0.4


def play_match(board: Board, first: Entrant, second: Entrant, games: int, seed: int) -> Match:
    """Play `games` games, `first` as X in one half and as O in the other.

    Against `random` or `tactical`, which bring variety enough, a table or network plays just
    what `qttt move` plays. Otherwise it varies its ties. Two players that have too few ties,
    as on roomy boards they always do, start each game with random moves.
    """
    board.require_playable_size()
    rng = np.random.default_rng(seed)
    names = {entrant for entrant in (first, second) if isinstance(entrant, str)}
    vary_ties = names.isdisjoint({"random", "tactical"})
    may_repeat = vary_ties and "perfect" not in names

    def mover_of(entrant: Entrant) -> Mover:
        if isinstance(entrant, str):
            return BUILT_IN[entrant](board, rng)
        return _mover(settled(entrant), rng, vary_ties=vary_ties)

    a = mover_of(first)
    b = mover_of(second)
    if may_repeat and board.is_roomy:
        return _play(board, a, b, games, opening=2, rng=rng)
    match = _play(board, a, b, games, opening=0, rng=rng)
    if may_repeat and match.distinct < min(FEW_GAMES, games // 2):
        return _play(board, a, b, games, opening=1, rng=rng)
    return match


def _mover(player: BasePlayer, rng: np.random.Generator, *, vary_ties: bool) -> Mover:
    """Plays what `qttt move` plays or, with `vary_ties`, any top-valued move."""
    warned = False

    def move(marks: Ints) -> Ints:
        nonlocal warned
        values = player.score(marks)
        cells = choose(player, marks, values)
        gaps = np.flatnonzero(cells == NO_MOVE)
        if len(gaps) and not player.guesses:
            raise no_values(player, marks[gaps[0]])
        if len(gaps) and not warned:
            warned = True
            where = f"where {has_no_answer(player)}, as in {shown_state(marks[gaps[0]])}"
            warn(f"moves are played at random {where}")
        if vary_ties:
            cells = pick_any(top_valued(values), rng)
        cells[gaps] = pick_any(marks[gaps] == EMPTY, rng)
        return cells

    return move


def _play(
    board: Board, a: Mover, b: Mover, games: int, opening: int, rng: np.random.Generator
) -> Match:
    """Play the match once, with `opening` random moves at the start of each game."""

    def play_as(side: int, count: int) -> tuple[Tally, set[bytes]]:
        """The tally of `a` as this side, and the different games that were played."""
        x, o = (a, b) if side == X else (b, a)
        openings = np.full(count, opening)
        winners = np.zeros(3, dtype=int)  # games by their winner: EMPTY, O, X
        seen: set[bytes] = set()
        batch_size = 100 if board.is_roomy else 2_000
        for part in chunks(count, f"Playing as {SIDE_NAMES[side]}", size=batch_size):
            played = play_games(board, x, o, openings[part], rng)
            winners += np.bincount(played.winner, minlength=3)
            seen.update(bytes(moves) for moves in played.moves)
        wins, draws, losses = winners[[side, EMPTY, other(side)]].tolist()
        return Tally(wins, draws, losses, len(seen)), seen

    as_x, seen_as_x = play_as(X, (games + 1) // 2)
    as_o, seen_as_o = play_as(O, games // 2)
    total = Tally(
        wins=as_x.wins + as_o.wins,
        draws=as_x.draws + as_o.draws,
        losses=as_x.losses + as_o.losses,
        distinct=len(seen_as_x | seen_as_o),
    )
    return Match(as_x, as_o, total, opening, board.size, board.win)


def random(board: Board, rng: np.random.Generator) -> Mover:
    """Any legal move."""
    return lambda marks: pick_any(marks == EMPTY, rng)


def tactical(board: Board, rng: np.random.Generator) -> Mover:
    """Wins at once if it can, else blocks, else plays at random."""
    return lambda marks: pick_any(board.urgent_moves(marks), rng)


def counter(board: Board, rng: np.random.Generator) -> Mover:
    """Wins or blocks if it can, else counts the marks in the open lines through each cell."""
    belongs = np.zeros((len(board.lines), board.cells))  # 1 where the line has the cell
    np.put_along_axis(belongs, board.lines, 1, axis=1)

    def move(marks: Ints) -> Ints:
        side = int(sides_to_move(marks)[0])
        own = (marks == side) @ belongs.T  # (games, lines) the marks in each
        theirs = (marks == other(side)) @ belongs.T
        attack = np.where(theirs == 0, GROWTH**own, 0)
        defence = np.where(own == 0, DEFENCE * GROWTH**theirs, 0)
        worth = np.where(board.urgent_moves(marks), (attack + defence) @ belongs, -1)
        return pick_any(np.isclose(worth, worth.max(axis=1, keepdims=True)), rng)

    return move


def perfect(board: Board, rng: np.random.Generator) -> Mover:
    """Any of the solver's best moves: the fastest win, else a draw, else the slowest loss."""
    solved = oracle(board)

    def move(marks: Ints) -> Ints:
        grades = solved.grades(marks)
        return pick_any(grades == grades.max(axis=1, keepdims=True), rng)

    return move


BUILT_IN: dict[str, Callable[[Board, np.random.Generator], Mover]] = {
    "random": random,
    "tactical": tactical,
    "counter": counter,
    "perfect": perfect,
}
