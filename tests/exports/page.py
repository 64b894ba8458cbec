"""An exported page, as a person works it."""

import re
from contextlib import contextmanager

from selenium.webdriver import ActionChains

import qttt


def luminance(colour):
    red, green, blue = ((float(part) / 255) ** 2.2 for part in re.findall(r"[\d.]+", colour)[:3])
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


def contrast(pair):
    return (max(pair) + 0.05) / (min(pair) + 0.05)


class Page:
    def __init__(self, browser, table, folder, **options):
        self.browser, self.path = browser, folder / "page.html"
        qttt.export(table, "html", self.path, **options)
        self.open()

    def open(self, fragment=""):
        self.browser.get("about:blank")
        self.browser.get(self.path.as_uri() + fragment)
        self.watch_for_errors()

    def watch_for_errors(self):
        self.run("window.errors = []; addEventListener('error', (e) => errors.push(e.message))")
        # So that games repeat, the table's page takes the first of its equally strong moves.
        self.run("window.variedChoice &&= (moves) => moves.find((move) => move.isEqual)")

    def run(self, script, *arguments):
        """As the page's own script, whose names Firefox hides from a driver's."""
        code = """
            const element = document.createElement("script");
            element.textContent = `window.asked = function () {${arguments[0]}}`;
            document.head.append(element);
            return window.asked(...arguments[1]);"""
        return self.browser.execute_script(code, script, list(arguments))

    @property
    def cells(self):
        return self.browser.find_elements("css selector", ".cell")

    def find(self, selector):
        return self.browser.find_element("css selector", selector)

    def click(self, *cells):
        buttons = self.cells
        for cell in cells:
            buttons[cell - 1].click()

    def lightness(self, selector):
        """The luminance of the text and of the background of each such element."""
        script = """return [...document.querySelectorAll(arguments[0])]
            .map((each) => getComputedStyle(each))
            .map((style) => [style.color, style.backgroundColor])"""
        return [list(map(luminance, pair)) for pair in self.run(script, selector)]

    def is_enabled(self, selector):
        return self.find(selector).get_attribute("aria-disabled") == "false"

    def status(self):
        return self.find("#status").text

    def state(self):
        labels = self.run("return buttons.map((button) => button.ariaLabel)")
        return "".join({"X": "x", "O": "o"}.get(label[-1], "-") for label in labels)

    def play_on(self):
        """Take the first free cell until the game ends; returns the states after each reply."""
        seen = []
        while "Game over" not in self.status():
            assert "Your move" in self.status()
            self.click(self.state().index("-") + 1)
            seen.append(self.state())
        return seen

    def press(self, *keys):
        ActionChains(self.browser).send_keys(*keys).perform()

    def set_up(self, state):
        self.find("[value=setup]").click()
        self.find("#restart").click()
        self.click(*(n for n, mark in enumerate(state, 1) for _ in range("-xo".index(mark))))

    @contextmanager
    def on_a_phone(self, width, height=1_200, fragment="", scheme="light"):
        """In a frame, as no browser makes its window so narrow."""
        size = f'width={width} height={height} frameborder=0 style="color-scheme: {scheme}"'
        frame = f'<iframe src="{self.path.name}{fragment}" {size}></iframe>'
        self.path.with_name("phone.html").write_text(frame)
        self.browser.get(self.path.with_name("phone.html").as_uri())
        self.browser.switch_to.frame(0)
        try:
            yield
        finally:
            self.browser.switch_to.default_content()
