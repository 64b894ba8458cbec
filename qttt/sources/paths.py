"""The files that a path stands for."""

from collections.abc import Sequence
from pathlib import Path

from qttt.checks import path_of
from qttt.errors import FileError, readable
from qttt.formats.container import Folder
from qttt.formats.folder import TABLE_NAMES, has_tables
from qttt.sources.kinds import FIVE, FIVE_PATTERNS, Source, is_shipped

_FOLDER = Path(__file__).parent.parent / "five"
SHIPPED_FILES = {FIVE: _FOLDER / "five.npz", FIVE_PATTERNS: _FOLDER / "patterns.npz"}


def paths_of(sources: Sequence[Source]) -> list[Path]:
    """The files that are read for sources that are all paths."""
    paths = [path for source in sources for path in files_at(path_of("source", source))]
    return [file for path in paths for file in (Folder(path).files if path.is_dir() else [path])]


def files_at(source: Path) -> list[Path]:
    """A folder that qttt wrote stands for its tables, and a shipped player's name for its file."""
    if is_shipped(source):
        return [SHIPPED_FILES[str(source)]]
    with readable(source):
        if not source.exists():
            is_command = str(source).startswith("run:")
            hint = (
                "use qttt.program for a command" if is_command else "`qttt generate` makes tables"
            )
            raise FileError(f"{source} does not exist; {hint}")
        if source.is_dir() and has_tables(source):
            return [source / name for name in TABLE_NAMES.values() if (source / name).exists()]
        # The current folder is the default, so nothing in it is taken for a table unasked.
        if source == Path() or (source.is_dir() and not Folder(source).files):
            where = "the current folder" if source == Path() else source
            raise FileError(f"there are no tables in {where}; make them with `qttt generate`")
    return [source]
