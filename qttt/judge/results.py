"""What `verify` finds, as plain data, and the rule for passing. Cells count from 1."""

from dataclasses import dataclass, field, fields

from qttt.checks import named, one_of
from qttt.deferred import Deferred
from qttt.errors import InputError, listed
from qttt.judge.audit import Fault
from qttt.judge.chances import Rates

NO_BUGS = ("weak_opponent", "unexplored")  # findings that are advice
REQUIREMENTS = ("perfect", "unbeatable")
SIDE_CHOICES = ("x", "o", "both")


@dataclass(frozen=True)
class Worth:
    """What an agent takes each result to be worth. Each is None where too few moves show it."""

    win: float | None
    draw: float | None
    loss: float | None
    start: float | None  # the value of a move never tried


@dataclass(frozen=True)
class Finding:
    """One symptom of a bug, on one side."""

    code: str
    side: str
    count: int
    text: str
    example: str  # a state that shows it


@dataclass(frozen=True)
class SideReport:
    """How one side plays. The rates are exact, against a uniformly random opponent."""

    unbeatable: bool
    losing_line: list[int] | None  # cells from the empty board
    win: float  # with the moves of `qttt move`
    draw: float
    loss: float
    lost_by_force: bool  # whether even perfect play loses as this side, on this board
    wrong: int
    missing: int
    even_ties: Rates  # with ties broken evenly, which compares fairly across tables
    positions: int
    # The wrong positions by kind of fault: those that its own play can meet, and the others.
    reached: dict[str, int]
    unreached: dict[str, int]
    slow: int  # positions where it keeps the win, and may pass over a quicker one
    first_top: Rates  # when it takes the first of its top-valued moves, as most programs do
    # A perfect table needs no diagnosis, so its worth is worked out only if it is read.
    worth: Deferred[Worth] = Deferred()  # noqa: RUF009 - a descriptor, not a shared default
    unasked: int = 0  # positions that there was no time to ask about; they are not `missing`

    @property
    def is_unsettled(self) -> bool:
        """Whether time ran out before it was shown to be either unbeatable or beatable."""
        return not self.unbeatable and self.losing_line is None

    @property
    def loses_only_by_ties(self) -> bool:
        """Whether it can be beaten, though not if it takes the first of its top-valued moves."""
        return self.losing_line is not None and self.first_top.loss == 0

    def __getstate__(self) -> dict[str, object]:
        """Pickle the worth itself, and not the table that it comes from."""
        return {each.name: getattr(self, each.name) for each in fields(self)}


@dataclass(frozen=True)
class Results:
    """The fields of a report. A side with no table is None, and its positions do not count."""

    perfect: bool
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
    unbeatable: bool = False  # on every side that it has
    board: str = "3x3"
    win: int = 3
    account: str = ""  # how someone else's table was read, in words
    notes: list[str] = field(default_factory=list)  # other readings, or how an agent was asked
    # What the text calls `x` and `o`. They are not X and O if the file has other marks.
    side_names: list[str] = field(default_factory=lambda: ["X", "O"])
    next_step: str | None = None  # what to do about an agent that can be beaten
    unasked: int = 0  # positions of either side that there was no time to ask about
    failures: dict[str, str] = field(default_factory=dict)  # by side, why its code has no answer
    rule: str | None = None  # what was required of it, in words
    passed: bool | None = None  # None if nothing was required

    @property
    def likeliest_bug(self) -> str | None:
        """The code of the first finding, unless that is only advice."""
        return next((each.code for each in self.findings if each.code not in NO_BUGS), None)


@dataclass(frozen=True)
class Rule:
    """Such as to be unbeatable as X. What is absent, fails or was not asked never passes."""

    require: str
    sides: str  # their letters

    @classmethod
    def of(cls, require: str | None, side: str | None) -> "Rule | None":
        if require is None:
            if side is not None:
                raise InputError(f"{named('side')} goes with {named('require')}")
            return None
        side = "both" if side is None else one_of("side", side, SIDE_CHOICES)
        return cls(one_of("require", require, REQUIREMENTS), "xo" if side == "both" else side)

    def __str__(self) -> str:
        return f"{self.require} as {listed(self.sides.upper())}"

    def is_met_by(self, report: Results) -> bool:
        return all(self._holds_for(getattr(report, letter)) for letter in self.sides)

    def _holds_for(self, side: SideReport | None) -> bool:
        if side is None:
            return False
        if self.require == "unbeatable":
            return side.unbeatable
        return not (side.wrong or side.missing or side.unasked)
