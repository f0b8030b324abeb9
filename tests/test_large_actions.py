"""Actions that become jobs when there are many items."""

import json
from hashlib import sha256

import pytest

from annotation.models import Campaign, Tag
from corpus.golds.contents import voter_with
from corpus.golds.versions import make_gold
from corpus.models import Dataset, Gold, Item, Picture
from jobs import kinds
from jobs.models import Job
from picturable.text.profiles import Profile
from tests.helpers import finish_jobs, row


@pytest.fixture(autouse=True)
def everything_is_large(monkeypatch):
    monkeypatch.setattr(kinds, "MAX_ITEMS_IN_A_REQUEST", 1)
    monkeypatch.setattr("common.deletions.ROWS_PER_STEP", 2)


def test_freezing(campaign, person, admin):
    person().tag()
    address = admin.post("/campaigns/study/freeze/").url
    finish_jobs()
    gold = Gold.objects.get(name="study")
    assert gold.get_absolute_url() in admin.get(address).text


def test_a_campaigns_name_is_free_while_it_is_deleted(campaign, make_campaign, person, admin):
    person().tag()
    admin.post("/campaigns/study/delete/", {"name": "study"})
    assert person().next().status_code == 404
    successor = make_campaign()
    finish_jobs()
    assert (list(Campaign.objects.all()), successor.tasks.count()) == ([successor], 3)
    assert not Tag.objects.exists()


def test_a_datasets_name_is_free_while_it_is_deleted(dataset, make_dataset, admin):
    admin.post("/datasets/sample/delete/")
    successor = make_dataset([row(0)])
    finish_jobs()
    assert list(Dataset.objects.all()) == [successor]
    assert (Item.objects.count(), Picture.objects.count()) == (1, 1)
    assert Job.objects.get(kind="dataset deletion").state == Job.State.DONE
    assert "Delete dataset sample" in admin.get("/jobs/").text


def test_a_dataset_with_a_campaign_is_left_whole(campaign, admin):
    assert admin.post("/datasets/sample/delete/").status_code == 409
    assert Dataset.named("sample").items.count() == 3


def test_a_gold_has_the_digest_that_earlier_releases_gave_it(dataset):
    one, other, _ = dataset.items.values_list("pk", flat=True)
    votes = {other: [["snów"]], one: [["train"], ["bridge"]]}
    voters = {one: [voter_with("a", [], [""]), voter_with("b", [], ["shows"])]}
    origin, profile = Gold.Origin.PEOPLE, Profile.NOUNS_AND_PHRASES
    content = json.dumps([origin, profile, sorted(votes.items()), (one, [[], ["shows"]])])
    gold = make_gold(dataset, "study", votes, origin, profile, voters=voters)
    assert gold.digest == sha256(content.encode()).hexdigest()
