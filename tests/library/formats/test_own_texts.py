"""Where a photograph's own text comes from, and what is no text."""

import json

import pytest
from PIL import ExifTags, Image, PngImagePlugin

from picturable.formats.datasets.entries import Options
from picturable.formats.datasets.trees import Folder
from picturable.formats.photos.folders import photo_at
from picturable.formats.photos.records import picture_in, read_photo
from tests.helpers import picture

HERON = "A heron stands on the jetty."


def text_of(path):
    return read_photo(Folder(path.parent), photo_at(path), Options()).record.text


def in_exif(tag, value):
    exif = Image.Exif()
    (exif if tag == ExifTags.Base.ImageDescription else exif.get_ifd(ExifTags.IFD.Exif))[tag] = (
        value
    )
    return picture(file_format="JPEG", exif=exif)


def in_png(text):
    chunks = PngImagePlugin.PngInfo()
    chunks.add_text("Comment", text)
    return picture(pnginfo=chunks)


@pytest.mark.parametrize(
    "write",
    [
        lambda text: in_exif(ExifTags.Base.UserComment, b"ASCII\0\0\0" + text.encode()),
        lambda text: picture(file_format="JPEG", comment=text),
        in_png,
    ],
)
def test_a_comment_counts_unless_a_program_wrote_it(tmp_path, write):
    by_programs = [
        "Created with GIMP",
        "CREATOR: gd-jpeg v1.0 (using IJG JPEG v80), quality = 90",
        "Lavc58.134.100",
        "File written by Adobe Photoshop 4.0",
        "filter: 0; jpegRotation: 90; fileterIntensity: 0",
        "Screenshot",
        "Adobe ImageReady",
        "All rights reserved",
    ]
    for text in [HERON, "Shot on the beach by a 2.5 metre pole", *by_programs]:
        (tmp_path / "a.jpg").write_bytes(write(text))
        assert text_of(tmp_path / "a.jpg") == ("" if text in by_programs else text), text


def test_a_cameras_default_is_no_description(tmp_path):
    defaults = ["SAMSUNG CAMERA PICTURES", "KODAK Digital Still Camera", "oznor", "hdr", "IMG_0042"]
    for text in [*defaults, "heron", "Man holding digital camera", "Sam 2019"]:
        (tmp_path / "a.jpg").write_bytes(in_exif(ExifTags.Base.ImageDescription, text))
        assert text_of(tmp_path / "a.jpg") == ("" if text in defaults else text)


@pytest.mark.parametrize(
    ("name", "beside"),
    [
        ("a.JPG", "a.JPG.json"),
        ("a.JPG", "a.JPG.supplemental-metadata.json"),
        ("a(1).JPG", "a.JPG.supplemental-me(1).json"),
        ("a-edited.JPG", "a.JPG.json"),
    ],
)
def test_google_takeouts_description(tmp_path, name, beside):
    (tmp_path / name).write_bytes(picture(file_format="JPEG"))
    (tmp_path / beside).write_text(json.dumps({"title": "a.JPG", "description": HERON}))
    assert text_of(tmp_path / name) == HERON


def test_a_large_scan_is_read_whole(tmp_path):
    (tmp_path / "scan.tif").write_bytes(picture(file_format="TIFF").ljust(58_000_000))
    assert len(picture_in(Folder(tmp_path), "scan.tif")) == 58_000_000
