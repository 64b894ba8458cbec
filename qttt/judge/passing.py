"""A pass rule, such as that an agent must be unbeatable as X.

A side that is absent, or that fails, does not pass. Nor does anything that was not asked.
"""

from dataclasses import dataclass

from qttt.checks import named, one_of
from qttt.errors import InputError
from qttt.judge.results import Results, SideReport
from qttt.words import listed

REQUIREMENTS = ("perfect", "unbeatable")
SIDE_CHOICES = ("x", "o", "both")


@dataclass(frozen=True)
class Rule:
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
