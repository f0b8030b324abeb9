"""Every way to ask for tags takes one path, and a trained model tags only where it is wanted."""

import io
import json
import subprocess
import sys
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError

import picturable
from corpus.golds.defaults import set_default_gold
from corpus.golds.versions import make_gold
from corpus.models import Gold
from picturable.systems.ranker import tagger as ranker
from picturable.systems.tagging import MIN_CONFIDENCE
from picturable.text.profiles import Profile
from tagging.models import ItemTags, Run, TrainedModel
from tagging.predict.tags import _loaded
from tests.helpers import command, exported, finish_jobs, json_command, picture, row

pytestmark = pytest.mark.any_database

ANIMALS = "otter heron badger falcon beaver salmon weasel raven marten stork lynx bison".split()
SIGHTS = "comet waterfall glacier volcano canyon desert island forest lagoon cave reef dune".split()
HOUSE = "The old house stands above the river. An otter swims past the house and the garden."


def stories(**fields):
    """Each caption also names something that is in no text."""
    return [
        row(
            number,
            title="",
            text=f"A farmer saw the {animal} by the river. The {animal} left the meadow.",
            caption=f"The {animal} on a river, by a {sight}.",
            **fields,
        )
        for number, (animal, sight) in enumerate(zip(ANIMALS, SIGHTS, strict=True))
    ]


@pytest.fixture
def news(make_dataset):
    dataset = make_dataset([*stories(split="train"), row(12, title="", text=HOUSE, split="test")])
    command("run", "ranker", "--dataset", dataset)
    return dataset


@pytest.fixture
def house(tmp_path):
    (tmp_path / "house.txt").write_text(HOUSE)
    (tmp_path / "house.png").write_bytes(picture(12))
    return tmp_path / "house.png"


def texts(tags):
    return [tag["text"] for tag in tags]


def tags_from_the_server(researcher, house, system, **suggester):
    """Returns what the command, the API, Try it and the gallery give for the house."""
    named = ["--system", system] if system else []
    form = {"text": HOUSE, "system": system, "systems": system or "auto"}

    def post(address):
        return researcher.post(address, form | {"image": SimpleUploadedFile("a.png", picture(12))})

    researcher.post("/datasets/sample/", suggester)
    finish_jobs()
    [(tried, *_)] = post("/try/").context["results"]
    return {
        "tag": texts(json_command("tag", house, *named)["tags"]),
        "API": texts(post("/api/v1/tag").json()["tags"]),
        "Try it": [tag.text for tag in tried.tags],
        "gallery": ItemTags.objects.get(item__external_id="item-12").tags,
    }


def test_all_ways_give_the_untrained_defaults_tags_though_a_ranker_has_run(news, house, researcher):
    in_python = picturable.tag(house, HOUSE)
    assert (in_python.system, len(in_python.tags) > 2) == ("auto", True)
    given = tags_from_the_server(researcher, house, "")
    assert given == dict.fromkeys(given, texts(in_python.to_json()["tags"]))


def test_all_ways_give_a_named_models_tags(news, house, researcher, tmp_path):
    command("run", "ranker", "--dataset", news, "--name", "sure", "--set", "threshold=0.2")
    command("export", "model", "sure", tmp_path / "model", "--dataset", news)
    script = (
        "import json, sys, picturable\n"
        "tagged = picturable.tag('house.png', open('house.txt').read(), model='model')\n"
        "print(json.dumps([tagged.to_json(), 'django' in sys.modules]))"
    )
    output = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path)
    in_python, loads_django = json.loads(output)
    assert (in_python, loads_django) == (json_command("tag", house, "--system", "sure"), False)
    assert "river" in texts(in_python["tags"])
    given = tags_from_the_server(researcher, house, "sure", run=Run.objects.first().pk)
    assert given == dict.fromkeys(given, texts(in_python["tags"]))


def test_a_model_tags_where_it_or_its_dataset_is_named_or_it_is_chosen(news, house, make_dataset):
    def system(*options):
        return json_command("tag", house, *options)["system"]

    assert system() == "auto"
    assert system("--system", "ranker") == system("--dataset", news) == "ranker"
    first = Run.objects.get()
    other = make_dataset(stories(), "other")
    with pytest.raises(CommandError, match="No ranker has been trained on other"):
        system("--dataset", other)
    command("run", "ranker", "--dataset", other, "--limit", 1)
    with pytest.raises(CommandError, match=f"Several runs fit: run {first.pk}, ranker of sample"):
        system("--system", "ranker")
    assert system("--system", first.pk) == system("--system", "ranker", "--dataset", other)

    command("runs", "choose", "ranker", "--dataset", news)
    command("run", "ranker", "--dataset", news, "--set", "threshold=1", "--replace")
    assert json_command("tag", house) == json_command("tag", house, "--system", first.pk)
    assert json_command("tag", house, "--system", "ranker", "--dataset", news)["tags"] == []
    with pytest.raises(CommandError, match="default tagger"):
        command("runs", "remove", "ranker", "--dataset", news)
    command("runs", "choose", "ranker", "--dataset", news, "--undo")
    assert system() == "auto"


