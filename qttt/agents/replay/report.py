"""What a replay finds, in words."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from textwrap import fill

from qttt.agents.layout import Layout, symbol_name
from qttt.agents.replay.log import OLD
from qttt.agents.replay.rules import YES
from qttt.agents.replay.steps import OTHER, Step, can_win, empty_cells, images, played
from qttt.agents.replay.table import Line, Misses, Rebuilt
from qttt.errors import counted, listed, printable

# Different lines in which a thing could have happened, before it counts that it never did. Even a
# random player takes a win one time in five, and misses fifty once in 70,000 logs.
CHANCES = 50
RARER = 5  # times: only so few of the moves that risk a loss make it certain
EARLY = 3  # marks: with fewer on the board, neither a move nor its reply can end the game
SHOWN = 4  # rewards of one result
RESULTS = {"win": "a win", "draw": "a draw", "loss": "a loss", "other": "any other move"}
RULES = {
    "q_learning": "Q-learning. The future is the best legal value of the next state.",
    "negamax": "Negamax. The future is the best legal value, negated on the opponent's turn.",
    "best_tried": "The future is the best of the moves tried, negated on the opponent's turn.",
    "sarsa": "SARSA. The future is one of the next state's legal values, and not always the best.",
    "monte_carlo": "No line has a future, as in Monte Carlo.",
    None: "No known rule fits.",
}
BROKEN_RULES = {
    "finished_state": "The game is already over in its state. Look for all eight lines, after "
    "each player's move.",
    "plays_on": "Its move wins, yet the game goes on in next_state. Look for all eight lines, "
    "after each player's move.",
    "illegal_move": "Its move is not on an empty cell. Choose among the empty cells, and copy the "
    "board before a move changes it.",
    "impossible_state": "No game reaches its state with this side to move.",
    "wrong_next_state": "Its next_state is neither the board after that move, nor the board after "
    "one reply.",
}
WOULD_FIT = {
    "future_after_end": "a finished game had a future. Make the future 0 once the game is over",
    "occupied_cells": "the maximum took in occupied cells too. Take it over the empty cells",
    "no_future": "the future were left out. Check how the next state is looked up, and when",
    "no_reward": "the reward were left out",
    "no_gamma": "gamma were left out",
    "no_alpha": "alpha were left out",
    "old_not_subtracted": "the old value were not subtracted",
    "old_not_added": "the old value were not added, as with = in place of +=",
    "old_left_out": "the old value were left out",
    "old_discounted": "gamma multiplied the old value too. Check the brackets",
    "step_subtracted": "the step were subtracted, and not added",
    "whole_numbers": "values were rounded to whole numbers, as in an array of integers",
    "wrong_sign": "the future had the other sign. What the opponent gains, the mover loses",
    "minimum": "the future were the worst legal value of the next state, and not the best",
    "wrong_row": "the future came from the row of state, and not of next_state",
}


@dataclass(frozen=True)
class LogFault:
    code: str
    line: int | None  # the first that shows it; None for something that never happens
    count: int
    text: str
    boards: str = ""  # that line's, drawn


@dataclass(frozen=True)
class Replay:
    """What `qttt.replay` finds. Printed, it is the command's screen."""

    updates: int
    rule: str | None  # None if no known rule fits
    rewards: dict[str, list[float]]  # for win, draw, loss and other, the commonest first
    faults: list[LogFault]  # one of each kind, in the order of their lines
    layout: str
    notes: list[str] = field(default_factory=list)  # facts that are no faults

    def __str__(self) -> str:
        return self.screen()

    def screen(self, in_full: bool = False) -> str:
        earned = (f"{RESULTS[key]} {_some(values)}" for key, values in self.rewards.items())
        lines = [f"Rule: {RULES[self.rule]}", f"Rewards: {'; '.join(earned)}.", *self.notes]
        head = f"Replayed {counted(self.updates, 'update')}, as {printable(self.layout)}"
        paragraphs = ["\n".join([head, *(fill(line, 100) for line in lines)])]
        for fault in self.faults[: None if in_full else 1]:
            where = f"Line {fault.line:,}" if fault.line else "Never"
            paragraphs.append(fill(f"{where} ({fault.code}): {fault.text}", 100) + fault.boards)
        if self.faults[1:] and not in_full:
            others = listed(fault.code for fault in self.faults[1:])
            paragraphs.append(f"`qttt replay --all` also shows {others}.")
        return "\n\n".join(paragraphs if self.faults else [*paragraphs, "No fault was found."])


