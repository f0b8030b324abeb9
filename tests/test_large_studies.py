"""Past a certain size, pages leave their counting to a worker. Here that size is tiny."""

from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotation.models import Campaign
from annotation.statistics import cache
from evaluation.models import Score
from evaluation.scores import jobs as score_jobs
from jobs import lifecycle
from jobs.models import Job
from tagging.models import Run
from tests.helpers import command, finish_jobs, json_command, row


@pytest.fixture
def large(monkeypatch):
    monkeypatch.setattr(cache, "MAX_ANSWERS_IN_A_REQUEST", 1)
    monkeypatch.setattr(score_jobs, "MAX_COST_IN_REQUEST", 1)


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


def test_outdated_figures_say_so_and_the_payment_file_is_never_outdated(
    large, campaign, person, admin, monkeypatch
):
    person().tag(), person().tag()
    admin.get("/campaigns/study/")
    finish_jobs()
    person(name="late").tag()
    page = admin.get("/campaigns/study/")
    assert (page.context["figures"].answers, "work since" in page.text) == (2, True)
    assert b"late,,1," in admin.get("/campaigns/study/people.csv").getvalue()

    monkeypatch.setattr(cache, "PAUSE", timedelta(0))
    admin.get("/campaigns/study/")
    finish_jobs()
    page = admin.get("/campaigns/study/")
    assert (page.context["figures"].answers, "work since" in page.text) == (3, False)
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
    assert researcher.get("/api/v1/datasets/sample/leaderboard").json()["rows"]
    assert "f1@10" in researcher.get("/datasets/sample/leaderboard/").text


def test_no_page_takes_more_queries_for_more_items_and_people(make_dataset, admin, person):
    def queries(name, size):
        dataset = make_dataset([row(number) for number in range(size)], name)
        command("campaign", "create", name, "--dataset", name, "--annotators-per-item", 2)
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
