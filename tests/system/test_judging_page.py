import pytest
from playwright.sync_api import expect

from tests.helpers import row, write_source
from tests.installations import installation
from tests.system.conftest import assert_accessible, on_each_screen, sign_in_link

pytestmark = pytest.mark.any_database


@pytest.fixture
def site():
    with installation() as made:
        made.run("import", write_source(made.folder, [row(0), row(1)]), "--dataset", "sample")
        made.run("run", "lead", "--dataset", "sample", "--set", "k=3")
        made.run("campaign", "create", "judged", "--dataset", "sample", "--judge", "lead")
        made.serve("--no-worker")
        yield made


def test_a_judge_marks_by_keyboard_and_neither_a_reload_nor_back_changes_a_mark(site, open_page):
    page = open_page(sign_in_link(site))
    page.goto("/campaigns/judged/tag/")
    shown = page.locator(".judged b").all_inner_texts()
    page.keyboard.type("rw")
    page.reload()
    for _ in on_each_screen(page):
        assert_accessible(page)
    page.keyboard.type("r\n")
    expect(page.get_by_role("heading")).to_have_text("Railway journey 1")
    page.go_back()
    expect(page.get_by_role("heading")).to_have_text("Railway journey 1")
    expect(page.get_by_role("radio", checked=True)).to_have_count(0)
    [answer] = site.export("annotations", "--dataset", "sample", "--campaign", "judged")
    marks = {tag["text"]: tag["mark"] for tag in answer["tags"]}
    assert [marks[tag] for tag in shown] == ["right", "wrong", "right"]
