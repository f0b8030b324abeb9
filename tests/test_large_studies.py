"""Past a certain size, pages leave their counting to a worker. Here that size is tiny."""

from datetime import timedelta

import pytest
from django.db import connection
from django.test import RequestFactory
from django.test.utils import CaptureQueriesContext

from annotation.models import Campaign
from annotation.statistics import cache
from common import paging
from corpus.pictures.files import delete_files
from evaluation.models import Score
from jobs import lifecycle
from jobs.models import Job
from picturable.tickets import TICKET_HEADER
from tagging.models import Run
from tagging.predict.pictures import illustrate
from tests.helpers import WORDS, command, finish_jobs, json_command, row


@pytest.fixture
def large(monkeypatch):
    monkeypatch.setattr("jobs.kinds.MAX_ANSWERS_IN_A_REQUEST", 1)


def test_a_worker_counts_the_same_figures_as_a_request(campaign, person, admin, request):
    person().tag(), person().tag(["engine", "bridge", "winter", "snow", "valley"])

    def figures():
        dashboard, people = admin.get("/campaigns/study/"), admin.get("/campaigns/study/people/")
        return dashboard.text.partition('class="figures"')[2], people.context["people"]

    at_once = figures()
    request.getfixturevalue("large")
    assert "a worker counts" in admin.get("/campaigns/study/").text
    assert "a worker counts" in admin.get("/campaigns/study/people/").text
    assert Job.objects.active().count() == 1
    finish_jobs()
    assert figures() == at_once
    assert "Pairwise agreement" in at_once[0]
    assert not Job.objects.active()


def test_stored_figures_give_their_age_and_the_payment_file_is_never_outdated(
    large, campaign, person, admin, monkeypatch
):
    person().tag(), person().tag()
    admin.get("/campaigns/study/")
    finish_jobs()
    person(name="late").tag()
    page = admin.get("/campaigns/study/")
    assert (page.context["figures"].answers, "These are from" in page.text) == (2, True)
    assert b"late,,1," in admin.get("/campaigns/study/people.csv").getvalue()

    monkeypatch.setattr(cache, "PAUSE", timedelta(0))
    admin.get("/campaigns/study/")
    finish_jobs()
    page = admin.get("/campaigns/study/")
    assert page.context["figures"].answers == 3
    assert Job.objects.filter(kind=cache.COUNT.name).count() == 1

    person().tag()
    admin.get("/campaigns/study/")
    admin.post("/campaigns/study/delete/", {"name": "study"})
    assert not Campaign.objects.exists()


@pytest.mark.parametrize(
    "address",
    [
        "/datasets/sample/leaderboard/",
        "/datasets/sample/leaderboard/?sort=best_mode_p&averaging=word",
        "/runs/{}/",
        "/runs/{}/against/{}/",
    ],
)
def test_a_page_waits_for_a_worker_to_score(large, dataset, researcher, address):
    command("run", "tf", "lead", "--dataset", dataset)
    address = address.format(*Run.objects.values_list("pk", flat=True))
    for _ in range(2):
        assert "a worker does it" in researcher.get(address).text
    assert (Job.objects.active().count(), Score.objects.count()) == (1, 0)
    finish_jobs()
    with CaptureQueriesContext(connection) as captured:
        assert "a worker does it" not in researcher.get(address).text
    assert {query["sql"].split()[0] for query in captured} == {"SELECT"}


def test_a_page_does_not_restart_what_was_just_cancelled(large, dataset, researcher):
    command("run", "tf", "--dataset", dataset)
    lifecycle.cancel(researcher.get("/datasets/sample/leaderboard/").context["job"].pk)
    assert "has stopped" in researcher.get("/datasets/sample/leaderboard/").text
    assert researcher.get("/api/v1/datasets/sample/leaderboard").status_code == 409
    Job.objects.update(finished_at="2000-01-01T00:00Z")
    assert researcher.get("/api/v1/datasets/sample/leaderboard").json()["rows"]
    assert "f1@10" in researcher.get("/datasets/sample/leaderboard/").text


@pytest.mark.parametrize(
    "address",
    [
        "/api/v1/datasets/sample/leaderboard",
        "/datasets/sample/leaderboard.csv",
        "/runs/{}/scores.csv",
    ],
)
def test_a_file_of_scores_waits_for_a_job(dataset, researcher, monkeypatch, address):
    command("run", "tf", "--dataset", dataset)
    address = address.format(Run.objects.get().pk)
    at_once = researcher.get(address).getvalue()
    Score.objects.all().delete()
    monkeypatch.setattr("jobs.kinds.MAX_ANSWERS_IN_A_REQUEST", 1)
    researcher.while_waiting = lambda: Job.objects.update(touched_at="2000-01-01T00:00Z")
    unserved = researcher.get(address)
    assert (unserved.status_code, "No worker" in unserved.text) == (503, True)
    assert researcher.get("/healthz/all").status_code == 503
    assert researcher.get(address, headers={TICKET_HEADER: "forged"}).status_code == 422
    researcher.while_waiting = finish_jobs
    assert researcher.get(address).getvalue() == at_once
    assert Job.objects.get(kind="score").state == Job.State.DONE


