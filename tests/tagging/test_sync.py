"""`picturable sync`, and what the other commands make of a collection's corrections."""

import shutil
from pathlib import Path

import pytest
from django.core.management import CommandError
from PIL import Image

from corpus.models import Dataset, Item, PhotoMetadata
from jobs import lifecycle
from jobs.models import Job
from picturable.images import decoding
from tagging.corrections import edits, suggestions
from tagging.models import Correction, ItemTags, Suggester
from tests.helpers import TEXT, command, exported, finish_jobs, json_command, zipped
from tests.photos import contents_of, edit, exiftool, jpeg, listed, raw_file, write_files, xmp

pytestmark = pytest.mark.django_db

TAB = "/datasets/photos/"
HERON = "A heron stands on the jetty by the lake."


@pytest.fixture
def folder(tmp_path):
    files = {
        "train.jpg": jpeg(1, xmp=xmp(listed("subject", "Mum", "harbour"))),
        "train.txt": TEXT,
        "heron.jpg": jpeg(2),
        "heron.txt": HERON,
        "bare.jpg": jpeg(3),
    }
    return write_files(tmp_path / "photos", files)


def sync(folder, *options, dataset="photos"):
    """Returns the counts that are not zero."""
    counts = json_command("sync", folder, "--dataset", dataset, *options)
    assert list(counts) == ["added", "moved", "changed", "gone", "unchanged", "written"]
    return {name: count for name, count in counts.items() if count}


def row_of(path):
    return ItemTags.objects.get(item__file_name=path, item__is_retired=False)


def check(path, tags, author=None):
    item = row_of(path).item
    edits.check(item, tags, [], edits.version_of(item), author)


def subjects(path):
    return exiftool(path)[0]["XMP-dc:Subject"]


def move(folder, old, new):
    (folder / new).parent.mkdir(exist_ok=True)
    for path in folder.glob(f"{old}.*"):
        path.rename(folder / (new + path.name.removeprefix(old)))


@pytest.mark.any_database
@pytest.mark.parametrize("mode", ["--write", "--embed"])
def test_a_second_sync_reads_and_writes_nothing(folder, mode, monkeypatch):
    before = contents_of(folder)
    assert sync(folder, mode, "--dry-run") == {"added": 3, "written": 3}
    assert (contents_of(folder), Dataset.objects.count()) == (before, 0)
    assert sync(folder, mode) == {"added": 3, "written": 2}
    monkeypatch.setattr(decoding, "opened", None)
    assert sync(folder, mode) == {"unchanged": 3}
    (folder / "notes.pdf").touch()
    assert sync(folder, mode) == {"unchanged": 3}
    assert not Correction.objects.exists()


def test_corrections_follow_a_photograph_through_every_change(folder):
    sync(folder)
    check("heron.jpg", ["heron", "fog"])
    move(folder, "heron", "2024/bird")
    edit(folder / "2024/bird.jpg", "-Rating=5")
    assert sync(folder) == {"moved": 1, "unchanged": 2}
    (folder / "2024/bird.txt").write_text("An egret stands on the jetty.")
    assert sync(folder, "--dry-run") == sync(folder) == {"changed": 1, "unchanged": 2}
    edit(folder / "2024/bird.jpg", "-Orientation#=6")
    assert sync(folder) == {"changed": 1, "unchanged": 2}
    assert row_of("2024/bird.jpg").item.picture.height == 64

    away = shutil.move(folder / "2024", folder.parent)
    assert sync(folder) == {"gone": 1, "unchanged": 2}
    assert len(exported("tags", "--dataset", "photos")) == 2
    shutil.move(away, folder / "back")
    assert sync(folder, "--write") == {"added": 1, "unchanged": 2, "written": 2}
    assert subjects(folder / "back/bird.jpg.xmp") == ["heron", "fog"]
    assert Dataset.named("photos").size == 3


def test_another_picture_under_a_known_name_inherits_nothing(folder):
    sync(folder)
    check("heron.jpg", ["fog"])
    write_files(folder, {"heron.jpg": jpeg(9), "copy.jpg": jpeg(3)})
    assert sync(folder) == {"added": 2, "gone": 1, "unchanged": 2}
    assert (row_of("heron.jpg").item.external_id, row_of("heron.jpg").is_checked) == ("heron~2", 0)


