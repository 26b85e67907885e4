"""Drives the site as a visitor would."""

import base64
import io
from urllib.parse import parse_qsl, urlsplit

import numpy as np
import PIL.Image
from playwright.sync_api import expect

PATIENCE_MS = 90_000
MARBLE = "r205-perlin-marble/"
SMALL = "width=96&height=54&samples=4"
# Every rule runs, but axe spends no time on describing each node that passes.
VIOLATIONS = "axe.run({ resultTypes: ['violations'] }).then((result) => result.violations)"


def decode(file):
    return np.asarray(PIL.Image.open(io.BytesIO(file)).convert("RGB"))


class Tab:
    def __init__(self, context, home):
        self.home, self.page, self.errors = home, context.new_page(), []
        self.page.set_default_timeout(PATIENCE_MS)
        self.page.on("pageerror", lambda error: self.errors.append(error.message))
        self.canvas = self.page.locator(".frame canvas")
        self.alert = self.page.locator(".problem [role=alert]")

    def open(self, path):
        self.page.goto(self.home + path)
        return self

    def go(self, path):
        """Follows a link, which keeps Python running."""
        leaving = self.page.query_selector("main")
        self.page.evaluate(
            """(href) => {
              const link = Object.assign(document.createElement("a"), { href });
              document.querySelector("main").appendChild(link).click();
            }""",
            self.home + path,
        )
        leaving.wait_for_element_state("hidden")
        return self

    def wait(self, state="done"):
        expect(self.canvas).to_have_attribute("data-state", state, timeout=PATIENCE_MS)
        return self

    def data(self, name):
        return self.canvas.get_attribute(f"data-{name}")

    def size(self):
        return tuple(self.canvas.evaluate("(canvas) => [canvas.width, canvas.height]"))

    def png(self):
        """The picture as it stands."""
        url = self.canvas.evaluate("(canvas) => canvas.toDataURL()")
        return base64.b64decode(url.partition(",")[2])

    def pixels(self):
        """The finished picture."""
        return decode(self.wait().png())

    def options(self):
        self.page.wait_for_timeout(500)  # the address is written a few times a second
        return dict(parse_qsl(urlsplit(self.page.url).query))

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def set(self, name, value):
        self.unfold()
        control = self.page.locator(f"#control-{name}")
        if control.evaluate("(control) => control.tagName") == "SELECT":
            control.select_option(value)
        else:
            control.fill(str(value))
            control.blur()

    def unfold(self):
        self.page.locator(".panel details").evaluate_all(
            "(all) => { for (const details of all) details.open = true }"
        )

    def watch_samples(self):
        """Returns a function that lists each count of samples shown since now."""
        seen = self.canvas.evaluate_handle(
            """(canvas) => {
              const seen = [];
              new MutationObserver(() => seen.push(Number(canvas.dataset.samples)))
                .observe(canvas, { attributeFilter: ["data-samples"] });
              return seen;
            }"""
        )
        return seen.json_value

    def ask_for(self, kind):
        self.page.locator(".menu summary").first.click()
        self.press(kind)

    def save(self, kind):
        with self.page.expect_download() as download:
            self.ask_for(kind)
        return download.value.suggested_filename, download.value.path().read_bytes()
