"""The workbook's first sheet: type a position, see its values. Formulas only.

It keeps to functions that every spreadsheet has: no XLOOKUP, LET or CONCAT. Every formula is stored
with its result for the empty board, because LibreOffice shows the stored one.
"""

from typing import Any

import numpy as np
from xlsxwriter.utility import xl_rowcol_to_cell

from qttt.arrays import Floats
from qttt.exports.subject import Subject
from qttt.exports.table_sheet import SheetEntry, heat_map, reply_width
from qttt.exports.working import Working
from qttt.table.qtable import rows_of

GRID_ROW = 4  # the typed grid starts at B5
GRID_COL = 1
OPENER = "B3"
GREY = {"font_color": "#555D68"}
SQUARE = {"align": "center", "valign": "vcenter", "border": 1}
TYPED = {"bg_color": "#FFFBE6", "num_format": "@"}
DECIMALS_SHOWN = (3, 15)  # the least, and the most that a spreadsheet keeps
EDITED = "Not known, as an edit has changed the move."
NO_ROW = "The table has no row for this position."


def _decimals_needed(values: Floats) -> int:
    """The decimals at which no two values of a row look alike, and none looks like 0."""
    with_zero = np.pad(values, ((0, 0), (0, 1)))
    gaps = np.diff(np.sort(with_zero, axis=1), axis=1)
    least = gaps[gaps > 0].min(initial=1)
    decimals = np.ceil(-np.log10(least) - 1e-6)  # so that float noise adds none
    return int(np.clip(decimals, *DECIMALS_SHOWN))


