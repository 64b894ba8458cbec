"""Every export that can be read back has the best moves of its source, in every position."""

from dataclasses import dataclass

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import qttt
from qttt.files.dialects import DIALECTS
from qttt.game.keys import encode

FORMS = [
    *(("csv", dialect) for dialect in DIALECTS),
    *((k, None) for k in ("json", "sqlite", "xlsx")),
]
BOARD = qttt.generate(1, board="1x5", win=3).board
numbers = st.floats(-1e120, 1e120) | st.sampled_from([0.0, -99.0, -98.9999999, -1000.0, 1.0, 5e-7])


@dataclass
class Scattered:
    """A player whose values are drawn from a list, in which NaN is no value."""

    values: list
    seed: int
    board = BOARD
    info = {}  # noqa: RUF012

    def score(self, marks):
        by_key = np.random.default_rng(self.seed).choice(self.values, (3**BOARD.cells, BOARD.cells))
        return by_key[encode(marks)]


def best_moves(table):
    frame = table.to_frame()
    return frame.eq(frame.max(axis=1), axis=0)


@pytest.mark.filterwarnings("ignore:.*have no value")
@pytest.mark.parametrize("kind, dialect", FORMS)
@settings(max_examples=25)
@given(st.lists(numbers, min_size=1, max_size=3), st.sampled_from([1, 1e-8]), st.integers(0, 9))
def test_the_best_moves_come_back(tmp_path_factory, kind, dialect, values, scale, gaps):
    values = [scale * value for value in values]
    neighbours = np.nextafter(values, np.inf).tolist()
    table = qttt.load(Scattered([*values, *neighbours, *[np.nan] * gaps], seed=gaps))
    path = tmp_path_factory.mktemp("export") / "out"
    qttt.export(table, kind, path, dialect=dialect)
    assert best_moves(qttt.load(path)).equals(best_moves(table))


@pytest.mark.filterwarnings("ignore:.*have no value")
@pytest.mark.parametrize(
    "change", [lambda f: f.where(f.eq(f.max(axis=1), axis=0)), lambda f: f * 1e-8]
)
def test_a_perfect_table_of_best_values_alone_or_of_tiny_ones_stays_perfect(
    tmp_path, table, change
):
    qttt.save(change(table.to_frame()), tmp_path)
    assert qttt.verify(tmp_path).perfect


@pytest.mark.filterwarnings("ignore:.*have no value")
def test_a_position_with_no_value_stays_missing(tmp_path, table):
    frame = table.to_frame()
    frame.loc["x---o----"] = np.nan
    qttt.save(frame, tmp_path)
    assert qttt.verify(tmp_path).missing_examples == ["x---o----"]


def test_one_csv_of_ours_is_not_taken_for_another_view(tmp_path, table):
    frame = table.to_frame()
    frame[frame.index.str.count("-") % 2 == 0] *= -1  # O plays its worst moves
    poor = qttt.load(frame, layout="view=mover")
    (path,) = qttt.export(poor, "csv", tmp_path / "both.csv")
    assert qttt.verify(path).wrong == qttt.verify(poor).wrong > 1_000
