"""Every route, tried as every kind of visitor."""

import json
import re
from io import BytesIO
from urllib.parse import unquote, urlsplit

import pytest
from django.core.files import File
from django.db import transaction
from django.urls import URLResolver, get_resolver, resolve, reverse

from accounts import credentials
from accounts.models import Role
from annotation.models import Assignment, Campaign, Task
from common.lanes import Lane
from corpus.ingest import previews
from corpus.models import Gold, Import, Item
from evaluation.models import Search
from jobs.foreground import complete
from jobs.models import Job
from knowledge.models import Knowledge
from picturable_server.web.routes import route_of
from tagging.corrections import edits, suggestions
from tagging.models import Run, Suggester
from tests.conftest import Person
from tests.helpers import TEXT, command, row

RANKS = ["visitor", *Role.values]
HOSTILE = "<img src=x onerror=alert(1)>"

# The least role that gets in, then the method and the address.
ROUTES = """
visitor     GET  /healthz
visitor     GET  /healthz/all
visitor     GET  /translations/es.js
visitor     GET  /sign-in/
visitor     GET  /sign-in/{sign_in_secret}/
visitor     GET  /password/{password_secret}/
visitor     GET  /come-back/{come_back_secret}/
visitor     POST /sign-out/
visitor     GET  /join/invited/
visitor     GET  /crowd/crowded/
visitor     GET  /api/v1/docs
visitor     GET  /api/v1/openapi.json
participant GET  /
participant GET  /work/
participant GET  /campaigns/study/tag/
participant GET  /campaigns/study/consent/
participant GET  /campaigns/study/questions/before/
participant GET  /campaigns/study/questions/after/
participant GET  /campaigns/study/practice/
participant GET  /campaigns/study/ended/
participant GET  /api/v1/campaigns/study/terms
participant POST /api/v1/campaigns/study/practice/0
participant GET  /pictures/{picture}.jpeg
participant GET  /thumbnails/{picture}.jpeg
participant POST /api/v1/campaigns/study/next
participant POST /api/v1/assignments/0/submit
participant POST /api/v1/assignments/0/skip
annotator   GET  /account/
annotator   POST /account/tokens/0/revoke/
researcher  GET  /datasets/
researcher  GET  /datasets/sample/
researcher  GET  /datasets/sample/golds/
researcher  GET  /datasets/sample/statistics/
researcher  POST /datasets/sample/statistics/count/
researcher  GET  /datasets/sample/export.zip
researcher  GET  /datasets/sample/campaigns/
researcher  GET  /datasets/sample/runs/
researcher  GET  /datasets/sample/leaderboard/
researcher  GET  /datasets/sample/leaderboard.json
researcher  GET  /datasets/sample/runs/tuning/
researcher  GET  /datasets/sample/submit/
researcher  GET  /datasets/sample/inputs/all.zip
researcher  GET  /datasets/sample/illustrate/
researcher  POST /datasets/sample/tags/change/
researcher  POST /datasets/sample/tags/undo/0/
researcher  POST /datasets/sample/tags/redo/0/
researcher  POST /datasets/sample/tags/rename/
researcher  GET  /datasets/sample/tags/terms.json
researcher  GET  /datasets/sample/tags.jsonl
researcher  GET  /datasets/sample/sidecars.zip
researcher  GET  /items/{item}/tags/
researcher  GET  /items/{item}/
researcher  GET  /golds/{gold}/
researcher  GET  /golds/{gold}/tags.csv
researcher  POST /golds/{gold}/experiment/
researcher  GET  /imports/{batch}/
researcher  GET  /imports/{batch}/rejected.csv
researcher  GET  /runs/{run}/
researcher  GET  /runs/{run}/tags.jsonl
researcher  GET  /runs/{run}/answers/
researcher  GET  /runs/{run}/tags.csv
researcher  GET  /runs/{run}/sidecars.zip
researcher  POST /runs/{run}/apply/
researcher  GET  /runs/{run}/scores.csv
admin       POST /runs/{run}/choose/
researcher  GET  /datasets/sample/release.zip
researcher  GET  /api/v1/datasets
researcher  GET  /api/v1/runs
researcher  GET  /api/v1/datasets/sample/release
researcher  GET  /api/v1/campaigns/study/export
researcher  GET  /try/
researcher  POST /api/v1/tag
researcher  POST /api/v1/datasets/sample/applications
researcher  GET  /runs/{run}/topics/
researcher  GET  /runs/{run}/topics/1/
researcher  GET  /runs/{run}/search/
researcher  GET  /runs/{run}/against/{upload}/
researcher  GET  /campaigns/
researcher  GET  /campaigns/study/
researcher  GET  /campaigns/study/tags.jsonl
researcher  GET  /knowledge/
researcher  GET  /jobs/
researcher  GET  /jobs/{job}/
researcher  GET  /api/v1/jobs/{job}
researcher  GET  /api/v1/datasets/sample/leaderboard
researcher  POST /api/v1/datasets/sample/runs
researcher  POST /api/v1/datasets/sample/searches
researcher  POST /api/v1/datasets/sample/submissions
researcher  GET  /api/v1/datasets/sample/inputs/all
admin       GET  /datasets/sample/leaderboard/rules/
admin       POST /jobs/{job}/cancel/
admin       POST /jobs/{job}/resume/
admin       POST /api/v1/jobs/{job}/cancel
admin       POST /golds/{gold}/default/
admin       POST /golds/{gold}/remove/
admin       POST /judgments/{judgments}/choose/
admin       POST /judgments/{judgments}/remove/
admin       POST /runs/{run}/rename/
admin       POST /runs/{run}/remove/
admin       POST /api/v1/runs/{run}/rename
admin       POST /api/v1/runs/{run}/remove
admin       POST /api/v1/datasets/sample/campaigns
admin       POST /api/v1/campaigns/study/freeze
admin       POST /knowledge/
admin       POST /knowledge/wikipedia/
admin       POST /knowledge/flickr/
admin       POST /knowledge/{knowledge}/delete/
admin       GET  /datasets/sample/imports/
admin       POST /items/{item}/language/
admin       GET  /imports/new/
admin       GET  /imports/uploads/{held}/
admin       GET  /imports/crawl/
admin       POST /imports/crawl/wikipedia/
admin       POST /datasets/sample/exclude/
admin       POST /datasets/sample/tags/freeze/
admin       POST /datasets/sample/tags/sync/
admin       POST /datasets/sample/statistics/
admin       POST /api/v1/datasets/sample/imports
admin       POST /api/v1/datasets/sample/crawls
admin       GET  /api/v1/imports/{batch}
admin       POST /imports/{batch}/undo/
admin       GET  /datasets/sample/delete/
admin       GET  /datasets/sample/campaigns/new/
admin       GET  /campaigns/study/settings/
admin       GET  /campaigns/study/review/
admin       GET  /campaigns/study/items/
admin       POST /campaigns/study/items/{task}/
admin       GET  /campaigns/study/people/
admin       GET  /campaigns/study/people.csv
admin       GET  /campaigns/study/payment/
admin       GET  /campaigns/study/consents.csv
admin       GET  /campaigns/study/questionnaires.csv
admin       GET  /campaigns/study/practice-pictures/
admin       GET  /campaigns/study/preview/
admin       POST /api/v1/campaigns/study/preview/{task}
admin       POST /campaigns/study/people/{annotator}/withdraw/
admin       POST /campaigns/study/people/{annotator}/practise-again/
admin       POST /campaigns/study/people/{annotator}/keep/
admin       POST /campaigns/study/people/{annotator}/exclude/
admin       POST /campaigns/study/people/{annotator}/include/
admin       POST /campaigns/study/people/{annotator}/go-on/
admin       POST /campaigns/study/people/{annotator}/link/
admin       POST /campaigns/study/people/{annotator}/remove/
admin       POST /campaigns/study/people/{member}/take-off/
admin       POST /campaigns/study/links/crowd/
admin       POST /campaigns/study/pause/
admin       POST /campaigns/study/resume/
admin       GET  /campaigns/study/freeze/
admin       POST /campaigns/study/freeze/synonyms/
admin       GET  /campaigns/study/import/
admin       GET  /campaigns/study/delete/
admin       GET  /people/
admin       POST /people/{user}/link/
admin       POST /people/{user}/role/
admin       POST /people/{user}/revoke/
admin       POST /people/{user}/remove/
"""
TABLE = [line.split() for line in ROUTES.strip().splitlines()]
# The first three need a person's own work (see tests/annotation), and the last anchors addresses.
TESTED_ELSEWHERE = {"completion", "practice-feedback", "withdraw", "api:api-root"}
PAYLOAD = {
    "tags": [],
    "reason": "None fit.",
    "system": "tf",
    "grid": {},
    "trained_on": "sample",
    "name": "new",
}


