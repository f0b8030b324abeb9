import json
import re

import pytest
from playwright.sync_api import expect

from tests.helpers import WORDS, row, write_source, zipped
from tests.installations import installation
from tests.system.conftest import (
    assert_accessible,
    follow,
    on_each_screen,
    pick_alone,
    press,
    sign_in_link,
)

PASSWORD = "plum-harbour-41"
TOUR_PAGES = [
    *(
        "/datasets/",
        "/datasets/tour/",
        "/items/1/",
        "/golds/2/",
        "/datasets/tour/runs/",
        "/runs/1/",
    ),
    *("/datasets/tour/leaderboard/", "/campaigns/", "/campaigns/tour-model-labelled/", "/work/"),
    *(
        f"/campaigns/tour-model-labelled/{tab}/"
        for tab in ("review", "people", "items", "settings")
    ),
    *("/runs/1/answers/", "/runs/1/against/2/", "/datasets/tour/submit/"),
    *("/datasets/tour/statistics/", "/datasets/tour/?choose=1", "/imports/crawl/", "/try/"),
    *("/imports/new/", "/knowledge/", "/jobs/", "/people/", "/account/"),
]


@pytest.fixture(scope="module")
def site():
    with installation() as made:
        made.serve()
        yield made


@pytest.fixture(scope="module")
def admin_cookies(site, browser):
    with browser.new_context() as context:
        context.new_page().goto(sign_in_link(site))
        return context.storage_state()


def test_import_tag_run_and_read_the_leaderboard(site, open_page, admin_cookies, tmp_path):
    admin = open_page("/", storage_state=admin_cookies)

    def add_person(name, role):
        admin.goto("/people/")
        admin.get_by_label("Name", exact=True).fill(name)
        admin.get_by_label("Role", exact=True).select_option(role)
        press(admin, "Add and get their link")
        page = open_page(admin.locator(".secret code").inner_text())
        for field in page.get_by_label("New password").all():
            field.fill(PASSWORD)
        press(page, "Save and sign in")
        return page

    write_source(tmp_path, [row(0), row(1), row(2, id="")])
    upload = {
        "name": "trains.zip",
        "mimeType": "application/zip",
        "buffer": zipped(tmp_path).read(),
    }
    follow(admin, "Tag my pictures")
    admin.get_by_label("File").set_input_files(upload)
    admin.get_by_label("Dataset").fill("trains")
    press(admin, "Upload and preview")
    admin.get_by_label("caption").select_option("")
    expect(admin.get_by_text("Leave the preview")).to_have_count(0)
    expect(admin.get_by_text("Caption: A locomotive")).to_have_count(0)
    admin.get_by_label("caption").select_option("caption")
    expect(admin.get_by_text("Caption: A locomotive")).to_have_count(2)
    assert_accessible(admin)
    press(admin, "Import")
    expect(admin.locator(".gallery img")).to_have_count(2)
    expect(admin.locator(".gallery img").first).to_have_js_property("naturalWidth", 64)
    expect(admin.get_by_role("progressbar")).to_have_count(0)
    expect(admin.get_by_text("1 row rejected")).to_be_visible()

    follow(admin, "Campaigns")
    follow(admin, "New campaign")
    admin.get_by_label("Name", exact=True).fill("study")
    press(admin, "Open the campaign")
    expect(admin.get_by_text("2 pictures waiting for tags")).to_be_visible()

    annotator = add_person("annotator", "annotator")
    annotator.locator(".card", has_text="study").get_by_role("link").click()
    for spelling in WORDS:
        pick_alone(annotator, spelling)
    press(annotator, "Submit")
    expect(annotator.locator("#title")).to_have_text("Railway journey 1")

    admin.goto("/campaigns/study/")
    press(admin, "Freeze as a gold")
    expect(admin.locator(".tags")).to_contain_text("harbour 1")

    researcher = add_person("researcher", "researcher")
    follow(researcher, "Datasets")
    follow(researcher, "trains")
    follow(researcher, "Runs")
    expect(researcher.locator("summary", has_text="Baselines")).to_contain_text("6 ticked")
    press(researcher, "Start")
    expect(researcher.get_by_role("link", name="done")).to_have_count(7)
    follow(researcher, "See the leaderboard")

    board = json.loads(site.run("leaderboard", "--dataset", "trains", "--format", "json"))
    scores = {entry["system"]: entry["scores"] for entry in board["rows"]}
    assert set(scores) == {"auto", "random", "title", "tfidf", "tf", "lead", "chance"}
    # The first ten nouns hold engine, bridge, river and station, but not harbour.
    assert scores["lead"]["oot_r"] == 80
    expect(researcher.locator(".scores tr:has(a:text-is('lead'))").first).to_contain_text("80.00")
    researcher.get_by_text("Change what is compared").click()
    follow(researcher, "captions@1")
    expect(researcher.get_by_text("No run fits this gold yet")).to_be_visible()
    assert "Traceback" not in site.log


@pytest.mark.any_database
def test_the_tour_fills_every_page_and_each_is_accessible(open_page, admin_cookies):
    page = open_page("/", storage_state=admin_cookies)
    for address in TOUR_PAGES:
        assert page.goto(address).ok
        for _ in on_each_screen(page):
            assert_accessible(page)
        if "review" not in address:
            assert page.locator(".empty").count() == 0, address
        if re.search("golds|leaderboard", address):
            expect(page.locator("main")).to_contain_text("model-labelled")


@pytest.mark.any_database
def test_the_api_reference_loads_from_this_server_alone(open_page):
    expect(open_page("/api/v1/docs").get_by_text("Next Assignment")).to_be_visible()
