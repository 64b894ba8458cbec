"""An exported page, as a person works it."""

from contextlib import contextmanager

from selenium.webdriver import ActionChains

import qttt


class Page:
    def __init__(self, browser, table, folder, **options):
        self.browser, self.path = browser, folder / "page.html"
        qttt.export(table, "html", self.path, **options)
        self.open()

    def open(self, fragment=""):
        self.browser.get("about:blank")
        self.browser.get(self.path.as_uri() + fragment)
        self.run("window.errors = []; addEventListener('error', (e) => errors.push(e.message))")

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
    def on_a_phone(self, width, height=1_200):
        """In a frame, as no browser makes its window so narrow."""
        frame = (
            f'<iframe src="{self.path.name}" width={width} height={height} frameborder=0></iframe>'
        )
        self.path.with_name("phone.html").write_text(frame)
        self.browser.get(self.path.with_name("phone.html").as_uri())
        self.browser.switch_to.frame(0)
        try:
            yield
        finally:
            self.browser.switch_to.default_content()