def route_names(patterns, prefix=""):
    for pattern in patterns:
        if isinstance(pattern, URLResolver):
            inner = f"{pattern.namespace}:" if pattern.namespace else prefix
            yield from route_names(pattern.url_patterns, inner)
        else:
            yield prefix + pattern.name


@pytest.fixture
def world(make_dataset, person, join_crowd, tmp_path):
    """One of everything, with markup wherever a user's text can go."""
    fields = dict.fromkeys(["id", "title", "caption", "alt", "credit", "source_url"], HOSTILE)
    make_dataset([row(0, **fields, text=f"{TEXT} {HOSTILE}", note=HOSTILE), row(1, image=HOSTILE)])
    (tmp_path / HOSTILE).write_text("steam engine")
    command("knowledge", "add", "phrases", tmp_path / HOSTILE)
    command("campaign", "create", "study", "--dataset", "sample")
    Campaign.objects.update(
        invitation_secret="invited", crowd_secret="crowded", instructions=HOSTILE
    )
    participant = join_crowd(Campaign.objects.get(), "p1")
    participant.tag()
    skipper = person()
    skipper.api(f"assignments/{skipper.next().json()['assignment']}/skip", {"reason": HOSTILE})
    (tmp_path / "tags.csv").write_text(f"id,annotator,tag\n{HOSTILE},{HOSTILE},{HOSTILE}")
    command("campaign", "import", "study", tmp_path / "tags.csv")
    command("campaign", "freeze", "study")
    command("run", "tf", "--dataset", "sample")
    run = Run.objects.get()
    topic = run.topics.create(number=1, words=[[HOSTILE, 1]])
    topic.shares.create(item=Item.objects.get(), share=1)
    Search.objects.create(run=run).trials.create(settings=[[HOSTILE, HOSTILE]], score=1)
    (tmp_path / f"{HOSTILE}.csv").write_text(f"id,tags\n{HOSTILE},{HOSTILE};{HOSTILE}")
    command("submit", tmp_path / f"{HOSTILE}.csv", "--dataset", "sample", "--name", "mine")
    suggester = Suggester(dataset=run.dataset, run=Run.objects.first(), blocked="bridge")
    complete(suggestions.configure(suggester, foreground=True))
    edits.check(Item.objects.get(), [HOSTILE], [HOSTILE], 0, skipper.user)

    def secret(purpose):
        return credentials.issue_link(person().user, purpose).split("/")[2]

    users = {role: person(role).user for role in Role.values[1:]}
    return {"visitor": None, "participant": participant.user, **users}, {
        "sign_in_secret": secret(credentials.OneTimeLink.Purpose.SIGN_IN),
        "password_secret": secret(credentials.OneTimeLink.Purpose.CHOOSE_PASSWORD),
        "come_back_secret": secret(credentials.OneTimeLink.Purpose.COME_BACK),
        "picture": Item.objects.get().picture_id,
        "item": Item.objects.get().pk,
        "gold": Gold.objects.first().pk,
        "judgments": run.dataset.judgment_sets.create(
            name="judged", version=1, is_model_labelled=True
        ).pk,
        "held": previews.hold(File(BytesIO(json.dumps({HOSTILE: HOSTILE}).encode()), "a.jsonl")).pk,
        "batch": Import.objects.get().pk,
        "run": run.pk,
        "upload": Run.objects.first().pk,
        "job": Job.objects.first().pk,
        "knowledge": Knowledge.objects.get().pk,
        "task": Task.objects.get().pk,
        "annotator": Assignment.objects.earliest("pk").annotator_id,
        "user": skipper.user.pk,
        "member": skipper.user.annotator.pk,
    }


