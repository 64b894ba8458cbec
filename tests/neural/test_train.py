"""`qttt train`, and saved networks as sources."""

import json
import signal
from pathlib import Path

import pandas as pd
import pytest

import qttt
from tests.helpers import same

torch = pytest.importorskip("torch", reason="torch is not installed")

from qttt.neural.learner import Learner


def train(cli, *args, out="n.pt"):
    return cli("train", "--out", out, *args)


def after_round(monkeypatch, number, action):
    """Rig the next run so that `action` happens during one of its rounds."""
    real, rounds = Learner.self_play, iter(range(1, 10**6))

    def rigged(*args):
        if next(rounds) == number:
            action()
        return real(*args)

    monkeypatch.setattr(Learner, "self_play", rigged)


def test_a_network_is_a_source_like_any_other(cli):
    assert train(cli, "--games", "300").status == 0
    verdict = cli("verify", "n.pt", "--json")
    assert verdict.status == 1 and json.loads(verdict.out)["o"]["losing_line"]
    assert cli("export", "csv", "--from", "n.pt", "--out", "tables").status == 0
    assert cli("verify", "tables", "--json").out == verdict.out
    assert (
        cli("move", "x--------", "--from", "n.pt").out
        == cli("move", "x--------", "--from", "tables").out
    )
    assert "The computer plays" in cli("play", "--from", "n.pt", stdin="1\n").out
    assert "distinct" in cli("match", "n.pt", "perfect").out


def test_a_big_network_moves_and_plays_but_is_no_table(cli):
    assert train(cli, "--board", "6x6", "--win", "5", "--minutes", "0.001").status == 0
    answer = json.loads(cli("move", "-" * 36, "--from", "n.pt", "--json").out)
    assert len(answer["values"]) == 36 and answer["outcome"] is None
    match = json.loads(cli("match", "n.pt", "n.pt", "--games", "20", "--json").out)
    assert match["opening_moves"] == 2 and match["distinct"] > 15
    assert cli("verify", "n.pt").refused("16")
    assert cli("export", "csv", "--from", "n.pt", "--out", "t").refused("16")
    assert cli("move", "x--------", "--from", "n.pt").refused("9 cells", "6x6")


@pytest.mark.parametrize("net, games", [("q", 400), ("mlp", 400), ("conv", 20)])
def test_ctrl_c_saves_and_resuming_ends_where_an_unbroken_run_does(cli, monkeypatch, net, games):
    train(cli, "--net", net, "--games", games, out="unbroken.pt")
    after_round(monkeypatch, 4, lambda: signal.raise_signal(signal.SIGINT))
    stopped = train(cli, "--net", net, "--games", games)
    assert stopped.status == 130 and f"after {games * 4 // 10} games" in stopped.err
    assert f"from {games} games" in train(cli, "--resume").out
    resumed, unbroken = (torch.load(name)["weights"] for name in ("n.pt", "unbroken.pt"))
    assert all(resumed[name].equal(unbroken[name]) for name in unbroken)


def test_checkpoints_are_written_as_it_goes(cli, monkeypatch):
    monkeypatch.setattr("qttt.api.train.CHECKPOINT_SECONDS", 0)
    seen = []
    after_round(monkeypatch, 6, lambda: seen.append(torch.load("n.pt")["run"]["games"]))
    train(cli, "--games", "100")
    assert seen == [50]


def test_a_network_is_never_replaced_unasked(cli):
    train(cli, "--games", "10")
    before = Path("n.pt").read_bytes()
    assert train(cli, "--games", "10").refused("exists", "--resume")
    assert train(cli, "--resume").refused("complete")
    assert train(cli, "--resume", "--net", "mlp").refused("--net q")
    assert train(cli, "--resume", "--board", "4x4").refused("3x3")
    assert train(cli, "--resume", "--seed", "1").refused("--seed")
    assert Path("n.pt").read_bytes() == before
    assert "from 35 games" in train(cli, "--resume", "--games", "25").out