def _some(rewards: list[float]) -> str:
    shown = ", ".join(f"{value + 0:g}" for value in sorted(rewards[:SHOWN], reverse=True))
    return shown + " and more" * (len(rewards) > SHOWN) if rewards else "not seen"


def rule_of(table: Rebuilt) -> tuple[str | None, Misses | None]:
    """The rule that the log follows, and the lines that slip from it."""
    most, sarsa, steps = table.max_misses, table.sarsa_misses, table.steps
    rule = "negamax" if any(s.next_mover and s.is_opponents_turn for s in steps) else "q_learning"
    rule = rule if any(step.next_mover for step in steps) else "monte_carlo"
    if table.has_two_tables or all(step.fault for step in steps):
        return None, None
    if not most.count:
        return "best_tried" if table.fits_tried and table.passes_over_unseen else rule, None
    if not sarsa.count and (lowest := table.takes_the_lowest):
        return rule, Misses(lowest.count, lowest.first, {"minimum": {YES}})
    if not sarsa.count:
        return "sarsa", None
    if most.slip:
        return rule, most
    return ("sarsa" if sarsa.slip else None), sarsa


class Words:
    """Writes the faults and facts of one log, with its own marks."""

    def __init__(self, layout: Layout, table: Rebuilt, lines: dict[Step, tuple[int, int]]) -> None:
        """`lines` has the first line of each step, and how many there are of it."""
        first, other, _ = map(symbol_name, layout.marks or ())
        self.marks = {"x": printable(first), "o": printable(other), "-": "."}
        self.table, self.lines = table, lines
        self.sides = {
            side: [s for s in lines if s.mover == side and not (s.fault or s.is_mover_unsure)]
            for side in "xo"
        }

    def fault(self, code: str, line: int, step: Step, count: int, text: str) -> LogFault:
        if count > 1:
            text += f" It is the first of {count:,} such lines."
        return LogFault(code, line, count, text, self._drawn(step))

    def _drawn(self, step: Step) -> str:
        def row(board: str, start: int, move: int | None) -> str:
            cells = range(start, start + 3)
            marks = [("[{}]" if c == move else "{}").format(self.marks[board[c]]) for c in cells]
            return "".join(f"{mark:^4}" for mark in marks)

        rows = [f"{' state [move]':18}{' next_state' * bool(step.next_board)}"]
        for start in (0, 3, 6):
            after = row(step.next_board, start, None) if step.next_board else ""
            rows.append(f"{row(step.board, start, step.cell):18}{after}")
        return "".join(f"\n  {row.rstrip()}" for row in rows)

    def of_the_game(self) -> Iterator[LogFault]:
        for code, text in BROKEN_RULES.items():
            if steps := [step for step in self.lines if step.fault == code]:
                count = sum(self.lines[step][1] for step in steps)
                yield self.fault(code, self.lines[steps[0]][0], steps[0], count, text)

    def of_the_memory(self) -> Iterator[LogFault]:
        if self.table.first_forgotten:
            line, left, earlier = self.table.first_forgotten
            code, old = "overwritten", line.numbers[OLD]
            text = f"Its old is {old:.7g}, but line {earlier:,} left {left:.7g} there. "
            if self.table.has_two_tables:
                code = "unknown_rule"
                text += "No known rule fits: entries have two values in turn, as in Double Q."
            else:
                text += (
                    "Something else wrote to it, or that value was never stored. Log every write, "
                    "and check that rows are not shared or made anew."
                )
            yield self.fault(code, line.number, line.step, self.table.forgotten, text)

    def of_the_sums(self, misses: Misses | None) -> Iterator[LogFault]:
        """After a write that was not logged, the rebuilt table proves nothing about a sum."""
        if misses and misses.first and not self.table.forgotten:
            line, row = misses.first
            text = _the_sum(line, row, self.table.signs)
            if misses.slip:
                text += f" Every wrong line would fit if {WOULD_FIT[misses.slip]}."
            else:
                text += " No known rule fits, and no one slip explains every wrong line."
            code = misses.slip or "unknown_rule"
            yield self.fault(code, line.number, line.step, misses.count, text)

    def of_the_rewards(self) -> Iterator[LogFault]:
        """Each side is compared with itself alone, as one may take the lowest value."""
        for result in ("loss", "draw"):
            faults = [fault for side in "xo" for fault in self._win_against(side, result)]
            if faults:
                yield min(faults, key=lambda fault: fault.line or 0)

    def _win_against(self, side: str, result: str) -> Iterator[LogFault]:
        wins, others = self.table.rewards[side, "win"], self.table.rewards[side, result]
        pairs = [(value, value) for value in wins if value in others]
        view = self.table.signs[side]
        if wins and others and max(view * v for v in wins) < min(view * v for v in others):
            pairs = [(next(iter(wins)), next(iter(others)))]
        for win, other in pairs:
            won = self.table.first_earned[side, "win", win]
            rest = self.table.first_earned[side, result, other]
            is_usual_win = win == other == wins.most_common(1)[0][0] and (result == "loss")
            odd, count = (rest, others[other]) if is_usual_win else (won, wins[win])
            text = (
                f"For player {self.marks[side]}, a win earns {win:g} on line {won.number:,}, and "
                f"a {result} earns {other:g} on line {rest.number:,}. Check who is paid for each "
                "result, and that a line is looked for before a full board."
            )
            yield self.fault(f"win_like_{result}", odd.number, odd.step, count, text)

    def never(self) -> Iterator[LogFault]:
        """What a long enough log has no line of. It is said once, for the first side."""
        if any(step.is_mover_unsure and not step.next_board for step in self.lines):
            return  # such a line may be the very one
        faults = [
            LogFault(code, None, count, f"For player {self.marks[side]}, {text}")
            for side, steps in self.sides.items()
            for code, count, text in _never(steps, self.sides[OTHER[side]])
        ]
        yield from {fault.code: fault for fault in reversed(faults)}.values()

    def replies_alike(self) -> Iterator[str]:
        replies: dict[tuple[str, int | None], Counter[str | None]] = defaultdict(Counter)
        for step, (_, count) in self.lines.items():
            if step.reply and len(empty_cells(step.board)) > 2:
                replies[step.board, step.cell][step.next_board] += count
        repeats = sum(each.total() - 1 for each in replies.values())
        if repeats >= CHANCES and all(len(each) == 1 for each in replies.values()):
            yield "The opponent always gives the same reply to a position, so no other is learned."


