"""A position sent as a puzzle, by the clicks that a person would make."""

import pytest
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.ui import Select

from tests.exports.page import Page
from tests.reference import GAME, STATES, legal, play

CORNERS = "x---o---x"


def link(page):
    return "#" + page.browser.current_url.partition("#")[2]


@pytest.mark.parametrize("control", ["#pose", "#hints"])
def test_a_position_that_is_set_up_opens_as_a_puzzle_for_the_side_to_move(page, control):
    page.set_up(CORNERS)
    page.find(control).click()
    page.open(link(page))
    assert page.status() == "Puzzle: find the best move for O." and page.cells[1].text == "2"
    page.click(2)
    assert page.status().startswith("Right: 2 draws. The best reply is 8.")
    assert page.state() == "xo--o--xx"


@pytest.mark.parametrize("again", ["#retry", "#restart"])
def test_a_wrong_answer_is_marked_at_once_and_can_be_tried_again(page, again):
    page.open(f"#puzzle={CORNERS}")
    assert not page.find("#retry").is_displayed()
    page.click(3)
    assert page.status().startswith("Wrong: 3 loses in 2; 2, 4, 6 or 8 draws.")
    page.browser.refresh()
    page.find(again).click()
    assert page.state() == CORNERS and link(page) == f"#puzzle={CORNERS}"


def test_a_puzzle_in_a_game_that_o_opened_keeps_its_side(page):
    page.find("[value=setup]").click()
    page.find("#opener").click()
    page.set_up("oo-xx----")
    page.find("#pose").click()
    page.open(link(page))
    page.click(3)
    assert page.status() == "Right: 3 wins in 1. Game over: you have won."


def test_marks_and_replies_are_the_solvers_whatever_the_table_and_the_level(
    browser, poor, tmp_path
):
    page = Page(browser, poor, tmp_path)
    for state in STATES[100::450]:
        page.open(f"#position={state}&level=easy&values=hide")
        page.click(cell := legal(state)[-1])
        best = max(GAME.outcome(state, each)[0] for each in legal(state))
        if best >= 0:
            assert page.status().startswith("Right") == (GAME.outcome(state, cell)[0] == best)
        if not GAME.over(after := play(state, cell)):
            assert page.state() in [play(after, reply) for reply in GAME.best(after)]


def test_choosing_a_mode_ends_the_puzzle(page):
    page.open(f"#puzzle={CORNERS}")
    page.find("[value=x]").click()
    Select(page.find("#level")).select_by_value("easy")
    page.find("#restart").click()
    assert page.state() == "-" * 9 and "puzzle" not in link(page)


@pytest.mark.parametrize("control", ["#pose", "#hints"])
def test_no_link_that_is_cut_short_shows_the_answer(page, control):
    page.set_up(CORNERS)
    page.find(control).click()
    whole = link(page)
    for end in range(len(whole), 8, -4):
        page.open(whole[:end])
        assert page.state() != CORNERS or page.cells[1].text == "2"


@pytest.mark.parametrize("fragment", ["#side=o", "#position=xxxoo----", f"#puzzle={CORNERS}"])
def test_a_small_phone_shows_the_board_the_status_and_its_button_at_once(page, fragment):
    with page.on_a_phone(375, 553, fragment):
        board, situation = (
            page.run("return byId(arguments[0]).getBoundingClientRect().toJSON()", name)
            for name in ("board", "situation")
        )
    assert 0 < situation["top"] < situation["bottom"] <= board["top"] and board["bottom"] <= 553


def test_a_second_enter_on_the_tables_button_plays_nothing_and_an_arrow_finds_the_board(page):
    page.open("#position=----x----")
    page.find("#go").send_keys(Keys.ENTER)
    replied = page.state()
    for keys, marks in (([Keys.ENTER], 2), ([Keys.RIGHT, Keys.RIGHT, Keys.ENTER], 4)):
        page.press(*keys)
        assert 9 - page.state().count("-") == marks
    assert replied.count("-") == 7


def test_a_double_click_presses_only_the_button_that_was_there(page):
    page.set_up("o-o-x----")
    assert page.find("#accept").text == "Go on with O first"
    ActionChains(page.browser).double_click(page.find("#accept")).perform()
    assert page.find("#pose").is_displayed() and "puzzle" not in link(page)
