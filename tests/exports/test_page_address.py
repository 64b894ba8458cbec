"""The page keeps its game in its address."""

from html import escape

import pytest
from selenium.webdriver.support.ui import Select, WebDriverWait

import qttt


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
    "part",
    ["position=xo", "side=z", "level=constructor", "__proto__=1", "%", "position=<b/id=mine>x"],
)
def test_a_bad_part_of_a_link_is_named_and_its_text_stays_text(page, part):
    page.open(f"#level=best&{part}")
    assert settings(page) == ("-" * 9, "x", False, "best") and f'"{part}" could' in page.status()
    assert not page.browser.find_elements("css selector", "#status *")
    page.click(1)
    assert page.state() == "x---o----"


@pytest.mark.parametrize(
    "link, unread",
    [
        ("side=o&position=x-x-o----.", None),
        ("position=x-x-o----&side=o).", None),
        ("position=x-x-o----&amp;side=o", None),
        ("side=o&position=x_x_o____", None),
        ("position=x-x-o----&side=o&level=be", "level=be"),
        ("position=x-x-o----&side=o&utm_source=a", "utm_source=a"),
        ("position=x-x-o----&side=o?utm_source=a", "utm_source=a"),
    ],
)
def test_a_damaged_link_keeps_all_that_can_be_read(page, link, unread):
    page.open(f"#{link}")
    assert settings(page) == ("x-x-o----", "o", False, "best")
    assert (
        f'"{unread}" could not be read' in page.status() if unread else "link" not in page.status()
    )


def test_back_takes_back_a_move_and_leaves_the_level_and_the_values(page):
    page.click(1)
    Select(page.find("#level")).select_by_value("easy")
    page.find("#hints").click()
    page.browser.back()
    WebDriverWait(page.browser, 10).until(lambda _: page.state() == "-" * 9)
    assert settings(page)[3] == "easy" and not page.find("#hints").is_selected()
    assert "#values=hide" in page.browser.current_url and "level=easy" in page.browser.current_url


def test_undo_forgets_the_game_of_a_board_that_the_file_no_longer_has(page, table_3x4):
    page.click(1)
    qttt.export(table_3x4, "html", page.path)
    page.browser.refresh()
    page.watch_for_errors()
    page.find("#undo").click()
    assert page.state() == "-" * 12 and not page.is_enabled("#undo")


def test_it_plays_in_a_notebooks_frame(page):
    notebook = page.path.with_name("notebook.html")
    frame = f'<iframe width=600 height=900 srcdoc="{escape(page.path.read_text())}"></iframe>'
    notebook.write_text(frame)
    page.browser.get(notebook.as_uri())
    page.browser.switch_to.frame(0)
    page.run("window.errors = []; addEventListener('error', (e) => errors.push(e.message))")
    page.click(1)
    assert page.state() == "x---o----" and not page.run("return errors")
