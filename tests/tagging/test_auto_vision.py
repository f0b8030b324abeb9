"""`auto-vision` and `siglip` with the real models, on scikit-image's photographs."""

from importlib.util import find_spec

import numpy as np
import pytest
from PIL import Image
from skimage import data

import picturable
from picturable.images import siglip
from picturable.images.siglip.models import SIGLIP, SIGLIP_2
from picturable.systems.auto.keywords import general
from picturable.systems.auto.keywords.matches import word_vectors
from tests.helpers import command, json_command, require

pytestmark = pytest.mark.vision

CAT, COFFEE = Image.fromarray(data.chelsea()), Image.fromarray(data.coffee())
TEXT = "The rocket, the cat, the coffee and the bridge."


def texts(*arguments, **options):
    return {tag.text for tag in picturable.tag(*arguments, **options).tags}


@pytest.mark.parametrize("system", [None, "siglip"])
def test_two_pictures_of_one_text_get_different_tags(system):
    firsts = [picturable.tag(image, TEXT, system=system).tags[0].text for image in (CAT, COFFEE)]
    assert firsts == ["cat", "coffee"]


def test_it_adds_and_marks_what_it_sees_and_the_text_does_not_name():
    reasons = {tag.text: tag.reasons for tag in picturable.tag(CAT, "Tibbles is asleep.").tags}
    assert reasons["cat"] == ["seen in the picture"]
    assert "“Tibbles is asleep.”" in reasons["Tibbles"]


def test_the_command_picks_it_and_takes_a_picture_alone(db, tmp_path):
    COFFEE.save(tmp_path / "a.jpg")
    found = json_command("tag", tmp_path / "a.jpg")
    assert found["system"] == "auto-vision"
    assert found["tags"][0]["text"] in ("coffee", "espresso")
    assert json_command("tag", tmp_path / "a.jpg", "--set", "candidates=text")["tags"] == []
    assert json_command("tag", tmp_path) == [{"file": "a.jpg", "tags": found["tags"]}]


def test_it_sees_in_other_languages():
    text = "Die Rakete, die Katze, der Kaffee und die Brücke."
    firsts = [picturable.tag(image, text, language="de").tags[0].text for image in (CAT, COFFEE)]
    assert firsts == ["Katze", "Kaffee"]
    assert picturable.tag(CAT, language="pl").tags[0].text == "kot"
    with pytest.raises(picturable.Refusal, match="no names for things in Finnish"):
        picturable.tag(CAT, language="fi")


def test_a_story_loses_the_words_that_the_picture_does_not_bear_out():
    story = "We drove past the airport, the harbour and a herd of sheep. " * 4 + "Then came coffee."
    found = texts(COFFEE, story)
    assert "coffee" in found
    assert not {"airport", "harbour", "sheep"} & found


def test_nobody_is_recognised_by_their_face():
    astronaut = Image.fromarray(data.astronaut())
    tags = picturable.tag(astronaut, "Eileen Collins in Houston.").tags
    assert [tag.reasons for tag in tags if tag.kind == "person"] == [
        ["“Eileen Collins in Houston.”"]
    ]


def test_try_it_takes_a_picture_alone_as_it_stands(researcher, tmp_path):
    CAT.save(tmp_path / "a.jpg")
    ticked = researcher.get("/try/").context["form"]["systems"].initial
    with (tmp_path / "a.jpg").open("rb") as file:
        assert "<b>cat</b>" in researcher.post("/try/", {"image": file, "systems": ticked}).text


def test_of_rivals_for_one_object_only_the_likeliest_is_given():
    animals = {word.names["en"] for word in general.keywords() if word.rivals == "animal"}
    assert {"cat"} <= texts(CAT) & animals <= {"cat", "mammal"}


def test_the_picture_chooses_a_sense_and_sight_proposes_terms(db, tmp_path):
    terms = tmp_path / "terms.txt"
    terms.write_text("cats (excavators)\ncats (animals)\nfur\nglaciers")
    found = texts(CAT, "A cat.", vocabulary=terms, strict=True)
    assert {"cats (animals)"} <= found <= {"cats (animals)", "fur"}
    terms.write_text("espresso cups\nglaciers")
    assert texts(COFFEE, vocabulary=terms, strict=True) == {"espresso cups"}

    terms.write_text("Construction machines|Cats\nAnimals|Cats")
    CAT.save(tmp_path / "a.jpg")
    command("tag", tmp_path / "a.jpg", "--vocabulary", terms, "--strict", "--write")
    assert ">Animals|Cats<" in (tmp_path / "a.jpg.xmp").read_text()


def test_the_shipped_vectors_are_those_of_the_model_and_the_list():
    some = general.keywords()[::300] + general.keywords()[-1:]
    shipped = general.vectors()[[keyword.number for keyword in some]]
    computed = word_vectors([keyword.shown_as for keyword in some])
    assert (shipped * computed).sum(axis=1).min() > 0.99


@pytest.mark.parametrize("model", [SIGLIP, SIGLIP_2], ids=["siglip", "siglip2"])
def test_the_graphs_agree_with_the_makers_code(model):
    require(find_spec("transformers"), "the keybert extra")
    import transformers

    theirs = transformers.AutoModel.from_pretrained(model.repository).requires_grad_(False)
    pixels = np.asarray(COFFEE.resize((224, 224), model.resampling), np.float32) / 127.5 - 1
    tokenizer, _ = siglip._tokenizer(model)
    new = theirs.logit_scale.new_tensor
    pairs = [
        (
            theirs.vision_model(new(pixels.transpose(2, 0, 1)[None])),
            siglip.picture_vector(COFFEE, model, 224),
        ),
        (
            theirs.text_model(new([tokenizer.encode("a marmot").ids]).long()),
            siglip.text_vectors(["a marmot"], model)[0],
        ),
    ]
    for output, ours in pairs:
        vector = output.pooler_output[0].numpy()
        assert ours @ vector / np.linalg.norm(vector) > 0.98
