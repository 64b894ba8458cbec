"""`diff`: how two tables of one board differ."""

from collections.abc import Iterator
from pathlib import Path
from typing import Unpack

import numpy as np

from qttt.arrays import Floats
from qttt.checks import StrPath, path_or_none
from qttt.errors import InputError
from qttt.files.dialects import DEFAULT_DIALECT, DIALECTS
from qttt.files.fields import Column, lines, numbers, picked
from qttt.files.outputs import Outputs
from qttt.game.board import LETTERS
from qttt.game.keys import decode
from qttt.judge.changes import Changes, Version
from qttt.judge.diff import Diff, diff_of
from qttt.judge.solver import oracle
from qttt.progress import chunks
from qttt.sources.kinds import Opening, Source, files_read, name_of, options_for
from qttt.sources.open import open_sources

HEADER = b"State,Turn,Cell,Old,New\n"


def diff(
    old: Source,
    new: Source,
    *,
    out: StrPath | None = None,
    force: bool = False,
    **opening: Unpack[Opening],
) -> Diff:
    """Compare two tables of one board. `out` is a CSV for every value that changed."""
    sources = [old, new]
    path = path_or_none("out", out)
    outputs = Outputs.checked([path] if path else [], force, sources=files_read(sources))
    changes = Changes.between(*_versions(sources, opening))
    if path:
        _write_changes(changes, path, outputs)
    return diff_of(changes, [name_of(source) for source in sources])


def _versions(sources: list[Source], opening: Opening) -> list[Version]:
    """Read both sources, or refuse them if they are for two boards."""
    players = [open_sources([each], **options_for(each, sources, opening)) for each in sources]
    board, other_board = (player.board for player in players)
    if board != other_board:
        first, second = map(name_of, sources)
        raise InputError(f"{first} is for {board}, but {second} is for {other_board}")

    solved = oracle(board)
    versions = []
    while players:  # each is let go before the next is read, as a 4x4 table is large
        versions.append(Version.of(players.pop(0).tabulate(), solved))
    return versions


def _write_changes(changes: Changes, path: Path, outputs: Outputs) -> None:
    with outputs.writing() as drafts, drafts.of(path) as draft, draft.open("wb") as file:
        file.write(HEADER)
        for depth in range(len(changes.layers)):
            file.writelines(_lines_of_layer(changes, depth))


def _lines_of_layer(changes: Changes, depth: int) -> Iterator[bytes]:
    """Yield a line for each value that changed, or that only one of the tables has."""
    graph = changes.old.audit.graph
    layer = graph.layers[depth]
    changed = changes.layers[depth]
    old = changes.old.values[depth]
    new = changes.new.values[depth]
    is_in_one_table = (changed.only_old | changed.only_new)[:, None]
    has_one_value = np.isnan(old) != np.isnan(new)
    all_rows, all_moves = np.nonzero(changed.values | (is_in_one_table & has_one_value))

    cell_names = [str(cell + 1) for cell in range(graph.board.cells)]
    for part in chunks(len(all_rows), "Writing the changes"):
        rows = all_rows[part]
        moves = all_moves[part]
        marks = decode(layer.keys[rows], graph.board.cells)
        yield lines(
            picked(DIALECTS[DEFAULT_DIALECT].letters, marks), f",{LETTERS[layer.side]},",
            picked(cell_names, layer.cells[rows, moves]), ",",
            _spelled(old[rows, moves]), ",",
            _spelled(new[rows, moves]), "\n",
        )  # fmt: skip


def _spelled(values: Floats) -> Column:
    """Values with all their decimals, and an empty field where there is none."""
    texts, codes = numbers(values, repr)
    return picked([*texts, ""], codes)
