import csv
import json
import re
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

import qttt
from qttt.files.dialects import DIALECTS
from qttt.game.board import Board
from qttt.game.graph import build_graph
from qttt.game.keys import encode
from qttt.game.rewards import Rewards
from qttt.game.state import to_marks
from qttt.learn import tuned
from qttt.learn.episodes import Memory, Visits
from qttt.table.qtable import table_from_graph
from tests.helpers import ROOT, contents, same, sampled, slow
from tests.reference import GAME, STATES, legal, play, turn

TUNINGS = [
    {},
    {"symmetry": False},
    {"epsilon": 0.5},
    {"alpha": 0.5, "gamma": 1},
    {"reward": 2, "penalty": -0.25},
    {"negate": False},
]


def traced(folder, episodes=400, **settings):
    table = qttt.generate(episodes, method="stepwise", trace=folder / "t.csv", **settings)
    return table, list(csv.DictReader((folder / "t.csv").read_text().splitlines()))


@pytest.mark.parametrize("settings", [*TUNINGS, {"explore": "guided"}], ids=str)
def test_replaying_the_trace_by_the_formula_gives_the_table(tmp_path, settings):
    table, rows = traced(tmp_path, **settings)
    q, sign = {}, -1 if settings.get("negate", True) else 1
    for row in rows:
        state, after = (row[name].replace("_", "-") for name in ("state", "next_state"))
        cell = int(row["move"])
        schedule = min(int(row["episode"]) / 400, 0.9)
        alpha, gamma = (settings.get(name, schedule) for name in ("alpha", "gamma"))
        reward = settings.get("reward", 9) if GAME.won(after) else settings.get("penalty", -1)
        best = max((q[after, c] for c in legal(after) if (after, c) in q), default=0)
        old = q.get((state, cell), 0)
        new = (1 - alpha) * old + alpha * (reward + gamma * sign * best)
        numbers = [
            float(row[name]) for name in ("alpha", "gamma", "reward", "next_max", "old", "new")
        ]
        assert (after, row["side"]) == (play(state, cell), turn(state))
        assert numbers == pytest.approx([alpha, gamma, reward, best, old, new], abs=1e-11)
        for source in GAME.symmetries()[: 8 if settings.get("symmetry", True) else 1]:
            q["".join(state[at] for at in source), source.index(cell - 1) + 1] = new
    replayed = [
        [q.get((s, c), 0) if c in legal(s) else np.nan for c in range(1, 10)] for s in STATES
    ]
    np.testing.assert_allclose(table.to_frame(), replayed, atol=6e-7)
    assert same(table, qttt.generate(400, method="stepwise", **settings))


@pytest.mark.parametrize("settings", TUNINGS, ids=str)
def test_on_the_same_games_it_agrees_with_tuned(tmp_path, settings):
    table, rows = traced(tmp_path, 150, **settings)
    graph = build_graph(Board(), symmetry=settings.get("symmetry", True))
    memory, rewards = Memory.blank(graph), Rewards.of(graph.board, settings)
    for _, game in pd.DataFrame(rows).groupby("episode", sort=False):
        batch = []
        for layer, (_, row) in zip(graph.layers, game[::-1].iterrows(), strict=False):
            images = to_marks([row.state], graph.board)[0][graph.symmetries]
            least = encode(images).argmin()
            at = np.searchsorted(layer.keys, encode(images)[least : least + 1])
            cell = graph.symmetries[least].tolist().index(int(row.move) - 1)
            batch.append(Visits(at, (layer.cells[at] == cell).astype(int)))
        tuned.learn(memory, batch, float(row.alpha), float(row.gamma), rewards)
    np.testing.assert_allclose(
        table.to_frame(), table_from_graph(graph, memory.q, {}).to_frame(), atol=2e-6
    )


@slow
def test_the_default_run_is_perfect_and_is_recorded(cli):
    assert "Perfect" in cli("generate", "--method", "stepwise", "--curve", "c.csv").out
    info = json.loads(Path("q-table-info.json").read_text())
    assert (info["method"], info["episodes"]) == ("stepwise", 200_000) and "explore" not in info
    assert pd.read_csv("c.csv").optimal.iloc[-1] == 1


@pytest.mark.parametrize("seed", sampled(range(20), every=10))
def test_guided_exploration_is_perfect_from_2500_episodes(seed):
    assert qttt.verify(qttt.generate(2_500, method="stepwise", explore="guided", seed=seed)).perfect


def test_it_learns_other_boards():
    assert qttt.verify(qttt.generate(20_000, method="stepwise", board="2x4", win=3)).perfect


@pytest.mark.parametrize("dialect", DIALECTS)
def test_the_trace_follows_the_dialect(cli, dialect):
    cli(
        "generate",
        "--method",
        "stepwise",
        "--episodes",
        1,
        "--dialect",
        dialect,
        "--trace",
        "t.csv",
    )
    spelling = DIALECTS[dialect]
    header, *_, last = (
        line.split(spelling.separator) for line in Path("t.csv").read_text().splitlines()
    )
    assert header == [
        "episode",
        "side",
        "state",
        "move",
        "alpha",
        "gamma",
        "reward",
        "next_state",
        "next_max",
        "old",
        "new",
    ]
    assert last[2] == spelling.row_gap.join([spelling.letters[0] * 3] * 3)
    assert last[6] == f"-1{spelling.decimal}000000000000"


def test_the_worked_episode_and_the_formula_in_the_docs_are_the_traces(libreoffice, cli, tmp_path):
    page = (ROOT / "docs" / "rule.md").read_text()
    command = next(line for line in page.splitlines() if "--trace trace.csv" in line)
    assert cli(*command.split()[1:]).status == 0
    rows = pd.read_csv("trace.csv")
    worked = [
        line.strip("| ").replace("`", "").split(" | ")
        for line in page.splitlines()
        if re.match(r"\| `[_xo]{9}`", line)
    ]
    shown = rows[rows.episode == 50][["state", "move", "reward", "next_max", "old", "new"]]
    assert [row[0] for row in worked] == shown.state.tolist()
    np.testing.assert_allclose(
        [[float(x) for x in row[1:]] for row in worked], shown.iloc[:, 1:], atol=1e-4
    )
    formula = page.split("```excel\n")[1].split("\n")[0]
    book = openpyxl.load_workbook(libreoffice(tmp_path, ["trace.csv"], "xlsx") / "trace.xlsx")
    for row in range(2, len(rows) + 2):
        book.active[f"L{row}"] = formula.replace("2", str(row))
    book.save("typed.xlsx")
    result = pd.read_csv(libreoffice(tmp_path, ["typed.xlsx"], "csv") / "typed.csv")
    np.testing.assert_allclose(result.iloc[:, 11], rows.new, atol=1e-9)


@pytest.mark.parametrize(
    "args, cause",
    [
        ("--trace t.csv", "--method stepwise"),
        ("--explore guided", "--method stepwise"),
        ("--method stepwise --explore clever", "uniform or guided"),
        ("--method stepwise --episodes 1e9", "100,000,000"),
        ("--method stepwise --board 4x4", "12 cells"),
        ("--method stepwise --trace q-table-x.csv", "one file"),
        ("--method stepwise --trace t.csv --curve t.csv", "one file"),
        ("--method classic --reward 1", "--method tuned or --method stepwise"),
        ("--penalty 1", "from -100 to 0"),
        ("--reward inf", "10,000"),
        ("--gamma 1.5", "from 0 to 1"),
    ],
)
def test_what_it_cannot_do_is_refused(cli, tmp_path, args, cause):
    assert cli("generate", *args.split()).refused(cause)
    assert not contents(tmp_path)
