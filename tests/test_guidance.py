"""What pages tell someone who has slipped, or has to wait."""

import re
import time

import pytest
from django.core.management import CommandError
from django.db import OperationalError
from django.test import Client

from accounts import throttling
from annotation.models import Assignment
from annotation.review import verdicts
from corpus.models import Dataset, Import
from tests.helpers import command, finish_jobs, row


@pytest.fixture
def split_dataset(make_dataset):
    return make_dataset([row(n, split=name) for n, name in enumerate(["train", "dev", "test"])])


def test_the_tuning_page_names_its_system(split_dataset, researcher):
    page = researcher.get("/datasets/sample/runs/tuning/?system=txtlda").text
    assert "<title>Tune txtlda on sample" in page
    assert 'aria-current="true">txtlda<' in page


def test_tuning_starts_with_a_gold_that_has_dev_items(split_dataset, researcher):
    command("campaign", "create", "study", "--dataset", "sample", "--split", "test")
    researcher.tag()
    command("campaign", "freeze", "study")
    form = researcher.get("/datasets/sample/runs/tuning/").context["form"]
    assert form["gold"].value() == "captions@1"
    with pytest.raises(CommandError, match="study@1 has no dev items"):
        command("run", "txtlda", "--dataset", "sample", "--tune", "topics=2,3")


def test_a_queued_run_has_made_no_progress_and_belongs_to_datasets(dataset, researcher):
    job = researcher.api("datasets/sample/runs", {"system": "tf"}).json()["job"]
    assert researcher.get(f"/api/v1/jobs/{job}").json()["progress"] == 0
    assert 'aria-current="page">Datasets<' in researcher.get(f"/runs/{dataset.runs.get().pk}/").text


def test_a_visitor_who_waits_for_scores_is_not_offered_to_cancel(dataset, admin, monkeypatch):
    monkeypatch.setattr("jobs.kinds.MAX_ANSWERS_IN_A_REQUEST", 1)
    Dataset.objects.update(leaderboard_is_public=True)
    command("run", "tf", "--dataset", "sample")
    pages = [visitor.get("/datasets/sample/leaderboard/").text for visitor in (Client(), admin)]
    assert [("<progress" in page, ">Cancel<" in page) for page in pages] == [
        (True, False),
        (True, True),
    ]


def test_tuning_without_a_dev_split_leads_an_admin_to_the_splits(dataset, admin, researcher):
    assert "Ask an admin" in researcher.get("/datasets/sample/runs/tuning/").text
    assert "statistics/?splits=new#splits" in admin.get("/datasets/sample/runs/tuning/").text
    assert (
        'id="splits" class="card" open' in admin.get("/datasets/sample/statistics/?splits=new").text
    )


def test_starting_runs_says_so_and_keeps_the_chosen_gold(campaign, person, researcher):
    person().tag()
    command("campaign", "freeze", "study")
    fields = {"systems": ["tf", "lead"], "gold": "captions@1"}
    page = researcher.post("/datasets/sample/runs/", fields, follow=True)
    assert "Started tf, lead." in page.text
    assert page.context["form"]["gold"].value() == "captions@1"


def test_an_upload_is_listed_as_one_and_gives_each_warning_once(dataset, researcher, tmp_path):
    lines = [f"{item.external_id},dog;dogs" for item in dataset.items.all()]
    (tmp_path / "a.csv").write_text("\n".join(["id,tags", *lines]))
    command("submit", tmp_path / "a.csv", "--dataset", "sample", "--name", "mine")
    assert '"badge">upload<' in researcher.get("/datasets/sample/runs/").text
    page = researcher.get(dataset.runs.get().get_absolute_url()).text
    assert page.count("A repeated guess") == page.count("a.csv, row 2, and others") == 1


def test_percentages_of_splits_must_add_up(dataset, admin):
    shares = {"train": 60, "dev": 20, "test": 30, "seed": 0}
    assert "add up to 110%" in admin.post("/datasets/sample/statistics/", shares).text
    assert not dataset.items.exclude(split="")


@pytest.mark.parametrize("way", ["addresses", "sitemap"])
def test_a_crawl_with_no_start_marks_the_empty_field(admin, way):
    page = admin.post("/imports/crawl/", {"way": way, "dataset": "web"})
    assert page.context["form"].errors == {way: [f"Give the {way} to start from."]}
    assert not Import.objects.exists()


