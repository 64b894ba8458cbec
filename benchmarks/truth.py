"""What is true of a learner's table, for one who knows its rewards and its start.

qttt has to work those out from the values. This does not, and shares no code with it.
"""

from collections import defaultdict
from functools import cache
from statistics import mean, median

from learners import Run, has_won, is_over, other, play, turn
from students import START, legal


def score(run: Run) -> float:
    """Its exact wins less losses against random play, with ties broken evenly."""
    rows = run.by_move()

    @cache
    def expected(board: str, side: str) -> float:
        if is_over(board):
            return has_won(board, side) - has_won(board, other(side))
        cells = legal(board)
        if turn(board) == side and (row := rows.get(board)):
            cells = [cell for cell in cells if row[cell] == max(row.values())] or cells
        return sum(expected(play(board, cell), side) for cell in cells) / len(cells)

    return mean(expected(START, side) for side in run.settings.sides)


@cache
def kind_of(board: str, cell: int) -> str:
    after, mark = play(board, cell), turn(board)
    if has_won(after, mark):
        return "win" if "-" in after else "last win"
    replies = [play(after, reply) for reply in legal(after)]
    if any(has_won(each, other(mark)) for each in replies):
        return "loss" if all(has_won(each, other(mark)) for each in replies) else "risk"
    if len(replies) <= 1:
        return "draw"
    is_fork = all(any(has_won(play(each, c), mark) for c in legal(each)) for each in replies)
    return (
        "fork" if is_fork and not any(has_won(play(board, c), mark) for c in legal(board)) else ""
    )


def true_findings(run: Run, side: str) -> set[str]:
    """Return the codes whose claim holds for one side. A kind of move is worth its median value."""
    settings, learned = run.settings, _learned(run, side)
    worth = defaultdict(lambda: settings.start, {k: median(each) for k, each in learned.items()})
    values = [value for each in learned.values() for value in each]
    is_untrained = learned.keys() <= {"occupied", "finished"}
    margin, neutral = 0.05 * settings.win, min(worth["draw"], settings.start)
    largest = max(abs(settings.win), abs(settings.loss), settings.start)
    claims = {
        "untrained": is_untrained,
        "untrained_side": is_untrained,
        "occupied_cells": "occupied" in learned,
        "plays_on": "finished" in learned,
        "diverged": not all(abs(value) <= 1.2 * largest for value in values),
        "win_punished": worth["win"] < max(worth["draw"], worth["loss"]) + margin,
        "no_propagation": worth["fork"] < max(worth["draw"], settings.start) + margin,
        "loss_rewarded": max(worth["loss"], worth["risk"]) > neutral,
        "last_win_is_draw": abs(worth["last win" if side == "x" else "loss"] - worth["draw"])
        < margin
        < worth["win"] - worth["draw"],
        "loss_not_punished": min(worth["loss"], worth["risk"]) > neutral - margin,
    }
    return {code for code, holds in claims.items() if holds}


def _learned(run: Run, side: str) -> dict[str, list[float]]:
    """Group the values that have left the start by the kind of their move."""
    learned, settings = defaultdict(list), run.settings
    for board, row in run.q.items():
        for cell in range(9) if isinstance(row, list) else legal(board):
            if turn(board) == side and not abs(row[cell] - settings.start) <= settings.noise:
                is_taken = board[cell] != "-"
                kind = "occupied" if is_taken else "finished" if is_over(board) else None
                learned[kind or kind_of(board, cell)].append(row[cell])
    return learned
