import re
import signal
from itertools import count

import pytest
from playwright.sync_api import expect

from tests.helpers import TEXT, WORDS, picture, row, write_source
from tests.installations import installation
from tests.system.conftest import (
    PHONE,
    assert_accessible,
    make_crowd_link,
    pick_alone,
    press,
    word,
)

# As long as a textbook's text, with all that shifts offsets in front of the words to pick.
OPENING = "👩‍🔬🚂 A cafe\u0301 in Zürich <b>opened</b>.\r\n\r\n"
FILLER = "Passengers read about distant mountains while the carriages roll along quietly. " * 9
LONG_TEXT = OPENING + TEXT.replace("\n", "\r\n") + f"\n\n{FILLER}" * 5 + "\nA lantern shone."

participant_ids = (f"p{number}" for number in count())

pytestmark = pytest.mark.any_database


@pytest.fixture(scope="module")
def site():
    with installation() as made:
        source = write_source(made.folder, [row(number, text=LONG_TEXT) for number in range(2)])
        (made.folder / "images/0.png").write_bytes(picture(size=(640, 480)))
        (made.folder / "titles.txt").write_text("New York\nNew York City\nIt Was\nSteam engine\n")
        made.run("import", source, "--dataset", "sample", "--markup", "text")
        made.run("knowledge", "add", "phrases", "titles.txt")
        made.run("campaign", "create", "study", "--dataset", "sample", "--annotators-per-item", 99)
        made.serve("--no-worker")
        yield made


@pytest.fixture(scope="module")
def crowd_link(site, browser):
    with browser.new_context(base_url=site.url) as context:
        return make_crowd_link(context.new_page(), site, cap=2)


@pytest.fixture
def participant_id():
    return next(participant_ids)


@pytest.fixture
def start(open_page, crowd_link, participant_id):
    def start(**options):
        page = open_page(crowd_link.replace("{{%PROLIFIC_PID%}}", participant_id), **options)
        press(page, "Start")
        expect(page.locator("#title")).to_have_text("Railway journey 0")
        return page

    return start


@pytest.fixture
def saved(site, participant_id):
    """This test's answers as the export gives them, each cut from the text by its offsets."""

    def saved():
        text = LONG_TEXT.replace("\r\n", "\n")
        return [
            [text[tag["start"] : tag["end"]] for tag in answer["tags"]]
            for answer in site.export("annotations", "--dataset", "sample")
            if answer["annotator"] == f"crowd:{participant_id}"
        ]

    return saved


def chosen(page):
    return page.locator("#chosen button")


def expect_second_picture(page):
    expect(page.locator("#title")).to_have_text("Railway journey 1")
    expect(chosen(page)).to_have_count(0)


def test_six_clicks_tag_a_picture_and_the_next_comes_without_a_page_load(start, saved):
    page = start()
    page.evaluate("window.sameLoad = true")
    for spelling in ["Zürich", "cafe\u0301", "York", "engine", "river"]:
        word(page, spelling).click()
    picks = ["Zürich", "cafe\u0301", "New York City", "steam engine", "river"]
    expect(chosen(page)).to_have_text(picks)
    expect(page.locator("#counter")).to_have_text("5 of 5 tags")
    word(page, "lantern").click()
    expect(page.locator("#counter")).to_have_text("6 tags")
    word(page, "lantern").click()
    assert_accessible(page)
    press(page, "Submit")
    expect_second_picture(page)
    assert page.evaluate("window.sameLoad")
    assert saved() == [picks]


def test_every_occurrence_lights_up_and_another_form_does_not_drop_the_tag(start):
    page = start()
    expect(page.locator("#text")).to_contain_text("<b>opened</b>")
    expect(page.locator(".phrase")).to_have_text(["steam engine", "New York City"])
    word(page, "above").click()
    expect(page.get_by_role("alert")).to_have_text("“above” is not a tag by itself.")
    word(page, "Trains").click()
    expect(page.locator(".word.picked")).to_have_text(["Trains", "train"])
    press(page, "Submit")
    expect(page.get_by_role("alert")).to_have_text("Pick 4 more, or skip this picture.")
    word(page, "train").click()
    expect(page.get_by_role("alert")).to_contain_text("“train” counts as “Trains”")
    word(page, "Trains").click()
    expect(page.locator(".word.picked")).to_have_count(0)


