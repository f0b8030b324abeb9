"""Keywords inside pictures, and the sidecars beside those."""

import struct

import pytest

from picturable.formats.photos.marks import State
from tests.photos import (
    contents_of,
    edit,
    exiftool,
    jpeg,
    keywords_of,
    listed,
    read,
    undo,
    write,
    write_files,
    xmp,
)


def signed_jpeg():
    description = b"jumdc2pa" + bytes.fromhex("00110010800000aa00389b7103") + b"c2pa\0"
    box = b"jumb" + struct.pack(">I", 4 + len(description)) + description
    segment = b"JP\0\1\0\0\0\1" + struct.pack(">I", 4 + len(box)) + box
    return jpeg(extra=b"\xff\xeb" + struct.pack(">H", 2 + len(segment)) + segment)


def test_undoing_gives_a_jpeg_its_very_bytes_back(tmp_path):
    before = contents_of(write_files(tmp_path, {"a.jpg": jpeg()}))
    awkward = ["-all=", "#1 $x @y", "a, b", "Zürich"]
    assert write(tmp_path, "heron", embeds=True) == write(tmp_path, *awkward, embeds=True) == []
    assert keywords_of(tmp_path / "a.jpg") == [awkward] * 3
    assert undo(tmp_path) == []
    assert contents_of(tmp_path) == before


@pytest.mark.parametrize(
    "files",
    [
        {"a.jpg": signed_jpeg()},
        {"a.jpg": jpeg(xmp=xmp(attributes='xmlns:t="http://purl.org/dc/terms/" t:provenance="x"'))},
        {"a.jpg": jpeg(), "a.c2pa": b""},
    ],
    ids=["inside", "remote", "beside"],
)
def test_content_credentials_stay_valid(tmp_path, files):
    before = contents_of(write_files(tmp_path, files))
    [failure] = write(tmp_path, "reed", embeds=True)
    assert "Content Credentials" in failure
    assert contents_of(tmp_path) == before
    assert write(tmp_path, "reed") == []


@pytest.mark.parametrize("name", ["a.xmp", "a.jpg.xmp"])
def test_a_sidecar_gets_the_keywords_too_and_keeps_its_own(tmp_path, name):
    write_files(tmp_path, {"a.jpg": jpeg(), name: xmp(listed("subject", "heron"))})
    write(tmp_path, "heron", embeds=True)
    assert read(tmp_path).keywords.chosen == ["heron"]
    write(tmp_path, "heron", "reed", embeds=True)
    assert (
        keywords_of(tmp_path / "a.jpg") == keywords_of(tmp_path / name) == [["heron", "reed"]] * 3
    )
    undo(tmp_path)
    assert keywords_of(tmp_path / name) == [["heron"], [], []]
    assert b"picturable" not in (tmp_path / name).read_bytes()


def test_a_keyword_deleted_from_one_file_leaves_the_other(tmp_path):
    write(write_files(tmp_path, {"a.jpg": jpeg()}), "heron", "reed")
    write(tmp_path, "heron", "reed", embeds=True)
    edit(tmp_path / "a.jpg", "-Subject-=heron", "-HierarchicalSubject-=heron")
    write(tmp_path, "heron", "reed")
    assert keywords_of(tmp_path / "a.jpg.xmp") == [["reed"]] * 3


@pytest.mark.parametrize("name", ["a.xmp", "a.jpg.xmp"])
@pytest.mark.parametrize("kept", [["reed"], []])
def test_our_keywords_are_known_in_a_sidecar_filled_from_the_picture(tmp_path, name, kept):
    write_files(tmp_path, {"a.jpg": jpeg(xmp=xmp(listed("subject", "Mum")))})
    write(tmp_path, "heron", "reed", embeds=True)
    write_files(tmp_path, {name: xmp(listed("subject", "Mum", *kept))})
    assert read(tmp_path).keywords.chosen == ["Mum"]
    undo(tmp_path)
    assert keywords_of(tmp_path / name)[0] == ["Mum"]
    write(tmp_path, "heron", "reed", embeds=True)
    assert keywords_of(tmp_path / "a.jpg")[0] == ["Mum", *kept]


def test_the_keywords_of_a_raw_files_sidecar_are_not_taken_for_ours(tmp_path):
    write(write_files(tmp_path, {"a.jpg": jpeg()}), "heron", embeds=True)
    edit(tmp_path / "a.xmp", "-Subject=heron", "-SidecarForExtension=NEF")
    undo(tmp_path)
    assert keywords_of(tmp_path / "a.xmp")[0] == ["heron"]


def test_one_of_our_keywords_that_the_owner_types_into_the_iptc_is_theirs(tmp_path):
    write(write_files(tmp_path, {"a.jpg": jpeg()}), "heron", "reed", embeds=True)
    edit(tmp_path / "a.jpg", "-IPTC:Keywords=heron")
    undo(tmp_path)
    [fields] = exiftool(tmp_path / "a.jpg")
    assert fields["IPTC:Keywords"] == ["heron"]
    assert "reed" not in str(fields)


def test_our_keywords_are_known_where_a_program_repeated_them(tmp_path):
    write(write_files(tmp_path, {"a.jpg": jpeg()}), "heron", embeds=True, state=State.CHECKED)
    write(tmp_path, "café", embeds=True)
    repeats = [
        f"-{tag}={name}"
        for tag in ("IPTC:Keywords", "LastKeywordXMP")
        for name in ("heron", "café")
    ]
    edit(tmp_path / "a.jpg", *repeats, "-XPKeywords=heron;café", "-IPTCDigest=new")
    assert read(tmp_path).keywords.chosen == ["heron"]
    assert undo(tmp_path) == []
    [fields] = exiftool(tmp_path / "a.jpg")
    assert "café" not in str(fields)
    assert (fields["IPTC:Keywords"], fields["IFD0:XPKeywords"]) == (["heron"], "heron")
    assert fields["Photoshop:IPTCDigest"] == fields["File:CurrentIPTCDigest"]


def test_more_keywords_than_a_command_line_holds_are_kept(tmp_path):
    many = [f"{number:04} {'x' * 90}" for number in range(1500)]
    edit(write_files(tmp_path, {"a.jpg": jpeg()}) / "a.jpg", *(f"-Subject={one}" for one in many))
    assert write(tmp_path, "reed", embeds=True) == []
    assert keywords_of(tmp_path / "a.jpg") == [[*many, "reed"]] * 3
