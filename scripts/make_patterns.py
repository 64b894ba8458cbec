"""Make the table of `five-patterns`. It needs the `neural` and `jit` extras.

    python scripts/make_patterns.py FOLDER [SEED]

It first copies `five`, which gives FOLDER/table-0.npz. Then it learns from its own search, in
rounds of self-play. FOLDER/patterns.npz is the table to ship. Run it again with the same folder,
and it goes on from where it stopped.
"""

import os

os.environ["OMP_NUM_THREADS"] = "1"  # the work is shared among processes instead

import sys
from collections.abc import Callable
from concurrent.futures import Future, ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import torch
from pattern_games import examples_of_five, examples_of_self_play
from pattern_model import VALUE_WEIGHT, Model

from qttt.arrays import keep_freed_memory
from qttt.five.patterns import FEATURES, Table

FIVES_PARTS, FIVES_PART = 6, 100_000  # positions of the play of `five`
ROUNDS, PARTS, PART = 18, 4, 40_000  # of self-play: each round has so many parts, of this size
WINDOW = 800_000  # the latest positions that are learned from; those of `five` soon leave it
BATCH, HELD_OUT = 1_024, 4_096
# Steps and their highest learning rate: to copy `five`, for a round, and for the last round.
COPY, ROUND, LAST_ROUND = (4_000, 6e-3), (2_000, 3e-3), (6_000, 2e-3)
OWN_RATE = 0.3  # of that rate, for a row's own part, which few positions teach
# Self-play learns from its own visits, which makes its scores too sure. Scaled by 0.35 to 0.5 they
# spread the search more widely, and it wins more games.
SOFTENING = 0.45


def fit(model: Model, examples: np.ndarray, steps: int, rate: float, seed: tuple) -> str:
    """Take the steps, and describe the loss on positions that it did not learn from."""
    rng = np.random.default_rng(seed)
    examples, held_out = examples[:-HELD_OUT], examples[-HELD_OUT:]
    shared = [*model.maker.parameters(), *model.head.parameters()]
    groups = [
        {"params": shared, "weight_decay": 0.01},
        {"params": [model.own], "weight_decay": 0.3},
    ]
    optimiser = torch.optim.AdamW(groups, fused=True)
    rates = [rate, OWN_RATE * rate]
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, rates, steps, pct_start=0.05)
    for _ in range(steps):
        error, entropy = model.loss(examples[rng.integers(len(examples), size=BATCH)])
        optimiser.zero_grad()
        (VALUE_WEIGHT * error + entropy).backward()
        optimiser.step()
        schedule.step()
    with torch.no_grad():
        error, entropy = model.loss(held_out)
    return f"the values' squared error is {error:.4f}, and the moves' cross-entropy {entropy:.3f}"


def kept(path: Path, make: Callable[..., np.ndarray], *arguments: object) -> Path:
    """Make a file of examples, unless an earlier run has."""
    if not path.exists():
        np.save(draft := path.with_suffix(".draft.npy"), make(*arguments))
        draft.replace(path)
    return path


def learn(model: Model, folder: Path, number: int, parts: list[Future], seed: int) -> None:
    """Fit the model to the latest examples and save its table, unless an earlier run has."""
    checkpoint = folder / f"model-{number}.pt"
    if checkpoint.exists():
        model.load_state_dict(torch.load(checkpoint))
        return
    examples = np.concatenate([np.load(part.result()) for part in parts])[-WINDOW:]
    steps, rate = COPY if number == 0 else LAST_ROUND if number == ROUNDS else ROUND
    print(f"Round {number}: {fit(model, examples, steps, rate, (seed, number))}", flush=True)
    np.savez_compressed(folder / f"table-{number}.npz", **model.table())
    torch.save(model.state_dict(), checkpoint)


def softened(table: Table) -> Table:
    scales = np.array([SOFTENING] * FEATURES + [1], np.float32)  # the last output is the value
    return {**table, **{name: scales * table[name] for name in ("3.weight", "3.bias")}}


def main(folder: Path, seed: int = 0) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    keep_freed_memory()
    torch.manual_seed(seed)
    model = Model()
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:

        def start(number: int, count: int, *job: object) -> list[Future]:
            paths = enumerate(folder / f"round-{number}-{part}.npy" for part in range(count))
            return [pool.submit(kept, path, *job, (seed, number, part)) for part, path in paths]

        def start_round(number: int) -> list[Future]:
            return start(number, PARTS, examples_of_self_play, model.table(), PART)

        parts = start(0, FIVES_PARTS, examples_of_five, FIVES_PART)
        learn(model, folder, 0, parts, seed)
        playing = start_round(1)
        for number in range(1, ROUNDS + 1):
            # The next round is played while this one is learned, so that no core is idle.
            parts, playing = parts + playing, start_round(number + 1) if number < ROUNDS else []
            learn(model, folder, number, parts, seed)
    np.savez_compressed(folder / "patterns.npz", **softened(model.table()))


if __name__ == "__main__":
    main(Path(sys.argv[1]), *map(int, sys.argv[2:]))
