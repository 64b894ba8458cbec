"""Tables that were printed as text, or split by depth."""

import pickle
from fractions import Fraction

import pandas as pd
import pytest

import qttt
from tests.agents.layouts import AFTER, MOVES, Q, V, as_csv, cells, nine, text, write
from tests.agents.learners import counts, counts_in
from tests.helpers import sampled


def frame(marks="120"):
    return pd.DataFrame.from_dict({text(s, marks): nine(r) for s, r in Q.items()}, orient="index")


def markdown(header, rows):
    lines = [header, [":---"] * len(header), *rows]
    return "".join(f"| {' | '.join(map(str, line))} |\n" for line in lines)


def by_depth(depths):
    return pickle.dumps(
        [{cells(s): nine(r) for s, r in Q.items() if 9 - s.count("-") == d} for d in range(depths)]
    )


def blank_cells(name):
    header = [f"{prefix}{cell}" for prefix in (name, "q") for cell in range(1, 10)]
    return as_csv([header, *([*cells(s, ("X", "O", "")), *nine(r)] for s, r in Q.items())])


# Each is the content of a file, and the rows that it stands for if not Q.
FILES = {
    "a Series": lambda: pd.Series({(text(s), c): v for s, c, v in MOVES}).to_csv(),
    "a Series of positions": lambda: (
        pd.Series({text(s): v for s, v in V.items()}).to_csv(),
        AFTER,
    ),
    "cells with blanks": lambda: blank_cells("pos"),
    "cells named s1 to s9": lambda: blank_cells("s"),
    "state=value": lambda: ("".join(f"{s}={v}\n" for s, v in V.items()), AFTER),
    "state=values": lambda: "".join(f"{text(s, 'XO_')}={nine(r)}\n" for s, r in Q.items()),
    "a wide Markdown table": lambda: markdown(
        ["state", *range(9)], [[text(s, "120"), *nine(r)] for s, r in Q.items()]
    ),
    "a long Markdown table": lambda: markdown(
        ["state", "move", "q"], [[text(s, "XO-"), c, v] for s, c, v in MOVES]
    ),
    "to_string": lambda: frame().to_string(float_format="%.17f"),
    "to_string with shuffled columns": lambda: frame("XO.")[[4, 0, 8, 2, 6, 1, 3, 5, 7]].to_string(
        float_format="%.17f"
    ),
    "nine dicts by depth": lambda: by_depth(9),
    "a dict of dicts by depth": lambda: pickle.dumps(dict(enumerate(pickle.loads(by_depth(9))))),
    "a list of X's depths": lambda: (pickle.dumps(pickle.loads(by_depth(9))[::2]), Q, "x"),
    "state_move=value": lambda: "".join(f"{text(s, 'XOE')}_{c}={v}\n" for s, c, v in MOVES),
    "to_string of a long table": lambda: pd.DataFrame(
        MOVES, columns=["state", "move", "q"]
    ).to_string(float_format="%.17f"),
    "ten dicts by depth": lambda: by_depth(10),
}


@pytest.mark.parametrize("name", sampled(FILES, every=2))
def test_it_is_read_right(cli, name):
    made = FILES[name]()
    content, *truth = made if isinstance(made, tuple) else (made, Q)
    assert counts_in(qttt.verify(write("q", content))) == counts(*truth)


@pytest.mark.parametrize("protocol", [None, 0, 2, 5])
def test_a_fraction_is_read_as_its_value(protocol, tmp_path):
    table = {"XX OO    ": {2: Fraction(1, 3), 8: Fraction(-5, 2)}, "X   O    ": {1: Fraction(2)}}
    path = tmp_path / "q"
    path.write_bytes(repr(table).encode() if protocol is None else pickle.dumps(table, protocol))

    values = qttt.move(path, "xx-oo----").values

    assert (values[3], values[9]) == (1 / 3, -2.5)


def test_no_argument_of_a_printed_object_is_dropped(tmp_path):
    moves = [f"Move({cell // 3}, {cell % 3}): {cell / 10}" for cell in (2, 3, 5, 6, 7, 8)]
    path = tmp_path / "q.txt"
    path.write_text("{'XX  O    ': {" + ", ".join(moves) + "}}")

    values = qttt.move(path, "xx--o----").values

    assert values == {3: 0.2, 4: 0.3, 6: 0.5, 7: 0.6, 8: 0.7, 9: 0.8}
