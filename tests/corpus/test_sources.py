"""Every layout and format, as people save them, gives the same items."""

import json
import tarfile
import zipfile
from pathlib import Path

import pytest
from django.core.files.storage import default_storage
from django.core.management import CommandError

from corpus.models import Dataset
from picturable.images.decoding import digest_of
from tests.corpus.sources import as_csv, as_parquet, as_tar, as_warc, as_xlsx, items
from tests.helpers import json_command, picture
from tests.pages import FIRST, SECOND, article, figure

pytestmark = pytest.mark.django_db

ROWS = [
    {
        "id": "007",
        "image": "img/é.png",
        "title": "NA",
        "text": ' Café; "a", b\nc.',
        "image_offset": 1,
    },
    {"id": "NA", "image": "img/b.png", "title": "=1+1", "text": "Dogs bark.", "image_offset": None},
]
PICTURES = {"img/é.png": picture(0, (300, 280)), "img/b.png": picture(1, (300, 280))}
FIRST_PICTURE, SECOND_PICTURE = PICTURES.values()
EXPECTED = [
    (row["id"], row["title"], row["text"], row["image_offset"], digest_of(PICTURES[row["image"]]))
    for row in ROWS
]
TABLE = [list(ROWS[0]), *(list(row.values()) for row in ROWS)]
UNTIDY = [
    ["Our crawl, March"],
    [],
    [" ID", "Image ", "TITLE", "Text", "Image offset", ""],
    ["007", "img\\é.png", *TABLE[1][2:]],
    ["", "", ""],
    TABLE[2],
]


LISTINGS = {
    "a.jsonl": lambda: "\n".join(map(json.dumps, ROWS)),
    "list.json": lambda: json.dumps(ROWS, indent=1),
    "wrapped.json": lambda: json.dumps({"version": "1", "items": ROWS}),
    "lines.json": lambda: "\r\n".join(map(json.dumps, ROWS)),
    "plain.csv": lambda: as_csv(TABLE),
    "excel.CSV": lambda: "\ufeffsep=;\r\n" + as_csv(UNTIDY, delimiter=";"),
    "a.tsv": lambda: as_csv(UNTIDY, delimiter="\t", lineterminator="\n"),
    "a.xlsx": lambda: as_xlsx(UNTIDY),
    "a.parquet": lambda: as_parquet(ROWS),
    "embedded.parquet": lambda: as_parquet(
        [row | {"image": {"bytes": PICTURES[row["image"]], "path": None}} for row in ROWS]
    ),
}


@pytest.mark.parametrize("packed", [None, "zip", "tar.gz"])
@pytest.mark.parametrize("name", LISTINGS)
def test_every_listing_gives_the_same_items(take, name, packed):
    assert take({name: LISTINGS[name](), **PICTURES}, packed=packed)["rejected"] == []
    assert items("external_id", "title", "text", "image_offset", "picture") == EXPECTED
    assert items("extra") == [({},), ({},)]
    assert not any(Path(default_storage.path("uploads")).glob("spool-*"))


def test_a_text_far_longer_than_a_usual_cell(take):
    text = f"{'long' * 14}, " * 3000
    take({"a.csv": as_csv([["id", "image", "text"], ["1", "img/b.png", text]]), **PICTURES})
    assert items("text") == [(text,)]


def test_another_encoding_is_named_with_its_line(take):
    files = {"a.csv": as_csv(TABLE).encode("cp1252"), **PICTURES}
    with pytest.raises(CommandError, match=r"a\.csv, line 2: .* not UTF-8.*--encoding"):
        take(files)
    take(files, "--encoding", "cp1252")
    assert items("text")[0] == (ROWS[0]["text"],)


def test_unknown_columns_are_named_and_can_be_mapped(take):
    files = {"a.csv": as_csv([["Nr", "Bild", "Titel", "Inhalt"], TABLE[2][:4]]), **PICTURES}
    with pytest.raises(CommandError, match="No row could be imported"):
        take(files)
    assert (
        "The row has: Nr, Bild, Titel, Inhalt"
        in Dataset.objects.get().imports.get().rejected[0].reason
    )
    assert (
        take(files, "--map", "id=nr", "--map", "image=bild", "--map", "text=inhalt")["added"] == 1
    )


def test_an_imagefolder_has_splits_by_folder_and_may_have_only_captions(take):
    take(
        {
            "test/metadata.csv": "file_name,caption\n1.png,A dog.",
            "test/1.png": FIRST_PICTURE,
            "validation/metadata.csv": "image_file_name,text,caption\n1.png,Cats purr.,A cat.",
            "validation/1.png": SECOND_PICTURE,
        },
        packed="zip",
    )
    assert items("external_id", "split", "text", "caption") == [
        ("test/1.png", "test", "A dog.", ""),
        ("validation/1.png", "dev", "Cats purr.", "A cat."),
    ]


