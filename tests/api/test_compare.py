from pathlib import Path

import pandas as pd
import pytest

import qttt
from tests.helpers import contents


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
    assert list(rows) == ["variant", "episodes", "seed", "wrong"] and len(rows) == 12
    for variant, episodes, seed, wrong in rows.itertuples(index=False):
        assert qttt.verify(qttt.generate(episodes, seed=seed, **variants[variant])).wrong == wrong
        assert f"{wrong:,}" in result.out
    assert qttt.compare(*variants, seeds=2, episodes=[50, 300]).equals(rows)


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
        ("--seeds 0", "--seeds"),
        ("--out c.txt", ".csv, .png or .svg"),
    ],
)
def test_a_bad_comparison_is_refused(cli, tmp_path, args, cause):
    assert cli("compare", *args.split()).refused(cause) and not contents(tmp_path)
