"""What a new sidecar says, and when Picturable may make one again."""

import shutil

import pytest
from PIL import ExifTags, Image

from picturable.formats.photos.marks import State
from picturable.formats.photos.writing import KeywordWriter
from picturable.text.keys import Key
from tests.helpers import picture
from tests.photos import (
    UNMARKED_SIDECAR,
    contents_of,
    edit,
    exiftool,
    jpeg,
    keywords_of,
    listed,
    marks,
    photos_in,
    read,
    undo,
    write,
    write_files,
    xmp,
)


def photo(folder, *changes, name="a.jpg", content=None):
    write_files(folder, {name: content or jpeg()})
    if changes:
        edit(folder / name, *changes)
    return folder / name


def sidecar_for(path):
    assert write(path.parent, "reed") == []
    [fields] = exiftool(f"{path}.xmp")
    return {key.split(":")[-1]: value for key, value in fields.items()}


def test_a_new_sidecar_has_what_only_iptc_and_exif_say(tmp_path):
    texts = {"ObjectName": "Title", "Caption-Abstract": "Description"}
    texts |= {"SpecialInstructions": "Instructions", "By-lineTitle": "AuthorsPosition"}
    texts |= {
        "Writer-Editor": "CaptionWriter",
        "OriginalTransmissionReference": "TransmissionReference",
    }
    texts |= {name: name for name in ("Headline", "Credit", "Source", "City")}
    of_exif = {"Rating": 4, "UserComment": "Grüße", "Model": "Z 6", "FNumber": 2.8, "ISO": [200]}
    changes = [f"-IPTC:{tag}=The {name}" for tag, name in texts.items()]
    changes += [f"-EXIF:{name}={str(value).strip('[]')}" for name, value in of_exif.items()]
    changes += ["-EXIF:Artist=Ann; Kim", "-EXIF:Copyright=© Ann", "-IPTC:DateCreated=1921:00:00"]
    expected = {name: f"The {name}" for name in texts.values()} | of_exif
    expected |= {"Creator": ["Ann", "Kim"], "Rights": "© Ann", "DateCreated": 1921}
    fields = sidecar_for(photo(tmp_path, *changes))
    assert {name: fields.get(name) for name in expected} == expected


def test_fields_that_xmp_spells_otherwise_are_converted(tmp_path):
    changes = ["-EXIF:RatingPercent=75", "-IPTC:SubjectReference=IPTC:04000000:economy::"]
    fields = sidecar_for(photo(tmp_path, *changes, "-EXIF:Software=Scanner"))
    assert (fields["Rating"], fields["CreatorTool"]) == (4, "Scanner")
    assert fields["SubjectCode"] == ["04000000"]


def test_stale_xmp_gives_way_to_the_exif(tmp_path):
    of_exif = [
        "DateTimeOriginal=2019:07:01 23:30:00",
        "OffsetTimeOriginal=+09:00",
        "Orientation#=6",
    ]
    of_xmp = [
        "DateTimeOriginal=2024:01:05 10:00:00",
        "DateCreated=2019:07:01 23:30:00",
        "Orientation#=1",
    ]
    changes = [*(f"-EXIF:{one}" for one in of_exif), *(f"-XMP:{one}" for one in of_xmp)]
    fields = sidecar_for(photo(tmp_path, *changes))
    assert fields["DateTimeOriginal"] == fields["DateCreated"] == "2019:07:01 23:30:00+09:00"
    assert "Orientation" not in fields


def test_a_time_whose_zone_only_the_maker_may_know_is_left_to_the_picture(tmp_path):
    exif = Image.Exif()
    times = dict.fromkeys(
        [ExifTags.Base.DateTimeOriginal, ExifTags.Base.DateTimeDigitized], "2019:07:01 23:30:00"
    )
    exif.get_ifd(ExifTags.IFD.Exif).update(times | {ExifTags.Base.MakerNote: b"zone"})
    fields = sidecar_for(photo(tmp_path, content=jpeg(exif=exif)))
    assert fields.keys() & {"DateTimeOriginal", "CreateDate", "DateCreated"} == {"DateCreated"}


def test_what_a_camera_fills_in_gives_way_to_what_a_person_wrote(tmp_path):
    changes = ["-EXIF:ImageDescription=OLYMPUS DIGITAL CAMERA", "-EXIF:Copyright=Copyright,  "]
    fields = sidecar_for(
        photo(tmp_path, *changes, "-XMP:Description=Mine", "-IPTC:CopyrightNotice=Ann")
    )
    assert (fields["Description"], fields["Rights"]) == ("Mine", "Ann")


