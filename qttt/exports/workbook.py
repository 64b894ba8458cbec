"""`export xlsx`: a look-up sheet, and the X and O tables as sheets."""

import io
import json
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np

from qttt.exports.subject import Subject
from qttt.exports.table_sheet import TableSheet, entries_for
from qttt.files.info import FORMAT_VERSION, header_of
from qttt.files.recorded import VALUES_DIGEST, digest_of_values, info_to_save
from qttt.game.board import SIDES
from qttt.table.qtable import QTable, rows_of

STREAM_FROM = 20_000  # rows: bigger tables go through temporary files, smaller ones stay in memory
MAX_PROPERTY = 255  # characters


def write_workbook(subject: Subject, draft: Path) -> None:
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    packed = io.BytesIO()  # so that a full disk is met by one plain write
    mode = "constant_memory" if len(subject.table) > STREAM_FROM else "in_memory"
    book = Workbook(packed, {mode: True})
    _set_properties(book, subject.table)
    _add_sheets(book, subject)
    try:
        book.close()
    except FileCreateError as error:
        raise OSError(str(error)) from error
    draft.write_bytes(packed.getbuffer())


def _set_properties(book: Any, table: QTable) -> None:
    """Record the format version, the board, a digest and, if it fits, how the table was made."""
    book.set_properties({"created": datetime(2000, 1, 1)})  # the same table, the same bytes
    header = header_of(table.board, FORMAT_VERSION)
    info = {name: value for name, value in info_to_save(table).items() if name not in header}
    text = json.dumps(info, separators=(",", ":"), default=str)
    if len(text) <= MAX_PROPERTY:
        header["info"] = text
    saved_info = json.loads(str(header.get("info", "{}")))
    header[VALUES_DIGEST] = digest_of_values(saved_info, rows_of(table))
    for name, value in header.items():
        book.set_custom_property(name, value)


def _add_sheets(book: Any, subject: Subject) -> None:
    from qttt.exports.lookup_sheet import LookupSheet

    board = subject.table.board
    stored = rows_of(subject.table)
    counts = {name: len(stored.of_side(side)) for name, side in SIDES.items()}
    largest = float(np.nanmax(np.abs(stored.values))) or 1
    lookup = LookupSheet(book, subject, counts, largest)
    sheets = {name: TableSheet(book, board, name) for name, count in counts.items() if count}

    opening = None  # the entry of the empty board
    for entry in entries_for(subject):
        sheets[entry.answer.turn].append(entry)
        if not entry.answer.state.strip("-"):
            opening = entry
    for sheet in sheets.values():
        sheet.finish(largest)
    lookup.fill(opening)
