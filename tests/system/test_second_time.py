"""What a browser does on a double click, a reload, a redraw, and while it watches a job."""

import re

import pytest
from playwright.sync_api import expect

from tests.helpers import TEXT, picture, row, write_source, zipped
from tests.installations import installation
from tests.pages import article, figure
from tests.servers import web_server
from tests.system.conftest import follow, press, sign_in_link

pytestmark = pytest.mark.any_database


@pytest.fixture(scope="module")
def news():
    with web_server() as server:
        server.routes["/story.html"] = article(figure("/tower.png"), "The tower")
        server.routes["/tower.png"] = picture(1, (300, 280))
        yield server


PASTE = """(text) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", text);
    document.body.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
}"""


@pytest.fixture(scope="module")
def site(news):
    environment = {"PICTURABLE_PRIVATE_HOSTS": news.host, "PICTURABLE_CRAWL_PAUSE": "0"}
    with installation(environment) as site:
        site.run("import", write_source(site.folder, [row(0), row(1)]), "--dataset", "sample")
        site.run("run", "tf", "--dataset", "sample")
        site.serve("--no-worker")
        yield site


@pytest.fixture(scope="module")
def cookies(site, browser):
    with browser.new_context() as context:
        context.new_page().goto(sign_in_link(site))
        return context.storage_state()


@pytest.fixture
def page(open_page, cookies):
    return open_page("/", storage_state=cookies)


def hold_posts(page, pattern):
    """Returns a list that collects the matching POST requests, which wait there."""
    held = []
    page.route(
        pattern,
        lambda route: held.append(route) if route.request.method == "POST" else route.continue_(),
    )
    return held


def test_a_double_click_starts_the_runs_once(page):
    page.goto("/datasets/sample/runs/")
    before = page.locator("tbody tr").count()
    # The first click reaches the server, and the browser drops its reply for the second click's.
    page.evaluate(
        """async () => {
            const form = document.querySelector("form.card");
            const body = new URLSearchParams(new FormData(form));
            await fetch(form.action, { method: "POST", body });
        }"""
    )
    press(page, "Start")
    expect(page.get_by_text("took effect once")).to_be_visible()
    expect(page.locator("tbody tr")).to_have_count(before + 7)


def test_a_reload_keeps_the_token_that_was_copied(page):
    page.goto("/account/")
    page.get_by_label("What is the token for?").fill("notebook")
    press(page, "Make a token")
    token = page.locator(".secret code").inner_text()
    page.reload()
    expect(page.locator(".secret code")).to_have_text(token)
    expect(page.get_by_role("button", name="Revoke")).to_have_count(1)


def test_a_preview_starts_from_the_last_mapping_and_keeps_choices(site, page, tmp_path):
    write_source(tmp_path, [row(0)]).unlink()
    (tmp_path / "sheet.csv").write_text("ref,image,text,note,other\nr1,images/0.png,Text,N,O\n")
    site.run("import", tmp_path / "sheet.csv", "--dataset", "sheet", "--map", "id=ref")
    page.goto("/datasets/sheet/")
    page.get_by_text("Manage").click()
    follow(page, "Import more")
    upload = {"name": "more.zip", "mimeType": "application/zip", "buffer": zipped(tmp_path).read()}
    page.get_by_label("File").set_input_files(upload)
    press(page, "Upload and preview")
    expect(page.locator("#map-id")).to_have_value("ref")

    held = hold_posts(page, re.compile("/uploads/"))
    with page.expect_request(re.compile("/uploads/")):
        page.locator("#map-id").select_option("image")
    page.evaluate("document.querySelector('#map-title').value = 'note'")
    held[0].continue_()
    expect(page.get_by_text("already has 1 of these pictures")).to_be_visible()
    expect(page.locator("#map-title")).to_have_value("note")


def test_try_it_tags_whichever_input_is_new(page, news):
    page.goto("/try/")
    page.get_by_label("Or the address").fill(f"{news.url}/story.html")
    press(page, "Tag it")
    expect(page.locator(".marked").first).to_contain_text("lighthouse")
    page.get_by_label("Text", exact=True).fill(TEXT)
    page.get_by_label("Picture", exact=True).set_input_files(
        {"name": "new.png", "mimeType": "image/png", "buffer": picture()}
    )
    expect(page.locator(".marked").first).to_contain_text("steam engine")
    page.wait_for_load_state()
    page.evaluate(PASTE, f"{news.url}/story.html")
    expect(page.locator(".marked").first).to_contain_text("lighthouse")


@pytest.mark.parametrize(
    ("status", "content", "shown"),
    [(200, "<h1>Scoring</h1>", "Scoring"), (404, "<h1>Not found</h1>", "Not found")],
)
def test_a_watching_page_shows_the_page_that_took_its_place(page, status, content, shown):
    page.goto("/datasets/sample/runs/")
    press(page, "Start")
    page.locator("tbody a").first.click()
    expect(page.get_by_role("progressbar")).to_be_visible()
    page.route(
        page.url, lambda route: route.fulfill(status=status, body=content, content_type="text/html")
    )
    expect(page.get_by_role("heading", level=1)).to_have_text(shown)


def test_a_watching_page_asks_to_sign_in_after_a_sign_out(page):
    page.goto("/datasets/sample/runs/")
    press(page, "Start")
    expect(page.get_by_role("progressbar").first).to_be_visible()
    page.context.clear_cookies()
    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()


def test_a_phone_shows_whole_menus_and_whole_thumbnails(page):
    page.set_viewport_size({"width": 360, "height": 640})
    page.goto("/runs/1/")
    page.get_by_text("Download", exact=True).click()
    box = page.locator(".menu[open] > div").bounding_box()
    assert 0 <= box["x"] < box["x"] + box["width"] <= 360
    expect(page.locator(".thumbnail img").first).to_have_css("object-fit", "contain")
