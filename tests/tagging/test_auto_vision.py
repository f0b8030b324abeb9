"""`auto-vision` and `siglip` with the real models, on scikit-image's photographs."""

import pytest
from filelock import FileLock, Timeout
from PIL import Image
from platformdirs import user_cache_path
from skimage import data

import picturable
from picturable.images import siglip
from tests.helpers import json_command

pytestmark = pytest.mark.vision

CAT, COFFEE = Image.fromarray(data.chelsea()), Image.fromarray(data.coffee())
TEXT = "The rocket, the cat, the coffee and the bridge."


@pytest.mark.parametrize("system", [None, "siglip"])
def test_two_pictures_of_one_text_get_different_tags(system):
    firsts = [picturable.tag(image, TEXT, system=system).tags[0].text for image in (CAT, COFFEE)]
    assert firsts == ["cat", "coffee"]


def test_it_adds_and_marks_what_it_sees_and_the_text_does_not_name():
    reasons = {tag.text: tag.reasons for tag in picturable.tag(CAT, "Tibbles is asleep.").tags}
    assert reasons["cat"] == ["seen in the picture", "not in the text"]
    assert "not in the text" not in reasons["Tibbles"]


def test_the_command_picks_it_and_takes_a_picture_alone(db, tmp_path):
    COFFEE.save(tmp_path / "a.jpg")
    found = json_command("tag", tmp_path / "a.jpg")
    assert found["system"] == "auto-vision"
    assert found["tags"][0]["text"] in ("coffee", "cup")
    assert json_command("tag", tmp_path / "a.jpg", "--set", "candidates=text")["tags"] == []
    assert json_command("tag", tmp_path) == [{"file": "a.jpg", "tags": found["tags"]}]


def test_it_sees_in_other_languages():
    text = "Die Rakete, die Katze, der Kaffee und die Brücke."
    firsts = [picturable.tag(image, text, language="de").tags[0].text for image in (CAT, COFFEE)]
    assert firsts == ["Katze", "Kaffee"]
    assert picturable.tag(CAT, language="pl").tags[0].text == "kot"
    with pytest.raises(picturable.Refusal, match="no names for things in Finnish"):
        picturable.tag(CAT, language="fi")


def test_merging_tokens_keeps_a_words_vector_and_spares_a_long_text(monkeypatch):
    texts = ["a photo of a dog.", "the long grey road " * 6, "a photo of gregor mendel."]
    merged = siglip.text_vectors(texts)
    monkeypatch.setattr(siglip, "MERGES", ())
    dog, road, mendel = (merged * siglip.text_vectors(texts)).sum(axis=1)
    assert 0.9 < min(dog, mendel) < road == pytest.approx(1, abs=1e-5)


def test_one_process_at_a_time_has_the_model_on_the_gpu(monkeypatch):
    import torch

    class Tower(list):
        to = list.append

    monkeypatch.setattr(torch.accelerator, "current_accelerator", lambda **options: "cuda")
    monkeypatch.setattr(torch.accelerator, "empty_cache", lambda: None)
    tower, other_process = Tower(), FileLock(user_cache_path("picturable") / "gpu.lock", timeout=0)
    with siglip._on_fastest_device(tower), pytest.raises(Timeout):
        other_process.acquire()
    with other_process:
        assert tower == ["cuda", "cpu"]
