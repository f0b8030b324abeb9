"""Every page of the table of routes, in a real browser, on a desktop and on a phone."""

import re

import pytest
from playwright.sync_api import expect

from tests.helpers import WORDS, row, write_source
from tests.installations import installation
from tests.system.conftest import (
    assert_accessible,
    on_each_screen,
    pick_alone,
    press,
    sign_in_link,
)
from tests.test_routes import TABLE

PHONE = {"viewport": {"width": 360, "height": 640}, "color_scheme": "dark"}
# Files, the API with its borrowed reference, and links, which the fixture has to make.
NOT_BY_ADDRESS = r"\.|^/api/|^/healthz|_secret|^/join/|^/crowd/|{held}"
NUMBERS = {"item": 1, "gold": 1, "batch": 1, "job": 1, "run": 1, "upload": 2}
PAGES = [
    address.format(**NUMBERS)
    for _, method, address in TABLE
    if method == "GET" and not re.search(NOT_BY_ADDRESS, address)
]

pytestmark = pytest.mark.any_database


@pytest.fixture(scope="module")
def site():
    with installation() as made:
        splits = ["train"] * 4 + ["dev", "test"]
        source = write_source(made.folder, [row(n, split=name) for n, name in enumerate(splits)])
        (made.folder / "mine.csv").write_text("id,tags\nitem-5,bridge;bridges\n")
        made.run("import", source, "--dataset", "sample")
        made.run("run", "txtlda", "--dataset", "sample", "--tune", "topics=2,3")
        made.run("submit", "mine.csv", "--dataset", "sample", "--name", "mine")
        made.run("campaign", "create", "study", "--dataset", "sample")
        (made.folder / "titles.txt").write_text("Steam engine\n")
        made.run("knowledge", "add", "phrases", "titles.txt")
        made.serve("--no-worker")
        yield made


@pytest.fixture(scope="module")
def study(site, browser):
    """An admin's cookies, and the addresses that only clicking gives."""
    with browser.new_context(base_url=site.url) as context, browser.new_context() as other:
        admin, participant = context.new_page(), other.new_page()
        admin.goto(sign_in_link(site))
        admin.goto("/campaigns/study/people/")
        press(admin, "Make an invitation link")
        press(admin, "Make a crowd link")
        expect(admin.locator(".secret code")).to_have_count(2)
        links = admin.locator(".secret code").all_inner_texts()

        participant.goto(links[1].replace("{{%PROLIFIC_PID%}}", "model"))
        press(participant, "Start")
        for spelling in WORDS:
            pick_alone(participant, spelling)
        first = participant.locator("#title").inner_text()
        press(participant, "Submit")
        expect(participant.locator("#title")).not_to_have_text(first)
        participant.goto(f"{site.url}/campaigns/study/done/")
        assert_accessible(participant)

        for address, button in [(admin.url, "Let back in"), ("/people/", "Password link")]:
            admin.goto(address)
            for actions in admin.get_by_text("Actions").and_(admin.locator("summary")).all():
                actions.click()
            press(admin, button)
            expect(admin.get_by_text("Send this link")).to_be_visible()
            assert_accessible(admin)
            links.append(admin.locator(".secret code").inner_text())
        admin.goto("/imports/new/")
        admin.get_by_label("File").set_input_files(site.folder / "items.jsonl")
        press(admin, "Upload and preview")
        admin.wait_for_url(re.compile("/uploads/"))
        return context.storage_state(), [*links, admin.url]


def test_every_page_is_accessible_and_free_of_script_errors(open_page, study):
    cookies, links = study
    page = open_page("/", storage_state=cookies)
    for address in [*PAGES, *links, "/no-such-page/"]:
        assert page.goto(address).ok == (address != "/no-such-page/"), address
        for width in on_each_screen(page):
            assert_accessible(page)
            for button in page.locator("td button:visible").all():
                box = button.bounding_box()
                assert box["x"] + box["width"] <= width, address


def test_a_phone_is_shown_the_error_of_a_form_far_down_its_page(open_page, study):
    page = open_page("/datasets/sample/submit/", storage_state=study[0], **PHONE)
    page.get_by_label("System").fill("other")
    answers = {"name": "a.csv", "mimeType": "text/csv", "buffer": b"id,tags\nnope,dog\n"}
    page.get_by_label("Answers").set_input_files(answers)
    press(page, "Submit")
    expect(page.get_by_role("alert")).to_be_in_viewport()
