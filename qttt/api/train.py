"""`train`. torch is imported only once the options are checked, as it takes seconds."""

import os
from collections.abc import Iterator, Sized
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING

import numpy as np

from qttt.checks import (
    Paths,
    StrPath,
    named,
    number,
    one_of,
    path_list,
    path_of,
    seed_of,
    switch,
    text,
    whole,
)
from qttt.curves import check_chart_name, network_curve, network_point, write_curve
from qttt.errors import InputError, WriteError, counted, warn
from qttt.files.locks import Busy, interrupts_held, locked
from qttt.files.outputs import Outputs, require_usable_places
from qttt.files.safe import explained, is_stdout, replacing
from qttt.files.tables import agreed_board
from qttt.game.board import Board
from qttt.progress import report
from qttt.table.qtable import Player

if TYPE_CHECKING:
    from qttt.neural.training import Training

NETS = {"q": "the negamax rule", "mlp": "the simple network", "conv": "the value network"}
CHECKPOINT_SECONDS = 30
MAX_GAMES = 10**12
MAX_MINUTES = 1_000_000


class Stopped(KeyboardInterrupt):
    """Ctrl-C, once the network is saved. The message says how far the run had come."""


def train(
    out: StrPath,
    *,
    games: int | None = None,
    minutes: float | None = None,
    net: str | None = None,
    board: str | None = None,
    win: int | None = None,
    seed: int | None = None,
    resume: bool = False,
    curve: Paths = None,
    device: str | None = None,
    force: bool = False,
) -> Player:
    """Train a network by self-play, save it in `out`, and return it. Ctrl-C saves it too."""
    out = path_of("out", out)
    curves = path_list("curve", curve)
    games = None if games is None else whole("games", games, 1, MAX_GAMES)
    minutes = None if minutes is None else number("minutes", minutes, 0.001, MAX_MINUTES)
    net = None if net is None else one_of("net", net, NETS)
    device = None if device is None else text("device", device, example="cpu")
    if switch("resume", resume) and seed is not None:
        raise InputError(
            f"{named('seed')} does not apply to {named('resume', True)}, which carries on a run"
        )
    seed = seed_of(seed)
    if not resume:
        Board.parse(board, win).require_trainable_size()
    for path in curves:
        check_chart_name(path, "curve")
    require_usable_places([out, *curves])
    curve_files = Outputs.checked(curves, force)  # the network has a stricter rule of its own
    with _sole_writer(out, resume):
        from qttt.neural.network import LEARNERS, load_training
        from qttt.neural.training import Training, choose_device

        if resume:
            training = load_training(out, choose_device(device))
            agreed_board(training.board, out, board, win)
            _carry_on(training, out, net, games, minutes)
        else:
            learner = LEARNERS[net or "q"](Board.parse(board, win), choose_device(device), seed)
            training = Training.start(learner, games, minutes)
        return _train(training, out, curve_files)


@contextmanager
def _sole_writer(out: Path, resume: bool) -> Iterator[None]:
    """Lock the network's file. It costs hours, so only the run that it holds may replace it."""
    if is_stdout(out):
        raise InputError(f"a network is not text, so {named('out')} must name a file")
    if resume and not out.is_file():
        raise InputError(f"there is no network at {out} to resume")
    with explained(out):
        out.parent.mkdir(parents=True, exist_ok=True)
    try:
        with locked(out, patience=0):
            if not resume and os.path.lexists(out):
                raise InputError(
                    f"{out} exists; add {named('resume', True)} to train it further, "
                    f"or choose another {named('out')}"
                )
            yield
    except Busy as lock:
        raise InputError(
            f"another run is training into {out}; choose another {named('out')}, "
            f"or if none is running, delete {lock}"
        ) from None


def _carry_on(
    training: "Training", out: Path, net: str | None, games: int | None, minutes: float | None
) -> None:
    """Prepare a saved run to go on, for as long as was asked."""
    saved = training.learner.name
    if net not in (None, saved):
        raise InputError(f"{out} was trained with {named('net', saved)}, not {net}")
    if games or minutes:
        training.run.extend(games, minutes)
    elif training.run.progress == 1:
        raise InputError(
            f"the run in {out} is complete; add {named('games')} or {named('minutes')} to go on"
        )


def _train(training: "Training", out: Path, curves: Outputs) -> Player:
    """Train and save the network, write its curves, and return it."""
    from qttt.neural.network import network_of

    # The first Ctrl-C lets the round finish, so that what is saved is whole.
    with interrupts_held(patience=1) as interrupts:
        _play_rounds(training, out, interrupts, is_measured=bool(curves.files))
        _save_at_last(training, out)

    run = training.run
    network = network_of(training.player(training.best))
    if run.curve:
        with curves.writing() as drafts:
            for path in curves.files:
                write_curve(network_curve(network, run.curve), path, drafts)
    played = counted(run.games, "game")
    if run.progress < 1:
        raise Stopped(f"Interrupted after {played}, and saved.")
    network.training = f"{played} in {run.seconds:,.1f} s ({training.learner.device})"
    return network


def _play_rounds(training: "Training", out: Path, interrupts: Sized, is_measured: bool) -> None:
    """Train until the run is complete or interrupted, and save it now and then."""
    from qttt.neural.network import network_of

    run = training.run
    winners = np.zeros(3, dtype=int)  # the games of this tenth, by who won them
    tenth = run.tenth
    saved_at = -np.inf
    for games in training.rounds():
        where = training.learner.board.size
        report(f"Training on {where}, {counted(run.games, 'game')}", run.progress)
        winners += np.bincount(games.winner, minlength=3)
        if is_measured and run.tenth > tenth:
            latest = network_of(training.player())
            run.curve.append(network_point(latest, run.games, winners.tolist()))
            winners[:] = 0
            tenth = run.tenth
        if interrupts or run.progress == 1:
            return
        if monotonic() - saved_at > CHECKPOINT_SECONDS:
            try:
                _save(training, out)
            except WriteError as error:
                warn(f"{error}; training goes on, and will try again")
            saved_at = monotonic()


def _save(training: "Training", path: Path) -> None:
    from qttt.neural.network import checkpoint_bytes

    with replacing(path) as draft:
        draft.write_bytes(checkpoint_bytes(training))


def _save_at_last(training: "Training", out: Path) -> None:
    """Save the run. If its file is refused, as when another program holds it, save beside it."""
    try:
        _save(training, out)
    except WriteError as error:
        names = (out.with_stem(f"{out.stem}-{number}") for number in count(2))
        spare = next(name for name in names if not os.path.lexists(name))
        _save(training, spare)
        raise WriteError(f"{error}; the network is saved as {spare} instead") from error
