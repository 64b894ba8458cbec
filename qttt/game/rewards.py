"""The rewards of the tuned rule, and what a whole line of play is worth under them."""

from qttt.game.board import Board

PENALTY = -1.0  # what every move costs, the drawing move too
DISCOUNT = 0.9  # where alpha and gamma stop rising


def win_reward(board: Board) -> float:
    """What a winning move earns in place of the penalty: +9 on 3x3."""
    return board.cells * abs(PENALTY)


def line_value(board: Board, moves: int, *, drawn: bool) -> float:
    """The value of a move that ends the game in `moves` moves of both sides, itself included.

    Unless the game is drawn the last move wins, so an odd count is a win and an even one a loss.
    """
    value = PENALTY if drawn else win_reward(board)
    for _ in range(moves - 1):
        value = PENALTY + DISCOUNT * -value
    return value
