"""What each release saved still opens, and what it offered is still there."""

import hashlib
import inspect
import json
import lzma
import shutil
from dataclasses import fields
from pathlib import Path

import pytest

import qttt
from qttt.agents.layout import Layout
from qttt.cli.app import qttt as group
from tests.helpers import needs_torch
from tests.reference import Reference
from tests.released.make import NETWORKS, parameters
from tests.released.make_76f8a44 import BIG, GROWING, digests, outputs

RELEASES = [Path(__file__).parent / name for name in ("v1", "76f8a44", "6e74e9e")]
V1, ADDED, V1_1 = RELEASES
ANSWERS = {
    name: answers
    for folder in RELEASES
    for name, answers in json.loads((folder / "answers.json").read_text()).items()
}
SURFACES = {folder: json.loads((folder / "surface.json").read_text()) for folder in RELEASES}
LAYOUTS = {
    "seat": ["alternate", "mover"],
    "side": ["both", "x", "o"],
    "moves": ["from-0", "from-1", "row-col", "col-row"],
    "view": ["mover", "x", "o", "next"],
    "wins": ["learned", "fixed"],
    "digits": ["high", "low"],
    "symmetry": ["yes", "no"],
    "absent": ["0", "0.5", "none"],
    "marks": ["X/O/space", "1/-1/0", "X/O/blank", "X/O/*"],
    "table": ["agent.q"],
}
SIDE = {"unbeatable", "losing_line", "win", "draw", "loss", "lost_by_force"}
TALLY = {"games", "wins", "draws", "losses", "distinct", "intervals"}


def each(part):
    """Every release's entries in one part of its surface."""
    return [
        pytest.param(name, entry, id=f"{folder.name}-{name}")
        for folder, surface in SURFACES.items()
        for name, entry in surface[part].items()
    ]


def unpacked(name, folder, release=V1):
    (folder / name).write_bytes(lzma.decompress((release / f"{name}.xz").read_bytes()))
    return folder / name


def assert_same_answers(path):
    player = qttt.open_source(path)
    for state, given in ANSWERS[path.name].items():
        answer = qttt.move(player, state)
        values = {str(cell): value for cell, value in answer.values.items()}
        assert values == pytest.approx(given["values"], abs=2e-5)
        if path.suffix != ".pt":
            assert [answer.move, answer.best, answer.outcome, answer.moves_left] == [
                given[key] for key in ("move", "best", "outcome", "moves_left")
            ]


def assert_fixed_point(table, reference):
    frame = table.to_frame()
    assert list(frame.index) == reference.states()
    for state, row in frame.iterrows():
        assert row.dropna().tolist() == [round(v, 6) for v in reference.values(state).values()]


@pytest.mark.parametrize("dialect", ["plain", "spaced", "numeric", "excel", "excel-semicolon"])
def test_released_tables_open_whole(dialect):
    table = qttt.load(V1 / dialect)
    assert_fixed_point(table, Reference(2, 3, 3))
    assert (table.info["method"], table.info["episodes"]) == ("tuned", 1_000_000)


@pytest.mark.parametrize("dialect", ["plain", "spaced", "numeric"])
def test_the_dialects_for_programs_keep_their_bytes(tmp_path, dialect):
    for path in qttt.save(qttt.load(V1 / dialect), tmp_path, dialect=dialect)[:2]:
        assert path.read_bytes() == (V1 / dialect / path.name).read_bytes()


def test_the_released_workbook_opens_whole():
    assert_fixed_point(qttt.load(V1 / "workbook.xlsx"), Reference(2, 4, 3))
    assert_same_answers(V1 / "workbook.xlsx")


@needs_torch
@pytest.mark.parametrize("name", NETWORKS)
def test_released_networks_give_the_same_values(tmp_path, name):
    assert_same_answers(unpacked(f"{name}.pt", tmp_path))


@needs_torch
def test_a_released_network_resumes(cli, tmp_path):
    shutil.copy(unpacked("q-lines.pt", tmp_path), "n.pt")
    assert "from 60 games" in cli("train", "--out", "n.pt", "--resume", "--games", "20").out
    before, after = (qttt.move(qttt.open_source(n), "-" * 25) for n in ("q-lines.pt", "n.pt"))
    assert before.values != after.values


@needs_torch
def test_a_network_saved_while_its_board_was_growing_opens_and_resumes(cli, tmp_path):
    import torch

    path = unpacked("growing.pt", tmp_path, ADDED)
    assert_same_answers(path)
    assert torch.load(path)["stage"] == [6, 6]
    assert f"8x8 with 4 in a row from {GROWING['games']} games" in (
        cli("train", "--out", path, "--resume").out
    )
    assert torch.load(path)["stage"] == [8, 8]


def test_the_released_database_opens_whole(tmp_path):
    path = unpacked("export.db", tmp_path, ADDED)
    assert_fixed_point(qttt.load(path), Reference(2, 4, 3))
    assert_same_answers(path)


