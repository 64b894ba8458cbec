"""The workbook's first sheet: type a position, see its values. Formulas only.

It keeps to functions that every spreadsheet has: no XLOOKUP, LET or CONCAT. Each typed cell is
first reduced to x, o, - or !, so that a typed ? or * never reaches MATCH as a wildcard. In that
working, x is whichever side opened. Every formula is stored with its result for the empty board,
because LibreOffice shows the stored one.
"""

from typing import Any

import numpy as np
from xlsxwriter.utility import xl_col_to_name, xl_rowcol_to_cell

from qttt.arrays import Floats
from qttt.exports.subject import Subject
from qttt.exports.table_sheet import NOTES, Row, heat_map, reply_width
from qttt.table.qtable import rows_of

GRID_ROW, GRID_COL = 4, 1  # where the typed grid starts: B5
OPENER = "B3"
STEPS = ("opener", "marks", "state", "lead", "lines", "x_lines", "o_lines", "ended", "turn", "row")
SQUARE = {"align": "center", "valign": "vcenter", "border": 1}
TYPED = {"bg_color": "#FFFBE6", "num_format": "@"}
DECIMALS_SHOWN = (3, 15)  # the least, and the most that a spreadsheet keeps
NO_ROW = "The table has no row for this position."


def _decimals_needed(values: Floats) -> int:
    """So that no two values of a row look alike, and none looks like 0."""
    gaps = np.diff(np.sort(np.pad(values, ((0, 0), (0, 1))), axis=1), axis=1)
    least = gaps[gaps > 0].min(initial=1)
    return int(np.clip(np.ceil(-np.log10(least) - 1e-6), *DECIMALS_SHOWN))


