import io
import json
import zipfile

import pytest
from django.core.files.storage import default_storage
from django.core.management import CommandError

from corpus.ingest.jobs import add_items
from corpus.models import Dataset, Import, Item, Picture
from jobs import lifecycle
from jobs.execution import run_next_step
from tests.helpers import (
    TEXT,
    body,
    command,
    exported,
    finish_jobs,
    json_command,
    picture,
    row,
    write_source,
    zipped,
)

pytestmark = pytest.mark.django_db


def run_import(source, *options, dataset="sample"):
    return json_command("import", source, "--dataset", dataset, *options)


def test_bad_rows_are_reported_with_place_and_cause_and_good_rows_go_in(tmp_path):
    rows_and_causes = [
        (row(0), None),
        (row(1, image="images/absent.png"), "“images/absent.png” is missing"),
        (row(2), "images/2.png: The picture is broken"),
        (row(3), "not a picture"),
        (row(4, id=" \n"), "The id is empty"),
        ('{"id": "5", "text": "cut sho', "Not valid JSON"),
        ("[1, 2]", "one JSON object"),
        ({"id": "7", "image": "images/7.png", "body": "x"}, "The row has: id, image, body"),
        (row(0), "already used by items.jsonl, line 1"),
        (row(9, image_offset=10_000), "from 0 to"),
        (row(10, split="holdout"), "train, dev or test"),
        (row(11, text="nul\0"), "U+0000"),
        (row(12, note="\ud83d"), "U+D83D"),
        (row(13, title=["a"]), "must be text"),
        (row(14, image="images"), "cannot be read"),
        (row(15, text="x" * 1_000_001), "longer than 1,000,000"),
        (row(16), None),
    ]
    source = write_source(tmp_path, [fields for fields, _ in rows_and_causes])
    (tmp_path / "images/2.png").write_bytes(picture(size=(400, 300))[:500])
    (tmp_path / "images/3.png").write_text("<html>404</html>")

    report = run_import(source)

    assert (report["added"], report["unchanged"]) == (2, 0)
    expected = [(line, cause) for line, (_, cause) in enumerate(rows_and_causes, 1) if cause]
    for rejected, (line, cause) in zip(report["rejected"], expected, strict=True):
        assert rejected["where"] == f"items.jsonl, line {line}"
        assert cause in rejected["reason"]
    assert [item.external_id for item in Item.objects.all()] == ["item-0", "item-16"]


def test_importing_twice_doubles_nothing(tmp_path):
    source = write_source(tmp_path, [row(0, year=1.5, tags={"b": 1, "a": None}), row(1)])
    run_import(source)
    assert run_import(source) == {"added": 0, "unchanged": 2, "rejected": []}
    dataset = Dataset.objects.get()
    assert (dataset.items.count(), dataset.golds.count()) == (2, 1)


def test_a_changed_row_never_overwrites_an_item(tmp_path):
    run_import(write_source(tmp_path, [row(0)]))
    report = run_import(write_source(tmp_path, [row(0, text="Another text."), row(1)]))
    assert "with a different text" in report["rejected"][0]["reason"]
    assert [item.text for item in Item.objects.all()] == [TEXT, TEXT]
    assert [(str(gold), gold.size) for gold in Dataset.objects.get().golds.all()] == [
        ("captions@2", 2),
        ("captions@1", 1),
    ]


def test_line_ends_become_lf_and_the_picture_keeps_its_place(make_dataset):
    text = "😀 One.\r\nTwo.\rThree.\r\nFour."
    item = make_dataset([row(0, text=text, image_offset=text.index("Four"))]).items.get()
    assert item.text == "😀 One.\nTwo.\nThree.\nFour."
    assert item.text[item.image_offset :] == "Four."


def test_a_file_as_windows_and_pandas_write_it(tmp_path):
    write_source(tmp_path, [row(0)])
    fields = {
        " ID": 7,
        "Image": "images\\0.png",
        "Body": "Café",
        "Image Offset": 2.0,
        "title": "NA",
    }
    line = json.dumps(fields | {"caption": float("nan"), "split": "Validation"}, ensure_ascii=False)
    (tmp_path / "items.jsonl").write_bytes(f"\ufeff\r\n{line}\r\n\r\n".encode())
    run_import(tmp_path, "--map", "text=body")
    item = Item.objects.get()
    assert (item.external_id, item.text, item.image_offset) == ("7", "Café", 2)
    assert (item.title, item.caption, item.split, item.extra) == ("NA", "", "dev", {})


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_is_named_not_guessed(tmp_path, encoding):
    source = write_source(tmp_path, [row(0)])
    source.write_text(json.dumps(row(0, text="Café"), ensure_ascii=False), encoding)
    with pytest.raises(CommandError, match="No row could be imported"):
        run_import(source)
    assert Import.objects.get().rejected.first().field == "encoding"
    run_import(source, "--encoding", encoding)
    assert Item.objects.get().text == "Café"


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        ("absent.jsonl", [], "Cannot read .*absent.jsonl"),
        ("notes", [], "no .jsonl file"),
        ("empty.jsonl", [], "has no rows"),
        ("broken.zip", [], "not a zip"),
        ("items.jsonl", ["--map", "words=body"], "not an import field"),
        ("items.jsonl", ["--encoding", "hex"], "not an encoding"),
        ("items.jsonl", ["--dataset", "two words"], "will not do as a name"),
    ],
)
def test_a_wrong_source_leaves_no_dataset_behind(tmp_path, source, options, message):
    write_source(tmp_path, [row(0)])
    (tmp_path / "empty.jsonl").write_text("\n")
    (tmp_path / "broken.zip").write_text("PK")
    (tmp_path / "notes").mkdir()
    with pytest.raises(CommandError, match=message):
        run_import(tmp_path / source, *options)
    assert not Dataset.objects.exists()


