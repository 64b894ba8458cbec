"""What a file records about its table, and whether that is still true of it.

Digests show an edit. An info file has one of each CSV and one of itself, and a workbook has one of
its values. Other exports have none, and nor have the files of early releases. Of those, what they
record is unconfirmed.
"""

import hashlib
import json
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from qttt.files.digests import has_digest
from qttt.game.board import Board
from qttt.table.qtable import Info, QTable
from qttt.table.traits import DOUBTS, EDITED, UNCONFIRMED, Traits
from qttt.table.values import Rows, rounded, top_valued

DOUBT = "doubt"  # the key under which a saved copy of a table keeps the doubt about its source
VALUES_DIGEST = "values_sha256"  # a workbook's property
# Learned values such as 0.0000005 are common, and float noise could round them either way.
OFF_THE_HALVES = 1e-6 / 3


@dataclass(frozen=True)
class Recorded:
    """What a file says about its table."""

    board: Board
    info: Info
    sizes: Info = field(default_factory=dict)  # of big tables as they were written, by file name
    digests: Info | None = None  # of the CSVs as they were written, by file name
    values_digest: object = None  # of a workbook as it was written
    is_unchanged: bool = True  # False for a CSV that differs from what was written
    info_fits: bool | None = None  # whether a digest vouches for `info`; None if there is none

    @property
    def doubt(self) -> str | None:
        """EDITED, UNCONFIRMED, or None if this is surely the table that `info` describes."""
        if not self.is_unchanged or self.info_fits is False:
            return EDITED
        if self.info.get(DOUBT) in DOUBTS:
            return str(self.info[DOUBT])
        return None if self.info_fits else UNCONFIRMED

    @property
    def claims(self) -> Info:
        """How the table was made. Of an edited one that is no longer known."""
        if self.doubt == EDITED:
            return {}
        return {key: value for key, value in self.info.items() if key != DOUBT}

    @property
    def traits(self) -> Traits:
        return replace(Traits.recorded_in(self.claims), doubt=self.doubt)

    def of_csv(self, path: Path, *, by_digest: bool) -> "Recorded":
        """The record for one of its CSVs, which may have changed since it was written."""
        is_same = not self.sizes or self.sizes.get(path.name) == path.stat().st_size
        if is_same and by_digest and self.digests is not None:
            is_same = has_digest(path, [self.digests.get(path.name)])
        return replace(self, is_unchanged=is_same)

    def of_rows(self, rows: Rows) -> "Recorded":
        """The record for the rows that were read, which shows whether a workbook was edited."""
        if self.values_digest is None:
            return self
        return replace(self, info_fits=self.values_digest == digest_of_values(self.info, rows))


def info_to_save(table: QTable) -> Info:
    """The table's info, with any doubt about it, so that no copy looks surer than its source."""
    if table.traits.doubt is None:
        return table.info
    return {**table.info, DOUBT: table.traits.doubt}


def digest_of_values(info: Info, rows: Rows) -> str:
    """A digest of a table and its info that stays the same when a spreadsheet saves it again.

    A spreadsheet keeps only 15 digits, so each value counts to six decimals and twelve digits. An
    edit that is smaller still is noticed if it changes the best moves.
    """
    values = rounded(rows.values + OFF_THE_HALVES)
    distinct, places = np.unique(values.ravel(), return_inverse=True)
    texts = np.array([f"{value:.12g}".encode() for value in distinct.tolist()], dtype="S20")

    digest = hashlib.sha256(json.dumps(info, sort_keys=True).encode())
    digest.update(rows.keys.astype("<i8").tobytes())
    digest.update(texts[places].tobytes())
    digest.update(top_valued(rows.values).tobytes())
    return digest.hexdigest()
