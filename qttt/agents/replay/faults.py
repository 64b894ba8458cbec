"""The faults of the game, the memory and the formula, in words and with the log's own marks."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from qttt.agents.layout import Layout, symbol_name
from qttt.agents.replay.check import Check
from qttt.agents.replay.fitting import Misses
from qttt.agents.replay.lines import OLD
from qttt.agents.replay.log import Log
from qttt.agents.replay.rules import Sums
from qttt.agents.replay.steps import BROKEN, ONE_MOVE, TWO_MOVES, Steps
from qttt.arrays import Ints
from qttt.errors import printable
from qttt.game.board import EMPTY, O, X, other

LOOK_FOR_LINES = "Look for all eight lines, after each player's move."
BROKEN_RULES = {
    "finished_state": f"The game is already over in its state. {LOOK_FOR_LINES}",
    "illegal_move": "Its move is not on an empty cell. Choose among the empty cells, and copy the "
    "board before a move changes it.",
    "impossible_state": "No game reaches its state with this side to move.",
    "plays_on": f"A move wins, yet the game goes on in next_state. {LOOK_FOR_LINES}",
}
ENDS_TOO_SOON = (
    "It has no next_state, and so no future, but its game cannot be over, even after a reply. "
    "Other lines do have a future. Pay the reward for a result only once the game has ended."
)
MAY_BE_TRACES = (
    "A sound learner with eligibility traces looks the same, as each of its updates also changes "
    "earlier entries."
)
MAY_BE_SOUND = (
    "The rule may still be sound: eligibility traces, n-step returns, Expected SARSA and Double "
    "Q-learning all look like this."
)
WOULD_FIT = {
    "future_after_end": "a finished game had a future. Make the future 0 once the game is over",
    "occupied_cells": "the maximum took in occupied cells too. Take it over the empty cells",
    "max_from_zero": "the maximum started at 0, and so could never be negative",
    "no_future": "the future were left out. Check how the next state is looked up, and when",
    "no_reward": "the reward were left out",
    "no_gamma": "gamma were left out",
    "no_alpha": "alpha were left out",
    "old_not_subtracted": "the old value were not subtracted",
    "old_not_added": "the old value were not added, as with = in place of +=",
    "old_left_out": "the old value were left out",
    "old_discounted": "gamma multiplied the old value too. Check the brackets",
    "step_subtracted": "the step were subtracted, and not added",
    "target_subtracted": "the target, reward + gamma * future, were subtracted, and not added",
    "whole_numbers": "values were rounded to whole numbers, as in an array of integers",
    "wrong_sign": "the future had the other sign. What the opponent gains, the mover loses",
    "minimum": "the future were the worst of the next values, and not the best",
    "wrong_row": "the future came from the row of state, and not of next_state",
}


@dataclass(frozen=True)
class LogFault:
    code: str
    line: int | None  # the first that shows it; None for something that never happens
    count: int
    text: str
    boards: str = ""  # that line's, drawn


class Words:
    """Writes about the steps of one log, with its own marks."""

    def __init__(self, layout: Layout, steps: Steps) -> None:
        first, second, _ = (printable(symbol_name(mark)) for mark in layout.marks or ())
        self.marks = {X: first, O: second, EMPTY: "."}
        self.steps = steps

    def fault(self, code: str, line: int, step: int, count: int, text: str) -> LogFault:
        if count > 1:
            text += f" It is the first of {count:,} such lines."
        return LogFault(code, line, count, text, self._drawn(step))

    def _drawn(self, step: int) -> str:
        """The step's state, with its move in brackets, and beside it the next state."""
        steps = self.steps
        move = None if steps.cells is None else int(steps.cells[step])
        left = [" state" if move is None else " state [move]", *self._rows(steps.marks[step], move)]
        right = [""] * len(left)
        if steps.has_next[step]:
            right = [" next_state", *self._rows(steps.next_marks[step], None)]
        return "".join(f"\n  {a:18}{b}".rstrip() for a, b in zip(left, right, strict=True))

    def _rows(self, marks: Ints, move: int | None) -> list[str]:
        cells = []
        for cell, mark in enumerate(marks.tolist()):
            text = f"[{self.marks[mark]}]" if cell == move else self.marks[mark]
            cells.append(f"{text:^4}")
        return ["".join(cells[start : start + 3]) for start in (0, 3, 6)]


