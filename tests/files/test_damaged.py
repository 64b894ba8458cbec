"""Damaged or ambiguous files are refused with the file, the line and the cause."""

import contextlib
import re
import warnings

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import qttt
from tests.helpers import DATA, HEADER, slow

GOOD = "xx-oo----,-,-,9.000000,-,-,-0.181000,-9.100000,-9.100000,-9.100000"
OTHER = GOOD.replace("xx-oo", "oo-xx")
SAMPLE = b"".join((DATA / "q-table-x.csv").read_bytes().splitlines(keepends=True)[:8])


@pytest.mark.parametrize(
    "row, cause",
    [
        (OTHER[:30] + "\n", "cut off"),
        (OTHER[:-3], "cut off"),
        (
            OTHER.replace("9.000000", "nine") + "\n",
            "A3 is a legal move, and 'nine' is not a number",
        ),
        (OTHER.replace("9.000000", "NaN") + "\n", "not a number"),
        (OTHER.replace("9.000000", "1_0") + "\n", "not a number"),
        (OTHER.replace("9.000000", "9.000.000") + "\n", "not a number"),
        (OTHER.replace("9.000000", "-inf") + "\n", "infinite"),
        (OTHER.replace("9.000000", "1e999") + "\n", "infinite"),
        (OTHER.replace(".", ",") + "\n", "more values"),
        (GOOD.replace("9.000000", "8") + "\n", "disagree with line 2"),
        ("#NAME?" + GOOD[9:] + "\n", "turned states into formulas"),
        ("xx-oo" + GOOD[9:] + "\n", "malformed state"),
        (f'{OTHER},"a note\n{OTHER}\n', "never closed"),
        ("x" * 70_000 + "\n", "65,536"),
    ],
    ids=lambda value: value[:30],
)
def test_a_damaged_row_is_named(cli, tmp_path, row, cause):
    (tmp_path / "t.csv").write_text(f"{HEADER}\n{GOOD}\n\n{row}")
    assert cli("move", "xx-oo----", "--from", "t.csv").refused("t.csv, line 4", cause)


@pytest.mark.parametrize(
    "content, cause",
    [
        (b"", "empty"),
        (b"\n \n", "empty"),
        (HEADER.encode(), "no rows"),
        (bytes(range(256)), "binary"),
        (b"PK\3\4" + bytes(22) + b"\3\0\0\0xl/ and nothing more", "damaged workbook"),
        (b"name,age\nAda,36\n", "layout was not recognised; line 2 is Ada,36"),
        (f"{HEADER.replace('A9', 'A8')}\n{GOOD}\n".encode(), "A1 to A9 once each"),
        (f"{HEADER},A10,A11,A12\n".encode(), "--board"),
        (f"#NAME?{GOOD[9:]}\n{GOOD}\n".encode(), "line 1: the state is '#NAME?'"),
        (f"{GOOD[:20]}\n{OTHER}\n".encode(), "line 1: the row is cut off"),
        (f"{GOOD},5\n".encode(), "more values"),
        (f"{HEADER}\nxxxx-----,0,0,0,0,0,0,0,0,0\n".encode(), "no row has values"),
    ],
    ids=lambda value: repr(value[:20]),
)
def test_a_file_that_is_no_table_is_refused(cli, tmp_path, content, cause):
    (tmp_path / "t.csv").write_bytes(content)
    assert cli("verify", "t.csv").refused("t.csv", cause)


def test_an_oversized_file_is_refused_unread(cli, tmp_path):
    (tmp_path / "t.csv").write_text(f"{HEADER}\n" + f"{GOOD}\n" * ((17 << 20) // len(GOOD)))
    assert cli("verify", "t.csv").refused("16 MiB")


def test_duplicates_that_disagree_across_files_name_both(cli, tables):
    (tables / "mine.csv").write_text(GOOD.replace("9.000000", "8") + "\n")
    assert cli("verify", ".", "mine.csv").refused("mine.csv, line 1", "q-table-x.csv, line")


@pytest.mark.parametrize(
    "text, cause",
    [
        ("{", "not valid JSON"),
        ("[]", "not a JSON object"),
        ('{"format_version": 1, "board": 3, "win": 3}', "does not give"),
        ('{"format_version": 1, "board": "3x3", "win": 9}', "win length"),
        ('{"format_version": 2}', "newer qttt"),
    ],
)
def test_a_damaged_info_file_is_named(cli, tables, text, cause):
    (tables / "q-table-info.json").write_text(text)
    assert cli("verify").refused("q-table-info.json", cause)


edits = st.tuples(
    st.integers(0, len(SAMPLE)),
    st.integers(0, 40),
    st.binary(max_size=4) | st.text("-xo,;\t\"'\r\n .e9#A\u2212", max_size=6).map(str.encode),
)


def loads_soundly(path):
    """False if it is refused. Either way, what comes out must make sense."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", qttt.QtttWarning)
        try:
            frame = qttt.load(path).to_frame()
        except qttt.InputError as error:
            cause = str(error).removeprefix(str(path))
            assert re.fullmatch(r"(:|,| is| has) [^\n]{5,}", cause), error
            return False
    for state, row in frame.iterrows():
        assert {state[cell] for cell in range(9) if abs(row.iloc[cell]) < float("inf")} == {"-"}
    return True


@pytest.mark.parametrize("examples", [100, pytest.param(600, marks=slow)])
def test_a_mutated_file_loads_or_raises_our_own_error(tmp_path, examples):
    loaded = []

    @settings(max_examples=examples)
    @given(st.lists(edits, min_size=1, max_size=4), st.sampled_from(["utf-8", "utf-16"]))
    @example([(0, 0, b"\n")], "utf-8")  # few edits leave a file that loads, and this one does
    def mutate(changes, encoding):
        data = clean = SAMPLE.decode().encode(encoding)
        for at, length, replacement in changes:
            data = data[:at] + replacement + data[at + length :]
        (tmp_path / "t.csv").write_bytes(data)
        if data != clean:
            loaded.append(loads_soundly(tmp_path / "t.csv"))

    mutate()
    assert set(loaded) == {True, False}


def test_a_file_cut_anywhere_gives_its_whole_rows_or_is_refused(tmp_path, table):
    rows_read, whole = {}, table.to_frame("x")
    for length in range(len(SAMPLE) + 1):
        (tmp_path / "t.csv").write_bytes(SAMPLE[:length])
        with contextlib.suppress(qttt.InputError):
            frame = qttt.load(tmp_path / "t.csv").to_frame()
            assert frame.equals(whole.head(len(frame)))
            rows_read[length] = len(frame)
    _, *ends_of_rows = (line_end.end() for line_end in re.finditer(b"\n", SAMPLE))
    assert [rows_read.get(end) for end in ends_of_rows] == list(range(1, 8))
