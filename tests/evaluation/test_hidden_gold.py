"""With the test gold hidden, a researcher goes everywhere and must never meet it."""

import io
import re
import zipfile
from html import unescape
from urllib.parse import parse_qsl

import pytest

from corpus.models import Dataset
from jobs.models import Job
from tagging.models import Run
from tests.conftest import Person
from tests.helpers import command, row

SECRET = "quokka"
RULES = "/datasets/sample/leaderboard/rules/"


@pytest.fixture
def contest(make_dataset, tmp_path):
    fields = dict.fromkeys(
        ["caption", "alt", "credit", "source_url", "note"], f"A {SECRET} bridge."
    )
    rows = [row(0, split="train"), row(1, split="dev"), row(2, split="test", **fields)]
    dataset = make_dataset([*rows, row(3, split="test", caption={"note": SECRET})])
    command("campaign", "create", "study", "--dataset", dataset)
    tags = f"id,annotator,tag,start\nitem-2,a,{SECRET},\nitem-2,b,{SECRET},\nitem-1,a,x,{SECRET}\n"
    (tmp_path / "tags.csv").write_text(tags)
    command("campaign", "import", "study", tmp_path / "tags.csv")
    command("campaign", "freeze", "study")
    return dataset


def readable(response):
    content = response.getvalue()
    if response["Content-Type"] == "application/zip":
        archive = zipfile.ZipFile(io.BytesIO(content))
        content = b"".join(map(archive.read, archive.namelist()))
    return content.decode(errors="replace")


def traits_of(link):
    """A page is visited with each gold and split, and once with each value of any other choice."""
    path, _, query = link.partition("?")
    choices = dict(parse_qsl(query))
    return {
        (path, choices.get("gold"), choices.get("split")),
        *((path, *pair) for pair in choices.items()),
    }


def places_with_the_secret(browser):
    """Follows every link that has a new trait."""
    waiting = ["/datasets/sample/", "/jobs/", "/campaigns/study/tags.csv"]
    waiting += ["/api/v1/datasets/sample/inputs/test?captions=true", "/datasets/sample/export.zip"]
    waiting += [f"/api/v1/jobs/{job.pk}" for job in Job.objects.all()]
    seen, found = set(), set()
    while waiting:
        address = waiting.pop()
        page, path = readable(browser.get(address)), address.partition("?")[0]
        if SECRET in page:
            found.add(re.sub(r"\d+", "N", path))
        for link in map(unescape, re.findall(r'href="((?:/(?!static)|\?)[^"]*)"', page)):
            link = path + link if link.startswith("?") else link
            if traits_of(link) - seen and not re.search("sort=|averaging=|split=train|tag=", link):
                seen |= traits_of(link)
                waiting.append(link)
    if SECRET in browser.illustrate("A bridge.").text:
        found.add("illustrate")
    return found


@pytest.mark.any_database
def test_no_page_file_or_route_shows_it(contest, admin, researcher):
    command("run", "tf", "lead", "--dataset", contest, "--gold", "captions")
    assert places_with_the_secret(researcher) >= {
        "/items/N/",
        "/golds/N/",
        "/golds/N/tags.semeval",
        "/campaigns/study/",
        "/campaigns/study/tags.csv",
        "/imports/N/rejected.csv",
        "/runs/N/",
        "/datasets/sample/inputs/test.zip",
        "/datasets/sample/export.zip",
        "illustrate",
    }
    admin.post(RULES, {"hides_test": "on", "daily_submissions": 5})
    command("run", "lavrenko", "plsa", "--dataset", contest, "--gold", "captions", "--folds")
    assert places_with_the_secret(researcher) == set()
    item = contest.items.get(split="test").get_absolute_url()
    assert SECRET in admin.get(item).text


def test_it_cannot_be_probed_by_hits_or_by_illustrating_guesses(contest, researcher):
    Dataset.objects.update(hides_test=True)
    command("run", "tf", "lead", "--dataset", contest, "--gold", "captions")
    one, other = Run.objects.values_list("pk", flat=True)
    item = contest.items.get(split="test").get_absolute_url()
    for address in (item, f"/runs/{one}/", f"/runs/{one}/against/{other}/?split=all"):
        assert 'class="hit"' not in researcher.get(address).text
    assert 'class="hit"' in researcher.get(f"/runs/{one}/?split=dev").text
    guess = researcher.illustrate(f"The {SECRET} sleeps.")
    assert "No picture has anything in common" in guess.text


def test_a_public_leaderboard_is_read_only_and_leads_nowhere_private(contest, admin):
    command("run", "tf", "lead", "--dataset", contest)
    visitor, address = Person(), "/datasets/sample/leaderboard"
    assert visitor.get(f"{address}/").status_code == 302
    admin.post(RULES, {"leaderboard_is_public": "on", "daily_submissions": 5})
    page = visitor.get(f"{address}/").text
    assert "lead" in page
    assert "<form" not in page
    links = set(re.findall(r'href="(/(?!static)[^"?]+)', page))
    assert links == {f"{address}{ending}" for ending in ("/", ".csv", ".json", ".tex")}
    assert visitor.get(f"{address}.json").status_code == 200
    assert visitor.get(RULES).status_code == 302
