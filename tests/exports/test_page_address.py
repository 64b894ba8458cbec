"""The page keeps its game in its address."""

import pytest
from selenium.webdriver.support.ui import Select, WebDriverWait


def settings(page):
    mode, level = (page.find(name).get_attribute("value") for name in ("#modes :checked", "#level"))
    return page.state(), mode, page.find("#opener").is_selected(), level


def test_a_reload_keeps_the_game_and_its_undo(page):
    page.find("#opener").click()
    page.click(5)
    Select(page.find("#level")).select_by_value("easy")
    before = settings(page)
    page.browser.refresh()
    assert settings(page) == before and before[1:] == ("x", True, "easy")
    page.find("#undo").click()
    assert page.state() == "o--------"


def test_back_and_undo_both_take_back_start_again(page):
    page.click(1)
    for go_back in (page.browser.back, page.find("#undo").click):
        page.find("#restart").click()
        assert page.state() == "-" * 9
        go_back()
        WebDriverWait(page.browser, 10).until(lambda _: page.state() == "x---o----")


def test_a_link_opens_its_position_and_nobody_moves_unasked(page):
    page.open("#position=XO--o----&side=o&first=o&level=medium")
    assert settings(page) == ("xo--o----", "o", True, "medium") and page.find("#go").is_displayed()
    page.open("#position=xxxoo----")
    assert "X has won" in page.status()


@pytest.mark.parametrize(
    "fragment",
    ["position=xo", "side=z", "level=constructor", "__proto__=1", "%", "position=<b/id=mine>x"],
)
def test_a_bad_link_gives_an_empty_board_and_its_text_stays_text(page, fragment):
    page.open(f"#first=o&{fragment}")
    assert settings(page) == ("-" * 9, "x", False, "best") and "is no game" in page.status()
    assert not page.browser.find_elements("css selector", "#status *")
    page.click(1)
    assert page.state() == "x---o----"
