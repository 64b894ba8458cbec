"""Files as people really save them read like clean ones."""

import re

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import qttt
from qttt.files.dialects import DIALECTS
from tests.helpers import DATA, HEADER, same


def with_dashes(text):
    return text.replace("_", "-").replace("-99.000000", "-")


X, O = (with_dashes((DATA / f"q-table-{side}.csv").read_text()) for side in "xo")  # noqa: E741
BODY = (X + O.partition("\n")[2]).splitlines()[1:]
JOINED = "\n".join([HEADER, *BODY, ""])


def edited(state=str, value=str, occupied="-", row=list, separator=",", header=HEADER):
    rows = [header.split(",")] if header else []
    for line in BODY:
        first, *fields = line.split(",")
        rows.append([state(first), *(occupied if f == "-" else value(f) for f in fields)])
    return "".join(separator.join(row(fields)) + "\n" for fields in rows)


def comma(value):
    return value.replace(".", ",")


def spaced(state, gap=" "):
    return gap.join([state[:3], state[3:6], state[6:]])


PADDED_HEADER = "State," + ",".join(f"  Action {n}" for n in range(1, 10))
VARIANTS = {
    "joined": lambda: JOINED,
    "repeated header": lambda: X + O,
    "repeated title, BOM and sep line": lambda: (
        f"\ufeffsep=,\nMy table\n{X}\ufeffsep=,\nMy table\n{O}"
    ),
    "header repeated in another order": lambda: X + re.sub(r"(?m)^([^,]+),(.*)", r"\2,\1", O),
    "duplicates that agree": lambda: X + O + X,
    "utf-16": lambda: JOINED.encode("utf-16"),
    "utf-16 with no BOM": lambda: JOINED.encode("utf-16-be"),
    "utf-32": lambda: JOINED.encode("utf-32"),
    "crlf": lambda: JOINED.replace("\n", "\r\n"),
    "cr": lambda: JOINED.replace("\n", "\r"),
    "no final newline": lambda: JOINED.rstrip(),
    "tabs": lambda: edited(separator="\t", value=comma),
    "semicolons": lambda: edited(separator=";", value=comma),
    "sep line": lambda: "sep=;\n" + edited(separator=";"),
    "quoted decimal commas": lambda: edited(value=lambda v: f'"{comma(v)}"'),
    "padded and quoted": lambda: edited(value=comma, row=lambda r: [f' "{f}"' for f in r]),
    "unicode minus": lambda: JOINED.replace("-", "\u2212"),
    "e-notation": lambda: edited(value=lambda v: f"{float(v):.6E}"),
    "trailing zeros dropped": lambda: edited(value=lambda v: v.rstrip("0").rstrip(".")),
    "title and blank rows": lambda: (
        "Policy, v2;;\n---------\n,,,\n\n" + JOINED.replace("\n", "\n\n , \n")
    ),
    "no header": lambda: edited(header=None),
    "no header, title, index and notes": lambda: (
        "Table\n" + edited(header=None, row=lambda r: ["7", *r, "ok"])
    ),
    "reversed rows": lambda: "\n".join([HEADER, *BODY[::-1]]),
    "reversed columns": lambda: edited(row=lambda r: r[::-1]),
    "notes in cp1252": lambda: edited(row=lambda r: [r[0], '"caf\xe9, two\nlines"', *r[1:]]).encode(
        "cp1252"
    ),
    "trailing separators": lambda: JOINED.replace("\n", ",,\n"),
    "upper case": lambda: JOINED.upper(),
    "apostrophes": lambda: edited(state=lambda s: "'" + s, value=lambda v: "'" + v),
    "formula guards": lambda: edited(state=lambda s: f'="{s}"'),
    "spaces for empty squares": lambda: edited(state=lambda s: s.replace("-", " ")),
    "spaces for empty squares, no header": lambda: edited(
        state=lambda s: s.replace("-", " "), header=None
    ),
    "bars between rows": lambda: edited(state=lambda s: spaced(s, "|")),
    "padded": lambda: edited(spaced, "{:>10}".format, "     -    ", header=PADDED_HEADER),
    **{
        f"{text!r} when occupied": (lambda t=text: edited(occupied=t))
        for text in ("", "99", "inf", "#N/A")
    },
}


