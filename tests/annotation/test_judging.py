"""Campaigns in which people mark the tags of runs right or wrong."""

import json

import pytest
from django.core.management import CommandError

from annotation.models import Campaign
from tests.helpers import body, command, finish_jobs, json_command

RIGHT_TAGS = {"steam", "bridge", "Railway"}


@pytest.fixture
def judging(dataset, admin):
    command("run", "lead", "--dataset", dataset, "--name", "opening", "--set", "k=4")
    command("run", "title", "--dataset", dataset)
    settings = {"name": "judged", "judges": ["opening", "title"], "pool_depth": 3, "limit": 2}
    assert admin.api("datasets/sample/campaigns", settings).status_code == 202
    finish_jobs()
    return Campaign.named("judged")


def judge(who, right=RIGHT_TAGS):
    work = who.next("judged").json()
    marks = [{"text": tag, "mark": "right" if tag in right else "wrong"} for tag in work["pool"]]
    assert who.api(f"assignments/{work['assignment']}/submit", {"tags": marks}).status_code == 200
    return work


def test_judges_see_the_pooled_tags_in_their_own_order_and_no_name(judging, person):
    judges = [person() for _ in range(3)]
    pages = [who.get("/campaigns/judged/tag/") for who in judges]
    pools = [tuple(page.context["pool"]) for page in pages]
    assert set(map(frozenset, pools)) == {
        frozenset({"steam", "engine", "crossed", "Railway", "journey"})
    }
    assert len(set(pools)) > 1
    assert tuple(judges[0].next("judged").json()["pool"]) == pools[0]
    assert "opening" not in pages[0].text


def test_the_leaderboard_gains_judged_precision_with_its_coverage(judging, person, admin):
    judge(person())
    judge(person(), right={"steam", "engine"})
    assert admin.api("campaigns/judged/freeze").json() == {"judgments": "judged@1", "items": 1}
    assert admin.api("campaigns/judged/freeze").json()["judgments"] == "judged@1"

    def opening(*options):
        board = json_command("leaderboard", "--dataset", "sample", "--rows", "opening", *options)
        return board["rows"][0]

    first = opening()
    assert first["signature"].startswith("gold:captions@1|")
    assert first["signature"].endswith("|judged:judged@1")
    assert (first["scores"]["judged_p@10"], first["scores"]["judged_coverage@10"]) == (50, 25)
    assert "25% judged" in admin.get("/datasets/sample/leaderboard/").text

    judge(person(), right=())
    command("campaign", "freeze", "judged")
    assert opening()["scores"]["judged_p@10"] == pytest.approx(100 / 3)
    assert opening("--judged", "judged@1") == first
    assert "judged_p@10" not in opening("--judged", "none")["scores"]
    assert admin.get("/campaigns/judged/").context["figures"].answers == 3
    assert "Marked wrong" in admin.get("/campaigns/judged/review/").text


def test_every_tag_needs_a_mark_and_a_resend_changes_nothing(judging, person):
    who = person()
    work = who.next("judged").json()
    form = {"assignment": work["assignment"], "mark-0": "right"}
    assert "has no mark" in who.post("/campaigns/judged/tag/", form, follow=True).text
    form |= {f"mark-{number}": "wrong" for number in range(1, len(work["pool"]))}
    for _ in range(2):
        page = who.post("/campaigns/judged/tag/", form, follow=True)
        assert (page.context["claim"].done, list(page.context["messages"])) == (1, [])
    [answer] = judging.assignments.counted()
    assert [tag.text for tag in answer.tags.filter(mark="right")] == work["pool"][:1]


def test_judgments_are_exported_apart_from_tags_and_import_again(judging, person, admin, tmp_path):
    judge(person())
    assert command("export", "annotations", "--dataset", "sample") == ""
    lines = body(admin.get("/api/v1/campaigns/judged/export")).splitlines()
    assert {tag["text"] for tag in json.loads(lines[0])["tags"] if tag["mark"] == "right"} == {
        "steam",
        "Railway",
    }
    (file := tmp_path / "marks.csv").write_text(body(admin.get("/campaigns/judged/tags.csv")))
    assert json_command("campaign", "import", "judged", file)["unchanged"] == 1
    assert json_command("campaign", "import", "judged", file, "--model-labelled")["added"] == 1
    command("campaign", "freeze", "judged")
    assert "The judgments are model-labelled" in command("leaderboard", "--dataset", "sample")
    command("campaign", "create", "study", "--dataset", "sample")
    with pytest.raises(CommandError, match="No row could be imported"):
        command("campaign", "import", "study", file)
