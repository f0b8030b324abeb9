"""A least number of votes, synonyms and function words, and what a gold says of itself."""

import json

import pytest
from django.core.management import CommandError
from pyarrow import parquet

from annotation.campaigns import synonyms
from annotation.models import Annotator, Campaign
from annotation.study import withdrawal
from corpus.models import Gold
from tests.helpers import command, exported, finish_jobs

ANSWERS = {
    ("item-0", "a"): ["It", "train", "harbour", "above", "steam engine"],
    ("item-0", "b"): ["Trains", "port", "with", "snow", "engine"],
    ("item-0", "c"): ["Trains", "port", "harbour", "IT"],
    ("item-1", "a"): ["port", "river"],
    ("item-1", "b"): ["port", "valley"],
    ("item-2", "a"): ["winter"],
}


@pytest.fixture
def study(campaign, tmp_path):
    lines = (
        {"id": item, "annotator": name, "tags": tags} for (item, name), tags in ANSWERS.items()
    )
    (tmp_path / "tags.jsonl").write_text("\n".join(map(json.dumps, lines)))
    (tmp_path / "same.txt").write_text("\ufeffharbour; ports\r\n\r\nsea, ocean,\r\n")
    command("campaign", "import", "study", tmp_path / "tags.jsonl")
    return campaign


def freeze(*options):
    command("campaign", "freeze", "study", *options)
    gold = Gold.objects.latest("pk")
    return gold, [entry.votes for entry in gold.entries.order_by("item")]


def test_votes_are_merged_and_counted_and_the_raw_ones_stay(study, tmp_path, admin):
    gold, votes = freeze("--min-votes=2", "--synonyms", tmp_path / "same.txt")
    assert votes == [
        [["train", "harbour"], ["Trains", "harbour"], ["Trains", "harbour"]],
        [["port"], ["port"]],
    ]
    assert (gold.protocol["min_votes"], gold.protocol["synonyms"]) == (
        2,
        "harbour, ports\nsea, ocean",
    )
    assert len(exported("annotations", "--dataset=sample")) == 6
    assert "With 2 votes a tag and 2 groups" in admin.get("/campaigns/study/").text

    command("export", "release", tmp_path / "out", "--dataset=sample")
    rows = parquet.read_table(tmp_path / "out/votes.parquet").to_pylist()
    assert rows[1]["raw_tags"] == ANSWERS["item-0", "b"]

    plain, votes = freeze()
    assert (plain.version, votes[0][:2]) == (
        2,
        [["train", "harbour", "steam engine"], ["Trains", "port", "snow", "engine"]],
    )
    with pytest.raises(CommandError, match="No tag has 4 votes"):
        freeze("--min-votes=4")


def test_a_tag_does_not_keep_a_withdrawn_persons_vote(study):
    freeze("--min-votes=2")
    withdrawal.withdraw(study, Annotator.objects.get(label="b"))
    finish_jobs()
    successor = Gold.objects.latest("pk")
    assert successor.entries.get().votes == [["train", "harbour"], ["Trains", "harbour"]]
    assert successor.protocol["study"]["endings"] == {"withdrew": 1}


def test_the_card_and_the_page_say_how_the_gold_was_made(study, tmp_path, admin):
    admin.tag()
    command("campaign", "exclude", "study", "c", "--reason", "answered <twice>")
    Campaign.objects.update(pay_rate="0.15")
    gold, _ = freeze()
    command("export", "release", tmp_path / "out", "--dataset=sample")
    card, page = (tmp_path / "out/README.md").read_text(), admin.get(gold.get_absolute_url()).text
    for sentence in [
        "4 annotators took part.",
        "We left out 1 annotator, with pay",
        "Annotators were asked for at least 5 tags for each picture",
        "A picture has 2.0 answers on average, where 5 were wanted (1 picture with 3, 1 picture",
        "After these exclusions, on the 2 pictures with several answers",
        "The pay was 0.15 for each picture",
        "Random words of the same texts give an α of",
        "1 of the annotators had an account that can look up the captions.",
        "For 2 of the annotators, it is not known",
    ]:
        assert (sentence in card, sentence in page) == (True, True), sentence
    assert "<twice>" not in page


@pytest.mark.any_database
def test_synonyms_are_suggested_and_ticked(study, admin, monkeypatch):
    def alike(pairs):
        return {pair: float(pair[1:] == ("snow", "steam engine")) for pair in pairs}

    monkeypatch.setattr(synonyms, "_cosines", alike)
    assert command("campaign", "synonyms", "study") == "steam engine, snow\nsteam engine, engine\n"
    assert "one is part of the other" in admin.post("/campaigns/study/freeze/synonyms/").text
    assert "has no synonym" in admin.post("/campaigns/study/freeze/", {"synonyms": "sea"}).text
    admin.post("/campaigns/study/freeze/", {"suggested": "steam engine, engine", "min_votes": 2})
    assert Gold.objects.latest("pk").entries.first().votes[1] == ["Trains", "port", "steam engine"]


@pytest.mark.any_database
def test_the_model_suggests_words_of_one_meaning(campaign, person):
    Campaign.objects.update(own_words=True, min_tags=1)
    for tags in (["sea", "dog"], ["ocean", "ladder"]):
        who = person()
        answer = {"tags": [{"text": tag} for tag in tags]}
        who.api(f"assignments/{who.next().json()['assignment']}/submit", answer)
    assert command("campaign", "synonyms", "study") == "ocean, sea\n"