def _the_sum(line: Line, row: list[float], signs: dict[str, int]) -> str:
    """The sum by the best legal value, with the signs that the log's own numbers have."""
    step, (reward, alpha, gamma, old, new) = line.step, line.numbers
    sign = signs[step.mover] * (-1 if step.is_opponents_turn else 1)
    future = sign * max(row, default=0) + 0.0
    total = old + alpha * (reward + gamma * future - old)
    text = (
        f"Its new is {new:.7g}, but {old:.7g} + {alpha:.7g} * ({reward:.7g} + {gamma:.7g} * "
        f"{future:.7g} - {old:.7g}) is {total:.7g}."
    )
    if not step.next_mover:
        return f"{text} {'The game is over' if step.next_board else 'It has no next state'}."
    values = ", ".join(f"{signs[step.next_mover] * value + 0:.7g}" for value in row) or "none"
    whose = ", where the opponent moves," * step.is_opponents_turn
    return f"{text} The legal values of next_state{whose} seen so far are: {values}."


def _never(steps: list[Step], theirs: list[Step]) -> Iterator[tuple[str, int, str]]:
    results = {step.result for step in steps}
    chances = sum(can_win(step.board, step.mover) for step in steps)
    if chances >= CHANCES and "win" not in results:
        text = f"no winning move is updated, though {chances:,} different lines had one at hand."
        yield "no_win", chances, f"{text} Update the last move before the loop ends."
    risks = [step for step in steps if _risks_a_loss(step)]
    has_next_states = any(step.next_board for step in steps)
    if has_next_states:  # an empty next state may then stand for a loss
        is_due = sum(step.reply for step in risks) >= CHANCES and all(s.next_board for s in risks)
    else:
        is_due = len(risks) >= RARER * CHANCES
    if is_due and "loss" not in results:
        text = f"no update follows a win of the opponent, though {len(risks):,} different lines"
        yield "no_loss", len(risks), f"{text} allowed one. Update the loser's last move too."
    if len(steps) >= CHANCES and all(len(s.board.replace("-", "")) >= EARLY for s in steps):
        yield "no_early_move", len(steps), "no early move is updated. Update every move of a game."
    onward = [step for step in steps if step.next_mover and step.is_opponents_turn]
    updated = {min(images(step.board)) for step in (*steps, *theirs)}
    if len(onward) >= CHANCES and not any(min(images(s.next_board)) in updated for s in onward):
        text = "no next_state on the opponent's turn is ever updated, so no future is learned."
        yield "no_next_update", len(onward), f"{text} Take next_state after the opponent's reply."


def _risks_a_loss(step: Step) -> bool:
    return can_win(played(step.board, step.cell or 0, step.mover), OTHER[step.mover])
