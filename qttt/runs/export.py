"""What `export` does."""

from pathlib import Path
from typing import Any

from qttt.checks import named, one_of
from qttt.errors import InputError, require_extra
from qttt.exports import EXPORTS
from qttt.exports.export import Export, Subject
from qttt.files.dialects import DEFAULT_DIALECT, DIALECTS
from qttt.files.info import INFO_NAME
from qttt.files.outputs import check_outputs, folder_outputs
from qttt.files.safe import is_stdout, replacing
from qttt.runs.methods import how_made, how_read, scale_of
from qttt.sources.kinds import (
    FIVE,
    FIVE_PATTERNS,
    Command,
    Source,
    is_path,
    is_shipped,
    name_of,
    paths_of,
)
from qttt.sources.open import open_sources
from qttt.table.qtable import BasePlayer
from qttt.words import listed


def export(
    source: Source, name: str, out: Path, dialect: str | None, force: bool, **reading: Any
) -> tuple[list[Path], Subject]:
    form: Export = EXPORTS[one_of("format", name, EXPORTS)]
    if is_stdout(out) and not form.is_text:
        raise InputError(f"{name} is not text, so it must be written to a file")
    is_file = is_stdout(out) or (out.suffix.lower() == f".{name}" and not out.is_dir())
    write_folder = None if is_file else form.write_folder
    files = paths_of([source]) if is_path(source) else []
    # A folder of tables gets an info file of its own; no other export may take that one's place.
    beside = [] if write_folder else [file.with_name(INFO_NAME) for file in files]
    check_outputs(folder_outputs(out) if write_folder else [(out, name)], force, files + beside)

    player = open_sources([source], **reading)
    form, board = form_for(name, player), player.board
    _require_fit(form, player, dialect)
    player = player if form.of_network else player.tabulate()
    title = _title_of(source, files)
    subject = Subject(
        player,
        DIALECTS[dialect or DEFAULT_DIALECT],
        title.encode(errors="replace").decode(),  # a file's name may be no valid text
        how_made(player).encode(errors="replace").decode(),
        how_read(player).encode(errors="replace").decode(),
        scale_of(board, player.info),
    )
    if write_folder:
        return write_folder(subject, out), subject
    with replacing(out) as draft:
        form.write(subject, draft)
        form.check(board, out)
    return [out], subject


def _title_of(source: Source, files: list[Path]) -> str:
    """An export gets passed on, so it holds no folder, and no argument that may be a secret."""
    if isinstance(source, Command):
        return Path(source.words[0]).name
    return (
        listed(file.name for file in files) if files and not is_shipped(source) else name_of(source)
    )


def form_for(name: str, player: BasePlayer) -> Export:
    form: Export = EXPORTS[one_of("format", name, EXPORTS)]
    if form.for_line_network and player.line_weights() and not player.board.is_tiny:
        return form.for_line_network
    return form


def _require_fit(form: Export, player: BasePlayer, dialect: str | None) -> None:
    """Refuse, before the table is read, an export that cannot be made."""
    if player.info.get("net") == "patterns":
        raise InputError(f"{FIVE_PATTERNS} cannot be exported; use {FIVE}, which can")
    if dialect is not None and not form.dialects:
        takers = listed(other.name for other in EXPORTS.values() if other.dialects)
        raise InputError(f"{named('dialect')} applies to {takers}, not to {form.name}")
    if dialect is not None:
        one_of("dialect", dialect, form.dialects)
    if form.for_line_network and player.is_network and not player.board.fits_table:
        raise InputError(f"on {player.board.size}, a page can run only a q network, with no search")
    if not form.of_network:
        player.board.require_table_size()
    elif player.is_search or not player.is_network:
        raise InputError(
            f"{form.name} holds a network, not a {player.noun}; `qttt train` makes one"
        )
    if problem := form.limit(player.board):
        raise InputError(
            f"{player.board} is too large: {problem}; `qttt export sqlite` can hold it"
        )
    for module in form.modules:
        require_extra(module, form.extra, f"the {form.name} format")
