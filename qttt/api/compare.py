"""`compare`: each variant, for each N and seed, as a run of its own."""

from collections.abc import Iterable, Sequence
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from qttt.checks import Paths, named, once_each, one_of, path_list, text, whole, worded
from qttt.curves import COLUMNS, Comparison, check_chart_name, write_comparison
from qttt.errors import InputError, quoted
from qttt.files.outputs import check_outputs
from qttt.files.safe import drafting
from qttt.game.board import Board
from qttt.game.graph import build_graph
from qttt.judge.audit import Audit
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
SETTINGS = [name for name in OPTIONS if name not in ("episodes", "seed")]
_SWITCH = {"true": True, "yes": True, "on": True, "1": True}
_SWITCH |= {"false": False, "no": False, "off": False, "0": False}


def compare(
    *variants: str,
    seeds: int | None = None,
    episodes: int | Iterable[int] | None = None,
    out: Paths = None,
    force: bool = False,
) -> "pd.DataFrame":
    """Run variants such as "tuned:reward=0". Gives a row of variant, episodes, seed and wrong."""
    import pandas as pd

    comparison = run_variants(variants, seeds, episodes, path_list("out", out), force)
    return pd.DataFrame(comparison.rows(), columns=list(COLUMNS))


def run_variants(
    variants: Sequence[str], seeds: int | None, episodes: Any, outs: list[Path], force: bool
) -> Comparison:
    board = Board()
    names = list(dict.fromkeys(text("variant", name, VARIANTS[1]) for name in variants or VARIANTS))
    count = SEEDS if seeds is None else whole("seeds", seeds, 1, MAX_SEEDS)
    asked = (
        episodes if isinstance(episodes, Iterable) and not isinstance(episodes, str) else [episodes]
    )
    ladder = sorted(
        {OPTIONS["episodes"].check("episodes", n) for n in asked if n is not None} or LADDER
    )
    if len(names) * len(ladder) * count > MAX_RUNS:
        raise InputError(f"that is more than {MAX_RUNS:,} runs, the limit; lower {named('seeds')}")
    methods = [_variant(name, board, ladder[-1]) for name in names]
    for out in outs:
        check_chart_name(out, "out")
    check_outputs([(out, "compare") for out in outs], force)

    graphs = {symmetry: build_graph(board, symmetry=symmetry) for symmetry in (True, False)}
    wrong = []
    for (method, settings), n, seed in track(
        list(product(methods, ladder, range(count))), "Comparing"
    ):
        memory = Memory.blank(graphs[settings.get("symmetry", True)])
        with listening(None):
            list(method.train(memory, {**settings, "episodes": n, "seed": seed}))
            wrong.append(Audit.of_values(memory.graph, memory.q).count_wrong())
    comparison = Comparison(names, ladder, np.reshape(wrong, (len(names), len(ladder), count)))
    with drafting() as drafts:
        for out in outs:
            write_comparison(comparison, out, drafts)
    return comparison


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
