"""`tag --undo`, `tag --from`, and what an import makes of Picturable's own keywords."""

import shutil
import zipfile

import pytest
from django.core.management import CommandError

from corpus.models import Dataset, Item, PhotoMetadata
from tagging.corrections import edits
from tagging.models import Correction, ItemTags
from tests.helpers import TEXT, command, exported, finish_jobs, zipped
from tests.photos import (
    UNMARKED_SIDECAR,
    contents_of,
    edit,
    exiftool,
    jpeg,
    keywords_of,
    listed,
    story_folder,
    write_files,
    xmp,
)

pytestmark = [pytest.mark.django_db, pytest.mark.any_database]

MUM = xmp(listed("subject", "Mum"))


@pytest.fixture
def folder(tmp_path):
    files = {"story-1.jpg": jpeg(1, xmp=MUM), "story-2.jpg": jpeg(2), "story.txt": TEXT}
    return write_files(tmp_path / "photos", files)


def download(admin, target):
    target.write_bytes(admin.get("/datasets/photos/sidecars.zip").getvalue())
    return target


def suggest(admin):
    admin.post("/datasets/photos/")
    finish_jobs()


def marks_of(path):
    return exiftool(path)[0]["XMP-picturable:AddedKeywords"]


@pytest.mark.parametrize("mode", ["--write", "--embed"])
def test_writing_again_replaces_and_undoing_takes_back(folder, mode, capsys):
    before = contents_of(folder)
    target = folder / ("story-1.jpg" if mode == "--embed" else "story-1.jpg.xmp")
    command("tag", folder, mode)
    command("tag", folder, mode, "--system", "tf", "--set", "k=1")
    assert keywords_of(target) == [["Mum", "Trains"]] * 3
    assert marks_of(target) == ["unchecked|tf|Trains"]

    written = contents_of(folder)
    command("tag", folder, "--undo", "--dry-run")
    assert f"Would {'write' if mode == '--embed' else 'delete'} {target}" in capsys.readouterr().err
    assert contents_of(folder) == written
    command("tag", folder / "story-2.jpg", "--undo")
    assert contents_of(folder).items() - before.items() == {(target.name, written[target.name])}
    command("tag", folder, "--undo")
    assert contents_of(folder).keys() == before.keys()
    assert keywords_of(folder / "story-1.jpg") == [["Mum"], [], []]
    command("tag", folder, "--undo")
    assert capsys.readouterr().err.endswith("Files: 0 written, 2 unchanged, 0 failed.\n")


def test_undoing_names_the_pictures_that_need_exiftool(folder, monkeypatch):
    command("tag", folder / "story-1.jpg", "--embed")
    command("tag", folder / "story-2.jpg", "--write")
    monkeypatch.setenv("PATH", "")
    with pytest.raises(CommandError, match=r"taken back from story-1\.jpg: That needs ExifTool"):
        command("tag", folder, "--undo")
    assert not list(folder.glob("*.xmp"))


@pytest.mark.parametrize("mode", ["--write", "--embed"])
def test_unchecked_keywords_are_not_in_the_gold(folder, mode):
    command("tag", folder, mode)
    command("import", folder, "--dataset", "photos")
    [answer] = exported("gold", "--dataset", "photos", "--gold", "photo-keywords")
    assert [tag["text"] for tag in answer["tags"]] == ["Mum"]


def test_a_download_is_merged_with_the_edits_made_since_the_import(folder, admin, tmp_path):
    command("import", folder, "--dataset", "photos")
    suggest(admin)
    first, second = Item.objects.all()
    edits.check(first, ["river", "fog"], [], 0, admin.user)
    rows = ItemTags.objects.filter(item=second)
    edits.change_many(first.dataset, rows, Correction.Kind.ADD, "holiday", admin.user)
    archive = download(admin, tmp_path / "tags.zip")

    write_files(folder, {"story-1.xmp": xmp(listed("subject", "Mum", "Dad"), 'xmp:Rating="5"')})
    (folder / "2024").mkdir()
    moved = (folder / "story-2.jpg").rename(folder / "2024/story-2.jpg")
    edit(moved, "-Orientation#=6")
    before = contents_of(folder)
    assert "story-1.jpg: river, fog\n" in command("tag", folder, "--from", archive)
    assert contents_of(folder) == before
    command("tag", folder, "--from", archive, "--write")
    [fields] = exiftool(folder / "story-1.xmp")
    assert fields["XMP-dc:Subject"] == ["Mum", "Dad", "river", "fog"]
    assert fields["XMP-xmp:Rating"] == 5
    assert marks_of(folder / "story-1.xmp") == ["checked|auto|river", "checked||fog"]
    assert "unchecked|auto|steam engine" in marks_of(f"{moved}.xmp")

    command("tag", folder, "--undo")
    assert keywords_of(folder / "story-1.xmp")[0] == ["Mum", "Dad", "river", "fog"]
    assert keywords_of(f"{moved}.xmp")[0] == ["holiday"]


