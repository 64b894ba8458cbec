"""The result of a replay: the rule, the faults, the notes, and how much the log could show."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import inf
from textwrap import fill

from qttt.agents.evidence import ENOUGH
from qttt.agents.layout import Layout
from qttt.agents.replay.check import Check
from qttt.agents.replay.faults import (
    LogFault,
    Words,
    of_early_ends,
    of_the_game,
    of_the_memory,
    of_the_sums,
)
from qttt.agents.replay.gaps import CHANCES, always_replies_alike, of_what_never_happens
from qttt.agents.replay.inference import Followed, has_two_tables, rule_followed
from qttt.agents.replay.log import FADED, Log
from qttt.agents.replay.rewards import (
    CALLED,
    are_checked,
    notes_on_rewards,
    of_the_rewards,
    payments_in,
    rewards_by_result,
    views_in_words,
)
from qttt.agents.replay.steps import RESULTS
from qttt.errors import counted, listed, printable
from qttt.game.board import O, X
from qttt.judge.screen import WIDTH
from qttt.notebook import HasScreen

SHOWN = 4  # rewards of one result
RULES = {
    "q_learning": "Q-learning. The future is the best legal value of the next state.",
    "negamax": "Negamax. The future is the best legal value, negated on the opponent's turn.",
    "best_tried": "The future is the best of the moves tried, negated on the opponent's turn.",
    "sarsa": "SARSA. The future is one of the next state's legal values, and not always the best.",
    "monte_carlo": "No line has a future, as in Monte Carlo.",
    "boards": "Values of boards. The future is the value of the next state.",
    "negamax_boards": "Values of boards. The future is the opposite of the opponent's value.",
    "unshown": "No line shows which, as no future is seen to count.",
    None: "No known rule fits.",
}
LOG_THE_ENDS = (
    "The rewards were not checked, as the log does not show what both a win and a loss earn. On a "
    "game's last update, log the final board as next_state, whoever moved last."
)
TWO_TABLES = (
    "Entries have two values in turn, as if the log mixed two tables. Add a column named table, "
    "which says on each line whose table it updates."
)


@dataclass(frozen=True)
class Replay(HasScreen):
    """What `qttt.replay` finds. Printed, it is the command's screen."""

    updates: int
    rule: str | None  # None if no known rule fits, or none can be told
    rewards: dict[str, list[float]]  # for win, draw, loss and other, the commonest first
    faults: list[LogFault]  # one of each kind, in the order of their lines
    layout: str
    notes: list[str]  # facts that are no faults
    checked: int  # the lines that could have shown a fault in their sum
    cannot_tell: str | None  # why, if no fault was found and the log could not have shown one
    rewards_checked: bool = False  # whether wins could be compared with the other results

    def __str__(self) -> str:
        return self.screen()

    def screen(self, in_full: bool = False) -> str:
        paragraphs = ["\n".join(self._summary())]
        for fault in self.faults if in_full else self.faults[:1]:
            where = f"Line {fault.line:,}" if fault.line else "Never"
            paragraphs.append(fill(f"{where} ({fault.code}): {fault.text}", WIDTH) + fault.boards)
        if self.faults[1:] and not in_full:
            others = listed(fault.code for fault in self.faults[1:])
            paragraphs.append(f"`qttt replay --all` also shows {others}.")

        if self.cannot_tell:
            paragraphs.append(fill(f"qttt cannot tell if it is sound. {self.cannot_tell}", WIDTH))
        elif not self.faults:
            paragraphs.append(fill(self._what_was_checked(), WIDTH))
        return "\n\n".join(paragraphs)

    def _what_was_checked(self) -> str:
        parts = ["the rules of the game", "the old values", "the sums"]
        if self.rewards_checked:
            parts.append("the rewards")
        sentences = [
            f"No fault was found in {listed(parts, 'or')}.",
            f"{self.checked:,} lines could have shown a wrong sum.",
        ]
        if not self.rewards_checked:
            sentences.append(LOG_THE_ENDS)
        return " ".join([*sentences, "A log cannot show how the agent chooses its moves."])

    def _summary(self) -> Iterator[str]:
        yield f"Replayed {counted(self.updates, 'update')}, as {printable(self.layout)}"
        if self.rule or not self.cannot_tell:
            yield fill(f"Rule: {RULES[self.rule]}", WIDTH)
        earned = (f"{CALLED[each]} {_some(self.rewards[RESULTS[each]])}" for each in CALLED)
        if any(self.rewards.values()):
            yield fill(f"Rewards: {'; '.join(earned)}.", WIDTH)
        for note in self.notes:
            yield fill(note, WIDTH)


def _some(rewards: list[float]) -> str:
    """The commonest few rewards, in words."""
    if not rewards:
        return "not seen"
    shown = ", ".join(f"{value + 0:g}" for value in sorted(rewards[:SHOWN], reverse=True))
    return f"{shown} and more" if len(rewards) > SHOWN else shown


