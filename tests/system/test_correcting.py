"""From a folder of photographs to corrected keywords, with a worker and a browser."""

import json

import pytest
import requests
from playwright.sync_api import expect

from tagging.predict.folders import PHOTOS_PER_BATCH
from tests.helpers import TEXT
from tests.installations import installation
from tests.photos import edit, exiftool, jpeg, listed, write_files, xmp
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


@pytest.fixture(scope="module")
def cookies(site):
    """The link signs in only once."""
    session = requests.Session()
    session.get(sign_in_link(site))
    return [{"name": one.name, "value": one.value, "url": site.url} for one in session.cookies]


@pytest.fixture
def page(open_page, cookies):
    opened = open_page("about:blank")
    opened.context.add_cookies(cookies)
    return opened


def test_five_pictures_are_corrected_by_keyboard_alone(site, page):
    page.goto("/datasets/a/")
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
    type_on(4, "ArrowDown", "Shift+ArrowDown", "2", "Control+z", "Enter")
    type_on(5, "1", "Enter")
    type_on(6, "Control+z")
    type_on(5, "2", "Enter")
    type_on(6)

    site.run("run", "auto", "--dataset", "a")
    page.goto("/datasets/a/")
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


def tags_on(page):
    return page.locator("#choices li:has(:checked) b").all_inner_texts()


def opens(page, name):
    expect(page.locator("h1")).to_contain_text(name)
    page.wait_for_load_state()
    expect(page.locator("#save")).to_be_focused()


def test_two_weeks_of_a_collection(site, page):
    texts = {"heron.txt": "A heron waits on the jetty for a fish.", "train.txt": TEXT}
    pictures = {"heron.jpg": jpeg(11, xmp=xmp(listed("subject", "Mum"))), "train.jpg": jpeg(12)}
    folder = write_files(site.folder / "b", texts | pictures | {"wall.jpg": jpeg(13)})
    site.run("sync", folder, "--dataset", "b", "--write")
    page.goto("/datasets/b/")
    follow(page, "Check the pictures")

    opens(page, "heron")
    page.locator("#choices [value=jetty]").uncheck()
    page.mouse.click(3, 400)
    page.keyboard.type("sunset\n")
    page.locator(".marked").get_by_text("waits").click()
    page.keyboard.press(str(page.locator("#choices li").count() % 10))
    page.locator("#choices li:has([value=fish])").get_by_text("Edit").click()
    page.keyboard.type("ing\n")
    kept = tags_on(page)
    assert ({"sunset", "fishing"} <= set(kept), {"jetty", "waits", "fish"} & set(kept)) == (
        1,
        set(),
    )
    page.context.set_offline(True)
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("Not saved")
    page.context.set_offline(False)
    page.once("dialog", lambda dialog: dialog.accept())
    page.reload()
    opens(page, "heron")
    assert tags_on(page) == kept
    page.keyboard.press("Enter")

    opens(page, "train")
    page.keyboard.type("umbrella")
    page.keyboard.press("Escape")
    page.keyboard.press("Control+z")
    opens(page, "heron")
    assert "jetty" in tags_on(page)
    page.keyboard.press("Control+Shift+z")
    expect(page.get_by_text("Redone, on 1 picture.")).to_be_visible()
    opens(page, "heron")
    page.keyboard.press("ArrowRight")
    opens(page, "train")
    page.keyboard.press("ArrowLeft")
    opens(page, "heron")
    assert tags_on(page) == kept

    (folder / "2024").mkdir()
    for path in list(folder.glob("heron.*")):
        path.rename(folder / "2024" / path.name.replace("heron", "bird"))
    edit(folder / "train.jpg.xmp", "-Subject-=river")
    write_files(
        folder, {"train.txt": f"{TEXT} A fox ran.", "new.jpg": jpeg(14), "new.txt": "A cat."}
    )
    (folder / "wall.jpg").unlink()
    page.goto("/datasets/b/")
    press(page, "Sync and write sidecars")
    expect(page.get_by_text("1 added, 1 moved, 1 changed, 1 gone, 0 unchanged")).to_be_visible()
    page.get_by_role("searchbox").fill("mum")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Found by your keyword “Mum”")).to_be_visible()
    for _ in on_each_screen(page):
        assert_accessible(page)

    site.run("tag", folder, "--write")
    bird, train = exiftool(folder / "2024/bird.jpg.xmp", folder / "train.jpg.xmp")
    assert set(bird["XMP-dc:Subject"]) == {"Mum", *kept}
    assert ("river" in train["XMP-dc:Subject"], "bridge" in train["XMP-dc:Subject"]) == (0, 1)
    assert "Traceback" not in site.log


def test_a_folder_and_loose_pictures_can_be_uploaded(site, page, tmp_path):
    long_name = "Möwe " + "x" * 120
    files = {f"2023/{long_name}.jpg": jpeg(1), f"2023/{long_name}.txt": TEXT, "b.jpg": jpeg(2)}
    folder = write_files(tmp_path / "trips", files | {"c.jpg": jpeg(3)})
    loose = write_files(tmp_path / "loose", {"c.jpg": jpeg(3), "d.jpg": jpeg(4)})
    for chooser, chosen in (("[webkitdirectory]", folder), ("[name=file]", [*loose.iterdir()])):
        page.goto("/imports/new/?dataset=trips")
        page.locator(chooser).set_input_files(chosen)
        expect(page.get_by_text("files, as one archive")).to_be_visible()
        press(page, "Upload and preview")
        page.locator("[name=start]").click()
        expect(page.locator(f"main img >> nth={2 if chosen == folder else 3}")).to_be_visible()
    ids = [item["id"] for item in site.export("items", "--dataset", "trips")]
    assert ids == [f"2023/{long_name}", "b", "c", "d"]


def test_ticked_pictures_are_excluded_whatever_the_tags_scope_says(site, page):
    page.goto("/datasets/a/?choose=1")
    page.get_by_label("The pictures to change").select_option("all")
    page.get_by_label("Choose story-6").check()
    assert_accessible(page)
    press(page, "Exclude the ticked pictures")
    expect(page.get_by_text("Excluded 1 picture.")).to_be_visible()
