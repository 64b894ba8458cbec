"""The workbook's first sheet: type a position, see its values. Formulas only.

It keeps to functions that every spreadsheet has: no XLOOKUP, LET or CONCAT. Each typed cell is
first reduced to x, o, - or !, so that a typed ? or * never reaches MATCH as a wildcard. Every
formula is stored with its result for the empty board, because LibreOffice shows the stored one.
"""

from typing import Any

from xlsxwriter.utility import xl_col_to_name, xl_rowcol_to_cell

from qttt.game.board import Board
from qttt.judge.answers import Answer

GRID_ROW, GRID_COL = 4, 1  # where the typed grid starts: B5
NO_ROW = "The table has no row for this position."


def heat_map(largest: float) -> dict[str, object]:
    """One fixed scale everywhere, so that a draw never looks like a loss for being the worst."""
    stops = {"min": (-largest, "#F4A46C"), "mid": (0, "#FFFFFF"), "max": (largest, "#74B3EA")}
    scale: dict[str, object] = {"type": "3_color_scale"}
    for stop, (value, colour) in stops.items():
        scale |= {f"{stop}_type": "num", f"{stop}_value": value, f"{stop}_color": colour}
    return scale


class LookupSheet:
    def __init__(self, book: Any, board: Board, counts: dict[str, int], largest: float) -> None:
        """`counts` has the rows of each side's sheet; `largest` sets the colour scale."""
        self.book, self.board, self.counts, self.largest = book, board, counts, largest
        self.sheet = book.add_worksheet("Look up")
        self.values_col = GRID_COL + board.cols + 1
        self.answer_row = GRID_ROW + board.rows + 1
        # The working sits in hidden rows below the answer, one named step a row.
        steps = ("marks", "state", "lead", "lines", "x_lines", "o_lines", "ended", "turn", "row")
        self.row_of = {step: self.answer_row + 7 + index for index, step in enumerate(steps)}
        self.at = {step: xl_rowcol_to_cell(row, 1, True, True) for step, row in self.row_of.items()}

    def fill(self, opening: Answer | None, title: str) -> None:
        """Write from the top row down, as a workbook that is streamed must."""
        sheet, style = self.sheet, self.book.add_format
        sheet.hide_gridlines(2)
        sheet.set_landscape()
        sheet.fit_to_pages(1, 1)
        sheet.set_column(0, 0, 12)
        sheet.set_column(1, self.values_col + self.board.cols, 11)
        sheet.set_column(self.values_col - 1, self.values_col - 1, 4)
        sheet.set_selection(GRID_ROW, GRID_COL, GRID_ROW, GRID_COL)
        sheet.write_string(0, 0, "Look up a move", style({"bold": True, "font_size": 16}))
        sheet.write_string(1, 0, f"{self.board}, from {title}", style({"font_color": "#555D68"}))
        sheet.write_string(3, GRID_COL, "Type x and o here", style({"bold": True}))
        sheet.write_string(3, self.values_col, "Values for the side to move", style({"bold": True}))
        self._grids(opening)
        self._answer(opening)
        self._working(opening)

    def _grids(self, opening: Answer | None) -> None:
        sheet, board, style = self.sheet, self.board, self.book.add_format
        square = {"align": "center", "valign": "vcenter", "border": 1}
        typed = style({**square, "font_size": 28, "bg_color": "#FFFBE6", "num_format": "@"})
        shown = style({**square, "font_size": 12, "num_format": "0.000"})
        for cell in range(board.cells):
            row, col = GRID_ROW + cell // board.cols, cell % board.cols
            sheet.set_row(row, 56)
            sheet.write_blank(row, GRID_COL + col, None, typed)
            mark, value = self._mark(cell), self._from_table(cell + 1)
            formula = (
                f'=IF({mark}="!","?",IF({mark}<>"-",UPPER({mark}),'
                f'IF({self.at["row"]}=0,"",IF(ISNUMBER({value}),{value},"no value"))))'
            )
            stored = opening.values.get(cell + 1, "no value") if opening else ""
            sheet.write_formula(row, self.values_col + col, formula, shown, stored)
        last_row, last_col = GRID_ROW + board.rows - 1, self.values_col + board.cols - 1
        area = (GRID_ROW, self.values_col, last_row, last_col)
        sheet.conditional_format(*area, heat_map(self.largest))
        number = f"(ROW()-{GRID_ROW + 1})*{board.cols}+COLUMN()-{self.values_col}"
        is_best = f"={number}={xl_rowcol_to_cell(self.answer_row + 1, 1, True, True)}"
        marked = style({"bold": True, "underline": True})
        sheet.conditional_format(*area, {"type": "formula", "criteria": is_best, "format": marked})

    def _answer(self, opening: Answer | None) -> None:
        at, cells = self.at, self.board.cells
        lead, x_won, o_won = at["lead"], f"{at['x_lines']}>0", f"{at['o_lines']}>0"
        went_on = f"OR(AND({x_won},{lead}=0),AND({o_won},{lead}=1),{at['ended']}=0)"
        reasons = {
            f'ISNUMBER(FIND("!",{at["state"]}))': "Type only x or o, or leave a cell blank.",
            f"OR({lead}<0,{lead}>1)": "Impossible position: X moves first, then turns alternate.",
            went_on: "Impossible position: play went on after a win.",
            x_won: "Finished: X has won.",
            o_won: "Finished: O has won.",
            f'ISERROR(FIND("-",{at["state"]}))': "Finished: a draw.",
            f"{at['row']}=0": NO_ROW,
        }
        status = f'{at["turn"]}&" to move"'
        for condition, reason in reversed(reasons.items()):
            status = f'IF({condition},"{reason}",{status})'
        move = xl_rowcol_to_cell(self.answer_row + 1, 1)
        cols = self.board.cols
        place = f'"row "&(INT(({move}-1)/{cols})+1)&", column "&(MOD({move}-1,{cols})+1)'
        stored: list[object] = [NO_ROW, "", "", ""]
        if opening:
            row, col = divmod(opening.move - 1, cols)
            where = f"row {row + 1}, column {col + 1}"
            stored = ["X to move", opening.move, where, str(opening.outcomes[opening.move])]
        lines = {
            "Position": status,
            "Best move": f'IF({at["row"]}=0,"",{self._from_table(cells + 1)})',
            "Where": f'IF({at["row"]}=0,"",{place})',
            "Leads to": f'IF({at["row"]}=0,"",{self._from_table(cells + 2)})',
        }
        label = self.book.add_format({"font_color": "#555D68", "font_size": 12})
        result = self.book.add_format({"bold": True, "align": "left", "font_size": 12})
        for index, (name, formula) in enumerate(lines.items()):
            self.sheet.write_string(self.answer_row + index, 0, name, label)
            self.sheet.write_formula(self.answer_row + index, 1, formula, result, stored[index])

    def _working(self, opening: Answer | None) -> None:
        board, at, state = self.board, self.at, self.at["state"]
        typed = (
            f"LOWER(TRIM({xl_rowcol_to_cell(GRID_ROW + row, GRID_COL + col)}))"
            for row in range(board.rows)
            for col in range(board.cols)
        )
        marks = [
            f'IF(OR(EXACT({t},"x"),EXACT({t},"o")),{t},'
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
        found = {
            side: f"IFERROR(MATCH({state},{side.upper()}!$A$2:$A${count + 1},0),0)"
            if count
            else "0"
            for side, count in self.counts.items()
        }
        steps: dict[str, tuple[list[str], object]] = {
            "marks": (marks, "-"),
            "state": (["&".join(map(self._mark, range(board.cells)))], "-" * board.cells),
            "lead": ([f'LEN(SUBSTITUTE({state},"o",""))-LEN(SUBSTITUTE({state},"x",""))'], 0),
            "lines": (owners, "-"),
            "x_lines": ([held["x"]], 0),
            "o_lines": ([held["o"]], 0),
            # The move that ends a real game lies in every finished line.
            "ended": ([f"(MAX({','.join(through)})={at['x_lines']}+{at['o_lines']})*1"], 1),
            "turn": ([f'IF({at["lead"]}=0,"X","O")'], "X"),
            "row": ([f'IF({at["turn"]}="X",{found["x"]},{found["o"]})'], int(opening is not None)),
        }
        for step, (formulas, stored) in steps.items():
            self.sheet.set_row(self.row_of[step], None, None, {"hidden": True})
            self.sheet.write_string(self.row_of[step], 0, step)
            for index, formula in enumerate(formulas):
                self.sheet.write_formula(self.row_of[step], 1 + index, formula, None, stored)

    def _mark(self, cell: int) -> str:
        return str(xl_rowcol_to_cell(self.row_of["marks"], 1 + cell))

    def _from_table(self, column: int) -> str:
        """A formula for one column of the position's row, on the sheet of the side to move."""
        name = xl_col_to_name(column)
        x, o = (
            f"INDEX({side.upper()}!${name}$2:${name}${count + 1},{self.at['row']})"
            if count
            else '""'
            for side, count in self.counts.items()
        )
        return f'IF({self.at["turn"]}="X",{x},{o})'
