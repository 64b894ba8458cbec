"""`compare`: each variant, for each N and seed, as a run of its own."""

import os
import re
from collections.abc import Iterable, Sequence
from itertools import product
from math import prod
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from qttt.arrays import Floats
from qttt.checks import Paths, named, once_each, one_of, path_list, text, whole, worded
from qttt.comparison import MEASURES, MOST_LINES, Comparison, write_comparison
from qttt.curves import check_chart_name
from qttt.errors import InputError, quoted
from qttt.files.kinds import USE_DIFF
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
SEEDS = 5
MAX_SEEDS = 1_000
MAX_RUNS = 100_000
MAX_SWEEP = 100  # variants: no table or chart of more can be read
SETTINGS = [name for name in OPTIONS if name not in ("episodes", "seed")]
_ON = ("true", "yes", "on", "1")
_OFF = ("false", "no", "off", "0")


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
    return pd.DataFrame(comparison.rows(), columns=comparison.columns)


def run_variants(
    variants: Sequence[str],
    seeds: int | None,
    episodes: Any,
    measure: str,
    outs: list[Path],
    force: bool,
) -> Comparison:
    """Check the options, make every run, and write the files."""
    measure = one_of("measure", measure, MEASURES)
    names = []
    for variant in variants or VARIANTS:
        names += _swept(text("variant", variant, example=VARIANTS[1]))
    names = list(dict.fromkeys(names))
    seeds = SEEDS if seeds is None else whole("seeds", seeds, 1, MAX_SEEDS)
    ladder = _ladder(episodes)
    if len(names) * len(ladder) * seeds > MAX_RUNS:
        raise InputError(f"that is more than {MAX_RUNS:,} runs, the limit; lower {named('seeds')}")
    methods = [_variant(name, ladder[-1]) for name in names]
    for out in outs:
        check_chart_name(out, "out")
    outputs = Outputs.checked(outs, force)

    is_swept = len(names) > len(variants or VARIANTS)
    swept = _settings_that_vary(methods) if is_swept or _is_like_a_sweep(names) else {}
    comparison = Comparison(names, ladder, _run_all(methods, ladder, seeds), measure, swept)
    with outputs.writing() as drafts:
        for out in outs:
            write_comparison(comparison, out, drafts)
    return comparison


def _is_like_a_sweep(names: list[str]) -> bool:
    """Whether variants that were listed one by one differ only in values, or are too many."""
    without_values = {re.sub(r"=[^,]*", "", name) for name in names}
    return len(without_values) == 1 or len(names) > MOST_LINES


def _settings_that_vary(methods: list[tuple[Method, Settings]]) -> dict[str, list[Any]]:
    """For each setting that is not the same in all variants, its value in each of them."""
    variants = [{"method": method.name, **settings} for method, settings in methods]
    names = ["method", *sorted(SETTINGS)]
    columns = {name: [each.get(name) for each in variants] for name in names}
    return {name: values for name, values in columns.items() if len(set(values)) > 1}


def _ladder(episodes: Any) -> list[int]:
    """The lengths of run that were asked for, in order."""
    if isinstance(episodes, str) or not isinstance(episodes, Iterable):
        episodes = [episodes]
    asked = {OPTIONS["episodes"].check("episodes", each) for each in episodes if each is not None}
    return sorted(asked or LADDER)


def _run_all(methods: list[tuple[Method, Settings]], ladder: list[int], seeds: int) -> Floats:
    """(variants, ladder, seeds, RESULTS): the results of every run."""
    graphs = {symmetry: build_graph(Board(), symmetry=symmetry) for symmetry in (True, False)}
    runs = list(product(methods, ladder, range(seeds)))
    results = []
    for (method, settings), episodes, seed in track(runs, "Comparing"):
        memory = Memory.blank(graphs[settings.get("symmetry", True)])
        with listening(None):
            list(method.train(memory, {**settings, "episodes": episodes, "seed": seed}))
            results.append(_results(memory))
    return np.reshape(results, (len(methods), len(ladder), seeds, -1))


def _results(memory: Memory) -> list[float]:
    """The wrong positions, and each side's rates with ties broken evenly."""
    audit = Audit.of_values(memory.graph, memory.q)
    results: list[float] = [audit.count_wrong()]
    for side in SIDES.values():
        rates = against_random(memory.graph, side, audit.possible(side))
        results += [rates.win, rates.draw, rates.loss]
    return results


def _swept(name: str) -> list[str]:
    """The variants of text such as tuned:alpha=0.1/0.5,gamma=0.5,0.9: here, four."""
    method, _, listing = name.partition(":")
    settings: list[list[str]] = []  # the choices of each
    prefix = ""  # of the latest setting, such as alpha=
    for part in listing.split(","):
        part = part.strip()
        if not part:
            continue
        is_switch = part.lower().removeprefix("no-") in SETTINGS
        if "=" in part or is_switch or not prefix:
            prefix = part[: part.find("=") + 1]
            settings.append([])
        elif re.match(r"0\d", part):  # as in 1,000 or 0,05
            cause = "a comma parts two values, so write a number as 1000 or 0.05"
            raise InputError(f"in the variant {quoted(name)}, {cause}")
        values = part.removeprefix(prefix).split("/")
        settings[-1] += [prefix + value.strip() for value in values]

    size = prod(len(choices) for choices in settings)
    if size > MAX_SWEEP:
        raise InputError(f"{quoted(name)} is {size:,} variants, and the limit is {MAX_SWEEP}")
    if size == 1:
        return [name]
    return [f"{method}:{','.join(each)}" for each in product(*settings)]


def _variant(name: str, most_episodes: int) -> tuple[Method, Settings]:
    """The method and the settings of text such as tuned:reward=0,no-negate."""
    method, _, listing = name.partition(":")
    learners = [each.name for each in METHODS.values() if each.learns]
    if method.strip() not in learners and os.path.lexists(name):
        raise InputError(f"{quoted(name)} is a path, and not a learning method; {USE_DIFF}")
    try:
        with worded(_as_in_a_variant):
            given = once_each("a variant", [_setting(part) for part in listing.split(",") if part])
            method = one_of("the method", method.strip(), learners)
            return chosen(method, Board(), {**given, "episodes": most_episodes})
    except InputError as error:
        raise InputError(f"in the variant {quoted(name)}, {error}") from error


def _as_in_a_variant(key: str, value: object) -> str:
    return key if value is None else f"{key}={value}"


def _setting(part: str) -> tuple[str, object]:
    """The name and the value of one setting. A bad value stays text, for its check to refuse."""
    key, equals, value = (word.strip() for word in part.lower().partition("="))
    if not equals and key.startswith("no-"):
        key = key.removeprefix("no-")
        value = "no"
    kind = OPTIONS[one_of("a setting", key, SETTINGS)].type
    if kind is bool:
        if value in _ON + _OFF:
            return key, value in _ON
        return key, value
    try:
        return key, kind(value)
    except ValueError:
        return key, value