def replay_of(log: Log, check: Check, layout: Layout) -> Replay:
    """Put what a check has found into words."""
    words = Words(layout, check.steps)
    broken = list(of_the_game(log, words)) or list(of_early_ends(log, words))
    updates = int(log.counts.sum()) - check.fitting.is_last_line_cut
    notes = list(_notes_on_lines(log, check))

    if has_two_tables(log, check):  # then only the game can be judged
        rewards = rewards_by_result([])
        cannot_tell = None if broken else TWO_TABLES
        notes += [TWO_TABLES] if broken else []
        return Replay(updates, None, rewards, _in_order(broken), str(layout), notes, 0, cannot_tell)

    followed = rule_followed(check)
    # Where games end too soon, a line with no next state shows no result.
    payments = [] if any(fault.code == "no_future" for fault in broken) else payments_in(check)
    faults = _faults(check, followed, words, broken)
    # The values of finished boards are worked out from the sums, which must be right for that.
    are_sums_right = followed == Followed("boards") or followed.rule == "monte_carlo"
    judges_rewards = check.steps.has_moves or are_sums_right
    if not check.steps.has_moves:
        tables = list(dict.fromkeys(step.table for step in log.steps))
        notes += views_in_words(payments, tables, words)
    if judges_rewards:
        faults += of_the_rewards(payments, words)
        notes += notes_on_rewards(payments, check.steps.has_moves)
    notes += _notes_on_design(log, check, followed, words)
    if check.fitting.in_part and not faults:
        lines = counted(check.fitting.in_part, "line")
        notes.append(f"On {lines}, the future is an entry that the log had not yet shown.")

    return Replay(
        updates=updates,
        rule=_rule_shown(followed, check),
        rewards=rewards_by_result(payments),
        faults=_in_order(faults),
        layout=str(layout),
        notes=list(dict.fromkeys(notes)),
        checked=check.evidence.telling,
        cannot_tell=None if faults else _why_too_few(log, check),
        rewards_checked=judges_rewards and are_checked(payments, check.steps),
    )


def _rule_shown(followed: Followed, check: Check) -> str | None:
    """A future of 0 fits every rule that has a future, so it shows none of them."""
    if followed.rule in (None, "monte_carlo") or check.evidence.with_a_future:
        return followed.rule
    return "unshown"


def _faults(
    check: Check, followed: Followed, words: Words, broken: list[LogFault]
) -> list[LogFault]:
    """Where the game itself is wrong, a gap or an unexplained sum may be only its result."""
    faults = [*broken, *of_the_memory(check, words)]
    for fault in of_the_sums(check, followed.misses, words):
        if not (broken and fault.code == "unknown_rule"):
            faults.append(fault)
    return faults if broken else faults + of_what_never_happens(words)


def _in_order(faults: list[LogFault]) -> list[LogFault]:
    return sorted(faults, key=lambda fault: fault.line or inf)


def _why_too_few(log: Log, check: Check) -> str | None:
    """Why the log is no evidence that its learner is sound. None if it is."""
    if check.evidence.telling >= ENOUGH:
        return None
    if check.evidence.remembered < ENOUGH and check.restarts:
        cause = "The values start again after its headers. Print the header only once."
    elif check.evidence.remembered < ENOUGH:
        cause = "Few lines update an entry for a second time. Log more episodes."
    elif check.evidence.changed and check.evidence.blurred > check.evidence.remembered / 2:
        decimals = counted(log.precision.decimals, "decimal")
        cause = f"Its values have {decimals}, too few to show its steps. Print them unrounded."
    else:
        cause = "Few of its values have begun to change. Log more episodes."
    telling = check.evidence.telling
    lines = f"Only {counted(telling, 'line')}" if telling else "No line"
    return f"{lines} could have shown a fault. {cause}"


def _notes_on_lines(log: Log, check: Check) -> Iterator[str]:
    reader = log.reader
    if reader.left_out == 1:
        yield f"Line {reader.first_left_out:,} is left out, as it is no whole update."
    elif reader.left_out:
        lines = f"{reader.left_out:,} lines are left out, as they are no whole updates."
        yield f"{lines} The first is line {reader.first_left_out:,}."
    if check.fitting.is_last_line_cut:
        yield f"Line {reader.cut_line:,} is left out, as it is the last and may be cut off."
    if check.restarts:
        headers = counted(len(check.restarts), "repeated header")
        yield f"The values start again after {headers}, first at line {check.restarts[0]:,}."


def _notes_on_design(log: Log, check: Check, followed: Followed, words: Words) -> Iterator[str]:
    steps = check.steps
    for side, sign in zip((X, O), check.design.signs, strict=True):
        if sign < 0:
            yield f"Player {words.marks[side]} must take its lowest value when it plays."
    if check.design.sharing.note:
        yield check.design.sharing.note
    if steps.is_punished.any():
        lines = counted(int(steps.counts[steps.is_punished].sum()), "line")
        yield f"Illegal moves are allowed and punished by design, on {lines}."
    if followed.rule:
        yield from (note for note, count in check.fitting.designs.items() if note and count)
    if always_replies_alike(steps):
        yield "The opponent always gives the same reply to a position, so no other is learned."
    for name, fading in log.fading.items():
        if fading.count >= CHANCES and (name == "alpha" or followed.rule != "monte_carlo"):
            yield f"From line {fading.since:,} on, {name} is below {FADED}."