def test_golds_and_runs_stay_as_they_were(folder, tmp_path):
    command("import", folder, "--dataset", "photos")
    command("run", "auto", "--dataset", "photos")

    def study():
        exports = [exported(*what, "--dataset", "photos") for what in (["gold"], ["run", "auto"])]
        return exports, json_command("leaderboard", "--dataset", "photos")["rows"]

    before = study()
    assert sync(folder) == {"unchanged": 3}
    (folder / "train.txt").write_text("A tram in the square.")
    (folder / "heron.jpg").unlink()
    assert sync(folder) == {"changed": 1, "gone": 1, "unchanged": 1}
    assert study() == before

    command("run", "auto", "--name", "later", "--dataset", "photos")
    first, second = json_command("leaderboard", "--dataset", "photos")["rows"]
    assert first["scores"] == second["scores"]
    assert "has 3 items" in command("export", "release", tmp_path / "r", "--dataset", "photos")


def test_an_empty_or_another_folder_changes_nothing(folder, tmp_path):
    sync(folder)
    other = write_files(tmp_path / "other", {"a.jpg": jpeg(7)})
    with pytest.raises(CommandError, match=f"lacks 3 of the 3 .* Its folder is {folder}"):
        sync(other)
    folder.rename(tmp_path / "elsewhere")
    with pytest.raises(CommandError, match="is not a folder"):
        sync(folder)
    folder.mkdir()
    with pytest.raises(CommandError, match="Is its disk mounted"):
        sync(folder)
    assert sync(tmp_path / "elsewhere") == {"unchanged": 3}


def test_a_damaged_file_is_neither_gone_nor_a_correction(folder, capsys):
    sync(folder, "--write")
    sound = (folder / "train.jpg.xmp").read_bytes()
    write_files(folder, {"train.jpg.xmp": sound[:200], "heron.jpg": b"cut"})
    for _ in range(2):
        assert sync(folder, "--write") == {"unchanged": 1}
        assert "Passed over train.jpg: train.jpg.xmp is damaged" in capsys.readouterr().err
    assert (Item.included.count(), Correction.objects.count()) == (3, 0)


def test_edits_in_photo_software_count_as_corrections(folder):
    sync(folder, "--write")
    sidecar = folder / "train.jpg.xmp"
    lists = ("Subject", "HierarchicalSubject", "TagsList")
    removals = [f"-{name}-={keyword}" for name in lists for keyword in ("river", "harbour")]
    edit(sidecar, *removals, *(f"-{name}+=Dad" for name in lists))
    assert sync(folder, "--write")["changed"] == 1
    [correction] = Correction.objects.all()
    assert (correction.tags, sorted(correction.removed)) == (["Dad"], ["harbour", "river"])
    assert {"Mum", "Dad", "bridge"} <= set(subjects(sidecar))

    sidecar.unlink()
    sync(folder, "--write")
    assert ("river" in subjects(sidecar), "Dad" in subjects(sidecar)) == (False, True)
    assert Correction.objects.filter(removed__icontains="Dad").count() == 0


@pytest.mark.any_database
@pytest.mark.parametrize("mode", ["--write", "--embed"])
def test_a_checked_tag_can_be_removed_and_a_deleted_one_put_back(folder, mode, admin):
    target = folder / ("heron.jpg" if mode == "--embed" else "heron.jpg.xmp")
    sync(folder)
    check("heron.jpg", ["heron", "glass", "glasses", "fog"], admin.user)
    sync(folder, mode)
    assert subjects(target) == ["heron", "glass", "glasses", "fog"]
    for _ in range(2):
        edit(target, "-Subject-=heron")
        sync(folder, mode)
        assert "heron" not in row_of("heron.jpg").tags + subjects(target)
        check("heron.jpg", ["heron", "glasses"], admin.user)
        sync(folder, mode)
        assert sorted(subjects(target)) == ["glasses", "heron"]


def test_no_command_writes_a_rejected_tag(folder, tmp_path):
    sync(folder)
    command("export", "tags", "--dataset", "photos", "--xmp", tmp_path / "old.zip")
    assert "jetty" in row_of("heron.jpg").tags
    check("heron.jpg", ["heron", "lake"])
    copy = shutil.copytree(folder, tmp_path / "copy")
    edit(copy / "heron.jpg", "-Rating=2")
    for arguments in (
        ["tag", copy],
        ["tag", copy / "heron.jpg"],
        ["tag", copy, "--from", tmp_path / "old.zip"],
        ["sync", copy, "--dataset", "another"],
    ):
        command(*arguments, "--write")
        assert sorted(subjects(copy / "heron.jpg.xmp")) == ["heron", "lake"], arguments
        command("tag", copy, "--undo")


