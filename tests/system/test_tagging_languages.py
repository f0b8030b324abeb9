"""The tagging page with texts that run from right to left, or have no spaces."""

import pytest
from playwright.sync_api import expect

from tests.helpers import row, write_source
from tests.installations import installation
from tests.system.conftest import assert_accessible, press, sign_in_link, word

pytestmark = pytest.mark.any_database

TEXTS = {
    "he": "הכלב רץ ליד הנהר. החתול ישן על הגשר.",
    "th": "แมวนอนบนสะพานและช้างเดินในป่า",
    "de": "Die Häuser stehen am Fluss. Das älteste Haus hat ein rotes Dach.",
}


@pytest.fixture(scope="module")
def site():
    with installation() as made:
        rows = [
            row(number, id=code, language=code, text=text, title="", caption="")
            for number, (code, text) in enumerate(TEXTS.items())
        ]
        made.run("import", write_source(made.folder, rows), "--dataset", "sample")
        made.run("campaign", "create", "study", "--dataset", "sample", "--min-tags", 2)
        made.serve("--no-worker")
        yield made


def type_tag(page, typed):
    page.get_by_role("combobox").fill(typed)
    page.keyboard.press("Enter")


def test_one_campaign_is_tagged_in_three_scripts(site, open_page):
    page = open_page(sign_in_link(site))
    page.goto("/campaigns/study/tag/")

    first, last = word(page, "הכלב"), word(page, "הגשר")
    assert first.bounding_box()["x"] > last.bounding_box()["x"]
    first.click()
    type_tag(page, "הגש")
    assert_accessible(page)
    press(page, "Submit")

    word(page, "แมว").click()
    type_tag(page, "สะพาน")
    press(page, "Submit")

    word(page, "Häuser").click()
    type_tag(page, "stehen am")
    expect(page.get_by_text("is in the text, but is not on offer")).to_be_visible()
    type_tag(page, "rotes d")
    expect(page.locator("#chosen button")).to_have_text(["Häuser", "rotes Dach"])
    word(page, "Haus").click()
    expect(page.get_by_text("“Haus” counts as “Häuser”")).to_be_visible()
    word(page, "Häuser").click()
    expect(page.locator("#chosen button")).to_have_text(["rotes Dach"])
    type_tag(page, "fluss")
    with page.expect_response("**/submit"):
        press(page, "Submit")

    saved = {
        answer["id"]: [TEXTS[answer["id"]][tag["start"] : tag["end"]] for tag in answer["tags"]]
        for answer in site.export("annotations", "--dataset", "sample")
    }
    assert saved == {"he": ["הכלב", "הגשר"], "th": ["แมว", "สะพาน"], "de": ["rotes Dach", "Fluss"]}
