"""Actions that grow with a dataset or a campaign, and so are jobs."""

import json
import time
from collections import Counter
from hashlib import sha256

import pytest

from annotation.models import Campaign, Tag
from corpus.datasets import splits
from corpus.golds.contents import voter_with
from corpus.golds.versions import make_gold
from corpus.models import Dataset, Gold, Item, Picture
from jobs import lifecycle
from jobs.models import Job
from picturable.text.profiles import Profile
from tests.helpers import command, finish_jobs, row


@pytest.fixture(autouse=True)
def small_steps(monkeypatch):
    monkeypatch.setattr("common.deletions.ROWS_PER_STEP", 2)


@pytest.fixture
def admin(admin):
    """No job is done until the test says so."""
    admin.while_waiting = None
    return admin


def test_freezing(campaign, person, admin):
    person().tag()
    address = admin.post("/campaigns/study/freeze/").url
    finish_jobs()
    gold = Gold.objects.get(name="study")
    page = admin.get(address, follow=True)
    assert gold.get_absolute_url() in page.text
    assert page.redirect_chain == [(gold.get_absolute_url(), 302)]
    assert "The tags are frozen as study@1." in page.text


def test_the_api_waits_for_a_worker_to_freeze(campaign, person, admin):
    admin.while_waiting = finish_jobs
    refused = admin.api("campaigns/study/freeze")
    assert (refused.status_code, "Nobody has tagged" in refused.text) == (422, True)
    annotator = person()
    for version in (1, 2):
        annotator.tag()
        for _ in range(2):
            frozen = admin.api("campaigns/study/freeze").json()
            assert frozen == {"gold": f"study@{version}", "items": version}
    assert Job.objects.filter(kind="freeze", state="done").count() == 4


def test_the_api_gives_no_older_gold_for_a_cancelled_freeze(campaign, person, admin):
    person().tag()
    command("campaign", "freeze", "study")
    admin.while_waiting = lambda: lifecycle.cancel(Job.objects.latest("pk").pk)
    assert admin.api("campaigns/study/freeze").status_code == 409


def give_verdict(admin, action, query="", reason=""):
    fields = {"action": action, "shown_at": time.time(), "reason": reason}
    return admin.post(f"/campaigns/study/review/{query}", fields)


def states(campaign):
    return list(campaign.assignments.order_by("pk").values_list("state", flat=True))


def test_approving_all_spares_verdicts_and_unseen_answers(campaign, person, admin, monkeypatch):
    monkeypatch.setattr("annotation.review.jobs.IDS_PER_STEP", 2)
    answers = [person().tag()["assignment"] for _ in range(4)]
    slow = person()
    unfinished = slow.next().json()
    answers.append(person().tag()["assignment"])
    give_verdict(admin, f"reject:{answers[1]}", reason="Careless.")

    address = give_verdict(admin, "approve:all", "?state=any").url
    assert "Approve answers in campaign study" in admin.get(address).text
    slow.submit(unfinished)
    for action in ("approve:all", f"reject:{answers[0]}"):
        assert "A job is still working" in give_verdict(admin, action, reason="No.").text
    finish_jobs()
    assert states(campaign) == "approved rejected approved approved submitted approved".split()
    assert campaign.assignments.filter(reviewer=admin.user).count() == 5
    assert "Approved 4." in admin.get(address, follow=True).text


def test_rejecting_all_of_one_person(campaign, person, admin):
    careless = person()
    careless.tag(), person().tag(), careless.tag()
    query = f"?annotator={careless.user.annotator.pk}"
    assert "Give a reason" in give_verdict(admin, "reject:all", query).text
    give_verdict(admin, "reject:all", query, "Careless.")
    assert Job.objects.active().count() == 1
    finish_jobs()
    assert states(campaign) == ["rejected", "submitted", "rejected"]
    assert list(campaign.tasks.values_list("taken", flat=True)) == [1, 0, 0]


SHARES = {"train": 50, "dev": 25, "test": 25, "seed": 3}


@pytest.fixture
def twelve(make_dataset):
    return make_dataset([row(number) for number in range(12)])


def splits_of(dataset):
    return list(dataset.all_items.order_by("pk").values_list("split", flat=True))


def test_a_job_makes_the_same_splits_as_the_command(twelve, admin):
    command("dataset", "exclude", "sample", "item-2")
    command("dataset", "split", "sample", "--shares", 50, 25, 25, "--seed", 3)
    expected = splits_of(twelve)
    command("dataset", "split", "sample", "--shares", 0, 0, 100)

    address = admin.post("/datasets/sample/statistics/", SHARES).url
    assert "Split sample" in admin.get(address).text
    again = admin.post("/datasets/sample/statistics/", SHARES | {"seed": 4})
    assert ("A job is still working" in again.text, {*splits_of(twelve)}) == (True, {"test"})
    finish_jobs()
    assert (splits_of(twelve), len({*expected})) == (expected, 3)


@pytest.mark.parametrize("change", ["cancel", "import"])
def test_splits_that_are_drawn_during_a_change(twelve, make_dataset, admin, monkeypatch, change):
    admin.post("/datasets/sample/statistics/", SHARES)
    job, draw = Job.objects.get(kind="split"), splits.groups_of

    def draw_during_change(items):
        monkeypatch.setattr(splits, "groups_of", draw)
        if change == "cancel":
            lifecycle.cancel(job.pk)
        else:
            make_dataset([row(number) for number in range(13)])
        return draw(items)

    before = splits_of(twelve)
    monkeypatch.setattr(splits, "groups_of", draw_during_change)
    finish_jobs()
    if change == "cancel":
        assert splits_of(twelve) == before
    else:
        assert Counter(splits_of(twelve)) == {"train": 7, "dev": 3, "test": 3}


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


def test_a_refused_freeze_comes_back_to_its_form(campaign, person, admin, researcher):
    person().tag()
    address = admin.post("/campaigns/study/freeze/", {"min_votes": 9, "synonyms": "sea, ocean"}).url
    finish_jobs()
    page = admin.get(address, follow=True)
    assert "No tag has 9 votes yet" in page.text
    assert (page.context["form"]["min_votes"].value(), "sea, ocean" in page.text) == (9, True)
    assert researcher.get(address).status_code == 200
