"""`export xlsx`: a look-up sheet, and the X and O tables as sheets."""

import io
import json
from datetime import datetime
from pathlib import Path

import numpy as np

from qttt.exports.subject import Subject
from qttt.exports.table_sheet import TableSheet, rows_for
from qttt.files.info import FORMAT_VERSION, header_of
from qttt.game.board import SIDES
from qttt.table.qtable import rows_of

STREAM_FROM = 20_000  # rows: bigger tables go through temporary files, smaller ones stay in memory
MAX_PROPERTY = 255  # characters


def write_workbook(subject: Subject, draft: Path) -> None:
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    from qttt.exports.lookup_sheet import LookupSheet

    table, stored = subject.table, rows_of(subject.table)
    packed = io.BytesIO()  # so that a full disk is met by one plain write
    book = Workbook(packed, {"constant_memory" if len(table) > STREAM_FROM else "in_memory": True})
    book.set_properties({"created": datetime(2000, 1, 1)})  # the same table, the same bytes
    header = header_of(table.board, FORMAT_VERSION)
    info = {name: value for name, value in table.info.items() if name not in header}
    if len(text := json.dumps(info, separators=(",", ":"), default=str)) <= MAX_PROPERTY:
        header["info"] = text
    for name, value in header.items():
        book.set_custom_property(name, value)
    counts = {name: len(stored.of_side(side)) for name, side in SIDES.items()}
    largest = float(np.nanmax(np.abs(stored.values))) or 1
    lookup = LookupSheet(book, subject, counts, largest)
    sheets = {name: TableSheet(book, table.board, name) for name, count in counts.items() if count}
    opening = None
    for row in rows_for(subject):
        sheets[row.answer.turn].append(row)
        if not row.answer.state.strip("-"):
            opening = row
    for sheet in sheets.values():
        sheet.finish(largest)
    lookup.fill(opening)
    try:
        book.close()
    except FileCreateError as error:
        raise OSError(str(error)) from error
    draft.write_bytes(packed.getbuffer())
