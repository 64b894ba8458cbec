import pandas as pd
import pytest

import qttt
from tests.helpers import contents, slow


@pytest.mark.parametrize("method", ["tuned", "classic"])
def test_recording_never_changes_the_table_and_ends_at_its_figures(cli, tmp_path, method):
    args = ("generate", "--method", method, "--episodes", "2000")
    cli(*args, "--out", "without")
    assert cli(*args, "--out", "with", "--curve", "curve.csv").status == 0
    assert contents(tmp_path / "with") == contents(tmp_path / "without")
    curve, report = pd.read_csv("curve.csv"), qttt.verify(qttt.load("with"))
    first, last = curve.iloc[0], curve.iloc[-1]
    assert curve.episodes.is_monotonic_increasing and curve.tried.is_monotonic_increasing
    assert last.episodes == 2000 and last.mean_error < first.mean_error
    expected = [1 - report.wrong / 4520, report.x.win, report.o.win]
    assert [last.optimal, last.x_win_by_move, last.o_win_by_move] == pytest.approx(
        expected, abs=1e-6
    )


def test_a_blank_table_starts_at_the_results_of_random_play(cli):
    cli("generate", "--episodes", "1", "--curve", "curve.csv")  # alpha is 0 in the first episode
    point = pd.read_csv("curve.csv").iloc[0]
    assert [point.x_win, point.x_loss, point.o_win] == pytest.approx(
        [737 / 1260, 121 / 420, 121 / 420], abs=1e-6
    )


def test_the_error_is_measured_against_the_fixed_point(cli, table):
    cli("generate", "--episodes", "900", "--curve", "curve.csv")
    errors = (qttt.load().to_frame() - table.to_frame()).abs().stack().dropna()
    last = pd.read_csv("curve.csv").iloc[-1]
    assert [last.mean_error, last.max_error] == pytest.approx(
        [errors.mean(), errors.max()], abs=1e-5
    )


@pytest.mark.parametrize("name, signature", [("c.png", b"\x89PNG"), ("c.svg", b"<svg")])
@slow
def test_a_chart_is_drawn_in_the_format_of_its_name(cli, tmp_path, name, signature):
    assert cli("generate", "--episodes", "100", "--curve", name).status == 0
    assert signature in (tmp_path / name).read_bytes()[:400]


def test_a_bad_curve_name_is_refused_before_the_run(cli, tmp_path):
    assert cli("generate", "--curve", "curve.txt").refused(".csv", ".png")
    assert cli("generate", "--curve", "q-table-x.csv").refused("overwrite")
    assert not contents(tmp_path)
