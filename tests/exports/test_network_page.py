"""The page that runs a network, in a real browser."""

from pathlib import Path

import numpy as np
import pytest
from selenium.webdriver import Keys
from selenium.webdriver.support.ui import Select, WebDriverWait

pytest.importorskip("torch", reason="torch is not installed")

import qttt
from qttt.game.board import Board
from qttt.game.levels import odds_of_moves
from qttt.game.notation import state_after
from qttt.game.state import to_marks, to_states
from qttt.neural.network import learner_of, network_of
from tests.exports.page import Page, contrast, luminance
from tests.neural.test_learners import fresh, self_play

BOARD = Board(15, 15, 5)


@pytest.fixture
def page(browser, tmp_path):
    yield (page := Page(browser, "five", tmp_path))
    assert not page.run("return window.errors")


def marked(page, name):
    return page.run(
        "return buttons.flatMap((b, i) => b.classList.contains(arguments[0]) ? [squares[i]] : [])",
        name,
    )


@pytest.mark.parametrize("shape, games", [(None, 4), ((3, 4, 3), 12), ((6, 9, 4), 6)])
def test_it_plays_the_move_of_qttt_move(browser, tmp_path, shape, games):
    network = network_of(fresh("q", Board(*shape))) if shape else qttt.open_source("five")
    page = Page(browser, network, tmp_path)
    marks = self_play(learner_of(network), games).decisions()[0]
    one_mark = 2 * np.eye(network.board.cells, dtype=np.int8)[::8]  # these have ties
    states = to_states(np.concatenate([marks, one_mark]))
    script = """const turn = (s) => sideAfter(s.length - count(s, "-"));
        return arguments[0].map((s) => 1 + bestMove(s, valuesOf(s, turn(s))))"""
    assert page.run(script, states) == qttt.moves(network, states) and len(states) > 50
    assert page.path.stat().st_size < 1_000_000


def test_a_game_with_undo_a_hint_and_the_last_move_marked(page):
    assert "six in a row wins too" in page.find("#about").text
    page.click(113, 113)
    assert page.state() == state_after(f"h8 {marked(page, 'last')[0]}", BOARD)
    assert page.find("#level").get_attribute("value") == "medium"
    assert page.browser.title == "qttt: five in a row, against five"
    assert f"O played {marked(page, 'last')[0]}. Your move, as X." == page.status()
    page.find("#hint").click()
    (hint,) = marked(page, "hint")
    best = qttt.move("five", page.state()).move
    assert state_after(hint, BOARD) == state_after(str(best), BOARD) and hint in page.status()
    page.find("#undo").click()
    assert page.state() == "-" * 225 and not marked(page, "last") + marked(page, "hint")
    assert not page.is_enabled("#undo")


def test_as_o_it_meets_the_centre_and_a_careless_game_is_lost_with_the_line_marked(page):
    page.find("#other-side").click()
    assert page.state() == state_after("h8", BOARD) and not page.is_enabled("#undo")
    final = page.play_on()[-1]
    assert "You lost" in page.status() and len(marked(page, "winning")) >= 5
    page.click(225)
    assert page.state() == final and not page.is_enabled("#hint")
    for control, marks in (("#other-side", 0), ("#restart", 1)):
        assert page.find(control).text.startswith("Start again")
        page.find(control).click()
        assert 225 - page.state().count("-") == marks and "Undo brings" in page.status()
        page.find("#undo").click()
        assert page.state() == final and "You lost. The earlier game is back." in page.status()


@pytest.mark.parametrize("level", ["easy", "medium", "best"])
def test_its_levels_are_those_of_play(page, level):
    games = (
        "h8",
        "a2",
        "h8 g8 h6",
        "h8 g8 h6 h7 i6",
        "f8 e8 g8 h9 h8 f10 i8",
        "a1 h8 a2 h9 a3 h10 a4 h11 o1",
    )
    script = "const [s, level] = arguments; return oddsOfMoves(s, 'o', valuesOf(s, 'o'), level)"
    for state in (state_after(moves, BOARD) for moves in games):
        marks = to_marks([state], BOARD)
        odds = odds_of_moves(BOARD, marks[0], qttt.open_source("five").score(marks)[0], level)
        theirs = dict(page.run(script, state, level))
        shares = {cell: weight / sum(theirs.values()) for cell, weight in theirs.items()}
        assert shares == pytest.approx({cell: odds[cell] for cell in np.flatnonzero(odds)})
    page.open(f"#level={level}")
    replies = "return Array.from({length: 12}, () => (change([112]), moves[1]))"
    assert len(set(page.run(replies))) > 1


