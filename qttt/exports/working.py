"""The look-up sheet's working: hidden rows of formulas that go from typed marks to a table's row.

Each typed cell is first reduced to x, o, - or !, so that a typed ? or * never reaches MATCH as a
wildcard. In the working, x is whichever side opened.
"""

from typing import Any

from xlsxwriter.utility import xl_col_to_name, xl_rowcol_to_cell

from qttt.exports.table_sheet import NOTES
from qttt.game.board import Board
from qttt.judge.answers import Answer

STEPS = (
    *("opener", "marks", "state", "lead", "lines", "x_lines", "o_lines", "ended", "turn", "row"),
    *("values", "exported", "move", "is_tied"),  # these follow any edit of the table
)
Steps = dict[str, tuple[list[str], object]]


class Working:
    """Each step has a row of its own, and `at[step]` is the address of its result."""

    def __init__(self, board: Board, counts: dict[str, int], first_row: int) -> None:
        """`counts` has the rows of each side's sheet."""
        self._board = board
        self._counts = counts
        self._row_of = {step: first_row + index for index, step in enumerate(STEPS)}
        self.at = {
            step: xl_rowcol_to_cell(row, 1, row_abs=True, col_abs=True)
            for step, row in self._row_of.items()
        }

    def write(self, sheet: Any, opener: str, typed: list[str], opening: Answer | None) -> None:
        """Write the steps. `opener` and `typed` are the addresses that the person types in.

        `opening` is the answer for the empty board, if the table has that row.
        """
        at = self.at
        cells = range(self._board.cells)
        state = "&".join(self.mark(cell) for cell in cells)
        lead = f'LEN(SUBSTITUTE({at["state"]},"o",""))-LEN(SUBSTITUTE({at["state"]},"x",""))'
        row = f'IF({at["turn"]}="x",{self._match("x")},{self._match("o")})'
        steps: Steps = {  # the formulas, and their stored results
            "opener": ([_opener(opener)], "x"),
            "marks": ([self._reduced(address) for address in typed], "-"),
            "state": ([state], "-" * len(cells)),
            "lead": ([lead], 0),
            "lines": ([self._owner(line) for line in self._board.lines.tolist()], "-"),
            "x_lines": ([self._lines_of("x")], 0),
            "o_lines": ([self._lines_of("o")], 0),
            "ended": ([self._ended_by_one_move()], 1),
            "turn": ([f'IF({at["lead"]}=0,"x","o")'], "x"),
            "row": ([row], int(opening is not None)),
            **self._steps_to_the_move(opening),
        }
        for step, (formulas, stored) in steps.items():
            sheet.set_row(self._row_of[step], options={"hidden": True})
            sheet.write_string(self._row_of[step], 0, step)
            results = stored if isinstance(stored, list) else [stored] * len(formulas)
            for column, (formula, result) in enumerate(zip(formulas, results, strict=True), 1):
                sheet.write_formula(self._row_of[step], column, formula, None, result)

    def _steps_to_the_move(self, opening: Answer | None) -> Steps:
        """Find the highest value as the table is now. Among equals, the exported move stays."""
        cells = range(self._board.cells)
        values = f"{self.value(0)}:{self.value(cells[-1])}"
        exported = self.at["exported"]
        highest = f"MAX({values})"
        is_still_best = f"IFERROR(INDEX({values},1,{exported})={highest},FALSE)"
        best = f"IF({is_still_best},{exported},MATCH({highest},{values},0))"
        move = f"IF(COUNT({values})=0,0,{best})"
        is_tied = [
            f"AND({self.value(cell)}={highest},{self.at['move']}<>{cell + 1})*1" for cell in cells
        ]

        played = opening.move if opening else 0
        opening_values = opening.values if opening else {}
        ties = set(opening.best) - {played} if opening else set()
        return {
            "values": (
                [self._legal_value(cell) for cell in cells],
                [opening_values.get(cell + 1, "") for cell in cells],
            ),
            "exported": ([f"IF({self.at['row']}=0,0,{self.note('Move')})"], played),
            "move": ([move], played),
            "is_tied": (is_tied, [int(cell + 1 in ties) for cell in cells]),
        }

    def _legal_value(self, cell: int) -> str:
        """A formula for a cell's value. It is empty text unless the move is legal and has one."""
        value = self.from_table(cell + 1)
        is_legal = f'AND({self.at["row"]}>0,{self.mark(cell)}="-")'
        return f'IF({is_legal},IF(ISNUMBER({value}),{value},""),"")'

    def value(self, cell: int) -> str:
        """The address of a cell's value."""
        return str(xl_rowcol_to_cell(self._row_of["values"], 1 + cell))

    def ties(self) -> str:
        """A formula for the other cells of the move's value, as in "2, 3 and 9"."""
        cells = range(self._board.cells)
        flags = [xl_rowcol_to_cell(self._row_of["is_tied"], 1 + cell) for cell in cells]
        count = f"SUM({flags[0]}:{flags[-1]})"
        pieces = "&".join(f'IF({flag}=1,", {cell}","")' for cell, flag in enumerate(flags, 1))
        with_and = f'SUBSTITUTE({pieces},", "," and ",MAX(2,{count}))'  # for the last of several
        return f'IF({count}=0,"none",MID({with_and},3,99))'

    def mark(self, cell: int) -> str:
        """The address of a cell's x, o, - or !."""
        return str(xl_rowcol_to_cell(self._row_of["marks"], 1 + cell))

    def name(self, side: str) -> str:
        """A formula for the letter that the person knows a side of the working by."""
        return f'IF(({side}="x")=({self.at["opener"]}="o"),"O","X")'

    def note(self, name: str) -> str:
        """A formula for one of the position's NOTES."""
        return self.from_table(1 + self._board.cells + NOTES.index(name))

    def from_table(self, column: int) -> str:
        """A formula for one column of the position's row, on the sheet of the side to move."""
        return f'IF({self.at["turn"]}="x",{self._index("x", column)},{self._index("o", column)})'

    def _index(self, side: str, column: int) -> str:
        if not self._counts[side]:
            return '""'
        return f"INDEX({self._range(side, column)},{self.at['row']})"

    def _match(self, side: str) -> str:
        """A formula for the position's row on a side's sheet, or 0."""
        if not self._counts[side]:
            return "0"
        as_listed = f'SUBSTITUTE({self.at["state"]},"-","_")'
        return f"IFERROR(MATCH({as_listed},{self._range(side, 0)},0),0)"

    def _range(self, side: str, column: int) -> str:
        letters = xl_col_to_name(column)
        return f"{side.upper()}!${letters}$2:${letters}${self._counts[side] + 1}"

    def _reduced(self, address: str) -> str:
        """A formula that turns what is typed in a cell into x, o, - or !."""
        typed = f"LOWER(TRIM({address}))"
        is_mark = f'OR(EXACT({typed},"x"),EXACT({typed},"o"))'
        is_openers = f'({typed}="o")=({self.at["opener"]}="o")'
        is_empty = f'OR(LEN({typed})=0,EXACT({typed},"-"),EXACT({typed},"_"),EXACT({typed},"."))'
        return f'IF({is_mark},IF({is_openers},"x","o"),IF({is_empty},"-","!"))'

    def _owner(self, line: list[int]) -> str:
        """A formula for the mark that fills a line, or for nothing if its marks differ."""
        marks = [self.mark(cell) for cell in line]
        return f'IF(LEN(SUBSTITUTE({"&".join(marks)},{marks[0]},""))=0,{marks[0]},"")'

    def _owners(self) -> list[str]:
        """The address of each line's owner."""
        row = self._row_of["lines"]
        return [xl_rowcol_to_cell(row, 1 + line) for line in range(len(self._board.lines))]

    def _lines_of(self, side: str) -> str:
        return "+".join(f'({owner}="{side}")*1' for owner in self._owners())

    def _ended_by_one_move(self) -> str:
        """A formula for 1 if some cell lies in every finished line, as a game's last move does."""
        counts = []  # for each cell, of the finished lines through it
        for cell in range(self._board.cells):
            terms = []
            for owner, line in zip(self._owners(), self._board.lines.tolist(), strict=True):
                if cell in line:
                    terms.append(f'OR({owner}="x",{owner}="o")*1')
            counts.append("+".join(terms) or "0")
        return f"(MAX({','.join(counts)})={self.at['x_lines']}+{self.at['o_lines']})*1"


def _opener(address: str) -> str:
    """A formula that turns what is typed for the opener into x, o or !. A blank is x."""
    typed = f"LOWER(TRIM({address}))"
    return f'IF(EXACT({typed},"o"),"o",IF(OR(EXACT({typed},"x"),LEN({typed})=0),"x","!"))'
