"""The fast paths for big boards give the bytes, tables and messages of the plain ones."""

import warnings
from unittest.mock import Mock

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import qttt
from qttt.api.generate import Files, run_method
from qttt.files.big import NotAsWritten, SortedFile
from qttt.files.dialects import DIALECTS
from qttt.files.exporter import Style, write_csv, write_in_bulk
from qttt.game.board import Board
from qttt.judge.audit import Audit
from qttt.verdict import verdict
from tests.helpers import same

BIG = {"board": "2x7", "win": 2}


@pytest.fixture(scope="module")
def varied():
    return qttt.generate(3_000, reward=10_000, penalty=-37.3, **BIG)


@pytest.fixture(autouse=True)
def quiet():
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", qttt.QtttWarning)
        yield


@pytest.mark.parametrize("dialect", DIALECTS)
def test_the_bulk_writer_gives_the_bytes_of_pandas(tmp_path, dialect):
    table = qttt.generate(3_000, reward=10_000, penalty=-37.3)
    style, rows = Style.of(table, DIALECTS[dialect]), np.arange(len(table))
    write_csv(table, rows, tmp_path / "pandas", style)
    write_in_bulk(table, rows, tmp_path / "bulk", style)
    assert (tmp_path / "bulk").read_bytes() == (tmp_path / "pandas").read_bytes()


@pytest.mark.parametrize("dialect", DIALECTS)
def test_a_file_as_written_takes_the_fast_way(tmp_path, monkeypatch, varied, dialect):
    qttt.save(varied, tmp_path, dialect=dialect)
    monkeypatch.setattr("qttt.files.big.CHUNK_ROWS", 500)
    monkeypatch.setattr("qttt.files.tables.SheetReader", lambda *_: pytest.fail("slow"))
    assert same(qttt.load(tmp_path), varied)


@settings(max_examples=150)
@given(
    st.integers(0, 2_500), st.integers(0, 12), st.text("-xo_,.\n\r 019", max_size=3), st.booleans()
)
def test_any_change_gives_what_the_forgiving_reader_gives(tmp_path, varied, at, cut, put, twice):
    path = tmp_path / "whole.csv"
    if not path.exists():
        qttt.export(varied, "csv", path)
    lines = path.read_text()[:3_000].splitlines(keepends=True)[:-1]
    text = "".join(lines + lines[-9:] * twice)
    (tmp_path / "q-table-x.csv").write_bytes((text[:at] + put + text[at + cut :]).encode())

    def read():
        with warnings.catch_warnings(record=True) as said:
            warnings.simplefilter("always")
            try:
                found = qttt.load(tmp_path, **BIG).to_frame().to_csv()
            except qttt.InputError as error:
                found = str(error)
        return found, [str(warning.message) for warning in said]

    fast = read()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(SortedFile, "chunks", Mock(side_effect=NotAsWritten))
        assert fast == read()


@pytest.mark.parametrize("method", ["tuned", "stepwise", "classic"])
@pytest.mark.parametrize("symmetry", [True, False])
def test_the_verdict_on_the_learners_graph_is_the_whole_tables(method, symmetry):
    done = run_method(Board(), method, {"episodes": 700, "symmetry": symmetry}, Files())
    lines = verdict(done.memory, done.method, done.settings)
    assert f" {Audit.of_table(done.table).count_wrong():,} of 4,520" in lines[0]


def test_drawing_games_on_another_core_changes_nothing(monkeypatch):
    ahead = qttt.generate(5_000, seed=3, **BIG)
    monkeypatch.setattr("qttt.learn.tuned.in_order", lambda work, items, threads: map(work, items))
    assert same(ahead, qttt.generate(5_000, seed=3, **BIG)) and np.ptp(ahead.to_frame().A1.dropna())
