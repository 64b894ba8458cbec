"""Which files a run may write, decided before it does any work.

One rule holds for every command and call: a file is replaced only if it is empty, or qttt wrote it
as that kind of output. Each kind is known by a mark that it has had in every release.
"""

import os
import re
import sqlite3
import zipfile
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from itertools import combinations
from pathlib import Path

from qttt.checks import named, switch
from qttt.errors import FileError, InputError
from qttt.files.folder import NOTICE_NAME, TABLE_NAMES, table_paths, turn_in
from qttt.files.info import INFO_NAME, digest_of, read_info
from qttt.files.safe import explained, is_stdout, require_writable, same_file

Output = tuple[Path, str]  # a file, and the kind of output that is to go into it
END_BYTES = 1 << 16  # of a file's start and of its end, in which its mark is looked for
_HEADER = rb"State[,;]A1[,;]A2\b.*\n"


def check_outputs(outputs: Sequence[Output], force: bool, sources: Sequence[Path] = ()) -> None:
    """Fail now if any output cannot or must not be written. Not even `force` replaces a source."""
    force = switch("force", force)
    for (a, _), (b, _) in combinations(outputs, 2):
        if same_file(a, b) or (is_stdout(a) and is_stdout(b)):
            raise InputError(f"{a} and {b} are one file, so one would overwrite the other")
    for path, kind in outputs:
        if any(os.path.lexists(source) and same_file(path, source) for source in sources):
            raise InputError(f"{path} is a source of this command; write to another file")
        with explained(path):
            require_writable(path)
            if not force and _has_content(path) and not _is_ours(path, kind):
                raise InputError(
                    f"{path} exists, and is not qttt's own unchanged {kind} output; write to "
                    f"another place, or replace it with {named('force', True)}"
                )


def folder_outputs(folder: Path) -> list[Output]:
    return [(path, "info" if path.name == INFO_NAME else "table") for path in table_paths(folder)]


def _has_content(path: Path) -> bool:
    return not is_stdout(path) and path.is_file() and path.stat().st_size > 0


def _is_ours(path: Path, kind: str) -> bool:
    with suppress(FileError, sqlite3.Error, zipfile.BadZipFile, KeyError):
        return MARKS[kind](path)
    return False


def _ends_of(path: Path) -> bytes:
    with path.open("rb") as file:
        start = file.read(END_BYTES)
        file.seek(max(len(start), path.stat().st_size - END_BYTES))
        return start + file.read()


def _matches(pattern: bytes) -> Callable[[Path], bool]:
    return lambda path: bool(re.match(pattern, _ends_of(path)))


def _is_table(path: Path) -> bool:
    """Its digest is in the info file. Where that has none, our header is enough."""
    with turn_in(path.parent):  # or another run might have replaced one of the two
        is_unfinished = path.with_name(NOTICE_NAME).exists()
        digests = None if is_unfinished else read_info(path.with_name(INFO_NAME)).digests
        if digests is None:
            return _matches(_HEADER)(path)
        return digests.get(path.name) == digest_of(path)


def _is_joined_table(path: Path) -> bool:
    """It has no info file, so its rows must be spelled as ours are. A spreadsheet's are not."""
    if path.name in TABLE_NAMES.values() and path.with_name(INFO_NAME).exists():
        return False
    row = rb"[-_ox ]+(?:[,;](?:-9*|-?\d+[.,]\d{6,}))+\n"
    with path.open("rb") as file:
        is_ours = re.fullmatch(_HEADER, file.readline(END_BYTES))
        return bool(is_ours) and all(map(re.compile(row).fullmatch, file))


def _is_database(path: Path) -> bool:
    """It has our tables, and nothing that anyone has added."""
    address = f"{path.resolve().as_uri()}?immutable=1"  # so that no log is made beside it
    with closing(sqlite3.connect(address, uri=True)) as database:
        names = {name for (name,) in database.execute("SELECT name FROM sqlite_master")}
        columns = [row[1] for row in database.execute("PRAGMA table_info(q)")]
    return names - {"info"} == {"positions", "q"} and columns == ["state", "cell", "value"]


def _is_workbook(path: Path) -> bool:
    """It has our properties, and our fixed date, which any program that saves it would change."""
    with zipfile.ZipFile(path) as book:
        core, custom = (book.open(f"docProps/{n}.xml").read(END_BYTES) for n in ("core", "custom"))
    return b"2000-01-01T00:00:00Z</dcterms:modified>" in core and b'"format_version"' in custom


def _is_chart(header: bytes, inches: int, title: bytes) -> Callable[[Path], bool]:
    """As numbers it has this header. As a picture it has this width, and this title or 110 dpi."""
    pixels, dots_a_metre = ((n).to_bytes(4, "big") for n in (110 * inches, 4_331))
    png = rb"\x89PNG.{12}%b.*Matplotlib.*pHYs%b" % (re.escape(pixels), re.escape(dots_a_metre))
    svg = rb'<\?xml.*?<svg [^>]*width="%dpt".*%b' % (72 * inches, title)
    return _matches(b"(?s)" + b"|".join([header, png, svg]))


MARKS: dict[str, Callable[[Path], bool]] = {
    "table": _is_table,
    "info": lambda path: bool(read_info(path)),
    "csv": _is_joined_table,
    "moves": _matches(rb"State[,;]Turn[,;]Move[,;]Best[,;]Outcome[,;]MovesLeft\n"),
    "json": _matches(rb'{"board":"\d+x\d+","win":\d+,"positions":{\n'),
    "sqlite": _is_database,
    "c": _matches(rb"/\* The move to play .* Written by `qttt export c`"),
    "xlsx": _is_workbook,
    "html": _matches(rb'(?s)<!doctype html>.*"Content-Security-Policy"[^\n]*\n<title>qttt: '),
    "onnx": _matches(rb"(?s)\x08.*\x0cqttt_version\x12.{1,20}\Z"),
    "trace": _matches(rb"episode[,;]side[,;]state[,;]move[,;].*[,;]next_max[,;]old[,;]new\n"),
    "faults": _matches(rb"State,Turn,Kind,Reached,Move,Outcome,Optimal,OptimalOutcome\n"),
    "curve": _is_chart(
        rb"episodes,optimal,tried,mean_error,|games,x_wins,draws,o_wins,beats_random,",
        inches=11,
        title=rb"The \w+ (?:rule|network) on \d+x\d+ with",
    ),
    "compare": _is_chart(
        rb"variant,episodes,seed,wrong\b", inches=8, title=rb"on 3x3: the median and range of"
    ),
    "network": lambda path: True,  # `train` has a stricter rule of its own
}
