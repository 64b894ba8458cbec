"""No legend may be false."""

import re
from html import unescape
from pathlib import Path

import openpyxl
import pytest

import qttt
from tests.helpers import slow
from tests.reference import GAME

DEFAULT = (
    "Values: above 0 is a win, -1 to 0 a draw (negative, as each move costs 1), below -1 a loss."
)


def legend_after(cli, flags):
    lines = cli("generate", "--dialect", "excel", *flags.split()).out.splitlines()
    return "".join(lines[3:])


def values_by_result():
    found = {1: [], 0: [], -1: []}
    for (state, column), value in qttt.load().to_frame().stack().dropna().items():
        found[GAME.outcome(state, int(column[1:]))[0]].append(value)
    return found


@slow
def test_generate_the_page_and_the_workbook_give_one_legend(cli):
    assert legend_after(cli, "") == DEFAULT
    assert DEFAULT in unescape(qttt.export(".", "html", "p.html")[0].read_text())
    sheet = openpyxl.load_workbook(qttt.export(".", "xlsx", "w.xlsx")[0]).active
    assert any(DEFAULT in str(cell.value) for cell in sheet["A"])


@pytest.mark.parametrize(
    "flags, says_why",
    [
        ("--method exact", True),
        ("--gamma 1", False),
        ("--reward 1", True),
        ("--penalty -0.1234567", True),
        ("--penalty 0 --reward 1", False),
    ],
)
def test_a_legend_holds_for_every_move(cli, flags, says_why):
    legend, values = legend_after(cli, flags), values_by_result()
    floor = float(re.fullmatch(r"Values: above 0 is a win, .* below (\S+) a loss.", legend)[1])
    assert max(values[-1]) < floor <= min(values[0]) and max(values[0]) <= 0 < min(values[1])
    assert ("negative" in legend) == says_why == (max(values[0]) < 0)


@pytest.mark.parametrize("flags", ["--reward -9", "--reward 0", "--penalty 0", "--gamma 0.1"])
def test_a_legend_that_would_not_hold_is_left_out(cli, flags):
    assert not legend_after(cli, flags)
    assert "a draw (" not in qttt.export(".", "html", "p.html")[0].read_text()


def test_a_poor_or_edited_table_is_not_said_to_have_its_values_yet(cli):
    assert legend_after(cli, "--episodes 300").startswith("Values, once all are learned:")
    cli("generate")
    path = Path("q-table-x.csv")
    path.write_text(path.read_text().replace("9.000000", "-5", 1))
    assert "Values:" not in qttt.export(".", "html", "p.html")[0].read_text()


@pytest.mark.parametrize(
    "flags, cause",
    [
        ("--penalty 0", "--penalty 0 makes the reward 0 too: add --reward 1."),
        ("--penalty -1e-9", "too: add --reward 1."),
        ("--reward -9", "A reward of -9 is too little for a win: use --reward 1."),
        ("--gamma 0.01", "vanish below the sixth decimal: use --gamma 0.9."),
        ("--gamma 0", "use --gamma 0.9."),
    ],
)
def test_settings_that_can_never_be_perfect_are_named_with_a_flag_that_helps(cli, flags, cause):
    assert cause in cli("generate", *flags.split()).out
    flag, value = cause[:-1].split()[-2:]
    kept = [] if flags.startswith(flag) else flags.split()
    assert "Perfect" in cli("generate", *kept, flag, value).out
