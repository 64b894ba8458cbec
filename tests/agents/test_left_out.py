"""Every line, row or entry of a file is either used, or counted under "Left out"."""

import random
from pathlib import Path

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import qttt
from tests.agents.layouts import Q, V, as_csv, cells, matrix, nine, number, only, text, write
from tests.agents.learners import START, counts, counts_in, learned
from tests.helpers import DATA, slow
from tests.reference import GAME, STATES, turn

FEW = {state: Q[state] for state in [START, *list(Q)[1::9]]}
SPELLINGS = [text, lambda s: text(s, "120"), lambda s: str(cells(s)), number]
# Each is a state and its values, which cannot be used.
ODD_ROWS = {
    "finished": ("xxxoo----", [0.0] * 9),
    "impossible": ("xxxx-----", [0.0] * 9),
    "of the other opener": ("o--------", [0.0] * 9),
    "repeated": (START, nine(Q[START])),
    "with no value": (next(state for state in STATES if state not in FEW), [""] * 9),
}


def left_out_count(report):
    """Each item is a line, or a number of entries."""
    return sum(
        1 if item.startswith("line ") else int(item.split()[0].replace(",", ""))
        for item in report.left_out
    )


def used_count(report):
    return sum(side[0] for side in counts_in(report).values() if side)


@pytest.mark.parametrize("examples", [25, pytest.param(300, marks=slow)])
def test_every_line_is_used_or_counted(tmp_path, examples):
    verdicts = []

    @settings(max_examples=examples)
    @given(
        spell=st.sampled_from(SPELLINGS),
        in_one_field=st.booleans(),
        titles=st.lists(
            st.sampled_from([["My agent"], ["# run 3"], ["Trained", "for a while"]]), max_size=2
        ),
        has_header=st.booleans(),
        odd=st.lists(
            st.tuples(st.sampled_from(list(ODD_ROWS)), st.sampled_from([0, 1, 200, 999])),
            max_size=4,
        ),
        damage=st.sampled_from([None, None, None, "oops", "#N/A"]),
    )
    @example(
        spell=number,
        in_one_field=True,
        titles=[],
        has_header=True,
        odd=[("with no value", 0)],
        damage=None,
    )
    def check(spell, in_one_field, titles, has_header, odd, damage):
        rows = [(state, nine(row)) for state, row in FEW.items()]
        for name, place in odd:
            rows.insert(place, ODD_ROWS[name])
        if damage:
            rows[0] = rows[0][0], [damage] * 9
        lines = [[spell(s), *([" ".join(map(str, v))] if in_one_field else v)] for s, v in rows]
        header = ["board", *(["values"] if in_one_field else (f"q{n}" for n in range(9)))]
        (tmp_path / "q").write_text(as_csv([*titles, *[header] * has_header, *lines]))
        try:
            report = qttt.verify(tmp_path / "q")
        except qttt.InputError:
            assert damage
            verdicts.append("refused")
        else:
            headers = has_header or (titles and len(titles[-1]) == len(lines[0]))
            assert used_count(report) + left_out_count(report) + bool(headers) == len(
                titles
            ) + has_header + len(lines)
            assert damage or counts_in(report) == counts(FEW)
            verdicts.append("read")

    check()
    assert set(verdicts) == {"read", "refused"}


@pytest.mark.parametrize(
    "odd", [{}, {"xxxx-----": {}}, {"xxxx-----": None, "xxxoo----": {8: 0.5, 7: 0.1}}]
)
def test_every_leaf_of_a_mapping_is_used_or_counted(odd):
    assert left_out_count(qttt.verify(FEW | odd)) == sum(len(row or [0]) for row in odd.values())


def test_every_row_of_an_array_and_every_position_is_used_or_counted():
    assert left_out_count(qttt.verify(matrix(number))) == 3**9 - len(STATES)
    assert left_out_count(qttt.verify(V | {START: 0.1, "xxxooo---": 0.0, "xxx------": 1.0})) == 3


def test_a_first_state_of_nine_spaces_is_no_title(cli):
    write("q.csv", as_csv([("state", "move"), *((text(s), GAME.best(s)[0] - 1) for s in STATES)]))
    assert text(STATES[0]) == " " * 9 and qttt.verify("q.csv").perfect


def test_the_titles_and_unplayable_rows_of_our_own_table_are_counted(cli):
    write(
        "t.csv", "My table\n" + (DATA / "q-table-x.csv").read_text() + "xxxoo----" + ",-" * 9 + "\n"
    )
    assert (
        "Left out: line 1; 1 row repeated, with no value, or not in play."
        in cli("verify", "t.csv").out
    )


def test_a_reading_under_which_many_learned_rows_cannot_happen_is_refused():
    rng = random.Random(0)
    table = {(text(s), "XO"[rng.random() < 0.5]): row for s, row in Q.items()}
    table |= {(text(s).replace("O", "X", 1), "X"): row for s, row in list(Q.items())[::3]}
    with pytest.raises(qttt.InputError, match="positions that no game reaches"):
        qttt.verify(table)


def dense_x(filled):
    rows = filled((3**9, 9))
    for state, row in only("x").items():
        for cell, value in row.items():
            rows[number(state), cell] = value
    return rows


@pytest.mark.parametrize(
    "table",
    [
        lambda: dense_x(np.zeros),
        lambda: dense_x(lambda shape: np.random.default_rng(0).normal(0, 0.001, shape)),
        lambda: {text(s): nine(row if turn(s) == "x" else {}, 0.5) for s, row in Q.items()},
    ],
)
@pytest.mark.slow
def test_a_side_that_never_learned_is_absent_unless_it_is_asked_for(table):
    report = qttt.verify(table := table())
    assert report.o is None and "no sign of learning" in " ".join(report.left_out)
    assert "untrained_side" not in {finding.code for finding in report.findings}
    both = qttt.verify(table, layout="side=both")
    is_random = len(np.unique(qttt.load(table, layout="side=o").to_frame("o"))) > 9
    assert both.o and ("untrained_side" in {each.code for each in both.findings}) != is_random


def long_table(spell, header="board,action,q,visits"):
    rows = [(s, cell, v) for s, row in learned().items() for cell, v in row.items()]
    lines = [f"{s},{cell},{spell(at, v)},{at % 37}" for at, (s, cell, v) in enumerate(rows)]
    Path("q.csv").write_text("\n".join([header, *lines, ""]))
    return "q.csv"


@pytest.mark.parametrize("header", ["board,action,q,visits", "a,b,c,visits"])
@pytest.mark.parametrize(
    "spell, named",
    [
        (lambda at, value: f"{value:.2%}", "%'"),
        (lambda at, value: f"${abs(value):.3f}", "'$"),
        (lambda at, value: "#NUM!" if at % 5 else value, "'#num!'"),
    ],
)
def test_values_that_cannot_be_read_are_never_left_out(cli, spell, named, header):
    path = long_table(spell, header)
    assert cli("verify", path).refused(named, "stands where a value should be", "line ")


def test_a_named_column_is_obeyed_or_refused(cli):
    Path("q.csv").write_text("".join(f"{s},{c}\n" for s, row in learned().items() for c in row))
    assert cli("verify", "q.csv", "--layout", "column=q").refused("no values in a column named 'q'")
    path = long_table(lambda at, value: value)
    assert "column visits" in qttt.verify(path, layout="column=q").left_out