SAMPLES = {
    "000.jpg": FIRST_PICTURE,
    "000.json": json.dumps({"key": "000", "url": "https://example.org/a", "caption": "A dog."}),
    "000.txt": "A dog.",
    "001.jpg": SECOND_PICTURE,
    "001.json": json.dumps({"key": "001", "caption": "A cat.", "text": "Cats purr."}),
    "001.txt": "A cat.",
}


@pytest.mark.parametrize("layout", ["folders", "shards", "shards in a zip"])
def test_img2dataset_and_webdataset(take, layout):
    files = {f"00000/{name}": content for name, content in SAMPLES.items()}
    shard = as_tar(SAMPLES | {"001.mask.png": FIRST_PICTURE})
    files = files if layout == "folders" else {"00000.tar": shard}
    files |= {"00000.parquet": as_parquet([{"key": "000"}]), "00000_stats.json": "{}"}
    assert take(files, packed="zip" if "zip" in layout else None)["rejected"] == []
    assert items("external_id", "text", "caption", "source_url", "picture") == [
        ("000", "A dog.", "", "https://example.org/a", digest_of(FIRST_PICTURE)),
        ("001", "Cats purr.", "A cat.", "", digest_of(SECOND_PICTURE)),
    ]


def test_the_bbc_layout(take):
    page = article("<p>A tower at dusk, seen from the shore.</p>")
    caption = "A tower at dusk, seen from the shore.\r\n"
    report = take(
        {
            "7.html": page,
            "7.jpg": FIRST_PICTURE,
            "7.txt": caption,
            "8.html": article(""),
            "9.html": page,
            "9.jpg": SECOND_PICTURE,
            "9.txt": caption,
        }
    )
    assert report["rejected"] == [
        {"where": "8.html", "reason": "There is no picture of the same name."}
    ]
    assert items("external_id", "text", "caption")[0] == (
        "7",
        f"{FIRST}\n\n{SECOND}",
        caption.strip(),
    )


def test_saved_and_archived_pages_give_the_same_item(take):
    html = article(figure("/img/a b.png"), first=f"Café. {FIRST}")
    saved = {
        "site/news/a.html": html,
        "site/img/a b.png": FIRST_PICTURE,
        "site/x_files/ad.html": "",
    }
    assert take(saved, packed="zip")["rejected"] == []
    warc = as_warc(
        {
            "http://e.org/a": (
                "200 OK",
                {"Content-Type": "text/html; charset=cp1252"},
                html.encode("cp1252"),
            ),
            "http://e.org/gone": ("404 Not Found", {"Content-Type": "text/html"}, b"Gone"),
            "http://e.org/img/a%20b.png": ("301 Moved", {"Location": "/b.png"}, b""),
            "http://e.org/b.png": ("200 OK", {"Content-Type": "image/png"}, FIRST_PICTURE),
        }
    )
    assert take({"crawl.warc.gz": warc}, dataset="archived")["rejected"] == []
    one, other = items("title", "text", "caption", "alt", "image_offset", "picture", "license")
    assert one == other
    assert items("external_id", "source_url") == [("site/news/a.html", ""), ("http://e.org/a",) * 2]


def test_the_papers_rule(take):
    sizes = {"least": (275, 275), "most": (1000, 1000), "low": (600, 274), "wide": (1001, 500)}
    files = {f"{name}.png": picture(0, size) for name, size in sizes.items()}
    files |= {f"{name}.html": article(figure(f"{name}.png")) for name in sizes}
    files["one.html"] = article(figure("low.png") + figure("most.png") + figure("most.png"))
    files["two.html"] = article(figure("least.png") + figure("most.png"))
    files["short.html"] = (
        "<p>One two three four five six seven eight nine ten.</p><img src=most.png>"
    )
    reasons = {row["where"]: row["reason"] for row in take(files, "--filter", "paper")["rejected"]}
    assert items("external_id") == [("least.html",), ("most.html",), ("one.html",)]
    assert "more than one picture" in reasons["two.html"]
    assert "has 10 words" in reasons["short.html"]
    assert "no picture of 275 to 1,000" in reasons["low.html"]


def test_a_page_that_states_a_wrong_encoding_is_not_garbled(take):
    html = article(figure("a.png"), head='<meta charset="utf-8">', first=f"Café. {FIRST}")
    files = {"a.html": html.encode("cp1252")}
    files |= {"a.png": FIRST_PICTURE, "b.html": article(figure("a.png"))}
    assert take(files)["rejected"][0]["field"] == "encoding"
    assert take(files, "--encoding", "cp1252")["added"] == 1


