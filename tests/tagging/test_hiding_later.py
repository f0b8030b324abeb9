"""A model that was loaded before a gold was hidden, or before its knowledge was deleted."""

from io import BytesIO

import pytest

from corpus.models import Dataset, Item
from knowledge.models import Knowledge
from tagging.predict.tags import _loaded
from tests.helpers import TEXT, command, json_command, picture, row


@pytest.fixture
def secrets(make_dataset, tmp_path):
    """Only the test items' captions have the word “ocelot”."""
    (tmp_path / "story.txt").write_text(TEXT)
    return make_dataset(
        [row(n, split="test", caption="An ocelot and an ocelot.") for n in range(4)]
        + [row(n, split="train") for n in range(4, 8)]
    )


def tag(researcher, system):
    fields = {"text": TEXT, "system": system, "k": 50, "image": picture_file()}
    return researcher.post("/api/v1/tag", fields).json()


def picture_file():
    file = BytesIO(picture())
    file.name = "picture.png"
    return file


@pytest.mark.parametrize("is_loaded", [True, False])
def test_a_model_that_learnt_a_hidden_gold_gives_way_with_a_note(secrets, researcher, is_loaded):
    command("run", "lavrenko", "--dataset", "sample", "--folds")
    assert "ocelot" in str(tag(researcher, "lavrenko"))
    if not is_loaded:
        _loaded.cache_clear()
    Dataset.objects.update(hides_test=True)
    tagged = tag(researcher, "lavrenko")
    assert (tagged["system"], "ocelot" in str(tagged)) == ("auto", False)
    assert "a gold that is now hidden. Run it again." in tagged["note"]
    form = {"text": TEXT, "image": picture_file(), "systems": ["lavrenko", "tf"]}
    page = researcher.post("/try/", form).text
    assert ("now hidden" in page, "ocelot" in page) == (True, False)


def test_a_model_of_the_train_split_stays_usable(secrets, researcher):
    command("run", "lavrenko", "--dataset", "sample")
    Dataset.objects.update(hides_test=True)
    command("dataset", "exclude", "sample", "item-4")
    assert tag(researcher, "lavrenko")["system"] == "lavrenko"


def test_a_model_whose_phrases_are_deleted_gives_way(campaign, person, admin, tmp_path):
    annotator = person()
    annotator.tag(), annotator.tag(), annotator.tag()
    command("campaign", "freeze", "study")
    Item.objects.exclude(external_id="item-0").update(split="train")
    (tmp_path / "titles.txt").write_text("Steam engine\n")
    command("knowledge", "add", "phrases", tmp_path / "titles.txt")
    command("run", "pam", "--dataset", "sample", "--set", "sweeps=2")
    assert tag(admin, "pam")["system"] == "pam"
    admin.post(f"/knowledge/{Knowledge.objects.get().pk}/delete/")
    tagged = tag(admin, "pam")
    assert (tagged["system"], "knowledge" in tagged["note"]) == ("auto", True)


def test_illustrate_forgets_captions_that_new_splits_hide(secrets, tmp_path):
    (tmp_path / "story.txt").write_text("A locomotive.")
    Dataset.objects.update(hides_test=True)
    request = ["illustrate", tmp_path / "story.txt", "--dataset", "sample"]
    assert len(json_command(*request)) == 4
    command("dataset", "split", "sample", "--shares", 0, 0, 1)
    assert json_command(*request) == []