def test_the_curve_has_each_tenth_and_changes_nothing(cli):
    train(cli, "--games", "1000", out="plain.pt")
    train(cli, "--games", "1000", "--curve", "curve.csv")
    curve = pd.read_csv("curve.csv")
    assert curve.games.tolist() == list(range(100, 1001, 100))
    assert (curve.x_wins + curve.draws + curve.o_wins).tolist() == pytest.approx([1] * 10)
    assert curve.optimal.iloc[-1] > curve.optimal.iloc[0]
    assert same(qttt.load("n.pt"), qttt.load("plain.pt"))
    assert train(cli, "--resume", "--games", "10", "--curve", "curve.png").status == 0
    assert Path("curve.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    "args, cause",
    [
        ("--board 16x16", "15x15"),
        ("--games 0", "--games"),
        ("--minutes nan", "--minutes"),
        ("--device abacus", "abacus"),
        ("--resume", "no network"),
    ],
)
def test_bad_options_get_one_line(cli, args, cause):
    assert train(cli, *args.split()).refused(cause)
    assert not Path("n.pt").exists()


class Touches:
    """Unpickling this would make a file."""

    def __reduce__(self):
        return Path.touch, (Path("ran"),)


def test_a_damaged_network_gets_a_clear_error_and_its_code_never_runs(cli):
    train(cli, "--games", "10")
    good, saved = Path("n.pt").read_bytes(), torch.load("n.pt")
    weights = good.index(next(iter(saved["weights"].values())).numpy().tobytes())
    for content in (good[:5_000], good[:weights] + b"flip" + good[weights + 4 :]):
        Path("bad.pt").write_bytes(content)
        assert cli("verify", "bad.pt").refused("bad.pt", "damaged")
    torch.save(torch.nn.Linear(9, 9).state_dict(), "student.pth")
    assert cli("verify", "student.pth").refused("a PyTorch file that `qttt train` did not write")
    not_finite = {name: values * torch.nan for name, values in saved["weights"].items()}
    for change, cause in [
        ({"format_version": 2}, "newer"),
        ({"recipe": "mlp"}, "damaged"),
        ({"weights": not_finite}, "not finite"),
        ({"run": Touches()}, "damaged"),
    ]:
        torch.save(saved | change, "bad.pt")
        assert cli("move", "x--------", "--from", "bad.pt").refused("bad.pt", cause)
    assert not Path("ran").exists()


def test_the_library_trains_and_loading_reseeds_nothing(tmp_path, monkeypatch):
    network = qttt.train(tmp_path / "n.pt", games=20, net="mlp")
    seeded = []
    for backend in (torch.cuda, torch.mps, torch.xpu):
        name = "manual_seed" if backend is torch.mps else "manual_seed_all"
        monkeypatch.setattr(backend, name, seeded.append)
    before = torch.get_rng_state()
    assert same(qttt.load(tmp_path / "n.pt"), qttt.load(network))
    assert torch.get_rng_state().equal(before) and not seeded


def test_a_refused_checkpoint_does_not_end_the_run(cli, monkeypatch):
    real, refusals = Path.replace, iter([1, 1])

    def replace(draft, target):
        if next(refusals, 0):
            raise PermissionError(13, "Access is denied")
        return real(draft, target)

    monkeypatch.setattr("qttt.api.train.CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr("qttt.files.safe.QUIET_WAIT", 0)  # so that a refusal outlasts the wait
    monkeypatch.setattr(Path, "replace", replace)
    result = train(cli, "--games", "100")
    assert result.status == 0 and "training goes on" in result.err and "100 games" in result.out
    refusals = iter([1])
    assert train(cli, "--resume", "--games", "1").refused("saved as n-2.pt", status=1)
    assert torch.load("n-2.pt")["run"]["games"] == 101
