"""A learner's network as a player and as a file, which holds all that resuming needs too.

A line network leaves torch behind, and plays in `five/`.
"""

import io
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import torch

from qttt.arrays import Floats, Ints
from qttt.errors import FileError, QtttError, readable
from qttt.files.info import board_from, header_of
from qttt.five.network import LineNetwork, Network
from qttt.game.board import Board
from qttt.game.rewards import DISCOUNT
from qttt.neural.afterstate import Conv, Mlp
from qttt.neural.learner import Learner
from qttt.neural.line_net import LineNet
from qttt.neural.q import Q
from qttt.neural.training import Run, Training
from qttt.version import __version__

LEARNERS: dict[str, type[Learner]] = {learner.name: learner for learner in (Q, Mlp, Conv)}
FORMAT_VERSION = 1
MAX_MEBIBYTES = 512  # the largest real file, conv on 15x15, is about a tenth of this


class TorchNetwork(Network):
    def __init__(self, learner: Learner) -> None:
        super().__init__(learner.board, learner.name)
        self.learner = learner
        self.is_symmetric = learner.symmetric
        self.discount = learner.discount

    def quick_score(self, marks: Ints) -> Floats:
        return self.learner.score(marks)


def network_of(learner: Learner) -> Network:
    if not isinstance(learner.model, LineNet):
        return TorchNetwork(learner)
    layers = learner.model.state_dict().items()
    weights = {name: each.cpu().numpy().copy() for name, each in layers}
    return LineNetwork(weights, learner.board, learner.discount)


def learner_of(network: Network) -> Learner:
    """Return a learner on the CPU with the network's weights."""
    cpu = torch.device("cpu")
    if isinstance(network, TorchNetwork):
        return network.learner.copy(network.board, cpu)
    assert isinstance(network, LineNetwork)  # the only other kind that `train` makes
    # A learner gets this kind of model only on a board that is not tiny.
    side = max(network.board.win, 4)
    learner = Q(Board(side, side, network.board.win), cpu, seed=0)
    weights = {name: torch.tensor(each) for name, each in network.line_weights().items()}
    learner.model.load_state_dict(weights)
    learner.move_to(network.board)
    return learner


def checkpoint_bytes(training: Training) -> bytes:
    """The content of a network's file."""
    learner = training.learner
    replay = learner.replay
    saved = {
        **header_of(training.board, FORMAT_VERSION),
        "qttt_version": __version__,
        "recipe": learner.name,
        "weights": training.best or learner.model.state_dict(),  # the ones that play
        "discount": learner.discount,
        "draw_rate": learner.draw_rate,
        "run": asdict(training.run),
        "optimiser": learner.optimiser.state_dict(),
        "random": learner.rng.bit_generator.state,
        "replay_added": replay.added,
        "replay": {
            name: torch.tensor(rows[: len(replay)]) for name, rows in replay.columns.items()
        },
    }
    if learner.fits_any_size:
        saved["stage"] = [learner.board.rows, learner.board.cols]
        saved["momentum"] = learner.momentum
        saved["latest"] = learner.model.state_dict() if training.best else None
    packed = io.BytesIO()
    torch.save(saved, packed)
    return packed.getvalue()


def load_learner(path: Path) -> Learner:
    """The saved network, to play with."""
    with _explained(path):
        return _learner(_read(path), path, torch.device("cpu"))


def load_training(path: Path, device: torch.device) -> Training:
    """The saved run, to go on with."""
    with _explained(path):
        saved = _read(path)
        learner = _learner(saved, path, device)
        if "run" not in saved:
            raise FileError(f"{path} holds weights alone, without what resuming needs")
        learner.draw_rate = float(saved.get("draw_rate", 0))
        board = learner.board
        training = Training(board, learner, Run(**saved["run"]))
        if saved.get("latest"):
            training.best = saved["weights"]
            learner.model.load_state_dict(saved["latest"])
        if learner.fits_any_size and "stage" not in saved:  # as version 1.0.0 wrote it
            training.best = saved["weights"]
        if "stage" in saved:
            learner.momentum.copy_(saved["momentum"])
            rows, cols = saved["stage"]
            learner.move_to(replace(board, rows=min(rows, board.rows), cols=min(cols, board.cols)))
        learner.optimiser.load_state_dict(saved["optimiser"])
        for weight, state in learner.optimiser.state.items():
            for name in ("exp_avg", "exp_avg_sq"):  # the fused step needs the weight's own layout
                state[name] = torch.empty_like(weight).copy_(state[name])
        learner.rng.bit_generator.state = saved["random"]
        columns = {name: rows.numpy() for name, rows in saved["replay"].items()}
        learner.replay.restore(saved["replay_added"], columns)
        return training


def _read(path: Path) -> Any:
    with readable(path), path.open("rb") as file:
        with zipfile.ZipFile(file) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_MEBIBYTES << 20:
                raise FileError(
                    f"{path} is larger than {MAX_MEBIBYTES} MiB, the limit for a network"
                )
            if archive.testzip():  # torch itself does not look at the checksums
                raise FileError(f"{path} is damaged: a checksum does not match")
        file.seek(0)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return torch.load(file, map_location="cpu", weights_only=True)


def _learner(saved: Any, path: Path, device: torch.device) -> Learner:
    board = board_from(saved, path, FORMAT_VERSION)
    board.require_trainable_size()
    learner = LEARNERS[saved["recipe"]](board, device, seed=0)
    learner.model.load_state_dict(saved["weights"])
    learner.discount = float(saved.get("discount", DISCOUNT))  # files that lack it all had this one
    if not 0 < learner.discount <= 1:
        raise FileError(f"{path} is damaged: its discount is not from 0 to 1")
    if not all(weights.isfinite().all() for weights in saved["weights"].values()):
        raise FileError(f"{path} is damaged: some weights are not finite")
    return learner


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except QtttError:
        raise
    except Exception as error:  # zip, pickle and torch have many ways to reject a file
        raise FileError(f"{path} is damaged, or is not a network saved by `qttt train`") from error