def test_checked_keywords_outlast_their_dataset(folder):
    sync(folder)
    check("heron.jpg", ["fog"])
    sync(folder, "--write")
    Dataset.objects.all().delete()
    sync(folder, "--write")
    assert "fog" in subjects(folder / "heron.jpg.xmp")


def test_a_raw_file_is_one_photograph_with_its_jpeg(folder):
    raw = raw_file(jpeg(5, size=(200, 100)), description="A heron on a roof.", orientation=6)
    write_files(folder, {"lone.NEF": raw, "heron.cr2": raw_file(jpeg(2)), "bad.dng": b"II*"})
    assert sync(folder, "--embed") == {"added": 4, "written": 3}
    lone = row_of("lone.NEF").item
    assert (lone.text, lone.picture.width, lone.picture.height) == ("A heron on a roof.", 100, 200)
    assert (folder / "lone.NEF").read_bytes() == raw
    assert exiftool(folder / "lone.xmp")[0]["XMP-dc:Description"] == lone.text
    assert "heron" in subjects(folder / "lone.xmp")
    assert subjects(folder / "heron.xmp") == subjects(folder / "heron.jpg")

    check("heron.jpg", ["fog"])
    (folder / "heron.jpg").unlink()
    assert sync(folder)["moved"] == 1
    assert row_of("heron.cr2").tags == ["fog"]
    command("tag", folder, "--undo")
    assert not list(folder.glob("*.xmp"))


def test_a_zip_with_one_more_year_doubles_nothing(admin, tmp_path):
    def upload(folder, prefix):
        admin.post("/api/v1/datasets/photos/imports", {"file": zipped(folder, prefix)})
        finish_jobs()
        return sorted(Item.included.values_list("external_id", flat=True))

    years = {f"{year}/IMG_1.jpg": jpeg(year) for year in (2023, 2024)}
    folder = write_files(tmp_path, years)
    assert upload(folder / "2023", "2023/") == ["IMG_1"]
    assert upload(folder / "2024", "2024/") == ["2024/IMG_1", "IMG_1"]
    assert upload(folder, "") == ["2024/IMG_1", "IMG_1"]
    assert sync(folder) == {"unchanged": 2}


def test_only_an_admin_syncs_from_the_page_and_only_a_tied_folder(folder, admin, researcher):
    command("import", folder, "--dataset", "photos")
    assert "has no folder" in admin.post(f"{TAB}tags/sync/").text
    sync(folder)
    assert str(folder) not in researcher.get(TAB).text
    write_files(folder, {"new.jpg": jpeg(8), "new.txt": HERON})
    admin.post(f"{TAB}tags/sync/", {"write": "", "folder": "/"})
    assert "is under way" in admin.post(f"{TAB}tags/sync/", follow=True).text
    finish_jobs()
    assert not Job.objects.exclude(state=Job.State.DONE).exists()
    assert "1 added, 0 moved, 0 changed, 0 gone, 3 unchanged, 3 written" in admin.get(TAB).text
    assert "heron" in subjects(folder / "new.jpg.xmp")


def test_systems_and_campaigns_pass_over_a_picture_with_no_text(folder, capsys):
    sync(folder)
    command("run", "tf", "--dataset", "photos")
    assert "tf passed over 1 picture that has no text" in capsys.readouterr().err
    said = command("campaign", "create", "c", "--dataset", "photos")
    assert ("with 2 items" in said, "passes over 1 picture that has no text" in said) == (1, 1)
    assert "with 3 items" in command("campaign", "create", "d", "--dataset=photos", "--own-words")


@pytest.mark.any_database
@pytest.mark.parametrize("mode", ["--write", "--embed"])
def test_people_and_places_get_branches_and_iptcs_fields(tmp_path, mode):
    caption = "Angela Merkel speaks in Berlin, Germany, about a statue of Helmut Kohl."
    picture = jpeg(xmp=xmp(listed("description", caption, container="Alt")))
    folder = write_files(tmp_path, {"a.jpg": picture, "b.jpg": picture})
    edit(folder / "b.jpg", "-IPTC:City=Potsdam")
    before = exiftool(folder / "a.jpg", folder / "b.jpg")
    command("tag", folder, mode)
    ending = ".jpg" if mode == "--embed" else ".jpg.xmp"
    first, second = exiftool(folder / f"a{ending}", folder / f"b{ending}")
    paths = {"People|Angela Merkel", "People|Helmut Kohl", "Places|Berlin"}
    assert paths <= set(first["XMP-lr:HierarchicalSubject"])
    assert first["XMP-iptcExt:PersonInImage"] == ["Angela Merkel"]
    assert (first["XMP-photoshop:City"], first["XMP-photoshop:Country"]) == ("Berlin", "Germany")
    assert second.get("XMP-photoshop:City", "Potsdam") == "Potsdam"

    command("tag", folder, "--undo")
    after = exiftool(*sorted(folder.iterdir()))
    assert [set(fields) - {"XMP-x:XMPToolkit"} for fields in after] == list(map(set, before))


