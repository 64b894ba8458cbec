"""Saved networks: the weights, and all that `--resume` needs. Loading never runs their code."""

import io
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch

from qttt import __version__
from qttt.errors import FileError, QtttError
from qttt.formats.info import board_from
from qttt.formats.reader.kinds import readable
from qttt.formats.safe import replacing
from qttt.neural.network import RECIPES, Network
from qttt.neural.recipe import Recipe
from qttt.neural.training import Run

FORMAT_VERSION = 1
MAX_MEBIBYTES = 512  # the largest real file, conv on 15x15, is about a tenth of this


def save_checkpoint(recipe: Recipe, run: Run, path: Path) -> None:
    replay = recipe.replay
    saved = {
        "format_version": FORMAT_VERSION,
        "qttt_version": __version__,
        "board": recipe.board.size,
        "win": recipe.board.win,
        "recipe": recipe.name,
        "weights": recipe.model.state_dict(),
        "run": asdict(run),
        "optimiser": recipe.optimiser.state_dict(),
        "random": recipe.rng.bit_generator.state,
        "replay_added": replay.added,
        "replay": {
            name: torch.tensor(rows[: len(replay)]) for name, rows in replay.columns.items()
        },
    }
    packed = io.BytesIO()  # so that a full disk is met by one plain write
    torch.save(saved, packed)
    with replacing([path]) as (draft,):
        draft.write_bytes(packed.getbuffer())


def load_network(path: Path) -> Network:
    with _explained(path):
        return Network(_recipe(_read(path), path, torch.device("cpu")))


def load_checkpoint(path: Path, device: torch.device) -> tuple[Recipe, Run]:
    with _explained(path):
        saved = _read(path)
        recipe = _recipe(saved, path, device)
        recipe.optimiser.load_state_dict(saved["optimiser"])
        recipe.rng.bit_generator.state = saved["random"]
        columns = {name: rows.numpy() for name, rows in saved["replay"].items()}
        recipe.replay.restore(saved["replay_added"], columns)
        return recipe, Run(**saved["run"])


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


def _recipe(saved: Any, path: Path, device: torch.device) -> Recipe:
    board = board_from(saved, path, FORMAT_VERSION)
    board.require_playable_size()
    recipe = RECIPES[saved["recipe"]](board, device, seed=0)
    recipe.model.load_state_dict(saved["weights"])
    if not all(weights.isfinite().all() for weights in saved["weights"].values()):
        raise FileError(f"{path} is damaged: some weights are not finite")
    return recipe


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except QtttError:
        raise
    except Exception as error:  # zip, pickle and torch have many ways to reject a file
        raise FileError(f"{path} is damaged, or is not a network saved by `qttt train`") from error
