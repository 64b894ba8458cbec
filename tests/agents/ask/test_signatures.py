"""A course's own signature, and the hints that a function is called wrongly."""

import re
from pathlib import Path

import numpy as np
import pytest

import qttt
from tests.helpers import DATA
from tests.reference import GAME, STATES, turn

BEST = {state: GAME.best(state)[0] - 1 for state in STATES}
METHODS = """
class Agent:
    def __init__(self, offset=1): self.offset = offset
    def choose(self, state): return state.index('-') + self.offset
    def bare(state): return state.index('-') + 1
    @staticmethod
    def static(state, mark): return state.index('-') + 1
class Needy(Agent):
    def __init__(self, weights): pass
mine = Agent()
"""


@pytest.mark.parametrize(
    "layout, board, mark",
    [
        (None, "x---o---x", "o"),
        ("marks=X/O/space", "X   O   X", "O"),
        ("board=list,marks=1/-1/0", [1, 0, 0, 0, -1, 0, 0, 0, 1], -1),
        ("board=list,marks=1/-1/0,seat=mover", [-1, 0, 0, 0, 1, 0, 0, 0, -1], 1),
        (
            "board=rows,marks=x/o/None",
            [["x", None, None], [None, "o", None], [None, None, "x"]],
            "o",
        ),
        ("board=array,marks=1/0.5/0", np.array([1, 0, 0, 0, 0.5, 0, 0, 0, 1]), 0.5),
        ("board=grid,marks=1/2/0", np.array([[1, 0, 0], [0, 2, 0], [0, 0, 1]]), 2),
    ],
)
def test_a_function_is_passed_just_what_the_layout_says(tmp_path, layout, board, mark):
    passed, path = [], tmp_path / "agent.py"
    assert qttt.move(lambda b, m: passed.append((b, m)) or 2, "x---o---x", layout=layout).move == 2
    assert repr(passed) == repr([(board, mark)])
    path.write_text(f"def f(b, m, depth=0): return 2 + (repr((b, m)) != {repr((board, mark))!r})")
    assert qttt.move(path, "x---o---x", function="f", layout=layout).move == 2


@pytest.mark.parametrize(
    "moves, answer",
    [
        ("from-0", "5"),
        ("row-col", "1, 2"),
        ("col-row", "[2, 1]"),
        ("row-col", "{(1, 2): 1, (0, 0): 0}"),
    ],
)
def test_moves_are_numbered_as_the_layout_says(tmp_path, moves, answer):
    (path := tmp_path / "agent.py").write_text(f"def f(state): return {answer}")
    assert qttt.move(path, "-" * 9, function="f", layout=f"moves={moves}").move == 6


@pytest.mark.parametrize("name", ["Agent.choose", "mine.choose", "Agent.bare", "Agent.static"])
def test_a_method_may_be_of_an_object_or_of_a_class(tmp_path, name):
    (path := tmp_path / "agent.py").write_text(METHODS)
    assert qttt.move(path, "x--------", function=name).move == 2


def test_what_cannot_be_called_is_refused_with_the_way_out(cli):
    Path("a.py").write_text(METHODS)
    Path("a b.ipynb").write_text("{}")
    assert cli("verify", "a.py", "--function", "Needy.choose").refused(
        "needs weights to make Needy"
    )
    for flags in ([], ["--function", "choose"]):
        assert "nbconvert --to script 'a b.ipynb'" in cli("verify", "a b.ipynb", *flags).err
    assert cli("verify", "a.py", "--function", "f", "--layout", "marks=X/O/None").refused(
        "board=list"
    )


def test_a_first_call_that_fails_shows_what_was_passed():
    with pytest.raises(
        qttt.InputError, match=r"IndexError.*; the call was <lambda>\('---------'\)$"
    ):
        qttt.verify(lambda rows: rows[0][2])


@pytest.mark.parametrize(
    "answer, layout",
    [
        (lambda cell: cell, None),
        (lambda cell: cell + 1, "moves=from-0"),
        (lambda cell: divmod(cell, 3), None),
        (lambda cell: divmod(cell, 3)[::-1], "moves=row-col"),
    ],
)
def test_the_layout_that_is_hinted_for_another_numbering_is_right(answer, layout):
    with pytest.raises(qttt.InputError, match="would be legal") as refusal:
        qttt.verify(lambda state: answer(BEST[state]), layout=layout)
    hinted = re.search(r"try layout='(.*)'", str(refusal.value))[1]
    assert qttt.verify(lambda state: answer(BEST[state]), layout=hinted).perfect


def test_a_plainly_illegal_agent_gets_no_hint():
    with pytest.raises(qttt.InputError, match=r"the values of the moves; the call was [^;]*$"):
        qttt.verify(lambda state: 5)


def wins_for(mark):
    """An agent that takes a win for the mark that it thinks it has, and otherwise any cell."""

    def choose(state):
        own = mark(state)
        for line in GAME.lines:
            if sorted(state[cell] for cell in line) == ["-", own, own]:
                return next(cell + 1 for cell in line if state[cell] == "-")
        return state.index("-") + 1

    return choose


def test_an_agent_that_takes_the_other_mark_for_its_own_gets_a_hint_that_works():
    (note,) = qttt.verify(wins_for(lambda state: "o")).notes
    layout = re.search(r"As X, .* use layout='(.*)'", note)[1]
    assert layout == "board=string,marks=o/x/-,seat=mover"
    assert not qttt.verify(wins_for(lambda state: "o"), layout=layout).notes
    assert not qttt.verify(wins_for(turn)).notes


def test_among_tables_a_layout_is_the_functions_only_if_it_names_a_board():
    def from_0(state):
        return BEST[state]

    sheet = qttt.verify_each(from_0, DATA, layout="board=string,moves=from-0")
    assert sheet.perfect.all()
    with pytest.warns(qttt.QtttWarning) as warned:
        assert qttt.verify_each(lambda s: BEST[s] + 1, DATA, layout="moves=from-0").perfect.all()
    assert "has no board=" in str(warned[0].message)
