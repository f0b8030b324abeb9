"""Archives, listings and pictures as other tools write them."""

import gzip
import io
import json
import zipfile

import brotli
import numpy as np
import pytest
from django.core.management import CommandError
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from corpus.models import Item
from picturable.errors import Refusal
from picturable.formats.datasets.json_layouts import rows_in
from picturable.images.decoding import decode
from tests.corpus.sources import as_csv, as_parquet, as_warc, items
from tests.helpers import command, picture
from tests.pages import SECOND, article, figure

pytestmark = [pytest.mark.django_db, pytest.mark.any_database]

PNG, OTHER = picture(0, (300, 280)), picture(1, (300, 280))
PAGE = article(figure("/a.png")).encode()
HTML = {"Content-Type": "TEXT/HTML"}


def zip_of(files):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()


def warc(page=PAGE, **headers):
    return as_warc(
        {
            "http://example.org/p": ("200 OK", HTML | headers, page),
            "http://example.org/a.png": ("200 OK", {"Content-Type": "image/png"}, PNG),
        }
    )


def warc_with_a_revisit():
    file = io.BytesIO(warc(article(figure("/a.png?v=2")).encode()))
    file.seek(0, io.SEEK_END)
    writer, headers = WARCWriter(file), StatusAndHeaders("200 OK", [], protocol="HTTP/1.1")
    visit = ("sha1:unknown", "http://example.org/a.png", "2020-01-01T00:00:00Z")
    writer.write_record(
        writer.create_revisit_record("http://example.org/a.png?v=2", *visit, headers)
    )
    return file.getvalue()


ARCHIVES = {
    "a.wacz": lambda: zip_of(
        {"archive/data.warc.gz": warc(), "pages/pages.jsonl": "{}", "datapackage.json": "{}"}
    ),
    "brotli.warc": lambda: warc(brotli.compress(PAGE), **{"Content-Encoding": "br"}),
    "whole.warc.gz": lambda: gzip.compress(gzip.decompress(warc())),
    "revisit.warc": warc_with_a_revisit,
}


@pytest.mark.parametrize("name", ARCHIVES)
def test_a_web_archive(take, name):
    assert take({name: ARCHIVES[name]()}) == {"added": 1, "unchanged": 0, "rejected": []}
    assert items("caption") == [("A tower in a storm.",)]


TEXT = "A heron waits."
LISTINGS = {
    "keyed by id": {"list.json": json.dumps({"7": {"image": "a.png", "text": TEXT}}), "a.png": PNG},
    "pandas": {
        "list.json": json.dumps({"id": {"0": 7}, "image": {"0": "a.png"}, "text": {"0": TEXT}}),
        "a.png": PNG,
    },
    "a table in .txt": {"items.txt": f"id\timage\ttext\n7\ta.png\t{TEXT}", "a.png": PNG},
    "images.zip": {
        "metadata.jsonl": json.dumps({"id": 7, "file_name": "a.png", "text": TEXT}),
        "images.zip": zip_of({"images/a.png": PNG}),
    },
    "img2dataset": {
        "0.parquet": as_parquet(
            [
                {
                    "key": "7",
                    "caption": TEXT,
                    "url": "http://example.org/a",
                    "status": "success",
                    "error_message": None,
                    "jpg": PNG,
                }
            ]
        )
    },
    "another case": {
        "a.csv": as_csv([["id", "image", "text"], [7, "Img/cafe\u0301.png", TEXT]]),
        "img/CAFÉ.PNG": PNG,
    },
    "a Windows path": {
        "a.csv": as_csv([["id", "image", "text"], [7, "C:\\data\\a.png", TEXT]]),
        "a.png": PNG,
    },
}


@pytest.mark.parametrize("packed", [None, "zip"])
@pytest.mark.parametrize("name", LISTINGS)
def test_a_listing(take, name, packed):
    take(LISTINGS[name], packed=packed)
    assert items("external_id", "text") == [("7", TEXT)]


def test_a_path_that_fits_two_files_finds_neither(take):
    sheet = as_csv([["id", "image", "text"], [1, "A.png", TEXT], [2, "b.png", TEXT]])
    report = take({"a.csv": sheet, "a.PNG": PNG, "A.PNG": OTHER, "b.png": OTHER})
    assert (report["added"], len(report["rejected"])) == (1, 1)


def test_dotted_paths_reach_into_label_studios_export(take):
    export = json.dumps([{"id": 7, "data": {"image": "a.png", "text": TEXT}, "annotations": []}])
    take(
        {"list.json": export, "a.png": PNG}, "--map", "image=data.image", "--map", "text=data.text"
    )
    assert items("external_id", "text") == [("7", TEXT)]


