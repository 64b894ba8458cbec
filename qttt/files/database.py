"""Opening an SQLite database that is already there."""

import os
import sqlite3
from pathlib import Path
from typing import Literal
from urllib.parse import quote


def connect(path: Path, mode: Literal["ro", "rw"], timeout: float = 5) -> sqlite3.Connection:
    """Open it to read, or to read and write, waiting so many seconds if it is locked."""
    # A mode can be given only in a URI. `Path.as_uri` turns the server of a Windows share into a
    # host, which SQLite refuses. With every separator escaped, it gets the path back as it is.
    escaped = quote(os.fsencode(path.absolute()), safe="")
    return sqlite3.connect(f"file:{escaped}?mode={mode}", timeout=timeout, uri=True)