@pytest.mark.parametrize(("digest", "caption"), [("new", "Of XMP"), ("0" * 32, "Of IPTC")])
def test_iptc_counts_if_it_was_edited_last(tmp_path, digest, caption):
    name = "Annabelle Featherstonehaugh-Cholmondeley"
    changes = [
        "-XMP:Description=Of XMP",
        "-XMP:Description-de=Deutsch",
        "-IPTC:Caption-Abstract=Of IPTC",
    ]
    changes += [f"-XMP:Creator={name}", f"-IPTC:By-line={name[:32]}", "-XMP:Rights=Ann"]
    fields = sidecar_for(photo(tmp_path, *changes, f"-IPTCDigest={digest}"))
    assert (fields["Description"], fields["Description-de"]) == (caption, "Deutsch")
    assert (fields["Creator"], fields["Rights"]) == ([name], "Ann")
    assert read(tmp_path).record.text == caption


@pytest.mark.parametrize(
    ("file_format", "changes"),
    [
        ("GIF", ["-XMP:Subject=Mum", "-XMP:Rating=4"]),
        ("PNG", ["-IPTC:Keywords=Mum", "-EXIF:Rating=4"]),
        ("TIFF", ["-IPTC:Keywords=Mum", "-XMP:Rating=4"]),
        ("WEBP", ["-XMP:Subject=Mum", "-EXIF:Rating=4"]),
        ("AVIF", ["-XMP:Subject=Mum", "-EXIF:Rating=4"]),
        ("JPEG", ["-XMP:Subject=Mum", "-XMP:Rating=4", f"-XMP:Source={'long ' * 30_000}"]),
    ],
    ids=["GIF", "PNG", "TIFF", "WEBP", "AVIF", "extended"],
)
def test_every_formats_keywords_and_rating_are_found(tmp_path, file_format, changes):
    content = picture(file_format=file_format)
    path = photo(tmp_path, *changes, name=f"a.{file_format}", content=content)
    assert read(tmp_path).keywords.chosen == ["Mum"]
    fields = sidecar_for(path)
    assert (fields["Subject"], fields["Rating"]) == (["Mum", "reed"], 4)
    assert (len(fields.get("Source", "")) > 100_000) == (file_format == "JPEG")
    assert "HasExtendedXMP" not in fields


def test_iptc_in_a_named_encoding_is_carried_rightly(tmp_path):
    path = photo(tmp_path, "-charset", "iptc=MacRoman", "-IPTC:City=Zürich")
    KeywordWriter(tmp_path, encoding="mac_roman").write(photos_in(tmp_path)[0], marks("a"), Key())
    assert exiftool(f"{path}.xmp")[0]["XMP-photoshop:City"] == "Zürich"


def test_an_exports_history_of_edits_is_not_carried(tmp_path):
    edits = 'xmlns:darktable="http://darktable.sf.net/" darktable:history_end="9" xmp:Rating="2"'
    fields = sidecar_for(photo(tmp_path, content=jpeg(xmp=xmp(attributes=edits))))
    assert (fields["Rating"], fields.get("History_end")) == (2, None)


@pytest.mark.parametrize("embeds", [False, True])
def test_xmp_that_cannot_be_read_is_not_hidden(tmp_path, embeds):
    photo(tmp_path, content=jpeg(xmp=xmp(listed("subject", "Salt & pepper"))))
    before = contents_of(tmp_path)
    [failure] = write(tmp_path, "reed", embeds=embeds)
    assert "The picture's XMP is damaged" in failure
    assert contents_of(tmp_path) == before


def test_our_sidecar_follows_its_picture_until_another_program_changes_it(tmp_path):
    path = photo(tmp_path, "-IPTC:City=Ghent", "-IPTC:Caption-Abstract=Old")
    write(tmp_path, "heron", state=State.CHECKED)
    edit(path, "-IPTC:City=", "-IPTC:Caption-Abstract=New")
    assert read(tmp_path).record.text == "New"
    fields = sidecar_for(path)
    assert (fields.get("City"), fields["Subject"]) == (None, ["heron", "reed"])
    edit(f"{path}.xmp", "-Description=Edited")
    assert sidecar_for(path)["Description"] == "Edited"


def test_undoing_deletes_only_a_sidecar_of_ours_that_nobody_changed(tmp_path):
    folder = write_files(tmp_path / "here", {f"{name}.jpg": jpeg() for name in "abcd"})
    edit(folder / "b.jpg", "-IPTC:Keywords=Mum")
    write(folder, "reed")
    edit(folder / "b.jpg.xmp", "-Rating=5")
    (folder / "c.jpg").rename(folder / "renamed.jpg")
    (folder / "d.jpg.xmp").write_bytes((folder / "d.jpg.xmp").read_bytes().replace(b"\n", b"\r\n"))
    moved = shutil.copytree(folder, tmp_path / "there", copy_function=shutil.copyfile)
    assert undo(moved) == []
    [left] = moved.glob("*.xmp")
    assert (left.name, exiftool(left)[0]["XMP-xmp:Rating"]) == ("b.jpg.xmp", 5)
    assert keywords_of(left) == [["Mum"], [], []]
    assert b"picturable" not in left.read_bytes()