def test_a_finger_aims_first_where_squares_are_small(page):
    tap = """buttons[arguments[0]].dispatchEvent(
        new PointerEvent("pointerdown", {pointerType: "touch", bubbles: true}));
        buttons[arguments[0]].click()"""
    with page.on_a_phone(360, 640):
        page.run(tap, 111)
        page.run(tap, 112)
        assert page.state() == "-" * 225 and marked(page, "aimed") == ["h8"]
        page.run(tap, 112)
        assert page.state().index("x") == 112 and not marked(page, "aimed")


def test_six_in_a_row_wins_and_the_address_keeps_the_game(page):
    page.open("#moves=a1o1b1o3c1o5e1o7f1o9")
    page.click(4)
    page.browser.refresh()
    assert "You won" in page.status()
    assert marked(page, "winning") == ["a1", "b1", "c1", "d1", "e1", "f1"]


def test_a_damaged_link_keeps_all_that_can_be_read_and_back_leaves_the_level(page):
    page.open("#moves=h8i9h8<b>x&amp;level=easy.&side=")
    assert page.state() == state_after("h8 i9", BOARD) and '"h8<b>x&side"' in page.status()
    assert page.find("#level").get_attribute("value") == "easy"
    page.click(1)
    Select(page.find("#level")).select_by_visible_text("best")
    page.browser.back()
    WebDriverWait(page.browser, 10).until(lambda _: page.state().count("x") == 1)
    assert page.find("#level").get_attribute("value") == "best"


def test_back_from_another_link_brings_the_game_back_at_its_own_level(page):
    page.open("#level=best")
    page.click(113)
    game = page.state()
    page.run("location.hash = 'moves=a1a2&level=easy'")
    WebDriverWait(page.browser, 10).until(lambda _: page.state() != game)
    assert page.find("#level").get_attribute("value") == "easy"
    page.browser.back()
    WebDriverWait(page.browser, 10).until(lambda _: page.state() == game)
    assert page.find("#level").get_attribute("value") == "best"


def test_an_arrow_finds_the_board_and_the_focus_ring_lies_outside_the_last_moves_frame(page):
    page.open("#moves=a1h8")
    page.press(Keys.ARROW_LEFT)
    script = """const { boxShadow, outlineOffset, outlineStyle } = getComputedStyle(buttons[112]);
        return [boxShadow.includes("inset"), outlineOffset, outlineStyle]"""
    assert marked(page, "last") == ["h8"] and page.run(script) == [True, "0px", "solid"]


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_winning_line_and_the_last_move_stand_out_by_shape_and_contrast(page, scheme):
    with page.on_a_phone(500, fragment="#moves=a1o1b1o3c1o5e1o7d1", scheme=scheme):
        (ink, paper), (_, board), *winning = page.lightness("body, #board, .winning")
        frame = luminance(page.run("return getComputedStyle(buttons[3]).boxShadow"))
        shapes = [cell.text for cell in page.cells[:5]]
    assert (paper < 0.05) == (scheme == "dark") and contrast([ink, paper]) > 4.5
    assert shapes == ["\u2605"] * 5 and contrast([frame, board]) >= 3
    assert len(winning) == 5 and all(contrast([ground, board]) >= 3 for _, ground in winning)


def test_an_arrow_after_choosing_a_side_keeps_the_game(page):
    page.find("#other-side").click()
    page.click(1)
    game = page.state()
    page.find("#other-side").send_keys(Keys.ARROW_LEFT, Keys.ARROW_RIGHT)
    assert page.state() == game and page.run("return document.activeElement.matches('.cell')")


def test_a_hint_and_an_aiming_tap_keep_each_other(page):
    page.open("#moves=h8i9")
    page.run("buttons[0].style.width = '20px'; isTouch = true; choose(0); showHint()")
    hint = marked(page, "hint")
    assert len(hint) == 1 and marked(page, "aimed") == ["a1"]
    page.run("buttons[1].style.width = '20px'; isTouch = true; choose(1)")
    assert marked(page, "hint") == hint and marked(page, "aimed") == ["b1"]
    assert f"would play {hint[0]}. Tap b1 again" in page.status()


