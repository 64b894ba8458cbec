"""`export xlsx`: a look-up sheet, and the X and O tables as sheets."""

import io
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np
from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError

from qttt.formats.info import FORMAT_VERSION
from qttt.formats.lookup_sheet import LookupSheet, heat_map
from qttt.game.board import SIDES
from qttt.judge.answers import Answer, all_answers
from qttt.table import QTable, column_names

STREAM_FROM = 20_000  # rows: bigger tables go through temporary files, smaller ones stay in memory


def write(table: QTable, draft: Path, title: str) -> None:
    board = table.board
    packed = io.BytesIO()  # so that a full disk is met by one plain write
    book = Workbook(packed, {"constant_memory" if len(table) > STREAM_FROM else "in_memory": True})
    book.set_properties({"created": datetime(2000, 1, 1)})  # the same table, the same bytes
    for name, value in {
        "format_version": FORMAT_VERSION,
        "board": board.size,
        "win": board.win,
    }.items():
        book.set_custom_property(name, value)
    counts = {name: len(table.rows_of(side)) for name, side in SIDES.items()}
    largest = float(np.nanmax(np.abs(table.values(slice(None))))) or 1
    lookup = LookupSheet(book, board, counts, largest)
    sheets = {name: _TableSheet(book, table, name) for name, count in counts.items() if count}
    opening = None
    for answer in all_answers(table, "Writing the workbook"):
        sheets[answer.turn].append(answer)
        if answer.state.count("-") == board.cells:
            opening = answer
    for sheet in sheets.values():
        sheet.finish(largest)
    lookup.fill(opening, title)
    try:
        book.close()
    except FileCreateError as error:
        raise OSError(str(error)) from error
    draft.write_bytes(packed.getbuffer())


class _TableSheet:
    """The CSV's columns, then the move to play and its outcome."""

    def __init__(self, book: Any, table: QTable, side: str) -> None:
        self.cells, self.row = table.board.cells, 0
        self.sheet = sheet = book.add_worksheet(side.upper())
        self.state = book.add_format({"num_format": "@", "font_name": "Courier New"})
        self.number = book.add_format({"num_format": "0.000000"})
        self.best = book.add_format({"num_format": "0.000000", "bold": True, "border": 2})
        self.centred = book.add_format({"align": "center"})
        heading = {"bold": True, "bg_color": "#E8EBEF", "bottom": 1, "align": "center"}
        names = ["State", *column_names(table.board), "Move", "Outcome"]
        sheet.write_row(0, 0, names, book.add_format(heading))
        sheet.set_column(0, 0, 4 + 1.3 * self.cells)
        sheet.set_column(1, self.cells + 2, 12)
        sheet.freeze_panes(1, 1)
        sheet.set_landscape()
        sheet.fit_to_pages(1, 0)
        sheet.repeat_rows(0)

    def append(self, answer: Answer) -> None:
        self.row += 1
        sheet, row = self.sheet, self.row
        sheet.write_string(row, 0, answer.state, self.state)
        for cell, letter in enumerate(answer.state, 1):
            if cell in answer.values:
                style = self.best if cell == answer.move else self.number
                sheet.write_number(row, cell, answer.values[cell], style)
            elif letter != "-":  # not blank, which a look-up would turn into 0
                sheet.write_string(row, cell, "-", self.centred)
        sheet.write_number(row, self.cells + 1, answer.move, self.centred)
        sheet.write_string(row, self.cells + 2, str(answer.outcomes[answer.move]), self.centred)

    def finish(self, largest: float) -> None:
        self.sheet.autofilter(0, 0, self.row, self.cells + 2)
        self.sheet.conditional_format(1, 1, self.row, self.cells, heat_map(largest))