def test_a_colleagues_run_cannot_change_what_a_dataset_stands_for(news, house, researcher):
    command("run", "lavrenko", "--dataset", news)
    assert json_command("tag", house, "--dataset", news)["system"] == "ranker"
    researcher.api("datasets/sample/runs", {"system": "ranker", "parameters": {"threshold": 1}})
    finish_jobs()
    with pytest.raises(CommandError, match="Several runs fit"):
        command("tag", house, "--dataset", news)
    assert json_command("tag", house, "--system", "ranker")["tags"]


def test_no_unlikely_tag_of_another_picture_reaches_people(news, house, make_dataset, researcher):
    def padding(tags):
        return {sight for sight in SIGHTS if sight in str(tags)}

    run = Run.objects.get()
    assert padding(exported("run", "ranker", "--dataset", news)), "A scored run still ranks K."
    tags = json_command("tag", house, "--system", "ranker")["tags"]
    assert min(tag["confidence"] for tag in tags) >= MIN_CONFIDENCE
    (terms := house.with_name("terms.txt")).write_text("\n".join(SIGHTS))
    strictly = json_command("tag", house, "--system", "ranker", "--vocabulary", terms, "--strict")
    sidecars = zipfile.ZipFile(
        io.BytesIO(researcher.get(f"/runs/{run.pk}/sidecars.zip").getvalue())
    )
    [sidecar] = (sidecars.read(name) for name in sidecars.namelist() if name.endswith(".xmp"))
    assert b"river" in sidecar
    photos = make_dataset([row(0, title="", text=f"{HOUSE} It is blue.")], "photos")
    command("apply", "ranker", "--trained-on", news, "--dataset", photos)
    applied = exported("run", "ranker", "--dataset", photos)
    on_the_tab = tags_from_the_server(researcher, house, "ranker", run=run.pk)
    assert not padding([tags, strictly, sidecar, applied, on_the_tab])


def test_changing_auto_changes_new_models_but_no_stored_one(news, house, monkeypatch):
    before = json_command("tag", house, "--system", "ranker")
    weights_of = ranker.weights_of
    monkeypatch.setattr(ranker, "weights_of", lambda name: weights_of(name) | {"count": -3})
    _loaded.cache_clear()
    assert json_command("tag", house, "--system", "ranker") == before
    command("run", "ranker", "--dataset", news)
    assert json_command("tag", house, "--system", "ranker") != before


def test_a_cross_validated_run_has_one_model_of_all_items(make_dataset, house, tmp_path):
    dataset = make_dataset(stories())
    command("run", "ranker", "--dataset", dataset, "--limit", 1)
    assert len(TrainedModel.objects.get().item_ids) == len(ANIMALS)
    command("export", "model", "ranker", tmp_path / "model", "--dataset", dataset)
    in_python = picturable.tag(house, HOUSE, model=tmp_path / "model").to_json()
    assert in_python == json_command("tag", house, "--dataset", dataset)


def test_a_model_of_a_gold_with_withdrawn_answers_goes_out_of_use(news, house, make_dataset):
    command("runs", "choose", "ranker", "--dataset", news)
    assert json_command("tag", house)["system"] == "ranker"
    votes = dict(news.default_gold.entries.values_list("item", "votes"))
    Gold.objects.update(holds_withdrawn=True)
    set_default_gold(
        make_gold(news, "captions", votes, Gold.Origin.CAPTIONS, Profile.CONTENT_WORDS)
    )
    assert json_command("leaderboard", "--dataset", news)["rows"] == []
    tagged = json_command("tag", house)
    assert (tagged["system"], "has withdrawn" in tagged["note"]) == ("auto", True)
    make_dataset([row(0)], "photos")
    for arguments in (
        ["apply", "ranker", "--trained-on", news, "--dataset", "photos"],
        ["export", "model", "ranker", house.with_name("model"), "--dataset", news],
        ["runs", "choose", "ranker", "--dataset", news],
        ["export", "run", Run.objects.get().pk, "--dataset", news],
    ):
        with pytest.raises(CommandError, match="has withdrawn"):
            command(*arguments)
    command("run", "ranker", "--dataset", news)
    assert "choose the new run" in json_command("tag", house)["note"]
    assert json_command("tag", house, "--system", "ranker")["system"] == "ranker"


def test_a_bad_name_for_an_application_comes_back_in_its_form(news, make_dataset, researcher):
    make_dataset([row(0)], "photos")
    form = {"dataset": "photos", "name": "my tags"}
    page = researcher.post(f"/runs/{Run.objects.get().pk}/apply/", form)
    assert "will not do as a name" in page.context["form"].errors["name"][0]
    assert 'value="my tags"' in page.text
