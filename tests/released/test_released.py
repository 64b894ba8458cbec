"""Files that releases saved still open, whole. None of them is ever made again."""

import hashlib
import json
import lzma
import shutil
from pathlib import Path

import pytest

import qttt
from tests.helpers import needs_torch
from tests.reference import Reference

# Version 1 of each format, and the files of it to which a later release added keys.
V1, ADDED = RELEASES = [Path(__file__).parent / name for name in ("v1", "added")]
ANSWERS = {
    name: answers
    for folder in RELEASES
    for name, answers in json.loads((folder / "answers.json").read_text()).items()
}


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
def test_the_dialects_for_programs_keep_their_bytes_but_for_the_filler(tmp_path, dialect):
    for path in qttt.save(qttt.load(V1 / dialect), tmp_path, dialect=dialect)[:2]:
        released = (V1 / dialect / path.name).read_bytes()
        assert path.read_bytes() == released.replace(b",-99", b",-99.000000")


def test_the_released_workbook_opens_whole():
    assert_fixed_point(qttt.load(V1 / "workbook.xlsx"), Reference(2, 4, 3))
    assert_same_answers(V1 / "workbook.xlsx")


@needs_torch
@pytest.mark.parametrize("name", ["q-dense", "q-lines", "mlp", "conv"])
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
    assert "8x8 with 4 in a row from 400 games" in (cli("train", "--out", path, "--resume").out)
    assert torch.load(path)["stage"] == [8, 8]


def test_the_released_database_opens_whole(tmp_path):
    path = unpacked("export.db", tmp_path, ADDED)
    assert_fixed_point(qttt.load(path), Reference(2, 4, 3))
    assert_same_answers(path)


def test_a_released_info_file_with_sizes_still_lets_a_4x4_table_be_sought(cli, monkeypatch):
    cli("generate", "--dialect", "plain", "--board", "4x4", "--win", "2", "--method", "exact")
    digests = {p.name: hashlib.sha256(p.read_bytes()).hexdigest() for p in Path().glob("*.csv")}
    assert digests == ANSWERS["4x4"]  # so these are the tables that the release wrote
    shutil.copy(ADDED / "q-table-info.json", ".")
    whole = qttt.load(".")
    assert str(whole.board) == "4x4 with 2 in a row" and qttt.verify(whole).perfect
    monkeypatch.setattr("qttt.files.tables.TableFiles.read_rows", lambda *_: pytest.fail("read"))
    assert qttt.move(".", "x" + "-" * 15).values == qttt.move(whole, "x" + "-" * 15).values


def test_the_default_run_gives_the_released_bytes_in_the_plain_dialect(tmp_path):
    paths = qttt.save(qttt.generate(1_000_000), tmp_path, dialect="plain")
    assert [hashlib.sha256(path.read_bytes()).hexdigest()[:16] for path in paths[:2]] == [
        "d01303ef6bb99d9e",
        "27bf09fb77a7447b",
    ]
