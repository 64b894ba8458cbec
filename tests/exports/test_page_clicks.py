"""On both pages a double click is one click, and no control moves under the pointer."""

import pytest
from selenium.webdriver import ActionChains

from tests.exports.page import Page

SIZES = {"wide": (1_366, 800), "upright": (360, 640), "sideways": (568, 260)}
PUZZLE = "puzzle=x---o---x"
# Each state of a page: its address, and the cells and buttons that are then pressed.
TABLE_STATES = {
    "a game": ("side=x", [1, 2]),
    "the table's turn": ("position=x--------", []),
    "set up": ("side=setup&position=x---o----", [9]),
    "the other opener": ("side=setup&position=o-o-x----", []),
    "a fresh puzzle": (PUZZLE, []),
    "a wrong answer": (PUZZLE, [2, 7, 4]),
    "the answer": ("side=setup&position=x---o---x", ["pose", 3, "reveal"]),
}
FIVE_STATES = {
    "a new game": ("side=x", []),
    "a game": ("moves=h8i9g7a1", ["hint", 3]),
    "a game that replaced one": ("moves=h8i9", ["other-side"]),
    "game over": ("moves=a1o1b1o3c1o5e1o7d1", []),
}
ENTER = """
    const [fragment, steps] = arguments;
    Math.random = () => 0;
    history.replaceState(null, "", `#${fragment}`);
    recall();
    for (const step of steps) (buttons[step - 1] ?? byId(step)).click();
    window.shownControls = () => [...document.querySelectorAll("button[id], label:has(input)")]
        .filter((control) => control.offsetParent);
    return shownControls();"""
RESULT = """return [
    location.hash,
    buttons.map((button) => button.ariaLabel),
    byId("status").textContent,
    shownControls().map((control) => [control.textContent, control.ariaDisabled]),
    history.state.earlier ?? history.state.shelved,
]"""
PLACES = """return Object.fromEntries(
    [...document.querySelectorAll("#board, #modes, .controls button, select")]
        .filter((each) => each.offsetParent)
        .map((each) => [each.id, each.getBoundingClientRect()])
        .map(([id, box]) => [id, [box.x + scrollX, box.y + scrollY, box.width].map(Math.round)]))"""


@pytest.fixture(params=["table", "five"])
def page_and_states(request, browser, table, tmp_path):
    if request.param == "table":
        return Page(browser, table, tmp_path), TABLE_STATES
    return Page(browser, "five", tmp_path), FIVE_STATES


@pytest.fixture
def big_window(browser):
    """The pointer can reach only the part of a frame that is in the window."""
    before = browser.get_window_size()
    browser.set_window_size(1_500, 1_100)
    yield
    browser.set_window_size(**before)


def after_clicks(page, state, index, times):
    control = page.run(ENTER, *state)[index]
    page.run("arguments[0].scrollIntoView({ block: 'center' })", control)
    mouse = ActionChains(page.browser, duration=0).move_to_element(control)
    (mouse.click() if times == 1 else mouse.double_click()).perform()
    return page.run(RESULT)


@pytest.mark.slow
@pytest.mark.usefixtures("big_window")
@pytest.mark.parametrize("size", SIZES)
def test_a_double_click_on_any_control_in_any_state_is_one_click(page_and_states, size):
    page, states = page_and_states
    changes = 0
    with page.on_a_phone(*SIZES[size]):
        for name, state in states.items():
            controls = [control.text for control in page.run(ENTER, *state)]
            before = page.run(RESULT)
            for index, control in enumerate(controls):
                once = after_clicks(page, state, index, times=1)
                assert after_clicks(page, state, index, times=2) == once, (name, control)
                changes += once != before
    assert changes >= 2 * len(states)


@pytest.mark.parametrize("size", SIZES)
def test_the_board_and_each_control_have_one_place_in_every_state(page_and_states, size):
    page, states = page_and_states
    first_seen = {}
    with page.on_a_phone(*SIZES[size]):
        for name, state in states.items():
            page.run(ENTER, *state)
            for control, place in page.run(PLACES).items():
                assert first_seen.setdefault(control, place) == place, (name, control)
    assert {"board", "undo", "level"} <= set(first_seen)


@pytest.mark.parametrize("size", [*SIZES.values(), (320, 568), (430, 900)])
def test_the_longest_status_of_five_in_a_row_fits_and_moves_nothing(browser, tmp_path, size):
    page = Page(browser, "five", tmp_path)
    with page.on_a_phone(*size, fragment="#moves=m10m11"):
        before = page.run(PLACES)
        page.run("hinted = 192; aimed = 193; draw()")
        hidden = page.run("return byId('status').scrollHeight - byId('status').clientHeight")
        assert "would play m13. Tap n13 again" in page.status()
        assert page.run(PLACES) == before and hidden == 0


def test_a_double_click_on_a_cell_in_set_up_is_two_clicks(page):
    page.find("[value=setup]").click()
    ActionChains(page.browser, duration=0).double_click(page.cells[0]).perform()
    assert page.state() == "o--------"
