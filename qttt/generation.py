"""One run of `generate`: its settings, and the method that turns them into a table."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from qttt.errors import InputError, require_range
from qttt.game.board import Board
from qttt.game.graph import build_graph
from qttt.judge.curve import Curve, TableCurve
from qttt.judge.solver import best_against_random, fixed_point
from qttt.learn import classic, tuned
from qttt.learn.episodes import MAX_EPISODES, Memory, default_episodes
from qttt.table import QTable, table_from_graph

MAX_SEED = 2**63 - 1
# The settings that each method takes.
METHODS = {
    "tuned": ("episodes", "seed", "symmetry", "epsilon"),
    "classic": ("episodes", "seed", "symmetry", "alpha", "gamma"),
    "exact": (),
}


@dataclass(frozen=True)
class Settings:
    """None means not given. A setting given to a method that does not take it is refused."""

    board: Board
    method: str = "tuned"
    episodes: int | None = None  # for each side, with the classic method
    seed: int | None = None
    symmetry: bool = True  # whether rotations and reflections share what they learn
    epsilon: float | None = None  # the share of random moves
    alpha: float | None = None  # the learning rate
    gamma: float | None = None  # the discount
    curve: bool = False  # whether to measure the table as it learns

    def __post_init__(self) -> None:
        self.board.require_table_size()
        if self.method not in METHODS:
            raise InputError(f"the method must be one of {', '.join(METHODS)}")
        for name in self._given():
            if name not in METHODS[self.method]:
                flag = "no-symmetry" if name == "symmetry" else name
                raise InputError(f"--{flag} does not apply to --method {self.method}")
        if self.curve and self.method == "exact":
            raise InputError("--curve does not apply to --method exact, which does not learn")
        if self.alpha == 0:
            raise InputError("--alpha must be above 0, or nothing is learned")

    def in_force(self) -> dict[str, Any]:
        """The settings of the method, with defaults filled in."""
        defaults = {
            "episodes": default_episodes(self.board),
            "seed": 0,
            "symmetry": True,
            "epsilon": 1.0,
            "alpha": classic.ALPHA,
            "gamma": classic.GAMMA,
        }
        return {name: defaults[name] for name in METHODS[self.method]} | self._given()

    def _given(self) -> dict[str, Any]:
        given: dict[str, Any] = {} if self.symmetry else {"symmetry": False}
        for name, low, high in (("episodes", 1, MAX_EPISODES), ("seed", 0, MAX_SEED)):
            if (value := getattr(self, name)) is not None:
                require_range(f"--{name}", value, low, high)
                if value != int(value):
                    raise InputError(f"--{name} must be a whole number")
                given[name] = int(value)
        for name in ("epsilon", "alpha", "gamma"):
            if (value := getattr(self, name)) is not None:
                require_range(f"--{name}", value, 0, 1)
                given[name] = float(value)
        return given


def make_table(settings: Settings) -> tuple[QTable, int, Curve | None]:
    """The table, how many of its moves were never tried, and its curve if one was asked for."""
    chosen = settings.in_force()
    info = {"method": settings.method, **chosen}
    graph = build_graph(settings.board, symmetry=chosen.get("symmetry", True))
    if settings.method == "exact":
        return table_from_graph(graph, fixed_point(graph), info), 0, None

    memory, episodes = Memory.blank(graph), chosen["episodes"]
    rng = np.random.default_rng(chosen["seed"])
    if settings.method == "tuned":
        run = tuned.train(memory, episodes, chosen["epsilon"], rng)
    else:
        run = classic.train(memory, episodes, chosen["alpha"], chosen["gamma"], rng)
    recorder = None
    if settings.curve:
        if settings.method == "tuned":
            target = fixed_point(graph)
        else:
            target = best_against_random(graph, classic.WIN, classic.LOSS, chosen["gamma"])
        recorder = TableCurve(memory, target, settings.method, episodes)
    for played in run:
        if recorder:
            recorder.record(played)
    table = table_from_graph(graph, memory.q, info)
    return table, memory.untried(), recorder.curve if recorder else None