def test_the_tables_workbook_and_json_of_1_1_open_whole(tmp_path):
    exports = [unpacked(name, tmp_path, V1_1) for name in ("book.xlsx", "export.json")]
    for path in (V1_1 / "2x4", *exports):
        assert_fixed_point(qttt.load(path), Reference(2, 4, 3))
    for path in exports:
        assert_same_answers(path)


@needs_torch
def test_the_networks_of_1_1_give_the_same_values_and_one_resumes(cli, tmp_path):
    assert_same_answers(V1_1 / "five.pt")
    assert_same_answers(path := unpacked("drawn.pt", tmp_path, V1_1))
    assert "from 60 games" in cli("train", "--out", path, "--resume", "--games", "20").out


def test_five_gives_the_released_moves():
    for state, given in ANSWERS["five.pt"].items():
        assert qttt.move("five", state).move == given["move"]


def test_a_released_info_file_with_sizes_still_lets_a_4x4_table_be_sought(cli, monkeypatch):
    cli("generate", "--dialect", "plain", *BIG.split())
    assert digests(".") == ANSWERS["4x4"]  # so these are the tables that the release wrote
    shutil.copy(ADDED / "q-table-info.json", ".")
    whole = qttt.load(".")
    assert str(whole.board) == "4x4 with 2 in a row" and qttt.verify(whole).perfect
    monkeypatch.setattr("qttt.sources.ours.files.read_rows", lambda *_: pytest.fail("read"))
    assert qttt.move(".", "x" + "-" * 15).values == qttt.move(whole, "x" + "-" * 15).values


def test_the_default_run_gives_the_released_bytes_in_the_plain_dialect(tmp_path):
    paths = qttt.save(qttt.generate(1_000_000), tmp_path, dialect="plain")
    assert [hashlib.sha256(path.read_bytes()).hexdigest()[:16] for path in paths[:2]] == [
        "d01303ef6bb99d9e",
        "27bf09fb77a7447b",
    ]


def test_released_names_are_still_there():
    assert all(set(surface["names"]) <= set(qttt.__all__) for surface in SURFACES.values())
    assert parameters(qttt.QTable.to_frame)[1] == ["side", "POSITIONAL_OR_KEYWORD", "None"]


@pytest.mark.parametrize("name, released", each("fields"))
def test_released_fields_keep_their_places(name, released):
    assert [field.name for field in fields(getattr(qttt, name))][: len(released)] == released


@pytest.mark.parametrize("name, released", each("calls"))
def test_released_calls_may_only_gain_optional_arguments(name, released):
    now = parameters(getattr(qttt, name))
    positional = [each for each in released if each[1] != inspect.Parameter.KEYWORD_ONLY.name]
    assert now[: len(positional)] == positional
    assert all(each in now for each in released if each[0] != "dialect")
    assert all(each in released or each[2] is not None for each in now)


@pytest.mark.parametrize("command, released", each("flags"))
def test_released_flags_and_their_choices_are_still_there(command, released):
    now = {flag: param for param in group.all_commands()[command].params for flag in param.opts}
    for flag, choices in released.items():
        assert set(choices) <= set(getattr(now[flag].type, "choices", []))


def test_released_json_keys_are_still_there(cli):
    def printed(*args):
        return json.loads(cli(*args, "--json").out)

    cli("generate", "--episodes", "300")
    info = json.loads(Path("q-table-info.json").read_text())
    assert set(json.loads((V1 / "plain" / "q-table-info.json").read_text())) <= set(info)
    report = printed("verify")
    assert set(SURFACES[V1]["fields"]["Report"]) <= set(report)
    assert set(report["x"]) >= SIDE and set(report["o"]) >= SIDE
    fault = {"state", "move", "outcome", "optimal", "optimal_outcome"}
    assert fault <= set(report["wrong_examples"][0])
    answer = {"state", "turn", "move", "best", "values", "outcome", "moves_left"}
    assert answer <= set(printed("move", "x--------"))
    match = printed("match", ".", "random")
    assert {"players", "board", "win", "games", "distinct", "opening_moves"} <= set(match)
    assert all(set(match[key]) >= TALLY for key in ("x", "o", "total"))


@pytest.mark.parametrize("release", [ADDED, V1_1], ids=lambda folder: folder.name)
def test_the_keys_and_columns_that_were_added_are_still_there(cli, release):
    now = outputs()
    for name, released in SURFACES[release]["outputs"].items():
        if name.endswith(".csv"):
            assert now[name][: len(released)] == released
        else:
            assert set(released) <= set(now[name]), name


@pytest.mark.parametrize("part", LAYOUTS)
def test_released_parts_of_a_layout_are_still_understood(part):
    for value in LAYOUTS[part]:
        assert str(Layout.parse(f"{part}={value}")) == f"{part}={value}"


@pytest.mark.parametrize("kind", ["csv", "moves", "json", "sqlite", "c", "xlsx", "html"])
def test_released_exports_are_still_there(cli, kind):
    assert cli("export", kind, "--from", V1 / "plain", "--out", "t").status == 0


def test_a_mark_that_a_release_printed_percent_encoded_is_still_understood():
    assert Layout.parse("marks=X/O/%2A") == Layout.parse("marks=X/O/*")
