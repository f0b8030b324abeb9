"""Previews, near-duplicates, statistics, splits and exclusions."""

import io

import pytest
from django.core.files.storage import default_storage
from django.core.management import CommandError, call_command
from PIL import Image

from annotation.models import Task
from corpus.models import Dataset, Item, LookAlike, Upload
from tests.helpers import (
    board_rows,
    command,
    exported,
    finish_jobs,
    json_command,
    row,
    write_source,
    zipped,
)
from tests.samples import drawing


def test_a_preview_guesses_the_columns_and_imports_only_when_asked(admin, tmp_path):
    write_source(tmp_path, [row(0)]).unlink()
    (tmp_path / "a.csv").write_text(
        "Bild;Headline;Story;Notes\nimages\\0.png;Pets;Dogs bark at the moon.;x"
    )
    address = admin.post("/imports/new/", {"file": zipped(tmp_path), "preview": 1})["Location"]
    page = admin.get(address)
    guessed = {"image": "Bild", "title": "Headline", "text": "Story"}
    assert {name: chosen for name, _, chosen in page.context["form"].mapping if chosen} == guessed
    assert "data:image/jpeg" in page.text
    form = {f"map-{name}": column for name, column in guessed.items()} | {"dataset": "pets"}
    assert "The picture “x” is missing" in admin.post(address, form | {"map-image": "Notes"}).text
    assert (
        "will not do as a name" in admin.post(address, form | {"start": "", "dataset": "a b"}).text
    )
    assert not Dataset.objects.exists()

    location = Upload.objects.get().location
    admin.post(address, form | {"map-caption": "Notes", "start": ""})
    finish_jobs()
    item = Item.objects.get()
    assert (item.title, item.text, item.caption) == ("Pets", "Dogs bark at the moon.", "x")
    assert not default_storage.exists(location)
    assert admin.get(address).status_code == 404


def test_the_api_imports_with_a_mapping(admin, tmp_path):
    write_source(tmp_path, [{"id": 1, "image": "images/0.png", "body": "Dogs bark."}])
    fields = {"file": zipped(tmp_path), "map": "text=body"}
    fields["file"].name = "no ending"
    started = admin.post("/api/v1/datasets/pets/imports", fields).json()
    finish_jobs()
    assert admin.get(f"/api/v1/imports/{started['report']}").json()["added"] == 1


@pytest.fixture
def twins(db, tmp_path):
    """Items 0 and 1 show one picture at two sizes, on either side of the split."""
    rows = [row(n, split="test" if n == 1 else "train") for n in range(10)]
    listing = write_source(tmp_path, rows)
    for number in range(10):
        drawing(["disc", "wedge"][number % 2], seed=number).rotate(36 * number).save(
            tmp_path / f"images/{number}.png"
        )
    Image.open(tmp_path / "images/0.png").resize((84, 70)).save(tmp_path / "images/1.png", "JPEG")
    warnings = io.StringIO()
    call_command("import", listing, dataset="sample", stderr=warnings, stdout=io.StringIO())
    assert "WARNING: 2 of them are both in train and outside it" in warnings.getvalue()
    return Dataset.named("sample")


def test_near_duplicates_are_flagged_loudly_across_splits(twins, researcher):
    assert sorted(LookAlike.objects.values_list("item__external_id", flat=True)) == [
        "item-0",
        "item-1",
    ]
    page = researcher.get("/datasets/sample/?show=crossing")
    assert "2 near-duplicate pictures are both in train" in page.text
    assert len(page.context["page"]) == 2
    assert "Near-duplicates" in researcher.get(twins.items.first().get_absolute_url()).text


def test_splits_are_seeded_and_keep_near_duplicates_together(twins):
    def splits(seed):
        command("dataset", "split", "sample", "--shares", 6, 2, 2, "--seed", seed)
        return list(twins.items.values_list("split", flat=True))

    draws = [splits(seed) for seed in range(6)]
    assert draws[0] == splits(0) != draws[1]
    assert all(draw[0] == draw[1] and 5 <= draw.count("train") <= 6 for draw in draws)
    assert not LookAlike.objects.filter(crosses_splits=True).exists()


def test_new_splits_take_runs_that_trained_on_the_old_off_the_leaderboard(twins, admin, tmp_path):
    command("run", "tf", "tfidf", "illustrate-overlap", "--dataset", twins, "--set", "idf=training")
    assert (len(board_rows()), board_rows()["tf"]["items"]) == (3, 1)
    admin.post("/datasets/sample/statistics/", {"train": 50, "dev": 0, "test": 50, "seed": 1})
    assert list(board_rows()) == ["tf"]
    assert board_rows()["tf"]["items"] == twins.items.filter(split="test").count() > 1
    assert json_command("import", tmp_path / "items.jsonl", "--dataset", twins)["unchanged"] == 10


def test_excluded_items_leave_everything_and_can_come_back(campaign, admin):
    command("run", "tf", "--dataset", "sample")
    before, first = board_rows()["tf"], Item.objects.first()
    admin.post("/datasets/sample/exclude/", {"item": [first.pk]})
    admin.post("/datasets/sample/exclude/?q=journey+1", {"scope": "all"})
    assert [item["id"] for item in exported("items", "--dataset", "sample")] == ["item-2"]
    assert Task.objects.filter(is_withdrawn=False).get().item.external_id == "item-2"
    assert board_rows()["tf"]["items"] == 1
    assert board_rows()["tf"]["signature"] == f"{before['signature']}|revision:2"
    assert "excluded" in admin.get(first.get_absolute_url()).text
    assert (
        admin.post("/datasets/sample/exclude/?show=nonsense", {"scope": "all"}).status_code == 302
    )
    assert Dataset.named("sample").items.count() == 1
    admin.post("/datasets/sample/exclude/?show=excluded", {"scope": "all"})
    assert board_rows()["tf"]["scores"] == before["scores"]


def test_excluding_an_unknown_id_changes_nothing(dataset):
    with pytest.raises(CommandError, match="no item “item-9”"):
        command("dataset", "exclude", "sample", "item-0", "item-9")
    assert dataset.items.count() == 3


def test_statistics(make_dataset, researcher):
    make_dataset([row(0, text="A dog, a cat."), row(1, text="Dog's dinner", caption="")])
    figures = json_command("dataset", "statistics", "sample")
    assert [figures[name] for name in ("items", "captions", "words", "vocabulary")] == [2, 1, 6, 5]
    assert figures["means"] == {"width": 64, "height": 48, "text": 3, "title": 3, "caption": 5}
    assert "64 × 48" in researcher.get("/datasets/sample/statistics/").text


def test_a_zip_export_imports_back_to_the_same_dataset(make_dataset, researcher, tmp_path):
    make_dataset([row(0, id="007", image_offset=4, split="dev", note={"a": [1]}), row(1)])
    (tmp_path / "page.zip").write_bytes(researcher.get("/datasets/sample/export.zip").getvalue())
    command("export", "items", "--dataset", "sample", "--zip", tmp_path / "command.zip")
    for name in ("page", "command"):
        command("import", tmp_path / f"{name}.zip", "--dataset", name)
        assert exported("items", "--dataset", name) == exported("items", "--dataset", "sample")