CAPTIONS = ["A bird waits.", "A grey heron.", "A heron in reeds."]


@pytest.mark.parametrize(
    "listing",
    [
        [{"id": 7, "image": "a.png", "text": CAPTIONS[0], "caption": CAPTIONS[1:]}],
        {
            "images": [{"id": 7, "file_name": "a.png"}],
            "annotations": [{"image_id": 7, "caption": one} for one in CAPTIONS],
        },
        {
            "images": [
                {
                    "imgid": 7,
                    "filename": "a.png",
                    "split": "restval",
                    "sentences": [{"raw": one} for one in CAPTIONS],
                }
            ]
        },
    ],
    ids=["list", "COCO", "Karpathy"],
)
def test_each_caption_is_a_voter_and_none_is_also_the_text(take, listing):
    take({"captions.json": json.dumps(listing), "a.png": PNG})
    assert items("text") == [(CAPTIONS[0],)]
    votes = command("export", "gold", "--dataset", "d", "--format", "semeval")
    assert "heron 2;" in votes
    assert "bird" not in votes


def test_an_unknown_ending_gets_one_message(tmp_path, db):
    (tmp_path / "a.docx.bak").write_text("one\ntwo\nthree")
    with pytest.raises(CommandError) as refusal:
        command("import", tmp_path / "a.docx.bak", "--dataset", "d")
    assert "line" not in str(refusal.value).replace("Lines", "")


def test_all_pictures_of_a_page_stay_in_one_split(take):
    files = {"a.png": PNG, "b.png": OTHER}
    for number in range(6):
        pictures = figure("a.png", "First.") + f"<p>Page {number} goes on about reefs.</p>"
        files[f"{number}.html"] = article(
            pictures + figure("b.png", "Second.") + figure("a.png", "First.")
        )
    assert take(files, "--all-pictures")["added"] == 12
    first, second = Item.objects.filter(external_id__startswith="0.html")
    assert (first.caption, second.caption) == ("First.", "Second.")
    assert first.text[first.image_offset :].startswith("Page 0")
    assert second.text[second.image_offset :] == SECOND
    command("dataset", "split", "d", "--shares", 50, 0, 50)
    assert len({(name[0], split) for name, split in items("external_id", "split")}) == 6


def test_a_saved_page_that_has_only_one_of_its_sizes(take):
    image = '<img src="p_files/a.png" srcset="http://example.org/a-768.png 768w" alt="Tower">'
    assert take({"p.html": article(image), "p_files/a.png": PNG})["added"] == 1


def saved(array, file_format):
    file = io.BytesIO()
    Image.fromarray(array).save(file, file_format)
    return file.getvalue()


RAMP = np.tile(np.linspace(0, 1, 64), (48, 1))
WHITE_ON_CLEAR = np.dstack([np.full((48, 64, 3), 255), RAMP > 0.5]).astype("uint8")
WHITE_ON_CLEAR[..., 3] *= 255


@pytest.mark.parametrize(
    "data",
    [
        saved((RAMP * 4095).astype("uint16"), "TIFF"),
        saved(RAMP.astype("float32"), "TIFF"),
        saved(WHITE_ON_CLEAR, "PNG"),
        saved((RAMP * 255).astype("uint8"), "JPEG")[:-2],
    ],
    ids=["12 bits", "floats", "white on transparent", "a JPEG without its end"],
)
def test_a_picture_can_be_seen(take, data):
    take({"items.csv": f"id,image,text\n1,a.bin,{TEXT}", "a.bin": data})
    darkest, lightest = decode(data).convert("L").getextrema()
    assert (Item.objects.count(), lightest - darkest > 100) == (1, True)


FIELDS = st.sampled_from(
    ["id", "image", "text", "images", "annotations", "sentences", "caption", "raw", "licenses"]
)
DOCUMENTS = st.recursive(
    st.none() | st.integers(0, 2) | st.sampled_from(["", "a.png"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(FIELDS, inner, max_size=4),
)


@settings(max_examples=400, derandomize=True, deadline=None)
@given(DOCUMENTS)
def test_any_json_is_rows_or_a_refusal(document):
    try:
        rows = rows_in(document, "a.json", {})
    except Refusal as refusal:
        rows = [str(refusal)]
        assert rows[0].startswith("a.json")
    assert json.loads(json.dumps(rows)) == rows
