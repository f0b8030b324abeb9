"""Real processes on loopback: the command, the web server, a Celery worker and Chromium."""

import os
import re
import shutil

import pytest
from axe_playwright_python.base import AXE_SCRIPT
from playwright.sync_api import expect, sync_playwright

from tests.helpers import require

# The headless shell comes first, as it needs the least CPU time.
BROWSERS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
# Axe makes many short-lived objects, which a larger young heap collects in less time.
QUICK = ["--disable-gpu", "--js-flags=--min-semi-space-size=32 --max-semi-space-size=64"]
PHONE = {"viewport": {"width": 360, "height": 640}, "has_touch": True, "is_mobile": True}

# Only the violations leave the browser. Axe's whole report takes longer to send than to make.
FIND_VIOLATIONS = """async () => {
    const runOnly = ["wcag2a", "wcag2aa", "wcag21aa", "wcag22aa"];
    const brief = { resultTypes: ["violations"], selectors: false, preload: false };
    const { violations } = await axe.run({ runOnly, ...brief });
    return violations.map((violation) => [violation.id, violation.nodes[0].html]);
}"""

expect.set_options(timeout=60_000)


# Not for the whole session: Django refuses database calls while Playwright's event loop runs.
@pytest.fixture(scope="module")
def browser():
    on_path = next(filter(None, map(shutil.which, BROWSERS)), None)
    executable = require(os.environ.get("CHROMIUM") or on_path, "Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable, args=[*OFFLINE, *QUICK])


@pytest.fixture
def open_page(browser, site):
    """Opens a page in a browser of its own. A script error or a blocked resource fails the test."""
    contexts, errors = [], []

    def open_page(address, **options):
        contexts.append(browser.new_context(base_url=site.url, **options))
        page = contexts[-1].new_page()
        page.on("pageerror", errors.append)
        page.on("console", lambda line: "Security Policy" in line.text and errors.append(line.text))
        page.goto(address)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert errors == []


def sign_in_link(site):
    return re.search(r"http\S+/sign-in/\S+", site.log)[0]


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).last.click()


def make_crowd_link(admin, site, cap):
    """Signs the page in, and opens the campaign `study` to a crowd, whose code is C0DE."""
    admin.goto(sign_in_link(site))
    admin.goto("/campaigns/study/settings/")
    admin.get_by_text("Crowd and pay").click()
    admin.get_by_label("Completion code").fill("C0DE")
    admin.get_by_label("Most pictures per person").fill(str(cap))
    press(admin, "Save")
    admin.goto("/campaigns/study/people/")
    press(admin, "Make a crowd link")
    return admin.locator(".secret code").inner_text()


def word(page, spelling):
    return page.locator("#text").get_by_text(spelling, exact=True).first


def pick_alone(page, spelling):
    """Picks one word, even if it stands in a phrase."""
    word(page, spelling).click(modifiers=["Shift"])


def on_each_screen(page):
    """Shows the loaded page as a light desktop does, and then as a dark phone does."""
    for width, height, scheme in [(1280, 800, "light"), (360, 640, "dark")]:
        page.set_viewport_size({"width": width, "height": height})
        page.emulate_media(color_scheme=scheme)
        yield width


def assert_accessible(page):
    if page.evaluate("typeof axe") == "undefined":
        page.evaluate(AXE_SCRIPT)
    assert page.evaluate(FIND_VIOLATIONS) == [], page.url
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), page.url
