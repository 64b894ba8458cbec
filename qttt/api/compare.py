"""`compare`: each variant, for each N and seed, as a run of its own."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import astuple
from itertools import chain, product
from math import prod
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from qttt.checks import Paths, named, once_each, one_of, path_list, text, whole, worded
from qttt.curves import COLUMNS, MEASURES, Comparison, check_chart_name, write_comparison
from qttt.errors import InputError, quoted
from qttt.files.outputs import Outputs
from qttt.game.board import SIDES, Board
from qttt.game.graph import build_graph
from qttt.judge.audit import Audit
from qttt.judge.chances import against_random
from qttt.learn.episodes import Memory
from qttt.learn.method import OPTIONS, Method, Settings
from qttt.methods import METHODS, chosen
from qttt.progress import listening, track

if TYPE_CHECKING:
    import pandas as pd

# The tuned rule, and then with each of its three tunings switched off.
VARIANTS = ("tuned", "tuned:alpha=0.9,gamma=0.9", "tuned:reward=1", "tuned:no-negate")
LADDER = (100, 200, 500, 1_000, 2_000, 5_000, 10_000, 20_000, 50_000, 100_000)
SEEDS, MAX_SEEDS, MAX_RUNS = 5, 1_000, 100_000
MAX_SWEEP = 100  # variants: no table or chart of more can be read
SETTINGS = [name for name in OPTIONS if name not in ("episodes", "seed")]
_SWITCH = {"true": True, "yes": True, "on": True, "1": True}
_SWITCH |= {"false": False, "no": False, "off": False, "0": False}


def compare(
    *variants: str,
    seeds: int | None = None,
    episodes: int | Iterable[int] | None = None,
    measure: str = "wrong",
    out: Paths = None,
    force: bool = False,
) -> "pd.DataFrame":
    """Run variants such as "tuned:alpha=0.1/0.5". Gives a row of results for each run."""
    import pandas as pd

    comparison = run_variants(variants, seeds, episodes, measure, path_list("out", out), force)
    return pd.DataFrame(comparison.rows(), columns=list(COLUMNS))


def run_variants(
    variants: Sequence[str],
    seeds: int | None,
    episodes: Any,
    measure: str,
    outs: list[Path],
    force: bool,
) -> Comparison:
    board, measure = Board(), one_of("measure", measure, MEASURES)
    sweeps = (_swept(text("variant", name, VARIANTS[1])) for name in variants or VARIANTS)
    names = list(dict.fromkeys(chain.from_iterable(sweeps)))
    count = SEEDS if seeds is None else whole("seeds", seeds, 1, MAX_SEEDS)
    ladder = _ladder(episodes)
    if len(names) * len(ladder) * count > MAX_RUNS:
        raise InputError(f"that is more than {MAX_RUNS:,} runs, the limit; lower {named('seeds')}")
    methods = [_variant(name, board, ladder[-1]) for name in names]
    for out in outs:
        check_chart_name(out, "out")
    outputs = Outputs.checked(outs, force)

    graphs = {symmetry: build_graph(board, symmetry=symmetry) for symmetry in (True, False)}
    runs, results = list(product(methods, ladder, range(count))), []
    for (method, settings), n, seed in track(runs, "Comparing"):
        memory = Memory.blank(graphs[settings.get("symmetry", True)])
        with listening(None):
            list(method.train(memory, {**settings, "episodes": n, "seed": seed}))
            results.append(_results(memory))
    shape = (len(names), len(ladder), count, -1)
    comparison = Comparison(names, ladder, np.reshape(results, shape), measure)
    with outputs.writing() as drafts:
        for out in outs:
            write_comparison(comparison, out, drafts)
    return comparison


def _ladder(episodes: Any) -> list[int]:
    are_many = isinstance(episodes, Iterable) and not isinstance(episodes, str)
    asked = [n for n in (episodes if are_many else [episodes]) if n is not None]
    return sorted({OPTIONS["episodes"].check("episodes", n) for n in asked} or LADDER)


def _results(memory: Memory) -> list[float]:
    """The wrong positions, and each side's rates with ties broken evenly."""
    audit = Audit.of_values(memory.graph, memory.q)
    rates = (against_random(memory.graph, side, audit.possible(side)) for side in SIDES.values())
    return [audit.count_wrong(), *chain.from_iterable(map(astuple, rates))]


def _swept(name: str) -> list[str]:
    """The variants of text such as tuned:alpha=0.1/0.5,gamma=0.5,0.9: here, four."""
    method, _, listing = name.partition(":")
    settings: list[list[str]] = []  # the choices of each
    key = ""
    for part in filter(None, map(str.strip, listing.split(","))):
        if "=" in part or not key or part.lower().removeprefix("no-") in SETTINGS:
            key = part[: part.find("=") + 1]
            settings.append([])
        elif re.match(r"0\d", part):
            cause = "a comma parts two values, so write a number as 1000 or 0.05"
            raise InputError(f"in the variant {quoted(name)}, {cause}")
        settings[-1] += [key + value.strip() for value in part.removeprefix(key).split("/")]
    if (size := prod(map(len, settings))) > MAX_SWEEP:
        raise InputError(f"{quoted(name)} is {size:,} variants, and the limit is {MAX_SWEEP}")
    return [f"{method}:{','.join(each)}" for each in product(*settings)] if size > 1 else [name]


def _variant(name: str, board: Board, most_episodes: int) -> tuple[Method, Settings]:
    """From text such as tuned:reward=0,no-negate."""
    method, _, listing = name.partition(":")
    try:
        with worded(lambda key, value: key if value is None else f"{key}={value}"):
            given = once_each("a variant", map(_setting, filter(None, listing.split(","))))
            learners = [each.name for each in METHODS.values() if each.learns]
            method = one_of("the method", method.strip(), learners)
            return chosen(method, board, {**given, "episodes": most_episodes})
    except InputError as error:
        raise InputError(f"in the variant {quoted(name)}, {error}") from error


def _setting(part: str) -> tuple[str, object]:
    key, equals, value = (word.strip().lower() for word in part.partition("="))
    if not equals and key.startswith("no-"):
        key, value = key.removeprefix("no-"), "no"
    kind = OPTIONS[one_of("a setting", key, SETTINGS)].type
    try:
        return key, _SWITCH[value] if kind is bool else kind(value)
    except (KeyError, ValueError):
        return key, value  # for the setting's own check to refuse
