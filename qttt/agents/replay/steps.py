"""What a line's state, move and next state mean in the game.

A board here is a string such as `x---o----`, in which x is the first mark of the layout. The right
layout is the one under which most lines keep the rules.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import islice, permutations, product

from qttt.agents.columns.codings import mark_differences
from qttt.agents.columns.grid import grid_of
from qttt.agents.columns.states import States, states_in
from qttt.agents.columns.tokens import Tokeniser, of_text
from qttt.agents.layout import CHOICES, ROW_BY_ROW, Layout, symbol_name
from qttt.agents.refusals import Unreadable
from qttt.agents.replay.log import Seen, Texts, is_nothing
from qttt.errors import InputError, listed, quoted
from qttt.files.sheets import Sheet
from qttt.game.board import Board

BOARD = Board.parse("3x3", 3)
LINES, SYMMETRIES = BOARD.lines.tolist(), BOARD.symmetries.tolist()
OTHER = {"x": "o", "o": "x"}
SWAP = str.maketrans("xo", "ox")
SAMPLE = 1_000  # different lines, on which each layout is tried


@dataclass(frozen=True, eq=False)
class Step:
    board: str
    cell: int | None  # from 0; None if the move is off the board
    mover: str
    next_board: str | None
    fault: str | None = None  # the code of the rule of the game that it breaks
    result: str = "other"  # or win, draw or loss, for the mover
    next_mover: str | None = None  # None if the line has no future
    reply: bool = False  # whether the opponent has moved in `next_board`
    is_opponents_turn: bool = False  # in `next_board`
    is_mover_unsure: bool = False


@cache
def has_won(board: str, mark: str) -> bool:
    return any(board[a] == board[b] == board[c] == mark for a, b, c in LINES)


@cache
def images(board: str) -> tuple[str, ...]:
    return tuple("".join(board[cell] for cell in symmetry) for symmetry in SYMMETRIES)


def is_over(board: str) -> bool:
    return "-" not in board or has_won(board, "x") or has_won(board, "o")


def played(board: str, cell: int, mark: str) -> str:
    return board[:cell] + mark + board[cell + 1 :]


def empty_cells(board: str) -> list[int]:
    return [cell for cell, mark in enumerate(board) if mark == "-"]


@cache
def boards_after(board: str, mark: str) -> list[str]:
    return [] if is_over(board) else [played(board, cell, mark) for cell in empty_cells(board)]


def can_win(board: str, mark: str) -> bool:
    return any(has_won(after, mark) for after in boards_after(board, mark))


def step_of(board: str, cell: int | None, logged: str | None, is_relative: bool) -> Step:
    """With `is_relative`, x is always the mover. Otherwise either mark may have opened."""
    lead = board.count("x") - board.count("o")
    movers = {-1: "x", 0: "x" if is_relative else "xo", 1: "" if is_relative else "o"}.get(lead, "")
    step = Step(board, cell, movers[:1] or "x", logged)
    if is_over(board):
        return replace(step, fault="finished_state")
    if cell is None or board[cell] != "-":
        return replace(step, fault="illegal_move")
    if not movers:
        return replace(step, fault="impossible_state")
    if logged is None:
        return replace(step, result=_certain_result(played(board, cell, step.mover), step.mover))
    for mover, forms in product(movers, ([logged], images(logged))):
        after = played(board, cell, mover)
        if is_relative and after.translate(SWAP) in forms:
            return _ending(replace(step, is_opponents_turn=True), after, "x")
        if after in forms:
            return _ending(replace(step, mover=mover, is_opponents_turn=True), after, OTHER[mover])
        for end in set(boards_after(after, OTHER[mover])).intersection(forms):
            return _ending(replace(step, mover=mover, reply=True), end, mover)
    has_ended = any(has_won(played(board, cell, mover), mover) for mover in movers)
    goes_on = has_ended and logged.count("-") < board.count("-") - 1
    return replace(step, fault="plays_on" if goes_on else "wrong_next_state")


def _ending(step: Step, end: str, next_mover: str) -> Step:
    if not is_over(end):
        return replace(step, next_mover=next_mover)
    return replace(step, result=_result(end, step.mover))


def _result(end: str, mover: str) -> str:
    return "win" if has_won(end, mover) else "loss" if has_won(end, OTHER[mover]) else "draw"


def _certain_result(after: str, mover: str) -> str:
    """For a line with no next state: the result, if the game ends alike whatever the reply."""
    ends = boards_after(after, OTHER[mover]) or [after]
    return _result(ends[0], mover) if all(map(is_over, ends)) else "other"


def steps_of(seen: dict[Texts, Seen], given: Layout, sheet: Sheet) -> tuple[Layout, list[Step]]:
    """Find the layout, and read every line by it."""
    lines = {texts[at]: seen[texts].line for texts in reversed(seen) for at in (0, 2)}
    spellings = [text for text in lines if not is_nothing(text)]
    states = _states(spellings, lines, sheet)
    moves = {texts[1]: _move(texts[1], seen[texts].line, sheet) for texts in seen}
    rows = dict(zip(spellings, states.codes.tolist(), strict=True))
    for state, _, _ in (texts for texts in seen if texts[0] not in rows):
        raise sheet.error(lines[state], "it has no state")

    def read(layout: Layout, lines: Iterator[Texts]) -> dict[Texts, Step]:
        letter_of = dict(zip(layout.marks or (), "xo-", strict=True))
        letters = [letter_of[symbol] for symbol in states.symbols]

        @cache
        def board(text: str) -> str:
            return "".join(letters[code] for code in rows[text])[:: -1 if is_reversed else 1]

        is_reversed, is_relative = layout.digits == "low", layout.seat == "mover"
        cells = {text: _cell(numbers, layout) for text, numbers in moves.items()}
        return {
            (state, move, after): step_of(
                board(state), cells[move], board(after) if after in rows else None, is_relative
            )
            for state, move, after in lines
        }

    def misfit(layout: Layout) -> tuple[int, int, int]:
        """With no next states, only the rewards tell the marks apart: wins earn alike."""
        steps = read(layout, islice(seen, SAMPLE)).items()
        wins = {seen[texts].reward for texts, step in steps if step.result == "win"}
        faults = sum(bool(step.fault) for _, step in steps)
        return faults, sum(_has_o_opened(step, layout) for _, step in steps), len(wins) or 1

    layout = min(_layouts(states, list(moves.values()), given), key=misfit)
    steps = list(read(layout, iter(seen)).values())
    either_opens = any(_has_o_opened(step, layout) for step in steps)
    return layout, list(map(_if_either_opens, steps)) if either_opens else steps


def _if_either_opens(step: Step) -> Step:
    """With as many of each mark, only the next state shows who moved, and its images may not."""
    if step.fault or step.board.count("x") != step.board.count("o"):
        return step
    theirs = played(step.board, step.cell or 0, OTHER[step.mover])
    theirs_too = {theirs, *boards_after(theirs, step.mover)}
    is_unsure = not step.next_board or not theirs_too.isdisjoint(images(step.next_board))
    return replace(step, is_mover_unsure=is_unsure)


def _has_o_opened(step: Step, layout: Layout) -> bool:
    lead = step.board.count("x") - step.board.count("o")
    return not step.fault and layout.seat == "alternate" and lead != (step.mover == "o")


def _states(spellings: list[str], lines: dict[str, int], sheet: Sheet) -> States:
    try:
        return states_in(grid_of(dict.fromkeys(spellings, 0.5), Tokeniser()))
    except Unreadable as error:
        text = spellings[-1 if error.row is None else error.row] if spellings else ""
        cause = (
            f"{quoted(text)} is no 3x3 board in a form that qttt reads, or not as the others are"
        )
        raise sheet.error(lines[text] if spellings else min(lines.values()), cause) from error


def _move(text: str, line: int, sheet: Sheet) -> tuple[int, ...]:
    tokens = of_text(text.strip())
    numbers = tuple(int(each) for each in tokens if isinstance(each, float) and each.is_integer())
    if len(numbers) != len(tokens) or len(numbers) not in (1, 2):
        raise sheet.error(line, f"the move {quoted(text)} is no number, and no row and column")
    return numbers


def _cell(numbers: tuple[int, ...], layout: Layout) -> int | None:
    if len(numbers) == 2:
        row, column = numbers[:: -1 if layout.moves == "col-row" else 1]
        place = 3 * row + column if {row, column} <= {0, 1, 2} else -1
    else:
        place = numbers[0] - (layout.moves == "from-1")
    return int((layout.cells or ROW_BY_ROW)[place]) - 1 if 0 <= place < BOARD.cells else None


def _layouts(states: States, moves: list[tuple[int, ...]], given: Layout) -> Iterator[Layout]:
    """The usual ones come first, and so win a tie."""
    symbols = states.symbols
    spare = [each for each in given.marks or ("X", "O", "-") if each not in symbols]
    symbols = (*symbols, *spare)[:3]  # a short log may not show all three
    if given.marks and not set(states.symbols) <= set(given.marks):
        shown = listed(map(symbol_name, states.symbols))
        raise InputError(f"the log's marks are {shown}, and not those of the layout")
    takes_turns = (abs(mark_differences(states.codes)) <= 1).mean(axis=1).round(1)
    empties = {symbols[at] for at in range(3) if takes_turns[at] == takes_turns.max()}
    orders = [marks for marks in permutations(symbols) if marks[2] in empties]
    orders.sort(key=lambda marks: (marks[0] not in ("X", 1), marks[2] in ("X", "O", 1)))
    numberings = CHOICES["moves"][2:] if len(moves[0]) == 2 else CHOICES["moves"][:2]
    for marks, seat, numbering, digits in product(
        [given.marks] if given.marks else orders,
        CHOICES["seat"],
        numberings,
        CHOICES["digits"] if states.numbered else [None],
    ):
        yield Layout(marks=marks, seat=seat, moves=numbering, digits=digits).updated(given)