def of_the_game(log: Log, words: Words) -> Iterator[LogFault]:
    """Yield a fault for each rule of the game that some line breaks."""
    steps = words.steps
    for kind in np.unique(steps.broken[steps.broken > 0]).tolist():
        code = BROKEN[kind]
        first = int((steps.broken == kind).argmax())
        count = int(steps.counts[steps.broken == kind].sum())
        text = BROKEN_RULES.get(code) or _why_no_next_state(steps)
        yield words.fault(code, int(log.first_lines[first]), first, count, text)


def of_early_ends(log: Log, words: Words) -> Iterator[LogFault]:
    """Yield a fault if some line has no future though its game must go on."""
    steps = words.steps
    if steps.ends_too_soon.any():
        first = int(steps.ends_too_soon.argmax())
        count = int(steps.counts[steps.ends_too_soon].sum())
        yield words.fault("no_future", int(log.first_lines[first]), first, count, ENDS_TOO_SOON)


def _why_no_next_state(steps: Steps) -> str:
    if not steps.has_moves:
        return "Its next_state does not follow from its state by one move or two."
    usual_links = set(steps.links[steps.has_future].tolist())
    if usual_links == {TWO_MOVES}:
        return "Its next_state is not the board after that move and one reply of the opponent."
    if usual_links == {ONE_MOVE}:
        return "Its next_state is not the board after that move."
    return "Its next_state is neither the board after that move, nor the board after one reply."


def of_the_memory(check: Check, words: Words) -> Iterator[LogFault]:
    forgotten = check.forgotten
    if line := forgotten.first:
        text = (
            f"Its old is {line.numbers[OLD]:.7g}, but line {forgotten.left_by:,} left "
            f"{forgotten.left:.7g} there. Something else wrote to it, or that value was never "
            "stored. Log every write, and check that rows are not shared or made anew. "
            f"{MAY_BE_TRACES}"
        )
        yield words.fault("overwritten", line.number, line.step, forgotten.count, text)


def of_the_sums(check: Check, misses: Misses | None, words: Words) -> Iterator[LogFault]:
    """After a write that was not logged, the rebuilt table proves nothing about a sum."""
    if check.forgotten.count or not (misses and misses.first and misses.first_sums):
        return
    line = misses.first
    sums = misses.first_sums
    mover = int(check.steps.movers[line.step])
    is_opponents_turn = sums.sign[0] < 0 and not check.design.is_relative
    next_mover = other(mover) if is_opponents_turn else mover
    sign, next_sign = check.design.signs_of(np.array([mover, next_mover])).tolist()

    sentences = [_the_sum(line.numbers, sums, sign), _the_future(check, line.step, sums, next_sign)]
    if misses.slip == "minimum":
        takes, needs = ("minimum", "maximum") if next_sign > 0 else ("maximum", "minimum")
        sentences.append(
            f"Every wrong line takes the {takes} of such values. It needs the {needs}, which is "
            f"the best for player {words.marks[next_mover]}, whose turn it is."
        )
    elif misses.slip:
        sentences.append(f"Every wrong line would fit if {WOULD_FIT[misses.slip]}.")
    else:
        sentences += [
            "No known rule fits, and no one slip explains every wrong line.",
            MAY_BE_SOUND,
        ]
    for twin in misses.twins:
        sentences.append(f"The numbers would be the same if {WOULD_FIT[twin]}.")
    code = misses.slip or "unknown_rule"
    yield words.fault(code, line.number, line.step, misses.count, " ".join(sentences))


def _the_sum(numbers: list[float], sums: Sums, sign: int) -> str:
    """The sum by the best value of the next state, with the signs that the log's numbers have."""
    reward, alpha, gamma, old, new = numbers
    future = sign * sums.sign[0] * np.nan_to_num(sums.best_next[0]) + 0.0
    total = old + alpha * (reward + gamma * future - old)
    return (
        f"Its new is {new:.7g}, but {old:.7g} + {alpha:.7g} * ({reward:.7g} + {gamma:.7g} * "
        f"{future:.7g} - {old:.7g}) is {total:.7g}."
    )


def _the_future(check: Check, step: int, sums: Sums, next_sign: int) -> str:
    """Say where the future of that sum comes from."""
    if not sums.sign[0]:
        return "The game is over." if check.steps.has_next[step] else "It has no next state."
    if not check.steps.has_moves:
        return "The future is the value that the log has shown for next_state."
    seen = sums.next_values[0][~np.isnan(sums.next_values[0])]
    values = ", ".join(f"{next_sign * value + 0:.7g}" for value in seen) or "none"
    whose = ", where the opponent moves," if sums.sign[0] < 0 else ""
    return f"The legal values of next_state{whose} seen so far are: {values}."