def unmarked(folder):
    changes = ["-IPTC:Keywords=Shot by/Kim", "-IPTC:Keywords=mammal", "-IPTC:By-line=Kim"]
    write_files(folder, {"a.jpg.xmp": UNMARKED_SIDECAR})
    return photo(folder, *changes)


def test_a_sidecar_from_before_there_were_marks_is_mended(tmp_path):
    path = unmarked(tmp_path)
    path.chmod(0o600)
    assert read(tmp_path).keywords.chosen == ["Shot by/Kim", "mammal"]
    write(tmp_path, "steam engine")
    sidecar = tmp_path / "a.jpg.xmp"
    assert exiftool(sidecar)[0]["XMP-dc:Creator"] == ["Kim"]
    assert keywords_of(sidecar) == [["Shot by/Kim", "mammal", "steam engine", "café"]] * 3
    assert sidecar.stat().st_mode & 0o777 == 0o600
    undo(tmp_path)
    # The tagger did not suggest "café" again, so a person may have typed it.
    assert keywords_of(sidecar) == [["Shot by/Kim", "mammal", "café"]] * 3


def test_such_a_sidecar_is_only_added_to_once_another_program_has_changed_it(tmp_path):
    edit(f"{unmarked(tmp_path)}.xmp", "-Rating=2")
    fields = sidecar_for(tmp_path / "a.jpg")
    assert (fields["Rating"], fields.get("Creator"), len(fields["Subject"])) == (2, None, 6)


def test_pictures_of_one_stem_get_sidecars_of_their_own_that_hide_nothing(tmp_path):
    shared = xmp(listed("subject", "Mum"), 'xmp:Rating="3"')
    write_files(tmp_path, {"a.jpg": jpeg(), "a.png": picture(1), "a.xmp": shared})
    writer = KeywordWriter(tmp_path)
    for one, keyword in zip(photos_in(tmp_path), ["heron", "reed"], strict=True):
        writer.write(one, marks(keyword), Key())
    assert [
        (fields["XMP-dc:Subject"], fields["XMP-xmp:Rating"])
        for fields in exiftool(tmp_path / "a.jpg.xmp", tmp_path / "a.png.xmp")
    ] == [(["Mum", "heron"], 3), (["Mum", "reed"], 3)]
    undo(tmp_path)
    assert contents_of(tmp_path) == {"a.jpg": jpeg(), "a.png": picture(1), "a.xmp": shared}


@pytest.mark.parametrize("name", ["a.xmp", "a.jpg.xmp", "a.XMP"])
def test_a_sidecar_that_appears_during_the_run_is_added_to(tmp_path, name):
    [listed_earlier] = photos_in(photo(tmp_path).parent)
    write_files(tmp_path, {name: xmp(listed("subject", "Mum"))})
    KeywordWriter(tmp_path).write(listed_earlier, marks("reed"), Key())
    assert contents_of(tmp_path).keys() == {"a.jpg", name}
    assert keywords_of(tmp_path / name)[0] == ["Mum", "reed"]


def test_our_sidecar_takes_in_one_that_appears_later(tmp_path):
    sidecar_for(path := photo(tmp_path))
    write_files(tmp_path, {"a.xmp": xmp(listed("subject", "Mum"), 'xmp:Rating="3"')})
    fields = sidecar_for(path)
    assert (fields["Subject"], fields["Rating"]) == (["Mum", "reed"], 3)


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ("Case.jpg Case.txt case.txt", [("Case.txt", [])]),
        ("Case.jpg Case.md case.txt Case.XMP case.xmp", [("Case.md", ["Case.XMP"])]),
        ("Case.jpg case.TXT case.jpg.xmp", [("case.TXT", ["case.jpg.xmp"])]),
        ("CASE.jpg Case.txt case.txt", [("", [])]),
        ("Case.jpg case.jpg case.txt case.jpg.xmp", [("", []), ("case.txt", ["case.jpg.xmp"])]),
        ("a.jpg a.jpg.png a.jpg.xmp", [("", ["a.jpg.xmp"]), ("", [])]),
        ("Cafe\u0301.jpg Caf\u00e9.txt", [("Caf\u00e9.txt", [])]),
    ],
)
def test_a_picture_never_takes_the_files_of_another(tmp_path, names, expected):
    write_files(tmp_path, dict.fromkeys(names.split(), ""))
    assert [(one.article, one.sidecars) for one in photos_in(tmp_path)] == expected
