import csv
import json
import pickle
from pathlib import Path

import pytest

import qttt
from tests.helpers import DATA, rewrite_row
from tests.reference import GAME, legal, turn
from tests.sources.foreign.agents import learned


def codes(source):
    return {finding.code for finding in qttt.verify(source).findings}


@pytest.mark.parametrize("start", [0.0, 0.5])
@pytest.mark.parametrize(
    "bug, code",
    [
        ("trains only X", "untrained_side"),
        ("adds the opponent's value", "never_blocks"),
        ("updates only the last move", "no_propagation"),
        ("misses a diagonal", "plays_on"),
        ("turns the board and not the move", "occupied_cells"),
    ],
)
def test_a_planted_bug_shows_its_sign(bug, code, start):
    q = learned(8_000, bug, start=start)
    wide = {state: [row.get(cell, start) for cell in range(9)] for state, row in q.items()}
    for source in [wide] if start else [q, wide]:
        found = {finding.code: finding for finding in qttt.verify(source).findings}
        assert found[code].count > 0 and "often comes of" in found[code].text
        assert turn(found[code].example) == found[code].side
        spoils_blocks = code in ("no_propagation", "occupied_cells")
        assert set(found) <= {code, "unexplored", *["never_blocks"] * spoils_blocks}


def test_a_missed_line_is_named(cli):
    Path("q.pkl").write_bytes(pickle.dumps(learned(8_000, "misses a diagonal")))
    assert "only after 3-5-7" in " ".join(cli("verify", "q.pkl").out.split())


@pytest.mark.parametrize("episodes", [1, 30, 100, 300, 1_000, 3_000])
@pytest.mark.parametrize("seed", range(2))
def test_a_sound_but_short_run_is_only_unexplored(episodes, seed):
    sources = [learned(10 + episodes, seed=seed, backwards=order) for order in (True, False)]
    sources += [qttt.generate(episodes, seed=seed, method=name) for name in ("tuned", "classic")]
    assert [codes(source) for source in sources] == [{"unexplored"}] * 4


def test_a_perfect_table_has_no_findings(table):
    assert codes(table) == codes(DATA) == codes(GAME.values) == set()


def test_an_agent_with_no_values_is_judged_by_its_play_alone():
    assert codes(lambda state: legal(state)[0]) == {"never_blocks"}


def test_an_unbeatable_table_hears_that_first(cli, tables):
    rewrite_row(tables / "q-table-o.csv", "xox------", "-,-,-,5,0,0,0,0,0")
    out = cli("verify").out
    assert (
        out.startswith("Unbeatable as X and O") and "1 wrong position that it never reaches" in out
    )


def test_the_faults_file_has_every_wrong_position_and_no_formula(cli, tmp_path, poor):
    qttt.save(poor, tmp_path)
    report = json.loads(cli("verify", "--faults", "f.csv", "--json").out)
    rows = list(csv.DictReader(Path("f.csv").read_text().splitlines()))
    assert len({row["State"] for row in rows}) == len(rows) == report["wrong"]
    assert sum(row["Reached"] == "yes" for row in rows) == sum(
        sum(report[s]["reached"].values()) for s in "xo"
    )
    for row in rows:
        state = row["State"].replace("_", "-")
        played, best = (GAME.outcome(state, int(row[key][0]))[0] for key in ("Move", "Optimal"))
        assert played < best and not any(field[0] in "=+-@" for field in row.values())
    assert cli("verify", "--faults", "q-table-x.csv").refused("source")


def test_each_source_gets_its_own_row_and_a_bad_one_its_reason(cli):
    Path("=1+1.pkl").write_bytes(pickle.dumps(learned()))
    Path("bad.pkl").write_bytes(b"\x80\4cut")
    args = ("verify", "--each", "=1+1.pkl", "bad.pkl", "gone", DATA)
    result = cli(*args, "--json")
    mine, bad, gone, ours = json.loads(result.out)
    assert result.status == 2 and set(bad) == set(gone) == {"source", "error"}
    assert (mine["source"], mine["wrong"], ours["perfect"]) == (
        "=1+1.pkl",
        qttt.verify(learned()).wrong,
        True,
    )
    rows = list(csv.DictReader(cli(*args, "--csv").out.splitlines()))
    assert [row["source"] for row in rows[:2]] == ["'=1+1.pkl", "bad.pkl"]
    assert int(rows[0]["x_wrong"]) == mine["x"]["wrong"] and "damaged" in rows[1]["error"]
    lines = cli(*args).out.splitlines()
    assert "unexplored" in lines[1] and "damaged" in lines[2] and "--layout marks=" in lines[-1]
    assert [cli("verify", "--each", *names).status for names in ([DATA], [DATA, "=1+1.pkl"])] == [
        0,
        1,
    ]
