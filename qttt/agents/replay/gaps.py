"""What a long enough log should have a line of, and does not."""

from collections.abc import Iterator

import numpy as np

from qttt.agents.orient.decoded import BOARD_3X3 as BOARD
from qttt.agents.replay.faults import LogFault, Words
from qttt.agents.replay.steps import (
    GAME_END,
    LOSS,
    ONE_MOVE,
    TWO_MOVES,
    WIN,
    Steps,
    can_win,
    played,
)
from qttt.arrays import Bools, Ints
from qttt.game.board import EMPTY, O, X, other
from qttt.game.keys import encode

# Different steps in which a thing could have happened, before it counts that it never did. Even a
# random player takes a win one time in five, and misses fifty once in 70,000 logs.
CHANCES = 50
RARER = 5  # times: only so few of the moves that risk a loss make it certain
EARLY = 3  # marks: with fewer on the board, neither a move nor its reply can end the game
Gap = tuple[str, int, str]  # a code, the number of chances, and what to say


def of_what_never_happens(words: Words) -> list[LogFault]:
    """A fault for each kind of gap. It is told once, for the first side that has it."""
    steps = words.steps
    if (steps.is_unsure & ~steps.has_next).any():
        return []  # such a line may be the very one
    faults: dict[str, LogFault] = {}
    for side in (X, O):
        is_own = steps.is_sound & (steps.movers == side)
        if steps.cells is None:
            player = other(side)
            gaps = _gaps_of_boards(steps, is_own, side)
        else:
            player = side
            gaps = _gaps_of_moves(steps, steps.cells, is_own)
        for code, count, text in gaps:
            text = f"For player {words.marks[player]}, {text}"
            faults.setdefault(code, LogFault(code, None, count, text))
    return list(faults.values())


def _gaps_of_moves(steps: Steps, cells: Ints, is_own: Bools) -> Iterator[Gap]:
    results = steps.results[is_own]
    chances = int(can_win(steps.marks, steps.movers)[is_own].sum())
    if chances >= CHANCES and WIN not in results:
        text = f"no winning move is updated, though {chances:,} different lines had one at hand."
        yield "no_win", chances, f"{text} Update the last move before the loop ends."

    is_risky = is_own & can_win(played(steps.marks, cells, steps.movers), other(steps.movers))
    if LOSS not in results and _is_a_loss_due(steps, is_own, is_risky):
        yield _no_loss(int(is_risky.sum()))

    count = int(is_own.sum())
    if count >= CHANCES and np.count_nonzero(steps.marks[is_own], axis=1).min() >= EARLY:
        yield "no_early_move", count, "no early move is updated. Update every move of a game."

    goes_on = is_own & steps.has_future & (steps.links == ONE_MOVE)
    if goes_on.sum() >= CHANCES and not _is_ever_a_state(steps.next_marks[goes_on], steps):
        text = "no next_state on the opponent's turn is ever updated, so no future is learned."
        advice = "Take next_state after the opponent's reply."
        yield "no_next_update", int(goes_on.sum()), f"{text} {advice}"


def _is_a_loss_due(steps: Steps, is_own: Bools, is_risky: Bools) -> bool:
    """Whether a loss would surely have shown by now, if losses were logged."""
    if not steps.has_next[is_own].any() or (steps.links[is_own] == GAME_END).any():
        return bool(is_risky.sum() >= RARER * CHANCES)
    has_replies = (steps.links[is_risky] == TWO_MOVES).sum() >= CHANCES
    return bool(has_replies and steps.has_next[is_risky].all())  # an empty one may be a loss


def _gaps_of_boards(steps: Steps, is_own: Bools, mover: int) -> Iterator[Gap]:
    """A learner that goes from one of its own moves to the next must also hear of a reply's win."""
    is_risky = is_own & can_win(steps.marks, steps.movers)
    mover_wins = WIN if mover == X else LOSS
    if mover_wins not in steps.results and steps.has_next[is_risky].all():
        replies = int((steps.links[is_risky] == TWO_MOVES).sum())
        if replies >= CHANCES:
            yield _no_loss(replies)


def _no_loss(chances: int) -> Gap:
    text = f"no update follows a win of the opponent, though {chances:,} different lines allowed"
    return "no_loss", chances, f"{text} one. Update the loser's last move too."


def _is_ever_a_state(boards: Ints, steps: Steps) -> bool:
    """Whether any of these boards, or an image of one, is the state of a step."""
    states = encode(steps.marks[steps.is_sound])
    return any(np.isin(encode(boards[:, image]), states).any() for image in BOARD.symmetries)


def always_replies_alike(steps: Steps) -> bool:
    """Whether the opponent has often met a position again, and always played the same reply."""
    if steps.cells is None:
        return False
    has_a_choice = (steps.marks == EMPTY).sum(axis=1) > 2
    rows = steps.is_sound & (steps.links == TWO_MOVES) & has_a_choice
    moves = encode(steps.marks[rows]) * BOARD.cells + steps.cells[rows]
    with_replies = np.unique(np.array([moves, encode(steps.next_marks[rows])]), axis=1)
    different = len(np.unique(moves))
    repeats = steps.counts[rows].sum() - different
    return bool(repeats >= CHANCES and with_replies.shape[1] == different)
