"""What qttt last wrote under a name, remembered as a SHA-256 digest.

The tables' digests are in their info file. Those of every other output are in one hidden file in
the same folder, the record:

    {"moves.csv": ["9f86d0..."], "qttt.html": ["2c26b4..."]}

While a file is being replaced, the record lists its old digest and its new one, since a kill may
leave either. The record is only a convenience: without it, replacing a file takes `--force`.
"""

import hashlib
import json
from collections.abc import Collection
from pathlib import Path

from qttt.files.safe import delete, digest_of, explained, replacing

RECORD_NAME = ".qttt_outputs.json"
BLOCK = 1 << 20  # characters that are read at a time
Record = dict[str, list[str]]  # the digests that each name may have


def has_digest(path: Path, digests: Collection[object]) -> bool:
    """Whether the file has one of these digests, as it is or with LF for its line ends."""
    return digest_of(path) in digests or _digest_with_lf(path) in digests


def _digest_with_lf(path: Path) -> str:
    """The digest that a text file had before git or an editor changed its line ends."""
    digest = hashlib.sha256()
    with path.open(encoding="latin-1") as file:  # which reads any byte, and any line end as LF
        while block := file.read(BLOCK):
            digest.update(block.encode("latin-1"))
    return digest.hexdigest()


def read_record(folder: Path) -> Record:
    """The folder's record. One that is missing or damaged is empty."""
    path = folder / RECORD_NAME
    try:
        record = json.loads(path.read_bytes()) if path.is_file() else {}
    except (OSError, ValueError, RecursionError):
        return {}
    if not isinstance(record, dict):
        return {}
    return {name: digests for name, digests in record.items() if isinstance(digests, list)}


def write_record(folder: Path, record: Record) -> None:
    """Replace the folder's record, or raise WriteError. An empty record leaves no file."""
    path = folder / RECORD_NAME
    if path.is_symlink() or not record:  # writing through a link would replace another file
        with explained(path):
            delete(path)
    if record:
        with replacing(path) as draft:
            draft.write_bytes(json.dumps(record, indent=2).encode() + b"\n")
