"""A learning curve: measurements taken along a run."""

from dataclasses import dataclass, field

Point = dict[str, float]  # column name -> number; the first column is the horizontal axis


@dataclass(frozen=True)
class Panel:
    title: str
    lines: dict[str, str]  # column name -> label
    shares: bool = True  # whether to draw them as percentages


@dataclass(frozen=True)
class Curve:
    title: str
    axis: str
    logarithmic: bool
    panels: list[Panel]
    points: list[Point] = field(default_factory=list)