def test_a_download_is_not_merged_into_another_picture_of_the_name(folder, admin, tmp_path, capsys):
    admin.post("/api/v1/datasets/photos/imports", {"file": zipped(folder, "Pictures/")})
    finish_jobs()
    suggest(admin)
    write_files(folder, {"story-2.jpg": jpeg(9)})
    command("tag", folder, "--from", download(admin, tmp_path / "tags.zip"), "--write")
    assert [path.name for path in folder.glob("*.xmp")] == ["story-1.jpg.xmp"]
    assert (
        "story-2.jpg.xmp: No picture of that name is the one that was tagged."
        in capsys.readouterr().err
    )


@pytest.mark.parametrize("part", ["", "originals", "originals/a.jpg"])
def test_an_original_and_its_edit_each_get_their_own_tags(tmp_path, part):
    texts = {"edits/a.txt": "A heron.", "originals/a.txt": "A jetty."}
    pictures = dict.fromkeys(["edits/a.jpg", "originals/a.jpg"], jpeg())
    folder = write_files(tmp_path / "photos", texts | pictures)
    command("import", folder, "--dataset", "photos")
    command("run", "tf", "--dataset", "photos")
    command("export", "run", "tf", "--dataset", "photos", "--xmp", tmp_path / "tags.zip")
    command("tag", folder / part, "--from", tmp_path / "tags.zip", "--write")
    assert keywords_of(folder / "originals/a.jpg.xmp")[0] == ["jetty"]
    assert (folder / "edits/a.jpg.xmp").exists() == (not part)


def test_a_deleted_keyword_is_neither_shown_nor_written_again(folder):
    command("tag", folder, "--write")
    edit(folder / "story-1.jpg.xmp", "-Subject-=river", "-HierarchicalSubject-=river")
    first, second = command("tag", folder, "--write").splitlines()
    assert ("river" in first, "river" in second) == (False, True)
    assert not any("river" in one for one in keywords_of(folder / "story-1.jpg.xmp"))


@pytest.mark.parametrize("kind", [["tags"], ["run", "auto"]], ids=["tags", "run"])
def test_a_zip_is_private_and_unpacks_onto_none_of_the_owners_files(folder, admin, tmp_path, kind):
    command("import", write_files(folder, {"story-1.xmp": MUM}), "--dataset", "photos")
    suggest(admin)
    command("run", "auto", "--dataset", "photos")
    command("export", *kind, "--dataset", "photos", "--xmp", tmp_path / "tags.zip")
    assert (tmp_path / "tags.zip").stat().st_mode & 0o077 == 0
    before = contents_of(folder)
    zipfile.ZipFile(tmp_path / "tags.zip").extractall(folder)
    shutil.rmtree(folder / "photos-from-picturable")
    assert contents_of(folder) == before


def test_a_download_mends_the_sidecar_that_an_earlier_release_stored(admin, tmp_path):
    edit(story_folder(tmp_path / "photos") / "story.jpg", "-IPTC:By-line=Kim")
    command("import", tmp_path / "photos", "--dataset", "photos")
    PhotoMetadata.objects.update(sidecars={".jpg.xmp": UNMARKED_SIDECAR})
    suggest(admin)
    archive = zipfile.ZipFile(download(admin, tmp_path / "tags.zip"))
    [fields] = exiftool(archive.extract(archive.namelist()[0], tmp_path))
    assert fields["XMP-dc:Creator"] == ["Kim"]
    assert {"café", "river"} < set(fields["XMP-dc:Subject"])
    assert Dataset.named("photos").items.get().metadata.sidecars == {".jpg.xmp": UNMARKED_SIDECAR}


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--undo", "--system", "tf"], "--undo runs no tagger, so it does not go with --system"),
        (["--undo", "--from", "old.zip"], "does not go with --from"),
        (["--from", "missing.zip"], "Cannot read missing.zip"),
        (["--from", "photos/story.txt"], "not a zip"),
        (["--from", "old.zip", "--write"], "old.zip has no tags for"),
    ],
)
def test_a_bad_request_changes_nothing(folder, monkeypatch, options, cause):
    monkeypatch.chdir(folder.parent)
    with zipfile.ZipFile("old.zip", "w") as archive:
        archive.writestr("story-1.jpg.xmp", UNMARKED_SIDECAR)
    before = contents_of(folder)
    with pytest.raises(CommandError, match=cause):
        command("tag", folder, *options)
    assert contents_of(folder) == before