class LookupSheet:
    def __init__(self, book: Any, subject: Subject, counts: dict[str, int], largest: float) -> None:
        """`counts` has the rows of each side's sheet; `largest` sets the colour scale."""
        self.book, self.subject, self.counts, self.largest = book, subject, counts, largest
        self.board = board = subject.table.board
        self.sheet = book.add_worksheet("Look up")
        self.values_col = GRID_COL + board.cols + 1
        self.replies_col = self.values_col + board.cols + 1
        self.answer_row = GRID_ROW + board.rows + 1
        # The working sits in hidden rows below the legend, one named step a row.
        self.row_of = {step: self.answer_row + 14 + index for index, step in enumerate(STEPS)}
        self.at = {step: xl_rowcol_to_cell(row, 1, True, True) for step, row in self.row_of.items()}

    def fill(self, opening: Row | None) -> None:
        """Write from the top row down, as a workbook that is streamed must."""
        sheet, style, cols = self.sheet, self.book.add_format, self.board.cols
        sheet.hide_gridlines(2)
        sheet.set_landscape()
        sheet.fit_to_pages(1, 1)
        sheet.set_column(0, 0, 14)
        for first in (GRID_COL, self.values_col, self.replies_col):
            sheet.set_column(first, first + cols - 1, 11)
            sheet.set_column(first + cols, first + cols, 4)
        sheet.set_selection(GRID_ROW, GRID_COL, GRID_ROW, GRID_COL)
        grey, bold = style({"font_color": "#555D68"}), style({"bold": True})
        sheet.write_string(0, 0, "Look up a move", style({"bold": True, "font_size": 16}))
        sheet.write_string(1, 0, f"{self.board}, from {self.subject.title}", grey)
        sheet.write_string(2, 0, "Who opened", grey)
        sheet.write_string(OPENER, "x", style({**SQUARE, **TYPED}))
        sheet.data_validation(
            OPENER, {"validate": "list", "source": ["x", "o"], "show_error": False}
        )
        sheet.write_string(3, GRID_COL, "Type x and o here", bold)
        sheet.write_string(3, self.values_col, "Values for the side to move", bold)
        sheet.write_string(3, self.replies_col, "The opponent's replies that lose", bold)
        self._grids(opening)
        self._answer(opening)
        self._legend()
        self._working(opening)

    def _legend(self) -> None:
        subject = self.subject
        wrapped = self.book.add_format(
            {"font_color": "#555D68", "text_wrap": True, "valign": "top"}
        )
        lines = (
            f"{subject.made} {subject.verdict}",
            f"The values are the table's own: blue above zero, orange below. {subject.legend}",
            "'Leads to' and the replies that lose are the exact solver's. Among moves of the same "
            "value, the one after which most of the opponent's replies lose sets the most traps.",
            subject.reading,
        )
        for row, line in enumerate(filter(None, lines), self.answer_row + 8):
            self.sheet.set_row(row, 15 * (1 + len(line) // (12 * 3 * self.board.cols)) + 4)
            self.sheet.merge_range(row, 0, row, self.replies_col + self.board.cols - 1, "", wrapped)
            self.sheet.write_string(row, 0, line, wrapped)

    def _grids(self, opening: Row | None) -> None:
        sheet, board, style = self.sheet, self.board, self.book.add_format
        typed = style({**SQUARE, **TYPED, "font_size": 28})
        decimals = "0." + "0" * _decimals_needed(rows_of(self.subject.table).values)
        shown = style({**SQUARE, "font_size": 12, "num_format": decimals, "shrink": True})
        counted = style({**SQUARE, "font_size": 12})
        width, found = reply_width(board), self.at["row"]
        replies = f'LEN({self.at["state"]})-LEN(SUBSTITUTE({self.at["state"]},"-",""))-1'
        for cell in range(board.cells):
            row, col = GRID_ROW + cell // board.cols, cell % board.cols
            sheet.set_row(row, 56)
            sheet.write_blank(row, GRID_COL + col, None, typed)
            mark, value = self._mark(cell), self._from_table(cell + 1)
            occupied = f'=IF({mark}="!","?",IF({mark}<>"-",{self._name(mark)},IF({found}=0,"",'
            formula = f'{occupied}IF(ISNUMBER({value}),{value},"no value"))))'
            stored = opening.answer.values.get(cell + 1, "no value") if opening else ""
            sheet.write_formula(row, self.values_col + col, formula, shown, stored)
            losing = f"TRIM(MID({self._note('Losing replies')},{cell * width + 1},{width}))"
            formula = f'{occupied}IF({losing}="-","ends",{losing}&" of "&({replies})))))'
            stored = ""
            if opening:
                stored = f"{opening.notes['Losing replies'].split()[cell]} of {board.cells - 1}"
            sheet.write_formula(row, self.replies_col + col, formula, counted, stored)
        last_row, last_col = GRID_ROW + board.rows - 1, self.values_col + board.cols - 1
        area = (GRID_ROW, self.values_col, last_row, last_col)
        sheet.conditional_format(*area, heat_map(self.largest))
        number = f"(ROW()-{GRID_ROW + 1})*{board.cols}+COLUMN()-{self.values_col}"
        is_best = f"={number}={xl_rowcol_to_cell(self.answer_row + 1, 1, True, True)}"
        marked = style({"bold": True, "underline": True})
        sheet.conditional_format(*area, {"type": "formula", "criteria": is_best, "format": marked})

    def _answer(self, opening: Row | None) -> None:
        at = self.at
        lead, x_won, o_won = at["lead"], f"{at['x_lines']}>0", f"{at['o_lines']}>0"
        went_on = f"OR(AND({x_won},{lead}=0),AND({o_won},{lead}=1),{at['ended']}=0)"
        first, second = self._name('"x"'), self._name('"o"')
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
        status = f'{self._name(at["turn"])}&" to move"'
        for condition, reason in reversed(reasons.items()):
            status = f"IF({condition},{reason},{status})"
        move = xl_rowcol_to_cell(self.answer_row + 1, 1)
        cols = self.board.cols
        place = f'"row "&(INT(({move}-1)/{cols})+1)&", column "&(MOD({move}-1,{cols})+1)'
        audit = self.subject.audit
        is_slow = any(audit.slow(depth).any() for depth in range(len(audit.grades)))
        chosen = "Table plays" if audit.count_wrong() or is_slow else "Best move"
        shown = {
            chosen: self._note("Move"),
            "Where": place,
            "Leads to": self._note("Outcome"),
            "Same value": f'{self._note("Ties")}&""',
            "Better": f'{self._note("Better")}&""',
        }
        lines = {"Position": status} | {k: f'IF({at["row"]}=0,"",{v})' for k, v in shown.items()}
        stored: list[object] = [NO_ROW, *[""] * len(shown)]
        if opening:
            row, col = divmod(opening.answer.move - 1, cols)
            notes = [opening.notes[name] for name in ("Outcome", "Ties", "Better")]
            stored = ["X to move", opening.answer.move, f"row {row + 1}, column {col + 1}", *notes]
        label = self.book.add_format({"font_color": "#555D68", "font_size": 12})
        result = self.book.add_format({"bold": True, "align": "left", "font_size": 12})
        for index, (name, formula) in enumerate(lines.items()):
            self.sheet.write_string(self.answer_row + index, 0, name, label)
            self.sheet.write_formula(self.answer_row + index, 1, formula, result, stored[index])

    def _working(self, opening: Row | None) -> None:
        board, at, state = self.board, self.at, self.at["state"]
        opener = f"LOWER(TRIM({OPENER}))"
        typed = (
            f"LOWER(TRIM({xl_rowcol_to_cell(GRID_ROW + row, GRID_COL + col)}))"
            for row in range(board.rows)
            for col in range(board.cols)
        )
        marks = [
            f'IF(OR(EXACT({t},"x"),EXACT({t},"o")),IF(({t}="o")=({at["opener"]}="o"),"x","o"),'
            f'IF(OR(LEN({t})=0,EXACT({t},"-"),EXACT({t},"_"),EXACT({t},".")),"-","!"))'
            for t in typed
        ]
        lines = board.lines.tolist()
        owners = [  # for each line, the side that holds it, or nothing
            f'IF(LEN(SUBSTITUTE({"&".join(map(self._mark, line))},{self._mark(line[0])},""))=0,'
            f'{self._mark(line[0])},"")'
            for line in lines
        ]
        owner = [xl_rowcol_to_cell(self.row_of["lines"], 1 + line) for line in range(len(lines))]
        held = {side: "+".join(f'({cell}="{side}")*1' for cell in owner) for side in "xo"}
        through = [  # for each cell, the finished lines through it
            "+".join(
                [
                    f'OR({o}="x",{o}="o")*1'
                    for o, line in zip(owner, lines, strict=True)
                    if cell in line
                ]
                or ["0"]
            )
            for cell in range(board.cells)
        ]
        as_listed = f'SUBSTITUTE({state},"-","_")'
        found = {
            side: f"IFERROR(MATCH({as_listed},{side.upper()}!$A$2:$A${count + 1},0),0)"
            if count
            else "0"
            for side, count in self.counts.items()
        }
        steps: dict[str, tuple[list[str], object]] = {
            "opener": (
                [
                    f'IF(EXACT({opener},"o"),"o",IF(OR(EXACT({opener},"x"),LEN({opener})=0),"x","!"))'
                ],
                "x",
            ),
            "marks": (marks, "-"),
            "state": (["&".join(map(self._mark, range(board.cells)))], "-" * board.cells),
            "lead": ([f'LEN(SUBSTITUTE({state},"o",""))-LEN(SUBSTITUTE({state},"x",""))'], 0),
            "lines": (owners, "-"),
            "x_lines": ([held["x"]], 0),
            "o_lines": ([held["o"]], 0),
            # The move that ends a real game lies in every finished line.
            "ended": ([f"(MAX({','.join(through)})={at['x_lines']}+{at['o_lines']})*1"], 1),
            "turn": ([f'IF({at["lead"]}=0,"x","o")'], "x"),
            "row": ([f'IF({at["turn"]}="x",{found["x"]},{found["o"]})'], int(opening is not None)),
        }
        for step, (formulas, stored) in steps.items():
            self.sheet.set_row(self.row_of[step], None, None, {"hidden": True})
            self.sheet.write_string(self.row_of[step], 0, step)
            for index, formula in enumerate(formulas):
                self.sheet.write_formula(self.row_of[step], 1 + index, formula, None, stored)

    def _mark(self, cell: int) -> str:
        return str(xl_rowcol_to_cell(self.row_of["marks"], 1 + cell))

    def _name(self, side: str) -> str:
        """A formula for the letter that the person knows a side of the working by."""
        return f'IF(({side}="x")=({self.at["opener"]}="o"),"O","X")'

    def _note(self, name: str) -> str:
        return self._from_table(1 + self.board.cells + NOTES.index(name))

    def _from_table(self, column: int) -> str:
        """A formula for one column of the position's row, on the sheet of the side to move."""
        name = xl_col_to_name(column)
        x, o = (
            f"INDEX({side.upper()}!${name}$2:${name}${count + 1},{self.at['row']})"
            if count
            else '""'
            for side, count in self.counts.items()
        )
        return f'IF({self.at["turn"]}="x",{x},{o})'