@pytest.mark.any_database
@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("heron.jpg", lambda picture: picture.crop((8, 6, 392, 294))),
        ("heron.jpg", lambda picture: picture.rotate(90, expand=True)),
        ("bright.jpg", lambda picture: picture.point(lambda value: value + 12)),
    ],
    ids=["cropped", "turned", "retouched and renamed"],
)
def test_an_edited_picture_keeps_its_corrections(folder, name, change):
    original = Image.open(Path(__file__).parents[2] / "docs/rocket.webp").resize((400, 300))
    original.save(folder / "heron.jpg")
    sync(folder)
    check("heron.jpg", ["fog"])
    (folder / "heron.jpg").unlink()
    change(original).save(folder / name)
    assert sync(folder) == {"changed": 1, "unchanged": 2}
    assert row_of(name).tags == ["fog"]


@pytest.mark.any_database
def test_copies_share_rejections_and_keep_their_own_checks(folder):
    sync(write_files(folder, {"copy.jpg": jpeg(2), "copy.txt": HERON}))
    check("copy.jpg", ["heron", "Grandma"])
    sync(folder, "--write")
    assert subjects(folder / "heron.jpg.xmp") == ["heron"]
    check("heron.jpg", ["jetty"])
    (folder / "heron.jpg").unlink()
    sync(folder, "--write")
    assert subjects(folder / "copy.jpg.xmp") == ["heron", "Grandma"]


@pytest.mark.any_database
def test_a_second_dataset_does_not_write_back_what_the_first_removed(folder):
    sync(folder)
    item = row_of("heron.jpg").item
    check("heron.jpg", ["heron", "Anna"])
    sync(folder, "--write")
    sync(folder, dataset="second")
    edits.check(item, ["heron"], [], edits.version_of(item), None)
    for dataset in ("photos", "second"):
        sync(folder, "--write", dataset=dataset)
        assert subjects(folder / "heron.jpg.xmp") == ["heron"]


@pytest.mark.any_database
def test_a_stale_save_costs_no_check_and_an_edit_can_be_undone(folder, admin):
    sync(folder)
    check("train.jpg", ["Anna", "river", "harbours"])
    sync(folder, "--embed")
    edit(folder / "train.jpg", "-Subject=Mum", "-Subject=harbour")
    sync(folder, "--embed")
    assert {"Mum", "Anna", "river"} <= set(subjects(folder / "train.jpg"))

    lists = ("Subject", "HierarchicalSubject", "TagsList")
    edit(folder / "train.jpg", "-Subject-=Anna", *(f"-{name}-=harbour" for name in lists))
    sync(folder)
    assert row_of("train.jpg").tags == ["river", "harbours"]
    admin.post(f"{TAB}tags/undo/{Correction.objects.last().pk}/")
    sync(folder, "--embed")
    assert "Anna" in subjects(folder / "train.jpg")


@pytest.mark.any_database
def test_keywords_that_are_lost_or_were_picturables_are_no_rejections(folder):
    sync(write_files(folder, {"heron.xmp": xmp(listed("subject", "Dad"))}))
    (folder / "heron.jpg").rename(folder / "bird.jpg")
    (folder / "heron.txt").rename(folder / "bird.txt")
    command("tag", folder, "--write")
    # An import before there were marks took Picturable's keywords for the owner's.
    PhotoMetadata.objects.filter(item__file_name="train.jpg").update(keywords=["Mum", "river"])
    assert sync(folder)["moved"] == 1
    assert [one.removed for one in Correction.objects.all() if one.removed] == []
    assert [hit["file"] for hit in json_command("search", "bird", "--dataset=photos")] == [
        "bird.jpg"
    ]


def test_a_sync_does_not_wait_for_the_job_of_a_killed_one(folder):
    sync(folder)
    Suggester.objects.update(made_from=None)
    lifecycle.claim(suggestions.keep_fresh(Dataset.named("photos"), foreground=True).pk)
    assert sync(folder) == {"unchanged": 3}