@pytest.mark.parametrize("name", VARIANTS)
def test_a_resaved_file_reads_like_a_clean_one(tmp_path, table, name):
    content = VARIANTS[name]()
    (tmp_path / "t.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    assert same(qttt.load(tmp_path / "t.csv"), table)


@pytest.mark.parametrize("header", [HEADER + "\n", ""])
@pytest.mark.parametrize("method", ["tuned", "classic"])
def test_a_poor_table_with_no_info_file_gets_one_report_in_every_dialect(tmp_path, method, header):
    table, reports = qttt.generate(300, method=method), []
    for dialect in ("plain", "excel", "numeric"):
        (path,) = qttt.export(table, "csv", tmp_path / f"{dialect}.csv", dialect=dialect)
        path.write_text(header + path.read_text().partition("\n")[2])
        reports.append(qttt.verify(path))
    assert reports[0] == reports[1] == reports[2] and reports[0].wrong == qttt.verify(table).wrong


def test_files_that_pandas_wrote_read_back(tmp_path, table):
    frame = table.to_frame()
    for number, saved in enumerate([frame, frame.reset_index(), frame.rename_axis(None)]):
        saved.to_csv(tmp_path / f"{number}.csv")
        assert same(qttt.load(tmp_path / f"{number}.csv"), table)
    with pd.ExcelWriter(tmp_path / "t.xlsx") as writer:
        frame.to_excel(writer)
    assert same(qttt.load(tmp_path / "t.xlsx"), table)


@settings(max_examples=25)
@given(
    st.sampled_from(list(DIALECTS)),
    st.sampled_from(["3x3", "2x4", "1x5"]),
    st.sampled_from(["tuned", "classic"]),
    st.integers(1, 3_000),
    st.integers(0, 2**32),
)
def test_any_table_survives_the_round_trip(tmp_path, dialect, board, method, episodes, seed):
    table = qttt.generate(episodes, seed=seed, board=board, method=method)
    tmp_path /= board
    paths = qttt.save(table, tmp_path / "first", dialect=dialect)
    loaded = qttt.load(tmp_path / "first")
    assert same(loaded, table)
    again = qttt.save(loaded, tmp_path / "again", dialect=dialect)
    assert [path.read_bytes() for path in again] == [path.read_bytes() for path in paths]


def test_rows_that_are_not_in_play_are_skipped_with_one_counted_warning(cli, tables):
    extra = "xxxoo----,-,-,-,-,-,?,?,?,?\nxxxx-----,0,0,0,0,0,0,0,0,0\n"
    (tables / "q-table-x.csv").write_text(X + extra)
    (tables / "q-table-o.csv").write_text(O + extra)
    result = cli("verify")
    assert result.status == 0 and result.err.count("\n") == 1 and "skipped 4 row" in result.err


def test_moves_with_no_value_are_counted_and_passed_over(tmp_path):
    (tmp_path / "t.csv").write_text(f"{HEADER}\nxx-oo----,-,-,-,-,-,-3,,-9,-9\n")
    with pytest.warns(qttt.QtttWarning, match="2 legal move"):
        answer = qttt.move(qttt.load(tmp_path / "t.csv"), "xx-oo----")
    assert (answer.move, list(answer.values)) == (6, [6, 8, 9])


def without_points(**options):
    return edited(value=lambda v: str(round(float(v) * 1e6)), **options)


@pytest.mark.parametrize("name", ["t.csv", "q-table-x.csv"])
@pytest.mark.parametrize("text", [without_points, lambda: JOINED.replace("-7.471000", "-7471")])
def test_a_table_of_ours_that_lost_its_decimal_points_is_refused(cli, tables, name, text):
    (tables / name).write_text(text())
    assert cli("verify", name).refused(name, "thousands separator", "excel-semicolon")


def test_large_whole_values_are_read_if_they_may_be_meant(tmp_path):
    (tmp_path / "t.csv").write_text(without_points())
    table = qttt.load(tmp_path / "t.csv", layout="view=mover")
    qttt.export(table, "csv", tmp_path / "again.csv")
    assert qttt.verify(tmp_path / "again.csv").perfect
    (tmp_path / "t.csv").write_text(without_points(header=None))
    with pytest.warns(qttt.QtttWarning, match="no decimal point"):
        assert qttt.verify(tmp_path / "t.csv").perfect


@pytest.mark.parametrize("filler", ["-99", "-99.000000"])
def test_a_poor_table_is_known_as_ours_by_either_filler(tmp_path, poor, filler):
    (path,) = qttt.export(poor, "csv", tmp_path / "both.csv")
    path.write_text(path.read_text().replace("-99.000000", filler))
    assert same(qttt.load(path), poor) and qttt.verify(path).layout is None


def test_a_byte_order_mark_before_each_line_changes_nothing(tmp_path, table):
    """As in files that were joined, with or without their headers."""
    lines = JOINED.splitlines(keepends=True)
    (tmp_path / "t.csv").write_bytes("".join(f"\ufeff{line}" for line in lines).encode())
    assert same(qttt.load(tmp_path / "t.csv"), table)