def test_a_link_on_loopback_says_that_others_cannot_open_it(make_campaign, admin, settings):
    make_campaign(invitation_secret="invited")
    for url, is_local in [("http://127.0.0.1:8000", True), ("https://example.org", False)]:
        settings.PUBLIC_URL = url
        assert ("only on this computer" in admin.get("/campaigns/study/people/").text) == is_local


def test_the_people_tab_marks_whom_their_approval_rate_keeps_out(make_campaign, person, admin):
    make_campaign(min_reviewed=1)
    person().tag(), person().tag(), person().tag()
    first, second, _ = Assignment.objects.order_by("pk")
    verdicts.approve([first.pk], reviewer=None)
    admin.post(
        "/campaigns/study/review/", {"action": f"reject:{second.pk}", "reason": "No", "shown_at": 1}
    )
    assert admin.get("/campaigns/study/people/").text.count("kept out: under 98%") == 1


@pytest.mark.parametrize("tab", ["", "people/"])
def test_a_page_asks_again_if_a_worker_counts_its_figures(
    campaign, person, admin, monkeypatch, tab
):
    monkeypatch.setattr("jobs.kinds.MAX_ANSWERS_IN_A_REQUEST", 1)

    def asks_again():
        return 'hx-trigger="every' in admin.get(f"/campaigns/study/{tab}").text

    person().tag()
    assert not asks_again()
    person().tag()
    assert asks_again()
    finish_jobs()
    assert asks_again()


def test_sign_in_says_what_was_wrong_and_then_that_it_was_too_often(db, monkeypatch):
    monkeypatch.setattr(throttling, "MAX_FOR_A_NAME", 1)
    guess = {"username": "someone", "password": "wrong"}
    assert "The name or the password is wrong." in Client().post("/sign-in/", guess).text
    assert "<h1>Too many tries" in Client().post("/sign-in/", guess).text


def test_nothing_takes_the_focus_from_a_new_token(researcher):
    researcher.user.set_password("plum-harbour-41")
    researcher.user.save()
    researcher.force_login(researcher.user)
    page = researcher.post("/account/", {"label": "script"}).text
    assert ("Old password" in page, "autofocus" in page) == (True, False)


def test_an_outage_offers_the_same_page_again(researcher, monkeypatch):
    def fail(name):
        raise OperationalError("gone")

    monkeypatch.setattr(Dataset, "named", fail)
    page = researcher.get("/datasets/sample/runs/?page=2")
    assert page.status_code == 503
    assert '/datasets/sample/runs/?page=2">Try again<' in page.text
    assert "send the form again" in researcher.post("/datasets/sample/runs/").text


def test_a_run_on_an_earlier_gold_says_which_leaderboard_lacks_it(campaign, person, admin):
    command("run", "tf", "--dataset", "sample")
    person().tag()
    command("campaign", "freeze", "study")
    address = campaign.dataset.runs.get().get_absolute_url()
    page = admin.get(address).text
    assert "It is scored here against captions@1" in page
    assert "default leaderboard" in page
    assert "has no row" not in admin.get(f"{address}?gold=captions").text


def test_a_study_shows_its_next_step_from_the_import_to_the_comparison(
    dataset, make_campaign, person, admin
):
    def next_step(address):
        return re.search(r'Next: <a href="([^"]+)"', admin.get(address).text)[1]

    assert next_step("/datasets/sample/") == "/datasets/sample/campaigns/new/"
    make_campaign()
    assert next_step("/campaigns/study/") == "/campaigns/study/people/"
    person().tag()
    assert next_step("/campaigns/study/") == "/campaigns/study/review/"
    admin.post("/campaigns/study/review/", {"action": "approve:all", "shown_at": time.time()})
    assert next_step("/campaigns/study/review/") == "/campaigns/study/freeze/"
    admin.post("/campaigns/study/freeze/")
    board = next_step("/campaigns/study/")
    offered = admin.get(board).context["first_systems"]
    asked = {"gold": "study@1", "systems": offered, "compare": ""}
    waiting = admin.post("/datasets/sample/runs/", asked).url
    assert "appears when the systems have run" in admin.get(waiting).text
    finish_jobs()
    assert admin.get(waiting).url == board
    assert {entry.name for entry in admin.get(board).context["board"].rows} == set(offered)