def test_a_worker_finds_the_same_pictures_as_a_command(dataset, researcher, admin):
    address, asked = "/datasets/sample/illustrate/", {"text": row(0)["caption"]}
    at_once = [(match.item, False) for match in illustrate(dataset, asked["text"], None)]
    address = researcher.post(address, asked).url
    assert "Looking</h2>" in researcher.get(address).text
    finish_jobs()
    assert researcher.get(address).context["matches"] == at_once != []
    assert admin.get(address).context["matches"] is None


def test_counts_follow_an_import_an_exclusion_and_new_splits(make_dataset, researcher):
    def counted(query=""):
        return researcher.get(f"/datasets/sample/{query}").context["page"].paginator.count

    make_dataset([row(0), row(1)])
    assert (counted(), counted("?split=test")) == (2, 0)
    make_dataset([row(0), row(1), row(2)])
    assert counted() == 3
    command("dataset", "split", "sample", "--shares", 0, 0, 1)
    assert counted("?split=test") == 3
    command("dataset", "exclude", "sample", "item-2")
    assert counted() == 2


def test_a_long_list_is_counted_only_so_far(campaign, person, admin, monkeypatch):
    for annotator in [person() for _ in range(3)]:
        annotator.tag()
    monkeypatch.setattr(paging, "MAX_COUNTED", 1)
    monkeypatch.setattr("annotation.review.forms.MAX_ANNOTATORS_LISTED", 1)
    assert "Approve all 1+" in admin.get("/campaigns/study/review/").text
    last = campaign.annotators().last()
    page = admin.get(f"/campaigns/study/review/?annotator={last.pk}").text
    assert f'value="{last.pk}" selected' in page

    def pager(number):
        request = RequestFactory().get("/", {"page": number})
        page = paging.open_ended_page_of(request, campaign.annotators(), 1)
        return page.number, page.has_next(), page.paginator.has_unknown_end

    assert list(map(pager, [1, 2, 9])) == [(1, True, True), (2, True, False), (3, False, False)]


def test_the_list_of_campaigns_counts_answers_and_not_claims(campaign, person, admin):
    person().tag(), person().next()
    assert "1 of 15" in admin.get("/campaigns/").text


def test_no_page_takes_more_queries_for_more_items_and_people(make_dataset, admin, person):
    def queries(name, size):
        dataset = make_dataset([row(number) for number in range(size)], name)
        command("campaign", "create", name, "--dataset", name, "--annotators-per-item", 3)
        for annotator in [person() for _ in range(size)]:
            annotator.tag(campaign=name), annotator.tag(campaign=name)
        command("campaign", "freeze", name)
        command("run", "tf", "--dataset", name)
        run, gold = dataset.runs.get().pk, dataset.golds.first().pk
        tabs = ["", "statistics/", "golds/", "campaigns/", "runs/", "leaderboard/", "export.zip"]
        parts = ["", "review/", "people/", "items/", "tags.csv", "people.csv"]
        counts = []
        for address in [
            *(f"/datasets/{name}/{tab}" for tab in tabs),
            *(f"/campaigns/{name}/{part}" for part in parts),
            *(f"/runs/{run}/{part}" for part in ("", "answers/", "tags.csv", "sidecars.zip")),
            *(f"/golds/{gold}/{part}" for part in ("", "tags.csv")),
        ]:
            response = admin.get(address)
            assert response.streaming == ("." in address), address
            with CaptureQueriesContext(connection) as captured:
                admin.get(address).getvalue()
            counts.append(len(captured))
        return counts

    assert queries("few", 6) == queries("many", 18)


def test_jobs_that_pages_start_hold_up_no_curating(large, campaign, person, admin):
    person().tag(), person().tag()
    command("run", "tf", "--dataset", "sample")
    admin.get("/campaigns/study/"), admin.get("/datasets/sample/leaderboard/")
    assert Job.objects.active().count() == 2
    command("dataset", "exclude", "sample", "item-2")
    finish_jobs()
    assert not Job.objects.exclude(state="done")
    [scored] = json_command("leaderboard", "--dataset", "sample")["rows"]
    assert scored["items"] == 2


@pytest.mark.parametrize("averaging", ["pooled", "word"])
def test_scores_do_not_depend_on_the_size_of_a_batch(
    campaign, person, researcher, monkeypatch, averaging
):
    for words in (WORDS, ["engine", "bridge", "winter", "snow", "valley"]):
        annotator = person()
        annotator.tag(words), annotator.tag(), annotator.tag(words[::-1])
    command("campaign", "freeze", "study")
    command("run", "tf", "random", "--dataset", "sample")

    def findings():
        Score.objects.all().delete()
        board = json_command("leaderboard", "--dataset", "sample", "--averaging", averaging)
        return board, researcher.get(f"/runs/{Run.objects.first().pk}/").context["diagnosis"]

    whole = findings()
    monkeypatch.setattr("evaluation.scores.scopes.tagging.ITEMS_PER_BATCH", 2)
    assert findings() == whole
    assert whole[0]["rows"][0]["items"] == 3


@pytest.mark.parametrize(
    "address",
    [
        *(f"/datasets/sample/{file}" for file in ("export.zip", "release.zip", "inputs/all.zip")),
        "/runs/{}/sidecars.zip",
    ],
)
def test_a_download_that_would_lack_a_picture_is_refused_with_its_item(dataset, admin, address):
    command("run", "tf", "--dataset", dataset)
    delete_files(dataset.items.get(external_id="item-1").picture)
    refused = admin.get(address.format(Run.objects.get().pk))
    assert (refused.status_code, "the picture of “item-1”." in refused.text) == (409, True)