def test_a_part_can_take_the_place_of_its_phrase(start):
    page = start()
    word(page, "City").click()
    expect(page.locator("#parts button")).to_have_text(["New", "York", "City", "New York"])
    press(page, "New York")
    pick_alone(page, "engine")
    expect(chosen(page)).to_have_text(["New York", "engine"])
    word(page, "engine").click()
    expect(chosen(page)).to_have_text(["New York"])


def test_time_away_from_the_screen_is_not_reported(start):
    page = start()
    page.clock.install()
    page.reload()
    for spelling in WORDS:
        pick_alone(page, spelling)
        page.clock.fast_forward(10_000)
    page.mouse.move(1, 1)
    page.clock.fast_forward(20 * 60_000)
    with page.expect_request("**/submit") as sent:
        press(page, "Submit")
    assert 50 <= sent.value.post_data_json["seconds"] < 110


def test_a_double_click_picks_a_word(start):
    page = start()
    word(page, "river").dblclick()
    word(page, "bridge").click()
    expect(chosen(page)).to_have_text(["river", "bridge"])


def test_by_keyboard_alone_to_the_completion_code(start, saved):
    page = start()
    for typed in ("cafe", "zur", "snow", "snow", "lant", "steam e"):
        page.keyboard.type(f"{typed}\n")
    page.keyboard.type("new york")
    assert_accessible(page)
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.get_by_role("status")).to_have_text("Picked New York City. 5 of 5 tags.")
    page.keyboard.press("Control+Enter")
    expect_second_picture(page)

    for key in ("Tab", "Enter", "Space", "Enter"):  # Skip, for the first reason.
        page.keyboard.press(key)
    expect(page.get_by_text("C0DE", exact=True)).to_be_visible()
    assert saved() == [["cafe\u0301", "Zürich", "lantern", "steam engine", "New York City"]]


def test_on_a_phone_the_picture_and_submit_stay_in_view(start, saved):
    page = start(**PHONE, color_scheme="dark")
    first_line, tray = word(page, "Zürich").bounding_box(), page.locator(".tray").bounding_box()
    assert first_line["y"] + 150 < tray["y"]
    picks = [*WORDS[1:], "lantern"]
    for spelling in picks:
        word(page, spelling).tap()
    assert page.evaluate("scrollY") > 640
    expect(page.locator("#picture")).to_be_in_viewport(ratio=1)
    expect(page.locator("#submit")).to_be_in_viewport(ratio=1)
    assert_accessible(page)

    small = page.locator("#picture").bounding_box()["height"]
    page.locator("#picture").tap()
    press(page, "Magnify")
    assert page.locator("#zoom img").bounding_box()["height"] > 4 * small
    press(page, "Close")
    page.locator("#submit").tap()
    expect_second_picture(page)
    assert saved() == [picks]


def test_a_draft_survives_a_reload(start):
    page = start()
    for spelling in ("river", "steam"):
        word(page, spelling).click()
    page.reload()
    expect(chosen(page)).to_have_text(["river", "steam engine"])
    expect(page.locator(".word.picked")).to_have_text(["steam", "engine", "river"])


def test_tags_wait_for_a_server_that_is_down_at_submit(start, saved, site):
    page = start()
    for spelling in WORDS:
        pick_alone(page, spelling)
    site.stop(signal.SIGKILL)
    press(page, "Submit")
    expect(page.get_by_role("alert")).to_contain_text("Your tags are kept")
    expect(chosen(page)).to_have_text(WORDS)
    site.serve("--no-worker")
    expect_second_picture(page)
    assert saved() == [WORDS]


def test_a_lost_reply_does_not_save_twice(start, saved):
    def lose_the_reply(route):
        assert route.fetch().ok
        route.abort()

    page = start()
    page.route(re.compile("/submit$"), lose_the_reply, times=1)
    for spelling in WORDS:
        pick_alone(page, spelling)
    press(page, "Submit")
    expect_second_picture(page)
    assert saved() == [WORDS]


def test_no_code_comes_before_any_work(start):
    page = start()
    page.goto("/campaigns/study/done/")
    expect(page.get_by_role("heading")).to_have_text("Not finished yet")


def test_the_page_loads_under_60_kb_of_javascript_with_the_longest_translation(start):
    page = start()
    page.context.set_extra_http_headers({"Accept-Language": "ar"})
    page.reload()
    expect(page.locator("#counter")).to_have_text("الوسوم: 0 من 5")
    sizes = page.evaluate(
        """performance.getEntriesByType("resource")
            .filter((entry) => entry.name.endsWith(".js")).map((entry) => entry.decodedBodySize)"""
    )
    assert 0 < sum(sizes) < 60_000