def test_no_path_in_an_archive_reaches_outside_it(tmp_path):
    outside = tmp_path / "private.png"
    outside.write_bytes(FIRST_PICTURE)
    paths = [str(outside), "../private.png", "link.png", "ok.png"]
    listing = "\n".join(json.dumps({"id": path, "image": path, "text": "a"}) for path in paths)
    source = tmp_path / "a.tar"
    source.write_bytes(
        as_tar({"items.jsonl": listing, "ok.png": SECOND_PICTURE, "../out.txt": "a"})
    )
    with tarfile.open(source, "a") as archive:
        link = tarfile.TarInfo("link.png")
        link.type, link.linkname = tarfile.SYMTYPE, str(outside)
        archive.addfile(link)
    report = json_command("import", source, "--dataset", "d")
    assert ["is missing" in row["reason"] for row in report["rejected"]] == [True] * 3
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.tar", "private.png"]


def test_a_saved_page_cannot_name_a_file_outside_its_folder(take, tmp_path):
    (tmp_path / "private.png").write_bytes(FIRST_PICTURE)
    names = [
        "../private.png",
        "%2e%2e/private.png",
        "..\\private.png",
        f"file://{tmp_path}/private.png",
    ]
    with pytest.raises(CommandError, match="No row could be imported"):
        take({"a.html": article("".join(map(figure, names)))})


def test_an_archive_that_claims_to_be_huge_is_refused_before_it_is_read(tmp_path):
    member = tarfile.TarInfo("items.jsonl")
    member.size = 5 * 10**9
    (tmp_path / "a.tar").write_bytes(member.tobuf())
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("items.jsonl", "{}")
        archive.infolist()[0].file_size = 101 * 10**9
    for name, message in [("a.tar", "over 200 times its size"), ("a.zip", "over 100 GB")]:
        with pytest.raises(CommandError, match=message):
            json_command("import", tmp_path / name, "--dataset", "d")
    assert not Dataset.objects.exists()


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.xlsx": "text"}, "not an xlsx workbook"),
        ({"a.parquet": "text"}, "not a Parquet file"),
        ({"a.warc": "text"}, "not a WARC file"),
        ({"a.tar": "text"}, "not a tar"),
        ({"a.xls": "text"}, "Save a.xls as xlsx or CSV"),
        ({"a.json": '{"a": 1, "b": [2]}'}, "one list of objects, or an object for each id"),
        ({"a.json": "[\n{,}]"}, "at line 2, column 2"),
        ({"a.csv": "", "b.csv": ""}, r"several listings \(a.csv, b.csv\)"),
    ],
)
def test_a_wrong_file_is_named_and_leaves_nothing(take, files, message):
    with pytest.raises(CommandError, match=message):
        take(files)
    assert not Dataset.objects.exists()


@pytest.mark.parametrize(
    ("files", "options"),
    [
        ({"train.jsonl": "a.jsonl", "old/items.jsonl": "{}", "results/test.jsonl": "{}"}, []),
        ({"items.csv": "plain.csv", "logs/crawl.jsonl": "{}"}, []),
        ({"data.csv": "plain.csv", "img/b.txt": "0 1", "img/é.txt": "0 1"}, []),
        ({"data.csv": "plain.csv", **dict.fromkeys(["a.html", "b.html", "c.html"], "<p>")}, []),
        ({"a.csv": "Description,My crawl\n" + as_csv(TABLE)}, []),
        ({"a.json": json.dumps({"description": "Ours", "data": ROWS})}, []),
        (
            {"metadata.jsonl": LISTINGS["a.jsonl"]().replace('"image"', '"file_name"')},
            ["--map", "image=file_name"],
        ),
    ],
)
def test_what_lies_around_a_listing_does_not_displace_it(take, files, options):
    files = {
        name: LISTINGS[content]() if content in LISTINGS else content
        for name, content in files.items()
    }
    take(files | PICTURES, *options)
    assert items("external_id", "title", "text", "image_offset", "picture") == EXPECTED
    assert items("split") == [("",), ("",)]


def test_parquet_files_of_one_name_get_ids_of_their_own(take):
    content = as_parquet([{"image": FIRST_PICTURE, "caption": "A dog."}])
    take({"test/0.parquet": content, "train/0.parquet": content}, "--map", "text=text")
    assert items("external_id", "split", "text") == [
        ("test/0-1", "test", "A dog."),
        ("train/0-1", "train", "A dog."),
    ]
