"""What `verify` finds, as plain data, and the rule for passing. Cells count from 1."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from qttt.checks import one_of
from qttt.errors import listed
from qttt.game.board import SIDES
from qttt.judge.audit import Fault
from qttt.judge.chances import Rates

NO_BUGS = ("weak_opponent", "unexplored")  # findings that sound learners get too
REQUIREMENTS = ("perfect", "unbeatable")
SIDE_CHOICES = ("x", "o", "both")


@dataclass(frozen=True)
class Worth:
    """What an agent takes each result to be worth. Each is None unless that is certain."""

    win: float | None
    draw: float | None
    loss: float | None
    start: float | None  # the value of a move never tried


@dataclass(frozen=True)
class Finding:
    """A fact about one side, and what to check."""

    code: str
    side: str
    count: int
    text: str
    example: str  # a state that shows it


@dataclass(frozen=True)
class SideReport:
    """How one side plays. The rates are exact, against a uniformly random opponent.

    What a time limit has left unsettled is None.
    """

    unbeatable: bool | None
    losing_line: list[int] | None  # cells from the empty board
    win: float | None  # with the moves of `qttt move`
    draw: float | None
    loss: float | None
    lost_by_force: bool  # whether even perfect play loses as this side, on this board
    wrong: int
    missing: int
    even_ties: Rates | None  # with ties broken evenly, which compares fairly across tables
    positions: int
    # Counts of wrong positions by kind of fault. Its own play can lead to the `reached` ones.
    reached: dict[str, int]
    unreached: dict[str, int]
    slow: int  # positions where it keeps the win, and may pass over a quicker one
    first_top: Rates | None  # when it takes the first of its top-valued moves, as most programs do
    worth: Worth
    unasked: int = 0  # positions that there was no time to ask about; they are not `missing`

    @property
    def loses_only_by_ties(self) -> bool:
        """Whether it can be beaten, though not if it takes the first of its top-valued moves."""
        return bool(self.losing_line and self.first_top and self.first_top.loss == 0)


@dataclass(frozen=True)
class Results:
    """The fields of a report. A side with no table is None, and its positions do not count."""

    perfect: bool | None  # None, like `unbeatable` and `passed`, if time ran out first
    positions: int
    missing: int
    wrong: int
    x: SideReport | None
    o: SideReport | None
    wrong_examples: list[Fault]
    missing_examples: list[str]
    layout: str | None  # how someone else's table was read
    findings: list[Finding]
    left_out: list[str] = field(default_factory=list)  # the parts of its file that were not used
    unbeatable: bool | None = False  # on every side that it has
    board: str = "3x3"
    win: int = 3
    account: str = ""  # how someone else's table was read, in words
    notes: list[str] = field(default_factory=list)  # other readings, or how an agent was asked
    # What the text calls `x` and `o`. They are not X and O if the file has other marks.
    side_names: list[str] = field(default_factory=lambda: ["X", "O"])
    next_step: str | None = None  # what to do about an agent that can be beaten
    unasked: int = 0  # positions of either side that there was no time to ask about
    failures: dict[str, str] = field(default_factory=dict)  # by side, why its code has no answer
    first_mistake: str | None = None  # in the agent's own notation, if it is code
    losing_games: dict[str, str] = field(default_factory=dict)  # by side, in that notation too
    unsettled: str | None = None  # why, if time ran out
    rule: str | None = None  # what was required of it, in words
    passed: bool | None = None  # None too if nothing was required

    @property
    def likeliest_bug(self) -> str | None:
        """The code of the first finding, other than those that sound learners get too."""
        return next((each.code for each in self.findings if each.code not in NO_BUGS), None)


@dataclass(frozen=True)
class Rule:
    """Such as to be unbeatable as X. A side that is absent or fails does not pass."""

    require: str
    sides: str  # their letters

    @classmethod
    def of(cls, require: str | None, side: str | None) -> "Rule | None":
        """The rule that these options name, or None if neither is given."""
        if require is None and side is None:
            return None
        side = "both" if side is None else one_of("side", side, SIDE_CHOICES)
        require = "perfect" if require is None else one_of("require", require, REQUIREMENTS)
        return cls(require, "xo" if side == "both" else side)

    def __str__(self) -> str:
        return f"{self.require} as {listed(self.sides.upper())}"

    def is_met_by(self, report: Results, unsettled: Collection[int]) -> bool | None:
        """Whether the report passes, or None if time ran out on one of the `unsettled` sides."""
        return all_hold(
            self._holds_for(getattr(report, letter), SIDES[letter] in unsettled)
            for letter in self.sides
        )

    def _holds_for(self, side: SideReport | None, is_unsettled: bool) -> bool | None:
        if side is None:
            return None if is_unsettled else False
        if self.require == "unbeatable":
            return side.unbeatable
        if side.wrong or side.missing:
            return False
        return None if is_unsettled else True


def all_hold(claims: Iterable[bool | None]) -> bool | None:
    """False if one is; otherwise None if one is not settled; otherwise True."""
    found = set(claims)
    if False in found:
        return False
    return None if None in found else True
