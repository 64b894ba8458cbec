"""`export csv`: the two tables again, or both sides in one file."""

from pathlib import Path

import numpy as np

from qttt.exports.export import Export, Subject
from qttt.files.dialects import DIALECTS
from qttt.files.exporter import Style, write_csv
from qttt.files.folder import write_tables


def write(subject: Subject, draft: Path) -> None:
    table = subject.table
    write_csv(table, np.arange(len(table)), draft, Style.of(table, subject.dialect))


EXPORT = Export(
    name="csv",
    summary="the two tables again, in any dialect",
    write=write,
    dialects=tuple(DIALECTS),
    write_folder=lambda subject, folder: write_tables(subject.table, folder, subject.dialect),
)
