from dataclasses import astuple
from pathlib import Path

import pandas as pd
import pytest

import qttt
from tests.helpers import contents, same


def test_each_number_is_that_of_a_run_of_its_own(cli):
    variants = {
        "tuned:reward=0,alpha=0.9": {"reward": 0, "alpha": 0.9},
        "stepwise:no-symmetry": {"method": "stepwise", "symmetry": False},
        "classic:symmetry=false": {"method": "classic", "symmetry": False},
    }
    result = cli(
        "compare", *variants, "--seeds", 2, "--episodes", 300, "--episodes", 50, "--out", "c.csv"
    )
    rows = pd.read_csv("c.csv")
    rates = [f"{side}_{result}" for side in "xo" for result in ("win", "draw", "loss")]
    assert list(rows) == ["variant", "episodes", "seed", "wrong", *rates] and len(rows) == 12
    for variant, episodes, seed, wrong, *found in rows.itertuples(index=False):
        report = qttt.verify(qttt.generate(episodes, seed=seed, **variants[variant]))
        exact = [*astuple(report.x.even_ties), *astuple(report.o.even_ties)]
        assert (
            report.wrong == wrong and f"{wrong:,}" in result.out and found == pytest.approx(exact)
        )
    pd.testing.assert_frame_equal(qttt.compare(*variants, seeds=2, episodes=[50, 300]), rows)


@pytest.mark.parametrize(
    "sweep", ["alpha=0.1/0.5,no-negate,gamma=0/1", "alpha=0.1, 0.5,no-negate,gamma=0,1"]
)
def test_swept_settings_give_their_product(sweep):
    names = [f"tuned:alpha={a},no-negate,gamma={g}" for a in (0.1, 0.5) for g in (0, 1)]
    swept, apart = (qttt.compare(*v, seeds=1, episodes=100) for v in ([f"tuned:{sweep}"], names))
    assert swept.equals(apart) and swept.wrong.nunique() > 2


@pytest.mark.parametrize("measure", ["win", "loss"])
def test_a_measure_is_shown_for_each_side_with_its_spread(cli, measure):
    words = [
        "compare",
        "classic:epsilon=0.1",
        "--episodes",
        200,
        "--seeds",
        3,
        "--measure",
        measure,
    ]
    for _ in range(2):  # its own files are replaced
        out = cli(*words, "--out", "c.csv", "--out", "c.svg").out
    for side, part in zip("xo", out.split("As O:"), strict=True):
        low, middle, high = sorted(100 * pd.read_csv("c.csv")[f"{side}_{measure}"])
        assert f"{middle:.2f}% ({low:.2f}-{high:.2f})" in part
    assert "against random play" in Path("c.svg").read_text()


@pytest.mark.parametrize("method", ["tuned", "stepwise", "classic"])
def test_epsilon_may_be_constant_or_fall(cli, method):
    def learned(epsilon):
        return qttt.generate(2_000, method=method, epsilon=epsilon)

    def tried(epsilon):
        return (learned(epsilon).to_frame().abs() > 0).sum().sum()

    assert tried(0.1) < tried("1..0.1") < tried(1)
    assert same(learned("0.3..0.3"), learned(0.3))
    assert same(learned(None), learned("1..0" if method == "classic" else 1))
    cli("generate", "--method", method, "--episodes", 2_000, "--epsilon", "1.0..0.10")
    assert qttt.load(".").info["epsilon"] == "1..0.1" and same(qttt.load("."), learned("1..0.1"))


def test_by_default_it_shows_what_each_tuning_buys(cli):
    out = cli("compare", "--seeds", 1, "--out", "c.svg").out
    assert "no-negate: not perfect" in out and "[1] tuned: perfect" in out
    assert "tuned:reward=1" in Path("c.svg").read_text()


@pytest.mark.parametrize(
    "args, cause",
    [
        ("exact", "tuned, stepwise or classic"),
        ("tuned:seed=1", "a setting must be"),
        ("tuned:reward", "reward must be a number"),
        ("tuned:negate=perhaps", "True or False"),
        ("classic:reward=1", "does not apply"),
        ("stepwise --episodes 1e9", "100,000,000"),
        ("tuned:alpha=0.1/2", "'tuned:alpha=2', alpha must be"),
        ("tuned:reward=1,000", "a comma parts two values"),
        ("tuned:alpha=1/1/1/1/1,gamma=1/1/1/1/1,reward=1/2/3/4/5", "125 variants"),
        ("classic:epsilon=0.1..1", "a fall such as 1..0.05"),
        ("--seeds 0", "--seeds"),
        ("--out c.txt", ".csv, .png or .svg"),
    ],
)
def test_a_bad_comparison_is_refused(cli, tmp_path, args, cause):
    assert cli("compare", *args.split()).refused(cause) and not contents(tmp_path)


SWEEP = "classic:alpha=0.1/0.5/0.9,gamma=0.5/0.9,epsilon=0.1/1..0.05"


@pytest.mark.parametrize("measure, column", [("wrong", "wrong"), ("win", "x_win")])
def test_a_sweep_is_a_ranked_table_and_its_csv_has_each_setting(cli, measure, column):
    args = ["--episodes", 500, "--seeds", 1, "--measure", measure, "--out", "c.csv"]
    out = cli("compare", SWEEP, *args).out
    rows = pd.read_csv("c.csv", dtype={"epsilon": str})
    assert list(rows)[-3:] == ["alpha", "epsilon", "gamma"]
    for row in rows.itertuples():
        assert row.variant == f"classic:alpha={row.alpha},gamma={row.gamma},epsilon={row.epsilon}"

    header, *lines = (line.split() for line in out.split("\n\n")[2].splitlines()[:13])
    ranked = rows.sort_values(column, ascending=measure == "wrong", kind="stable")
    assert header == ["rank", "alpha", "epsilon", "gamma", "500"] and "not perfect" not in out
    assert [line[1:4] for line in lines] == ranked[header[1:4]].astype(str).to_numpy().tolist()


@pytest.mark.parametrize(
    "variants, episodes, panels",
    [
        (["classic:alpha=0.1/0.5/0.9"], [100], [("alpha", 1)]),
        (["classic:alpha=0.1/0.5/0.9,gamma=0.5/1"], [100], [("alpha", 2), ("gamma", 3)]),
        ([SWEEP], [100], [("alpha", 1), ("epsilon", 1), ("gamma", 1)]),
        ([SWEEP], [10, 100], [("episodes", 3), ("episodes", 2), ("episodes", 2)]),
        (["tuned:reward=1/2/3/4/5/6/7/8/9"], [10, 100], [("reward", 2)]),
        (["tuned", "tuned:alpha=0.1/0.5"], [100], [("alpha", 1)]),
    ],
)
def test_a_sweeps_chart_has_a_panel_of_few_lines_for_each_setting(
    tmp_path, monkeypatch, variants, episodes, panels
):
    figures = []
    monkeypatch.setattr("matplotlib.figure.Figure.savefig", lambda it, *_, **__: figures.append(it))
    qttt.compare(*variants, seeds=1, episodes=episodes, out=tmp_path / "c.png")
    assert [(each.get_xlabel().split()[0], len(each.lines)) for each in figures[0].axes] == panels


def test_a_falling_epsilon_keeps_both_its_ends_in_a_sweep(cli):
    out = cli("compare", "classic:epsilon=1/1..0", "--seeds", "1", "--episodes", "10").out
    assert {line.split()[1] for line in out.splitlines()[-2:]} == {"1", "1..0"}
