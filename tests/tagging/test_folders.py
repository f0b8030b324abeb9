"""`picturable tag FOLDER`: which text a picture gets, and what is written."""

import errno
import os
import re
import shutil

import pytest
from django.core.management import CommandError
from PIL import ExifTags, Image

from corpus.models import Item
from picturable.images import decoding, siglip
from tests.helpers import SHARED, TEXT, command, json_command, needs_shared, picture
from tests.photos import (
    KEYWORD_FIELDS,
    LIGHTROOM_LIST,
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

HERON = "A grey heron stands in the reeds. The grey heron waits for a fish."
# These say where things lie in the file, or what ExifTool made of it.
LAYOUT_FIELDS = (
    "Offset",
    "Offsets",
    "Start",
    "XMPToolkit",
    "MediaData",
    "MediaDataSize",
    "WebP_Flags",
    "Warning",
)


def tags_by_file(*arguments):
    rows = json_command("tag", *arguments)
    return {row["file"]: [tag["text"] for tag in row["tags"]] for row in rows}


def test_each_picture_finds_its_text_and_every_other_file_is_named(tmp_path, capsys):
    described = xmp(listed("description", HERON, container="Alt"))
    files = {
        "story-1.jpg": jpeg(),
        "Story_02.JPG": jpeg(),
        "story.txt": f"\ufeff{TEXT}",
        "sub/marked.png": picture(),
        "sub/marked.md": f"---\nlayout: post\n---\n# Birds\n![](marked.png)\n\n**{HERON}**",
        "page.jpg": jpeg(),
        "page.html": f"<title>Birds</title><p>{HERON}</p>",
        "figure.jpg": jpeg(),
        "figure.html": f"<figure><img src='figure.jpg'><figcaption>{HERON}</figcaption></figure>",
        "inside.jpg": jpeg(xmp=described),
        "beside.jpg": jpeg(),
        "beside.xmp": described,
        "bare.jpg": jpeg(),
        "broken.jpg": b"not a picture",
        "latin.jpg": jpeg(),
        "latin.txt": "Un café".encode("cp1252"),
        "lonely.txt": TEXT,
        "raw.NEF": b"",
    }
    before = contents_of(write_files(tmp_path, files))
    tags = tags_by_file(tmp_path)
    assert "steam engine" in tags.pop("story-1.jpg")
    assert "steam engine" in tags.pop("Story_02.JPG")
    assert {name: "grey heron" in own for name, own in tags.items()} == dict.fromkeys(
        ["sub/marked.png", "page.jpg", "figure.jpg", "inside.jpg", "beside.jpg"], True
    )
    said = capsys.readouterr().err
    for name in ("bare.jpg", "broken.jpg", "latin.jpg", "lonely.txt", "raw.NEF"):
        assert f"Passed over {name}: " in said
    assert "--encoding" in said
    command("tag", tmp_path, "--write", "--dry-run")
    assert f"Would write {tmp_path / 'beside.xmp'}" in capsys.readouterr().err
    assert contents_of(tmp_path) == before


def test_a_story_does_not_hide_the_pictures_own_caption(tmp_path):
    described = xmp(listed("description", HERON, container="Alt"))
    filler = xmp(listed("description", "OLYMPUS DIGITAL CAMERA", container="Alt"))
    page = f"<p>{TEXT}</p><figure><img src='page.jpg'><figcaption>{HERON}</figcaption></figure>"
    files = {"a-1.jpg": jpeg(xmp=described), "a-2.jpg": jpeg(1, xmp=filler), "a-3.jpg": jpeg(2)}
    write_files(tmp_path, files | {"a.txt": TEXT, "page.jpg": jpeg(3), "page.html": page})
    tags = tags_by_file(tmp_path, "--set", "k=20")
    assert all({"heron", "train"} <= set(tags[name]) for name in ("a-1.jpg", "page.jpg"))
    assert tags["a-2.jpg"] == tags["a-3.jpg"]

    command("import", tmp_path, "--dataset", "photos", "--photos")
    texts = {item.external_id: item.text for item in Item.objects.all()}
    assert [name for name, text in texts.items() if "heron" in text] == ["a-1"]


def test_one_picture_finds_its_text_too(tmp_path):
    command("tag", story_folder(tmp_path) / "story.jpg", "--write")
    assert b">steam engine<" in (tmp_path / "story.jpg.xmp").read_bytes()


@pytest.mark.parametrize("system", ["auto", "tf"])
@pytest.mark.parametrize("mode", ["--write", "--embed"])
def test_a_vocabularys_hierarchy_is_written(tmp_path, system, mode):
    folder = story_folder(tmp_path / "photos")
    write_files(tmp_path, {"terms.txt": LIGHTROOM_LIST, "block.txt": "bridge\nlocomotive\n"})
    rules = ["--vocabulary", tmp_path / "terms.txt", "--strict", "--block", tmp_path / "block.txt"]
    command("tag", folder, mode, "--system", system, *rules)
    [fields] = exiftool(folder / ("story.jpg.xmp" if mode == "--write" else "story.jpg"))
    assert [fields[name] for name in KEYWORD_FIELDS] == [
        ["Ports"],
        ["Transport|Ports"],
        ["Transport/Ports"],
    ]


def test_a_new_sidecar_carries_what_is_inside_the_picture(tmp_path):
    inside = xmp(listed("subject", "Steam engines"), 'xmp:Rating="4"')
    exif = Image.Exif()
    exif[ExifTags.Base.XPKeywords] = "Mum;Holiday".encode("utf-16-le")
    command("tag", story_folder(tmp_path, **{"story.jpg": jpeg(xmp=inside, exif=exif)}), "--write")
    [fields] = exiftool(tmp_path / "story.jpg.xmp")
    assert fields["XMP-xmp:Rating"] == 4
    assert fields["XMP-dc:Subject"][:3] == ["Steam engines", "Mum", "Holiday"]
    assert [tag for tag in fields["XMP-digiKam:TagsList"] if "engine" in tag] == ["Steam engines"]


@needs_shared
@pytest.mark.parametrize("mode", ["--write", "--embed"])
def test_real_files_gain_keywords_and_lose_nothing(tmp_path, mode):
    for source in (SHARED / "photo-metadata").iterdir():
        if source.suffix != ".jsonl":
            shutil.copyfile(source, tmp_path / source.name)
            (tmp_path / f"{source.stem}.txt").write_text(HERON)
    for sidecar in tmp_path.glob("*.xmp"):
        if not sidecar.with_suffix(".jpg").exists():
            sidecar.with_suffix(".jpg").write_bytes(jpeg())
    before = contents_of(tmp_path)
    names = [name for name in before if not name.endswith(".txt")]
    fields_before = dict(zip(names, exiftool(*(tmp_path / name for name in names)), strict=True))

    tagged = tags_by_file(tmp_path, mode)
    after = contents_of(tmp_path)
    changed = [name for name in after if after[name] != before.get(name)]
    pictures = {name for name in names if not name.endswith(".xmp")}
    assert tagged.keys() == pictures
    if mode == "--embed":
        assert set(changed) == set(names)
    else:
        assert len(changed) == len(pictures)
        assert pictures.isdisjoint(changed)
    for name, new in zip(changed, exiftool(*(tmp_path / name for name in changed)), strict=True):
        old = fields_before.get(name) or fields_before[name.removesuffix(".xmp")]
        for field in KEYWORD_FIELDS:
            assert {*old[field], "grey heron"} <= set(new[field]), name
        assert set(old["XMP-dc:Subject"] or old["IPTC:Keywords"]) <= set(new["XMP-dc:Subject"])
        if name in before:
            kept = [key for key in old if not key.endswith((*KEYWORD_FIELDS, *LAYOUT_FIELDS))]
            assert {key: new.get(key) for key in kept} == {key: old[key] for key in kept}, name
        if name in pictures:
            assert decoding.decode(after[name]) == decoding.decode(before[name])
    assert tags_by_file(tmp_path, mode) == tagged
    assert contents_of(tmp_path) == after


@pytest.mark.parametrize(
    ("mode", "name", "content", "permissions", "cause"),
    [
        ("--write", "story.xmp", xmp(), 0o444, "story.xmp is read-only"),
        ("--write", "story.xmp", xmp()[:-40], 0o644, "story.xmp is damaged"),
        ("--embed", "story.jpg", jpeg(), 0o444, "story.jpg is read-only"),
        ("--embed", "story.jpg", picture(0, (400, 400), "JPEG")[:3000], 0o644, "broken"),
        ("--embed", "story.jpg", picture(file_format="BMP"), 0o644, "ExifTool would not write"),
    ],
    ids=range(5),
)
def test_a_bad_target_is_reported_and_left(tmp_path, mode, name, content, permissions, cause):
    story_folder(tmp_path, **{name: content, "story-2.jpg": jpeg()})
    (tmp_path / name).chmod(permissions)
    with pytest.raises(CommandError, match=f"No keywords were written for story.jpg: .*{cause}"):
        command("tag", tmp_path, mode)
    after = contents_of(tmp_path)
    assert after[name] == content
    assert b"steam engine" in after["story-2.jpg.xmp" if mode == "--write" else "story-2.jpg"]


def test_a_full_disk_leaves_the_file_and_no_draft(tmp_path, monkeypatch):
    def fail(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    before = contents_of(story_folder(tmp_path, **{"story.xmp": xmp()}))
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(CommandError, match="No space left"):
        command("tag", tmp_path, "--write")
    assert contents_of(tmp_path) == before


def test_odd_files_are_reported_and_the_others_are_written(tmp_path, capsys):
    folder, long_name = tmp_path / "photos", f"{'n' * 249}.jpg"
    described = jpeg(xmp=xmp(listed("description", HERON, container="Alt")))
    names = [long_name, "loop.jpg", "huge.jpg", "piped.jpg", "wordy.jpg", "zebra.jpg"]
    wordy = xmp(listed("subject", "x" * 2_000_000), f'xmp:Label="{"x" * 2_000_000}"')
    write_files(folder, dict.fromkeys(names, described) | {"huge.xmp": "", "wordy.xmp": wordy})
    os.truncate(folder / "huge.xmp", 4 * 10**9)
    for name in ("loop.jpg.xmp", "circle.jpg"):
        (folder / name).symlink_to(name)
    for name in ("piped.xmp", "pipe.jpg"):
        os.mkfifo(folder / name)
    causes = {"loop.jpg": "Too many levels", "huge.jpg": "over 50 MB", "piped.jpg": "Not a regular"}
    for mode, more in (("--write", {long_name: "too long"}), ("--undo", {}), ("--embed", {})):
        with pytest.raises(CommandError) as raised:
            command("tag", folder, mode)
        for name, cause in (causes | more).items():
            assert re.search(f"{name}: .*{cause}", str(raised.value))
        assert "wordy" not in str(raised.value)
        assert (folder / "zebra.jpg.xmp").exists() == (mode == "--write")
    assert "grey heron" in keywords_of(folder / long_name)[0]
    assert "Passed over circle.jpg: " in capsys.readouterr().err


@pytest.mark.parametrize("mode", ["--write", "--embed"])
def test_a_label_that_is_too_long_is_refused_before_anything_is_written(tmp_path, mode):
    terms = f"""@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
    <urn:a> a skos:Concept; skos:prefLabel "{"x" * 2_000_000}"@en; skos:altLabel "river"@en ."""
    folder = story_folder(tmp_path / "photos", **{"zebra.jpg": jpeg(), "zebra.txt": HERON})
    vocabulary = write_files(tmp_path, {"terms.ttl": terms}) / "terms.ttl"
    before = contents_of(folder)
    with pytest.raises(CommandError, match="has a label of over 300 characters"):
        command("tag", folder, mode, "--vocabulary", vocabulary)
    assert contents_of(folder) == before


def test_a_file_servers_own_folders_are_left_alone(tmp_path):
    folders = ["@eaDir/story.jpg", "#recycle", "a/@Recycle", "$Recycle.Bin", "My.photoslibrary"]
    for name in ("@home", *folders):
        story_folder(tmp_path / name)
    assert list(tags_by_file(tmp_path, "--write")) == ["@home/story.jpg"]
    assert len(list(tmp_path.rglob("*.xmp"))) == 1


def test_an_earlier_sidecar_is_mended_though_its_picture_gets_no_tags(tmp_path):
    story_folder(tmp_path, **{"bare.jpg": jpeg(), "bare.jpg.xmp": UNMARKED_SIDECAR})
    edit(tmp_path / "bare.jpg", "-EXIF:Artist=Kim")
    assert list(tags_by_file(tmp_path, "--write")) == ["story.jpg"]
    [fields] = exiftool(tmp_path / "bare.jpg.xmp")
    assert (fields["XMP-dc:Creator"], fields["XMP-dc:Subject"][-1]) == (["Kim"], "café")


def test_a_link_and_the_permissions_stay(tmp_path):
    target = write_files(tmp_path, {"elsewhere.xmp": xmp()}) / "elsewhere.xmp"
    target.chmod(0o640)
    link = story_folder(tmp_path / "photos") / "story.xmp"
    link.symlink_to(target)
    command("tag", link.parent, "--write")
    assert (link.is_symlink(), target.stat().st_mode & 0o777) == (True, 0o640)
    assert b"steam engine" in target.read_bytes()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--embed"], "needs ExifTool"),
        (["--system", "magic"], "no tagger named"),
        (["--set", "k=many"], "k=many does not suit"),
        (["--strict"], "needs a vocabulary"),
        (["--vocabulary", "missing.txt"], "no vocabulary named"),
        (["--text", "story.txt"], "for one picture"),
    ],
)
def test_a_bad_request_is_refused_once(tmp_path, monkeypatch, options, cause):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(CommandError, match=cause):
        command("tag", story_folder(tmp_path), *options)


@pytest.mark.django_db
@pytest.mark.any_database
def test_a_tagger_of_texts_chooses_a_sense_without_the_model(tmp_path, monkeypatch):
    monkeypatch.setattr(siglip, "_tower", lambda *_: pytest.fail("The model was asked for."))
    terms = "Animals\n\tSeals\nDevices\n\tSeals\n"
    files = {"photos/a.jpg": jpeg(), "photos/a.txt": "A seal sleeps.", "terms.txt": terms}
    write_files(tmp_path, files)
    options = ["--system", "auto", "--vocabulary", tmp_path / "terms.txt"]
    assert "Seals" in command("tag", tmp_path / "photos", *options)
