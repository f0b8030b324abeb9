"""From a folder of photographs to corrected keywords, with a worker and a browser."""

import json

import pytest
from playwright.sync_api import expect

from tagging.predict.folders import PHOTOS_PER_BATCH
from tests.helpers import TEXT
from tests.installations import installation
from tests.photos import exiftool, jpeg, write_files
from tests.system.conftest import assert_accessible, follow, on_each_screen, press, sign_in_link

pytestmark = pytest.mark.any_database


@pytest.fixture(scope="module")
def site():
    with installation({"PICTURABLE_PROCESSES": "2"}) as made:
        files = {f"story-{number}.jpg": jpeg(number) for number in range(1, 7)}
        made.run(
            "import", write_files(made.folder / "a", files | {"story.txt": TEXT}), "--dataset", "a"
        )
        made.serve()
        yield made


def test_five_pictures_are_corrected_by_keyboard_alone(site, open_page):
    page = open_page(sign_in_link(site))
    page.goto("/datasets/a/tags/")
    press(page, "Suggest tags")
    expect(page.get_by_text("0 of 6 pictures checked")).to_be_visible()
    for _ in on_each_screen(page):
        assert_accessible(page)
    follow(page, "Check the pictures")
    for _ in on_each_screen(page):
        assert_accessible(page)
    offered = page.locator("#choices b").all_inner_texts()

    def type_on(number, *keys):
        expect(page.locator("h1")).to_contain_text(f"story-{number}")
        page.wait_for_load_state()
        expect(page.locator("#save")).to_be_focused()
        for key in keys:
            page.keyboard.press(key)

    type_on(1, "Enter")
    type_on(2, "1", "3", "Enter")
    type_on(3, "a", *"fog", "Enter", "Enter")
    type_on(4, "ArrowDown", "Shift+ArrowDown", "2", "u", "Enter")
    type_on(5, "1", "Enter")
    type_on(6, "u")
    type_on(5, "2", "Enter")
    type_on(6)

    site.run("run", "auto", "--dataset", "a")
    page.goto("/datasets/a/tags/")
    page.get_by_text("Download").click()
    expect(page.get_by_text("--from a-tags.zip --write")).to_be_visible()
    assert_accessible(page)
    with page.expect_download() as download:
        follow(page, "XMP sidecars")
    site.run("tag", site.folder / "a", "--from", download.value.path(), "--write")
    sidecars = sorted((site.folder / "a").glob("*.xmp"))
    first, second, third, *rest = offered
    assert [fields["XMP-dc:Subject"] for fields in exiftool(*sidecars)] == [
        offered,
        [second, *rest],
        [*offered, "fog"],
        [second, first, third, *rest],
        [first, third, *rest],
        offered,
    ]
    assert "Traceback" not in site.log


def test_a_large_folder_is_tagged_by_several_processes(site, tmp_path):
    names = [f"story-{number:02}.jpg" for number in range(PHOTOS_PER_BATCH + 1)]
    write_files(tmp_path, dict.fromkeys(names, jpeg()) | {"story.txt": TEXT})
    rows = json.loads(site.run("tag", tmp_path, "--write", "--format", "json"))
    assert [row["file"] for row in rows] == names
    assert rows[0]["tags"] == rows[-1]["tags"] != []
    assert len(list(tmp_path.glob("*.xmp"))) == len(names)