class LookupSheet:
    """Three grids side by side, then the answer, the legend and the hidden working."""

    def __init__(self, book: Any, subject: Subject, counts: dict[str, int], largest: float) -> None:
        """`counts` has the rows of each side's sheet; `largest` sets the colour scale."""
        self.book = book
        self.subject = subject
        self.largest = largest
        self.board = subject.table.board
        self.sheet = book.add_worksheet("Look up")
        self.values_col = GRID_COL + self.board.cols + 1
        self.replies_col = self.values_col + self.board.cols + 1
        self.answer_row = GRID_ROW + self.board.rows + 1
        self.working = Working(self.board, counts, first_row=self.answer_row + 14)

    def fill(self, opening: SheetEntry | None) -> None:
        """Write from the top row down, as a workbook that is streamed must."""
        self._page()
        self._headings()
        self._grids(opening)
        self._highlights()
        self._answer(opening)
        self._legend()
        typed = [
            xl_rowcol_to_cell(*self._place(cell, GRID_COL)) for cell in range(self.board.cells)
        ]
        self.working.write(self.sheet, OPENER, typed, opening.answer if opening else None)

    def _place(self, cell: int, first_col: int) -> tuple[int, int]:
        """The sheet's row and column for a cell of the grid that starts in this column."""
        row, col = divmod(cell, self.board.cols)
        return GRID_ROW + row, first_col + col

    def _page(self) -> None:
        sheet = self.sheet
        sheet.hide_gridlines(2)
        sheet.set_landscape()
        sheet.fit_to_pages(1, 1)
        sheet.set_column(0, 0, 14)
        for first in (GRID_COL, self.values_col, self.replies_col):
            gap = first + self.board.cols
            sheet.set_column(first, gap - 1, 11)
            sheet.set_column(gap, gap, 4)
        sheet.set_selection(GRID_ROW, GRID_COL, GRID_ROW, GRID_COL)

    def _headings(self) -> None:
        sheet = self.sheet
        style = self.book.add_format
        grey = style(GREY)
        bold = style({"bold": True})
        sheet.write_string(0, 0, "Look up a move", style({"bold": True, "font_size": 16}))
        sheet.write_string(1, 0, f"{self.board}, from {self.subject.title}", grey)
        sheet.write_string(2, 0, "Who opened", grey)
        sheet.write_string(OPENER, "x", style({**SQUARE, **TYPED}))
        choice = {"validate": "list", "source": ["x", "o"], "show_error": False}
        sheet.data_validation(OPENER, choice)
        sheet.write_string(3, GRID_COL, "Type x and o here", bold)
        sheet.write_string(3, self.values_col, "Values for the side to move", bold)
        sheet.write_string(3, self.replies_col, "The opponent's replies that lose", bold)

    def _grids(self, opening: SheetEntry | None) -> None:
        sheet = self.sheet
        style = self.book.add_format
        decimals = "0." + "0" * _decimals_needed(rows_of(self.subject.table).values)
        typed = style({**SQUARE, **TYPED, "font_size": 28})
        valued = style({**SQUARE, "font_size": 12, "num_format": decimals, "shrink": True})
        counted = style({**SQUARE, "font_size": 12})
        for cell in range(self.board.cells):
            row, col = self._place(cell, GRID_COL)
            sheet.set_row(row, 56)
            sheet.write_blank(row, col, None, typed)
            formula, stored = self._value(cell, opening)
            sheet.write_formula(*self._place(cell, self.values_col), formula, valued, stored)
            formula, stored = self._losing_replies(cell, opening)
            sheet.write_formula(*self._place(cell, self.replies_col), formula, counted, stored)

    def _value(self, cell: int, opening: SheetEntry | None) -> tuple[str, object]:
        """The formula for a cell's value, and its result for the empty board."""
        value = self.working.value(cell)
        formula = self._if_legal(cell, f'IF(ISNUMBER({value}),{value},"no value")')
        return formula, opening.answer.values.get(cell + 1, "no value") if opening else ""

    def _losing_replies(self, cell: int, opening: SheetEntry | None) -> tuple[str, object]:
        """The formula for words such as "3 of 8", and its result for the empty board."""
        state = self.working.at["state"]
        width = reply_width(self.board)
        losing = f"TRIM(MID({self.working.note('Losing replies')},{cell * width + 1},{width}))"
        replies = f'LEN({state})-LEN(SUBSTITUTE({state},"-",""))-1'
        formula = self._if_legal(cell, f'IF({losing}="-","ends",{losing}&" of "&({replies}))')
        if opening is None:
            return formula, ""
        count = opening.notes["Losing replies"].split()[cell]
        return formula, f"{count} of {self.board.cells - 1}"

    def _if_legal(self, cell: int, formula: str) -> str:
        """Wrap a formula, so that an occupied cell shows its mark, and a mistyped one a ?."""
        mark = self.working.mark(cell)
        name = self.working.name(mark)
        return f'=IF({mark}="!","?",IF({mark}<>"-",{name},{self._if_found(formula)}))'

    def _if_found(self, formula: str) -> str:
        """Wrap a formula, so that it shows nothing if the table has no row."""
        return f'IF({self.working.at["row"]}=0,"",{formula})'

    def _if_it_has_a_move(self, formula: str) -> str:
        """Wrap a formula, so that it shows nothing if no legal move has a value."""
        return f'IF({self.working.at["move"]}=0,"",{formula})'

    def _while_true(self, formula: str) -> str:
        """Wrap what the solver said of the exported move, so that it is not said of another."""
        at = self.working.at
        return self._if_it_has_a_move(f'IF({at["move"]}={at["exported"]},{formula},"{EDITED}")')

    def _highlights(self) -> None:
        """Colour the values, and mark the one that is played."""
        first = self._place(0, self.values_col)
        last = self._place(self.board.cells - 1, self.values_col)
        self.sheet.conditional_format(*first, *last, heat_map(self.largest))

        number = f"(ROW()-{GRID_ROW + 1})*{self.board.cols}+COLUMN()-{self.values_col}"
        move = xl_rowcol_to_cell(self.answer_row + 1, 1, row_abs=True, col_abs=True)
        marked = self.book.add_format({"bold": True, "underline": True})
        rule = {"type": "formula", "criteria": f"={number}={move}", "format": marked}
        self.sheet.conditional_format(*first, *last, rule)

    def _answer(self, opening: SheetEntry | None) -> None:
        note = self.working.note
        cols = self.board.cols
        move = xl_rowcol_to_cell(self.answer_row + 1, 1)
        place = f'"row "&(INT(({move}-1)/{cols})+1)&", column "&(MOD({move}-1,{cols})+1)'
        formulas = {
            "Position": self._status(),
            self._label_of_the_move(): self._if_it_has_a_move(self.working.at["move"]),
            "Where": self._if_it_has_a_move(place),
            "Leads to": self._while_true(note("Outcome")),
            "Same value": self._if_it_has_a_move(self.working.ties()),
            "Better": self._while_true(f'{note("Better")}&""'),
        }
        stored: list[object] = [NO_ROW, "", "", "", "", ""]
        if opening:
            row, col = divmod(opening.answer.move - 1, cols)
            notes = [opening.notes[name] for name in ("Outcome", "Ties", "Better")]
            stored = ["X to move", opening.answer.move, f"row {row + 1}, column {col + 1}", *notes]

        label = self.book.add_format({**GREY, "font_size": 12})
        result = self.book.add_format({"bold": True, "align": "left", "font_size": 12})
        for index, (name, formula) in enumerate(formulas.items()):
            self.sheet.write_string(self.answer_row + index, 0, name, label)
            self.sheet.write_formula(self.answer_row + index, 1, formula, result, stored[index])

    def _label_of_the_move(self) -> str:
        """The move is called the best only if the table always plays the best."""
        audit = self.subject.audit
        is_slow = any(audit.slow(depth).any() for depth in range(len(audit.grades)))
        return "Table plays" if audit.count_wrong() or is_slow else "Best move"

    def _status(self) -> str:
        """A formula that says whose turn it is, or else the first reason why there is no move."""
        at = self.working.at
        lead = at["lead"]
        x_won = f"{at['x_lines']}>0"
        o_won = f"{at['o_lines']}>0"
        went_on = f"OR(AND({x_won},{lead}=0),AND({o_won},{lead}=1),{at['ended']}=0)"
        first = self.working.name('"x"')
        second = self.working.name('"o"')
        reasons = {
            f'{at["opener"]}="!"': '"Type x or o for who opened."',
            f'ISNUMBER(FIND("!",{at["state"]}))': '"Type only x or o, or leave a cell blank."',
            f"{lead}=-1": f'"Impossible position, unless "&{second}&" opened: say so above."',
            f"ABS({lead})>1": '"Impossible position: the sides take turns."',
            went_on: '"Impossible position: play went on after a win."',
            x_won: f'"Finished: "&{first}&" has won."',
            o_won: f'"Finished: "&{second}&" has won."',
            f'ISERROR(FIND("-",{at["state"]}))': '"Finished: a draw."',
            f"{at['row']}=0": f'"{NO_ROW}"',
        }
        status = f'{self.working.name(at["turn"])}&" to move"'
        for condition, reason in reversed(reasons.items()):
            status = f"IF({condition},{reason},{status})"
        return status

    def _legend(self) -> None:
        subject = self.subject
        wrapped = self.book.add_format({**GREY, "text_wrap": True, "valign": "top"})
        paragraphs = (
            f"As exported, before any edit: {subject.made} {subject.verdict} {subject.legend}",
            "The values are the table's own: blue above zero, orange below. They and the move "
            "follow any edit of the sheets X and O. To judge an edited workbook, run qttt verify.",
            "'Leads to' and the replies that lose are the exact solver's. Among moves of the same "
            "value, the one after which most of the opponent's replies lose sets the most traps.",
            subject.reading,
        )
        last_col = self.replies_col + self.board.cols - 1
        characters_a_line = 12 * 3 * self.board.cols  # a dozen in each column of the three grids
        for row, text in enumerate(filter(None, paragraphs), self.answer_row + 8):
            lines = 1 + len(text) // characters_a_line
            self.sheet.set_row(row, 15 * lines + 4)  # a merged cell does not grow by itself
            self.sheet.merge_range(row, 0, row, last_col, "", wrapped)
            self.sheet.write_string(row, 0, text, wrapped)