@pytest.mark.parametrize("moves", ["1. h8 i9", "1.h8,i9 2)h9 J10.", "113 129"])
def test_the_address_takes_the_moves_that_the_command_line_takes(page, moves):
    page.open(f"#moves={moves}")
    assert page.state() == state_after(moves.rstrip("."), BOARD) and "link" not in page.status()


def test_a_link_that_is_cut_anywhere_has_no_stone_that_nobody_played(page):
    played = [f"{letter}{row}" for letter in "acegi" for row in (2, 4, 6, 8)]
    pairs = zip(played[::2], played[1::2], strict=True)
    game = "%20".join(f"{n}.%20{x}%20{o}" for n, (x, o) in enumerate(pairs, 1))
    script = """return arguments[0].map((fragment) => {
        history.replaceState(null, "", fragment);
        return movesIn(readAddress(DEFAULTS, ALLOWED).settings.moves).cells.map((c) => squares[c]);
    })"""
    read = page.run(script, [f"#moves={game[:end]}" for end in range(len(game) + 1)])
    assert all(moves == played[: len(moves)] for moves in read) and read[-1] == played
    page.open("#moves=1. h8 i9 2.")
    assert page.state() == state_after("h8 i9", BOARD) and '"2" could not' in page.status()


def test_letters_typed_in_the_menu_choose_a_level_and_nothing_else(page):
    page.open("#moves=h8i9&level=easy")
    page.find("#level").send_keys("medium")
    assert page.find("#level").get_attribute("value") == "medium"
    assert page.state() == state_after("h8 i9", BOARD)


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_square_that_space_would_play_and_the_aimed_one_stand_out(page, scheme):
    with page.on_a_phone(500, fragment="#moves=h8i9", scheme=scheme):
        page.find("#hint").click()
        page.run("aimed = 0; draw()")
        style, ring, frame = page.run("""
            const { outlineStyle, outlineColor } = getComputedStyle(document.activeElement);
            return [outlineStyle, outlineColor, getComputedStyle(buttons[0]).boxShadow]""")
        ((_, board),) = page.lightness("#board")
        assert page.run("return document.activeElement.matches('.hint')") and style == "solid"
    assert contrast([luminance(ring), board]) >= 3 and contrast([luminance(frame), board]) >= 3


def test_the_whole_board_fits_a_small_phone_that_is_held_sideways(page):
    with page.on_a_phone(568, 260):
        assert page.run("return buttons.at(-1).getBoundingClientRect().bottom") <= 260


def test_the_keyboard_plays_and_tab_stops_at_one_cell(page):
    page.press(Keys.TAB, Keys.ARROW_RIGHT, Keys.ARROW_DOWN, Keys.ENTER)
    assert page.state().index("x") == state_after("i9", BOARD).index("x")
    page.press("h", Keys.SPACE)
    assert page.state().count("x") == 2
    page.press("u", Keys.TAB, Keys.ENTER)
    assert page.state() == "-" * 225 and page.run("return document.activeElement.id") == "undo"
    page.run("buttons[14].focus()")
    page.press(Keys.ARROW_RIGHT, Keys.ARROW_UP, Keys.ENTER)
    assert page.state().index("x") == 14


@pytest.mark.parametrize("width, height", [(360, 640), (667, 331), (1_366, 650)])
def test_the_board_its_coordinates_the_status_and_the_buttons_fit_one_view(page, width, height):
    with page.on_a_phone(width, height):
        page.run("choose(112)")
        for name in ("board", "letters", "numbers", "status", "undo", "other-side", "level"):
            box = page.run("return byId(arguments[0]).getBoundingClientRect().toJSON()", name)
            assert 0 <= box["left"] < box["right"] <= width, name
            assert 0 <= box["top"] < box["bottom"] <= height, name
        # A frame has a scroll bar, which a phone lays over the page.
        assert page.run("return buttons[0].offsetWidth") >= (22 if height > 400 else 20)


def test_3x3_keeps_the_tables_page_and_other_networks_of_a_big_board_are_refused(cli):
    qttt.train("q.pt", games=1)
    assert cli("export", "html", "--from", "q.pt", "--out", "q.html").status == 0
    assert "Show values" in Path("q.html").read_text(encoding="utf-8")
    qttt.train("mlp.pt", games=1, net="mlp", board="5x5")
    assert cli("export", "html", "--from", "mlp.pt", "--out", "m.html").refused("only a q network")
