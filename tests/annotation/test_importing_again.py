"""A file of tags that the campaign already has, in any form, adds no vote."""

import pytest

from annotation.models import Assignment
from annotation.review import verdicts
from tests.helpers import WORDS, body, command, exported, json_command

HEADER = "WorkerId,AssignmentStatus,RequesterFeedback,Input.id,Answer.tags,Approve,Reject\n"


@pytest.fixture
def add(campaign, tmp_path):
    def add(content, name="batch.csv"):
        (tmp_path / name).write_text(content)
        return json_command("campaign", "import", "study", tmp_path / name)

    return add


def batch(status="Submitted", feedback="", approve="", reject=""):
    spam = f"W2,{status},{feedback},item-0,the|a,{approve},{reject}\n"
    return f"{HEADER}W1,Submitted,,item-0,bridge|river,,\n{spam}"


def voters():
    return [answer["annotator"] for answer in exported("annotations", "--dataset", "sample")]


@pytest.mark.parametrize("is_known", [False, True])
@pytest.mark.parametrize(
    "verdict", [{"status": "Rejected", "feedback": "Spam."}, {"reject": "Spam."}]
)
def test_a_rejection_takes_the_answer_out_with_its_reason(add, campaign, verdict, is_known):
    if is_known:
        add(batch())
    assert add(batch(**verdict)).get("reviewed", 0) == is_known
    assert voters() == ["W1"]
    assert Assignment.objects.get(state="rejected").reason == "Spam."
    assert campaign.tasks.first().taken == 1


def test_an_old_verdict_does_not_overrule_an_admin(add, admin):
    add(batch(reject="Spam."))
    spam = Assignment.objects.get(state="rejected").pk
    verdicts.approve([spam], admin.user)
    assert add(batch(reject="Spam.")) == {"added": 0, "unchanged": 2, "rejected": []}
    verdicts.reject([spam], "It is spam after all.", admin.user)
    add(batch(status="Approved"))
    assert voters() == ["W1"]


def test_a_row_with_both_verdicts_is_reported(add):
    [rejected] = add(batch(approve="x", reject="Spam."))["rejected"]
    assert rejected == {
        "where": "batch.csv, row 3",
        "reason": "Both Approve and Reject are filled in.",
    }


def test_a_removed_workers_answers_are_recognised(add, campaign, admin):
    add(batch())
    admin.post(f"/campaigns/study/people/{campaign.annotators().last().pk}/remove/")
    assert add(batch())["added"] == 0
    assert not campaign.annotators().filter(label="W2").exists()
    add(batch(reject="Spam."))
    assert voters() == ["W1"]


@pytest.mark.parametrize("address", ["/campaigns/study/tags.semeval", "/golds/{gold}/tags.jsonl"])
def test_the_campaigns_own_export_adds_nothing(add, campaign, person, admin, address):
    person().tag(), person().tag([*WORDS[:4], "snow"])
    command("campaign", "freeze", "study")
    content = body(admin.get(address.format(gold=campaign.dataset.golds.first().pk)))
    person().tag([*WORDS[:4], "valley"])
    assert add(content, address.rpartition("/")[2]) == {"added": 0, "unchanged": 2, "rejected": []}


def test_other_peoples_counts_are_added(add, person):
    person().tag()
    assert add("picture.n item-0 :: bridge 2;river 1;\n", "other.gold")["added"] == 2


def test_an_older_approval_does_not_bring_back_rejected_spam(add):
    add(batch(status="Approved"))
    add(batch(reject="Spam."))
    assert add(batch(status="Approved")) == {"added": 0, "unchanged": 2, "rejected": []}
    assert voters() == ["W1"]


def test_a_removed_workers_new_answer_does_not_double_the_old_one(add, campaign, admin):
    add(batch())
    admin.post(f"/campaigns/study/people/{campaign.annotators().last().pk}/remove/")
    longer = batch().replace(HEADER, f"{HEADER}W2,Submitted,,item-1,bridge|river,,\n")
    assert add(longer) == {"added": 1, "unchanged": 2, "rejected": []}
