"""What `train` does. torch is imported only once the options are checked, as it takes seconds."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING

import numpy as np

from qttt.checks import named, number, one_of, seed_of, switch, text, whole
from qttt.curves.chart import check_chart_name, write_curve
from qttt.curves.of_network import network_curve, network_point
from qttt.errors import InputError, WriteError, warn
from qttt.files.locks import Busy, interrupts_held, locked
from qttt.files.outputs import check_outputs
from qttt.files.safe import drafting, explained, is_stdout, replacing
from qttt.files.tables import agreed_board
from qttt.game.board import Board
from qttt.progress import report
from qttt.table.qtable import BasePlayer
from qttt.words import counted

if TYPE_CHECKING:
    from qttt.neural.training import Training

NETS = {"q": "the negamax rule", "mlp": "the simple network", "conv": "the value network"}
CHECKPOINT_SECONDS = 30
MAX_GAMES = 10**12
MAX_MINUTES = 1_000_000


@dataclass(frozen=True)
class Request:
    """The options of `qttt train`. None means not given."""

    out: Path
    games: int | None = None
    minutes: float | None = None
    net: str | None = None
    board: str | None = None
    win: int | None = None
    seed: int | None = None
    resume: bool = False
    curves: Sequence[Path] = ()
    force: bool = False  # for the curves alone
    device: str | None = None


@dataclass(frozen=True)
class Trained:
    network: BasePlayer
    games: int
    seconds: float
    device: str
    finished: bool  # or interrupted, and saved


def train(request: Request) -> Trained:
    request = _checked(request)
    try:
        with locked(request.out, patience=0):
            _require_free(request)  # again, as another run may have ended just now
            return _train(_prepared(request), request)
    except Busy as lock:
        raise InputError(
            f"another run is training into {request.out}; choose another {named('out')}, "
            f"or if none is running, delete {lock}"
        ) from None


def _train(training: "Training", request: Request) -> Trained:
    from qttt.neural.network import network_of

    run, out = training.run, request.out
    winners = np.zeros(3, dtype=int)  # the games of this tenth, by who won them
    tenth, saved_at = run.tenth, -np.inf
    # The first Ctrl-C lets the round finish, so that what is saved is whole.
    with interrupts_held(patience=1) as stop:
        for games in training.rounds():
            where = training.learner.board.size
            report(f"Training on {where}, {counted(run.games, 'game')}", run.progress)
            winners += np.bincount(games.winner, minlength=3)
            if request.curves and run.tenth > tenth:
                latest = network_of(training.player())
                run.curve.append(network_point(latest, run.games, winners.tolist()))
                winners[:], tenth = 0, run.tenth
            if stop or run.progress == 1:
                break
            if monotonic() - saved_at > CHECKPOINT_SECONDS:
                try:
                    _save(training, out)
                except WriteError as error:
                    warn(f"{error}; training goes on, and will try again")
                saved_at = monotonic()
        _save_at_last(training, out)
    network = network_of(training.player(training.best))
    with drafting() as drafts:
        for curve in request.curves if run.curve else ():
            write_curve(network_curve(network, run.curve), curve, drafts)
    return Trained(network, run.games, run.seconds, str(training.learner.device), run.progress == 1)


def _checked(request: Request) -> Request:
    out, net, resume = request.out, request.net, named("resume", True)
    games = None if request.games is None else whole("games", request.games, 1, MAX_GAMES)
    minutes = request.minutes
    minutes = None if minutes is None else number("minutes", minutes, 0.001, MAX_MINUTES)
    net = None if net is None else one_of("net", net, NETS)
    device = None if request.device is None else text("device", request.device, example="cpu")
    seed = seed_of(request.seed)
    if is_stdout(out):
        raise InputError(f"a network is not text, so {named('out')} must name a file")
    if switch("resume", request.resume):
        if not os.path.isfile(out):  # noqa: PTH113 - this one never raises
            raise InputError(f"there is no network at {out} to resume")
        if request.seed is not None:
            raise InputError(f"{named('seed')} does not apply to {resume}, which carries on a run")
    else:
        Board.parse(request.board, request.win).require_trainable_size()
        _require_free(request)
    for curve in request.curves:
        check_chart_name(curve, "curve")
    check_outputs(
        [(out, "network"), *((curve, "curve") for curve in request.curves)], request.force
    )
    with explained(out):
        out.parent.mkdir(parents=True, exist_ok=True)  # for the lock
    return replace(request, games=games, minutes=minutes, net=net, device=device, seed=seed)


def _require_free(request: Request) -> None:
    if not request.resume and os.path.lexists(request.out):
        raise InputError(
            f"{request.out} exists; add {named('resume', True)} to train it further, "
            f"or choose another {named('out')}"
        )


def _prepared(request: Request) -> "Training":
    from qttt.neural.devices import choose_device
    from qttt.neural.network import LEARNERS
    from qttt.neural.saving import load_training
    from qttt.neural.training import Training

    out, net, games, minutes = request.out, request.net, request.games, request.minutes
    device = choose_device(request.device)
    if request.resume:
        training = load_training(out, device)
        agreed_board(training.board, out, request.board, request.win)
        if net not in (None, saved := training.learner.name):
            raise InputError(f"{out} was trained with {named('net', saved)}, not {net}")
        if games or minutes:
            training.run.extend(games, minutes)
        elif training.run.progress == 1:
            more = f"{named('games')} or {named('minutes')}"
            raise InputError(f"the run in {out} is complete; add {more} to go on")
    else:
        board = Board.parse(request.board, request.win)
        learner = LEARNERS[net or "q"](board, device, seed_of(request.seed))
        training = Training.start(learner, games, minutes)
    return training


def _save(training: "Training", path: Path) -> None:
    from qttt.neural.saving import checkpoint_bytes

    with replacing(path) as draft:
        draft.write_bytes(checkpoint_bytes(training))


def _save_at_last(training: "Training", out: Path) -> None:
    """If the file is still refused, as when another program holds it, the run is kept beside it."""
    try:
        _save(training, out)
    except WriteError as error:
        names = (out.with_stem(f"{out.stem}-{number}") for number in count(2))
        spare = next(name for name in names if not os.path.lexists(name))
        _save(training, spare)
        raise WriteError(f"{error}; the network is saved as {spare} instead") from error
