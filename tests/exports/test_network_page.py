"""The page that runs a network, in a real browser."""

import numpy as np
import pytest
from selenium.webdriver import Keys

pytest.importorskip("torch", reason="torch is not installed")

import qttt
from qttt.game.board import Board
from qttt.game.notation import state_after
from qttt.game.state import to_states
from qttt.neural.network import learner_of, network_of
from tests.exports.page import Page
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
    script = "return arguments[0].map((s) => 1 + bestMove(s, sideAfter(s.length - count(s, '-'))))"
    assert page.run(script, states) == qttt.moves(network, states) and len(states) > 50
    assert page.path.stat().st_size < 1_000_000


def test_a_game_with_undo_a_hint_and_the_last_move_marked(page):
    assert "six in a row wins too" in page.find("#about").text
    page.click(113, 113)
    reply = qttt.move("five", state_after("h8", BOARD)).move
    assert page.state() == state_after(f"h8 {reply}", BOARD)
    assert f"O played {marked(page, 'last')[0]}. Your move, as X." == page.status()
    page.find("#hint").click()
    (hint,) = marked(page, "hint")
    best = qttt.move("five", page.state()).move
    assert state_after(hint, BOARD) == state_after(str(best), BOARD) and hint in page.status()
    page.find("#undo").click()
    assert page.state() == "-" * 225 and not marked(page, "last") + marked(page, "hint")
    assert not page.find("#undo").is_enabled()


def test_as_o_it_meets_the_centre_and_a_careless_game_is_lost_with_the_line_marked(page):
    page.find("[value=o]").click()
    assert page.state() == state_after("h8", BOARD) and not page.find("#undo").is_enabled()
    final = page.play_on()[-1]
    assert "X has won" in page.status() and len(marked(page, "winning")) >= 5
    page.click(225)
    page.find("[value=x]").click()
    assert page.state() == final and not page.find("#hint").is_enabled()


def test_six_in_a_row_wins_and_the_address_keeps_the_game(page):
    page.open("#moves=a1o1b1o3c1o5e1o7f1o9")
    page.click(4)
    page.browser.refresh()
    assert "X has won" in page.status()
    assert marked(page, "winning") == ["a1", "b1", "c1", "d1", "e1", "f1"]
    page.open("#moves=h8h8<b>")
    assert page.state() == "-" * 225 and "no game of this page" in page.status()


def test_the_keyboard_plays_and_tab_stops_at_one_cell(page):
    page.press(Keys.TAB, Keys.TAB, Keys.ARROW_RIGHT, Keys.ARROW_DOWN, Keys.ENTER)
    assert page.state().index("x") == state_after("i9", BOARD).index("x")
    page.press("h", Keys.SPACE)
    assert page.state().count("x") == 2
    page.press("u", Keys.TAB, Keys.ENTER)
    assert page.state() == "-" * 225


def test_it_fits_a_phone(page):
    with page.on_a_phone(360):
        page.click(113)
        sizes = page.run("return buttons.map((button) => button.getBoundingClientRect().width)")
        assert page.run("return document.documentElement.scrollWidth") <= 360
        assert min(sizes) >= 24 and page.state().count("o") == 1


def test_3x3_keeps_the_tables_page_and_other_networks_of_a_big_board_are_refused(cli):
    qttt.train("q.pt", games=1)
    assert "4,520 positions" in cli("export", "html", "--from", "q.pt", "--out", "q.html").out
    qttt.train("mlp.pt", games=1, net="mlp", board="5x5")
    assert cli("export", "html", "--from", "mlp.pt", "--out", "m.html").refused("only a q network")