def test_no_route_is_missing_from_the_table():
    listed = {resolve(re.sub(r"{\w+}", "1", address)).view_name for _, _, address in TABLE}
    assert listed | TESTED_ELSEWHERE == set(route_names(get_resolver().url_patterns))


@pytest.mark.parametrize("rank", RANKS)
def test_each_role_gets_in_exactly_where_it_should(world, rank):
    users, values = world
    for least, method, pattern in TABLE:
        address = pattern.format(**values)
        with transaction.atomic():
            browser = Person(users[rank])
            if method == "GET":
                response = browser.get(address)
            elif address.endswith(("/submissions", "/imports", "/tag")):
                response = browser.post(address, {"system": "new", "file": BytesIO(b"")})
            elif address.startswith("/api/"):
                response = browser.api(address.removeprefix("/api/v1/"), PAYLOAD)
            else:
                response = browser.post(address)
            content = response.getvalue()
            transaction.set_rollback(True)

        sent_to_sign_in = unquote(response.get("Location", "")).startswith(
            f"{reverse('sign-in')}?next="
        )
        is_refused = sent_to_sign_in or response.status_code in (401, 403)
        assert is_refused == (RANKS.index(rank) < RANKS.index(least)), address
        if method == "GET" and not is_refused:
            assert response.status_code in (200, 302), address
            is_download = response.get("Content-Disposition", "").startswith("attachment")
            lane = route_of(method, urlsplit(address).path).lane
            assert is_download == (lane is Lane.FILES), address
        if response.get("Content-Type", "").startswith("text/html"):
            assert b"<img src=x" not in content, address
            assert "default-src 'self'" in response["Content-Security-Policy"]


def test_nothing_that_changes_things_answers_a_get(world):
    users, values = world
    admin = Person(users["admin"])
    pages = {address for _, method, address in TABLE if method == "GET"}
    for _, _, address in TABLE:
        if address not in pages:
            assert admin.get(address.format(**values)).status_code == 405, address


@pytest.mark.parametrize("query", ["q=%00", "split=%00", "page=-1", f"page={'9' * 30}"])
def test_an_odd_query_is_no_server_error(dataset, researcher, query):
    assert researcher.get(f"/datasets/sample/?{query}").status_code in (200, 400)
    assert researcher.get(f"/items/{'9' * 30}/").status_code == 404