def test_an_export_imports_back_to_the_same_items(make_dataset, tmp_path):
    make_dataset([row(0, image_offset=4, split="test", license="CC0", year=1859), row(1)])
    first = exported("items", "--dataset", "sample")
    assert (first[0]["id"], first[0]["year"], first[0]["width"]) == ("item-0", 1859, 64)
    (tmp_path / "again.jsonl").write_text(command("export", "items", "--dataset", "sample"))
    assert run_import(tmp_path / "again.jsonl")["unchanged"] == 2
    run_import(tmp_path / "again.jsonl", dataset="copy")
    assert exported("items", "--dataset", "copy") == first


def test_the_caption_gold_holds_each_captions_content_words_once(make_dataset):
    rows = [row(0, caption="Two old dogs chase a dog."), row(1, caption="")]
    gold = make_dataset(rows).golds.get()
    assert (gold.name, gold.profile) == ("captions", "content-words")
    assert gold.entries.get().votes == [["old", "dogs", "chase"]]


class TestUpload:
    def test_pictures_show_before_the_text_is_analysed(self, admin, tmp_path):
        write_source(tmp_path, [row(0), row(1, image="../../../etc/passwd")])
        upload = zipped(tmp_path, prefix="top folder/")
        with zipfile.ZipFile(upload, "a") as archive:
            archive.writestr("__MACOSX/top folder/._items.jsonl", "\0")
        upload.seek(0)
        admin.post("/api/v1/datasets/sample/imports", {"file": upload})
        batch = Import.objects.get()
        while batch.job.stage != "analyse":
            run_next_step(batch.job_id)
            batch.job.refresh_from_db()

        gallery = admin.get("/datasets/sample/").text
        assert Item.objects.get(analysis=None).picture.thumbnail_url in gallery
        assert "Analysing text" in gallery
        finish_jobs()
        assert "is missing" in body(admin.get(f"/imports/{batch.pk}/rejected.csv"))
        assert not default_storage.exists(batch.location)

    def test_a_file_that_is_no_zip_is_refused_on_the_form(self, admin):
        upload = io.BytesIO(b"{}")
        upload.name = "items.zip"
        page = admin.post(
            "/imports/new/", {"file": upload, "dataset": "kept-name"}, follow=True
        ).text
        assert "not a zip" in page
        assert 'value="kept-name"' in page

    def test_a_step_that_runs_twice_adds_and_counts_once(self, admin, tmp_path):
        write_source(tmp_path, [row(0), row(1)])
        admin.post("/api/v1/datasets/sample/imports", {"file": zipped(tmp_path)})
        job = Import.objects.get().job
        run_next_step(job.pk)
        step = lifecycle.claim(job.pk)
        add_items(job, step.chunk)
        lifecycle.release(step, "The worker died before it could say so.")
        finish_jobs()
        assert Import.objects.get().report() == {"added": 2, "unchanged": 0, "rejected": []}


def test_deleting_a_dataset_spares_pictures_that_another_uses(make_dataset, admin):
    make_dataset([row(0), row(1)])
    shared = make_dataset([row(0)], "other").items.get().picture
    only_its = Picture.objects.exclude(pk=shared.pk).get()
    command("run", "tf", "--dataset", "sample")
    command("leaderboard", "--dataset", "sample")
    admin.post("/datasets/sample/delete/")
    assert list(Picture.objects.all()) == [shared]
    assert default_storage.exists(shared.file_name("display"))
    assert not default_storage.exists(only_its.file_name("display"))


def test_a_dataset_with_a_campaign_is_not_deleted(campaign, admin):
    assert "Delete the dataset" not in admin.get("/datasets/sample/delete/").text
    assert "has a campaign" in admin.post("/datasets/sample/delete/").text
    assert Item.objects.count() == 3


def test_a_row_needs_no_text_unless_another_field_may_be_it(tmp_path):
    bare = [{"id": str(n), "image": f"images/{n}.png"} for n in range(3)]
    source = write_source(tmp_path, [bare[0], bare[1] | {"text": " "}, bare[2] | {"body": "A cat"}])
    report = run_import(source)
    assert (report["added"], "say text=" in report["rejected"][0]["reason"]) == (2, True)
    assert run_import(source, "--map", "text=")["added"] == 1
