"""Importing a plain folder of photographs."""

import io
import json
import shutil
import zipfile

from corpus.models import Dataset
from tests.helpers import (
    SHARED,
    TEXT,
    command,
    exported,
    finish_jobs,
    json_command,
    needs_shared,
    zipped,
)
from tests.photos import jpeg, listed, story_folder, write_files, xmp

TOP = "photos-from-picturable"


def test_a_folder_becomes_items_and_its_keywords_a_gold(admin, tmp_path):
    files = {
        "story-1.jpg": jpeg(1, xmp=xmp(listed("subject", "old"))),
        "story-1.xmp": xmp(listed("subject", "Steam trains")),
        "story-2.jpg": jpeg(2),
        "story.txt": TEXT,
        "heron.jpg": jpeg(3, xmp=xmp(listed("title", "A heron", container="Alt"))),
        "bare.jpg": jpeg(4),
        "clip.mov": b"",
    }
    report = json_command("import", write_files(tmp_path, files), "--dataset", "photos")
    assert sorted(row["where"] for row in report["rejected"]) == ["clip.mov"]
    command("run", "tf", "--dataset", "photos")
    assert "this gold favours it" in admin.get("/datasets/photos/leaderboard/").text
    command("runs", "remove", "tf", "--dataset", "photos")
    dataset = Dataset.named("photos")
    texts = dict(dataset.items.values_list("external_id", "text"))
    assert texts == {"bare": "", "heron": "A heron", "story-1": TEXT, "story-2": TEXT}
    [answer] = exported("gold", "--dataset", "photos", "--gold", "photo-keywords")
    assert (answer["id"], answer["tags"][0]["text"]) == ("story-1", "Steam trains")

    assert json_command("import", tmp_path, "--dataset", "photos")["unchanged"] == 4
    assert dataset.golds.count() == 1
    command("dataset", "undo-import", "photos")
    assert not dataset.golds.exists()


def test_the_download_carries_the_newest_sidecar_under_its_name(db, tmp_path):
    for rating in (3, 5):
        sidecar = xmp(listed("subject", "Mine"), f'xmp:Rating="{rating}"')
        folder = story_folder(tmp_path / "photos", **{"story.xmp": sidecar})
        command("import", folder, "--dataset", "photos")
    command("run", "auto", "--dataset", "photos")
    command("export", "run", "auto", "--dataset", "photos", "--xmp", tmp_path / "out.zip")
    archive = zipfile.ZipFile(io.BytesIO((tmp_path / "out.zip").read_bytes()))
    assert archive.namelist() == [f"{TOP}/story.jpg", f"{TOP}/story.xmp"]
    for part in (b'Rating="5"', b">Mine<", b">steam engine<"):
        assert part in archive.read(f"{TOP}/story.xmp")


def test_an_uploaded_folder_has_a_preview(admin, tmp_path):
    upload = zipped(story_folder(tmp_path), "photos/")
    page = admin.post("/imports/new/", {"file": upload, "dataset": "photos"}, follow=True).text
    assert "pictures with texts beside or inside them" in page
    assert "The steam engine" in page


@needs_shared
def test_real_files_are_read_as_exiftool_reads_them(db, tmp_path):
    lines = (SHARED / "photo-metadata/expected.jsonl").read_text().splitlines()
    expected = {row["file"]: row["stored"] for row in map(json.loads, lines)}
    for name in expected:
        shutil.copyfile(SHARED / "photo-metadata" / name, tmp_path / name)
    (tmp_path / "iphone-7.txt").write_text(TEXT)
    command("import", tmp_path, "--dataset", "photos")
    items = {item.file_name: item for item in Dataset.named("photos").items.all()}
    assert items["iphone-7.heic"].picture.extension == "heic"
    assert items["photoshop.jpg"].metadata.keywords == expected["photoshop.xmp"]["XMP-dc:Subject"]
    assert items["picasa.jpg"].metadata.keywords == expected["picasa.jpg"]["IPTC:Keywords"]
    for name in ("iptc-latin1.jpg", "photoshop-falcon.jpg"):
        stored = expected[name]
        assert items[name].text == stored.get("XMP-dc:Description", stored["IPTC:Caption-Abstract"])
    assert items["lightroom-denali.webp"].text == expected["lightroom-denali.webp"]["XMP-dc:Title"]


def test_each_sidecar_of_a_download_fits_its_picture_as_that_is_now(admin, tmp_path):
    names = ["sun.jpg", "sun.png", "12:30?.jpg", "web.jfif"]
    files = {name: jpeg(seed) for seed, name in enumerate(names)} | {"list.csv": "a,b\n1,2"}
    texts = dict.fromkeys(["sun.txt", "12:30?.txt", "web.txt"], TEXT)
    command("import", write_files(tmp_path, files | texts), "--dataset", "photos", "--photos")
    edits = {"sun.jpg": jpeg(0, xmp=xmp(attributes='xmp:Rating="5"'))}
    another_picture = {"web.jfif": jpeg(9, xmp=xmp(attributes='xmp:Rating="1"'))}
    write_files(tmp_path, edits | another_picture)
    command("import", tmp_path, "--dataset", "photos", "--photos")
    admin.post("/datasets/photos/")
    finish_jobs()
    archive = zipfile.ZipFile(io.BytesIO(admin.get("/datasets/photos/sidecars.zip").getvalue()))
    assert set(archive.namelist()) == {f"{TOP}/{name}.xmp" for name in names}
    assert b'Rating="5"' in archive.read(f"{TOP}/sun.jpg.xmp")
    assert b"Rating" not in archive.read(f"{TOP}/web.jfif.xmp")


def test_pages_that_show_their_one_picture_keep_their_ids(db, tmp_path):
    page = f'<article><img src="my%20story.jpg"><p>{TEXT}</p></article>'
    files = {"logo.jpg": jpeg(), "my story.jpg": jpeg(1, size=(200, 200)), "my story.html": page}
    command("import", write_files(tmp_path, files), "--dataset", "pages")
    assert Dataset.named("pages").items.get().external_id == "my story.html"
