"""`plot`: the sheet is followed by a person who knows only the reference game."""

import csv
import re
from fractions import Fraction
from pathlib import Path

import pytest

import qttt
from tests.helpers import DATA, rewrite_row
from tests.reference import GAME, STATES, SWAP, chances, legal, play, turn


def listed(cli, *options):
    """The boards of the sheet: each state's move, or None."""
    assert cli("plot", "--out", "boards.csv", *options).status == 0
    header, *rows = csv.reader(Path("boards.csv").read_text().splitlines())
    assert header == ["State", "Turn", "Move"] and all(turn(s) == side for s, side, _ in rows)
    return {state.replace("_", "-"): int(move) if move else None for state, _, move in rows}


def wins(state, mark):
    return [cell for cell in legal(state) if GAME.won(state[: cell - 1] + mark + state[cell:])]


def follower_of(boards):
    """A person who looks for the board, then for its images, and otherwise wins or blocks."""

    def choose(state):
        for image in GAME.symmetries():
            seen = "".join(state[cell] for cell in image)
            if seen in boards:
                return legal(state) if boards[seen] is None else [image[boards[seen] - 1] + 1]
        last_cell = legal(state) if len(legal(state)) == 1 else []
        urgent = wins(state, turn(state)) or wins(state, turn(state).translate(SWAP)) or last_cell
        assert urgent, f"the sheet lacks {state}"
        return urgent[:1]

    return choose


def words_in(figure):
    return [text.get_text() for text in figure.axes[0].texts]


def test_whoever_follows_the_default_sheet_plays_perfectly_and_sets_the_best_traps(cli, tables):
    boards = listed(cli)
    assert len(boards) <= 24 and not any(wins(s, "x") or wins(s, "o") for s in boards)
    assert chances(follower_of(boards), "x") == (Fraction(191, 192), 0)
    assert chances(follower_of(boards), "o") == (Fraction(866, 945), 0)
    order = [(turn(state) == "o", -state.count("-")) for state in boards]
    assert order == sorted(order)


@pytest.mark.parametrize("settings", [{"episodes": 300}, {"episodes": 300, "symmetry": False}])
def test_a_poor_sheet_has_the_tables_own_moves_and_marks_the_wrong_ones(cli, settings):
    table = qttt.generate(**settings)
    qttt.save(table)
    boards = listed(cli)
    own = dict(zip(STATES, qttt.moves(table, STATES), strict=True))
    assert all(move == own[state] for state, move in boards.items())

    reached = {"-" * 9}
    follow = follower_of(boards)
    for _ in range(4):  # X's turns, in which the person must do what the table does
        for state in reached:
            is_obvious = own[state] in (wins(state, "x") or wins(state, "o"))
            images = {"".join(play(state, own[state])[c] for c in i) for i in GAME.symmetries()}
            assert is_obvious or play(state, *follow(state)) in images
        after = [play(state, own[state]) for state in reached]
        replies = {play(s, cell) for s in after if not GAME.over(s) for cell in legal(s)}
        reached = {state for state in replies if not GAME.over(state)}

    def result(state, cell):
        return GAME.outcome(state, cell)[0]

    wrong = [s for s, move in boards.items() if result(s, move) < result(s, GAME.best(s)[0])]
    words = words_in(qttt.plot(table))
    assert sum(word.endswith(": wrong") for word in words) == len(wrong) > 20
    assert sum(bool(re.match(r"move \d|\d: ", word)) for word in words) == len(boards)
    assert "never to lose" not in words[0]


def test_a_gap_and_a_missing_side_are_shown(cli, tables):
    rewrite_row(tables / "q-table-o.csv", "x--------", None)
    boards = listed(cli, "--from", "q-table-o.csv")
    assert boards["x--------"] is None and boards["--x------"] == 5
    words = words_in(qttt.plot("q-table-o.csv"))
    assert "1: no value" in words and "As X, who starts: the table has no values" in words


def test_a_pdf_has_one_page_that_fits_a4_and_letter_or_as_many_as_it_needs(cli, tables, poor):
    def pages(path):
        return re.findall(rb"/MediaBox \[ 0 0 ([\d.]+) ([\d.]+)", Path(path).read_bytes())

    assert cli("plot", "--out", "sheet.pdf").out == "Wrote sheet.pdf\n"
    ((width, height),) = pages("sheet.pdf")
    assert float(width) <= 595.5 and float(height) <= 792
    qttt.plot(poor, out="poor.pdf")
    assert len(pages("poor.pdf")) > 3


def test_a_heat_map_has_each_value_and_outcome_and_marks_the_move(table):
    words = words_in(qttt.plot(table, "o___x___o", turn="x"))
    assert words.count("-0.24661") == words.count("draw") == 4
    assert words.count("-7.471") == words.count("loss in 2") == 2
    assert (words.count("\u2605"), words.count("\u2606")) == (1, 3)
    assert "X to move. The table plays cell 2: a draw" in words and "a wrong move" not in words


def test_on_a_big_board_a_poor_tables_outcomes_are_the_solvers():
    words = words_in(qttt.plot(qttt.generate(1, board="2x7", win=2), "_" * 14))
    assert words.count("0") == words.count("win in 2") == 14


@pytest.mark.parametrize("name, start", [("p.png", b"\x89PNG"), ("p.SVG", b"<?xml")])
def test_a_picture_is_written_in_the_format_that_its_name_says(cli, tables, name, start):
    assert cli("plot", "--x------", "--out", name).status == 0
    first = Path(name).read_bytes()
    assert cli("plot", "--x------", "--out", name).status == 0
    assert first.startswith(start) and Path(name).read_bytes() == first
    Path(name).write_text("mine")
    assert cli("plot", "--x------", "--out", name).refused("--force")


@pytest.mark.parametrize(
    "args, cause",
    [
        ("--out p.jpg", ".png, .svg, .pdf or .csv"),
        ("x________ --out p.csv", ".png, .svg or .pdf"),
        ("--out p.png --turn o", "--turn is for a state"),
        ("--out p.png --from five", "draws only tables"),
        ("--out p.png --from run:false", "draws only tables"),
        ("--out p.png --from small", "only for 3x3"),
        ("xxxoo____ --out p.png", "has won"),
    ],
)
def test_what_cannot_be_drawn_is_refused_in_one_line(cli, tables, args, cause):
    cli("generate", "--board", "2x2", "--out", "small")
    assert cli("plot", *args.split()).refused(cause) and not list(tables.glob("p.*"))


def test_a_frame_can_share_its_keys_with_the_csvs(table):
    states = [line[:9] for line in (DATA / "q-table-o.csv").read_text().splitlines()[1:]]
    assert table.to_frame("o", empty="_").index.tolist() == states
    with pytest.raises(qttt.InputError, match="empty must be"):
        table.to_frame(empty="x")
