"""The real SigLIP, on a few of scikit-image's photographs."""

from datetime import timedelta

import pytest
from django.core.management import CommandError
from django.utils.timezone import now
from PIL import Image
from skimage import data

from corpus.models import Item, PictureFeatures
from jobs.models import Job
from picturable.images import siglip
from tagging.corrections import edits
from tagging.models import ItemTags, Run
from tests.helpers import command, finish_jobs, json_command, row, write_source

PHOTOGRAPHS = {
    "cat": data.chelsea,
    "coffee": data.coffee,
    "rocket": data.rocket,
    "coins": data.coins,
}
TEXT = "The cat, the coffee, the rocket and the coins."


@pytest.fixture
def photographs(db, tmp_path):
    """Every text names all four things. Only the pixels tell which it is."""
    rows = []
    for number, name in enumerate([*PHOTOGRAPHS] * 4):
        is_test = number >= 12
        told = {"title": "", "text": TEXT, "caption": f"The {name}."}
        rows.append(row(number, split="test" if is_test else "train", **told))
    listing = write_source(tmp_path, rows)
    for number, load in enumerate([*PHOTOGRAPHS.values()] * 4):
        Image.fromarray(load()[number:, number:]).save(tmp_path / f"images/{number}.png")
    command("import", listing, "--dataset", "d")


@pytest.mark.vision
def test_it_tags_and_illustrates_by_the_pixels_and_stores_its_vectors(
    photographs, tmp_path, monkeypatch
):
    command("run", "ranker-vision", "illustrate-vision", "illustrate-fused", "--dataset", "d")
    rows = {
        entry["system"]: entry for entry in json_command("leaderboard", "--dataset", "d")["rows"]
    }
    assert rows["ranker-vision"]["scores"]["best_r"] == 100
    assert rows["illustrate-fused"]["sees"] == "captions and pixels"
    assert PictureFeatures.objects.filter(kind="siglip").count() == 16

    (tmp_path / "story.txt").write_text("A kitten purrs on the sofa.")
    for system in ("illustrate-vision", "illustrate-fused"):
        [found, *_] = json_command(
            "illustrate", tmp_path / "story.txt", "--dataset", "d", "--system", system
        )
        assert found["caption"] == "The cat."

    siglip._text_vector.cache_clear()
    monkeypatch.setattr(siglip, "_run", None)
    command("run", "ranker-vision", "--dataset", "d", "--set", "seed=1")
    assert Run.objects.finished().filter(system="ranker-vision").count() == 2


@pytest.mark.vision
def test_suggestions_see_the_picture_before_and_after_they_learn(photographs, admin):
    def first_suggestions():
        admin.post("/datasets/d/")
        finish_jobs()
        return [(row.system, row.tags[0]) for row in ItemTags.objects.order_by("pk")][12:]

    names = ["cat", "coffee", "rocket", "coin"]
    assert first_suggestions() == [("auto-vision", name) for name in names]
    for item, name in zip(Item.objects.filter(split="train"), names * 3, strict=True):
        edits.check(item, [name], [], 0, admin.user)
    assert first_suggestions() == [("ranker-vision", name) for name in names]


def test_with_sight_turned_off_it_says_so(dataset, researcher):
    with pytest.raises(CommandError, match="ranker-vision needs sight"):
        command("run", "ranker-vision", "--dataset", dataset)
    command("run", "tf", "--dataset", dataset)
    for tab in ("runs", "leaderboard"):
        assert "PICTURABLE_SIGHT=off" in researcher.get(f"/datasets/sample/{tab}/").text


def test_without_the_model_suggestions_come_from_the_text(photographs, admin, offline):
    admin.post("/datasets/d/")
    finish_jobs()
    assert {(row.system, "cat" in row.tags) for row in ItemTags.objects.all()} == {("auto", True)}
    assert "could not be downloaded" in admin.get("/datasets/d/").text
    assert not Job.objects.active().exists()
    Job.objects.update(created_at=now() - timedelta(hours=1))
    admin.get("/datasets/d/")
    assert Job.objects.active().exists()
