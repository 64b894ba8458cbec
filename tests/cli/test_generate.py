import json
import re

import pytest

from tests.helpers import DATA, HEADER, contents
from tests.reference import STATES, turn


def test_the_data_folder_is_the_default_run(cli, tmp_path):
    result = cli("generate")
    assert contents(tmp_path) == contents(DATA)
    assert (result.status, result.err) == (0, "")
    for expected in ("q-table-x.csv", "1,000,000 episodes", " s.", "Perfect"):
        assert expected in result.out
    assert "Excel" not in result.out


@pytest.mark.parametrize("episodes", [1, 50])
def test_the_files_are_strict_whatever_n_was(cli, tmp_path, episodes):
    cli("generate", "--episodes", episodes)
    value, filler = r"(?!-0\.0{6})-?\d\.\d{6}", r"-99\.0{6}"
    for side in "xo":
        header, *rows, end = (
            (tmp_path / f"q-table-{side}.csv").read_bytes().decode("ascii").split("\n")
        )
        assert (header, end) == (HEADER, "")
        assert [row[:9] for row in rows] == [s.replace("-", "_") for s in STATES if turn(s) == side]
        for row in rows:
            fields = [value if mark == "_" else filler for mark in row[:9]]
            assert re.fullmatch(",".join(fields), row[10:])


def test_a_poor_table_is_called_poor_and_is_still_a_success(cli):
    result = cli("generate", "--episodes", "50")
    wrong = json.loads(cli("verify", "--json").out)["wrong"]
    assert result.status == 0
    assert re.search(
        rf"{wrong:,} of 4,520 .* wrong, [\d,]+ moves untried. Raise --episodes", result.out
    )


def test_the_exact_method_is_labelled_as_solved(cli, tmp_path):
    assert "Solved (not learned)" in cli("generate", "--method", "exact").out
    info = json.loads((tmp_path / "q-table-info.json").read_text())
    assert (info["method"], info["learned"], info["episodes"]) == ("exact", False, None)


@pytest.mark.parametrize("typed", ["20000", "20,000", "20_000", "2e4"])
def test_big_numbers_may_be_written_as_people_write_them(cli, typed):
    assert "20,000 episodes" in cli("generate", "--episodes", typed).out


def test_long_runs_show_progress_unless_quiet(cli, monkeypatch):
    monkeypatch.setattr("qttt.cli.display.QUIET_START", 0)
    assert re.search(r"^\w[\w .-]+: \d+%$", cli("generate").err, re.MULTILINE)
    quiet = cli("generate", "--quiet")
    assert (quiet.status, quiet.out, quiet.err) == (0, "", "")


@pytest.mark.parametrize(
    "args, cause",
    [
        ("--episodes 0", "1,000,000,000,000,000"),
        ("--episodes -5", "from 1"),
        ("--episodes 1e999999999", "1,000,000,000,000,000"),
        ("--episodes many", "whole number"),
        ("--episodes 1.5", "whole number"),
        ("--seed -1", "--seed"),
        ("--epsilon nan", "--epsilon"),
        ("--epsilon 1.1", "from 0 to 1"),
        ("--board 5x5", "16"),
        ("--board 99999999x99999999", "16"),
        ("--board three", "ROWSxCOLUMNS"),
        ("--win 4", "from 2 to 3"),
        ("--dialect german", "excel-semicolon"),
        ("--method exact --alpha 0.1", "does not apply"),
        ("--method classic --alpha 0", "above 0"),
        ("--method exact --epsilon 1", "does not apply"),
        ("--method exact --seed 0", "does not apply"),
        ("--method exact --episodes 5", "does not apply"),
        ("--method exact --no-symmetry", "does not apply"),
        ("--method exact --curve c.csv", "does not apply"),
    ],
)
def test_bad_options_get_one_line_and_write_nothing(cli, tmp_path, args, cause):
    assert cli("generate", "--out", "new", *args.split()).refused(cause)
    assert not list(tmp_path.iterdir())


def test_help_puts_the_main_job_and_its_options_first(cli):
    assert re.findall(r"^  (\w+)  ", cli("--help").out, re.MULTILINE)[0] == "generate"
    sections = re.split(r"^\w[\w ]+:$", cli("generate", "--help").out, flags=re.MULTILINE)
    flags = [re.findall(r"^  --([\w-]+)", text, re.MULTILINE) for text in sections[1:]]
    assert flags[0] == ["episodes", "out", "dialect"] and "gamma" in flags[-1]
