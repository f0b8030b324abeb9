import csv

import pytest
from django.apps import apps
from django.utils.module_loading import import_string

from annotation.models import Campaign, Participation
from annotation.review import verdicts
from picturable.errors import Refusal
from tests.annotation.test_study import change
from tests.conftest import Person
from tests.helpers import body, command, row


@pytest.fixture
def study(make_dataset):
    make_dataset([row(number) for number in range(5)])
    command("campaign", "create", "study", "--dataset=sample", "--annotators-per-item=1", "--cap=3")
    Campaign.objects.update(crowd_secret="s", completion_code="C0DE")
    return Campaign.named("study")


def join(participant_id, query="", browser=None):
    browser = browser or Person()
    browser.post(f"/crowd/s/?{query}", {"participant": participant_id})
    return browser


def has_code(participant):
    return "C0DE" in participant.get("/campaigns/study/done/").text


def payments(admin, *columns):
    rows = csv.DictReader(body(admin.get("/campaigns/study/people.csv")).splitlines())
    return [tuple(payment[column] for column in columns) for payment in rows]


@pytest.mark.parametrize("change", ["pause", "reject", "raise the cap", "want more answers"])
def test_a_completion_outlives_any_change(study, admin, change):
    first, second = join("p1"), join("p2")
    answers = [first.tag()["assignment"] for _ in range(3)]
    second.tag(), second.tag()
    if change == "pause":
        admin.post("/campaigns/study/pause/")
    elif change == "reject":
        verdicts.reject(answers[:1], "Careless.", None)
    elif change == "raise the cap":
        Campaign.objects.update(cap=4)
        verdicts.reject([study.assignments.latest("pk").pk], "Careless.", None)
    else:
        study.tasks.update(seats=2)
    assert payments(admin, "participant_id", "completed") == [("p1", "yes"), ("p2", "yes")]
    assert has_code(first)
    assert has_code(second)


def test_nobody_has_finished_while_others_only_hold_the_last_pictures(study, admin, person):
    Campaign.objects.update(full_code="FULL", pay_rate=1)
    holder, participant = person(), join("p1")
    held = holder.next().json()
    participant.tag(), join("p2").tag(), join("p3").tag(), join("p4").tag()
    assert participant.next()["Picturable-Reason"] == "held-by-others"
    assert not has_code(participant)
    assert {completed for (completed,) in payments(admin, "completed")} == {"", "no"}
    for waiting in (participant, join("latecomer")):
        assert "FULL" in waiting.get("/campaigns/study/done/").text
    holder.submit(held)
    assert has_code(participant)


def test_a_crowd_link_with_a_code_needs_a_cap(make_campaign, admin):
    campaign = make_campaign(completion_code="C0DE")
    assert "needs a cap" in admin.post("/campaigns/study/links/crowd/", {"on": ""}).text
    # A campaign of an earlier release may have both.
    Campaign.objects.update(crowd_secret="s")
    (participant := join("p1")).tag()
    assert not has_code(participant)
    change(campaign := Campaign.named(campaign.name), cap=2)
    with pytest.raises(Refusal, match="needs a cap"):
        change(campaign, cap=None)


def test_the_id_in_the_link_counts_whatever_is_sent(study):
    assert "disabled" in Person().get("/crowd/s/?PROLIFIC_PID=abc").text
    join("other", "PROLIFIC_PID=abc")
    assert study.annotators().get().label == "abc"


def test_each_session_takes_its_own_work_and_gets_its_own_row(study, admin):
    participant = join("p1", "STUDY_ID=a&SESSION_ID=1")
    for _ in range(3):
        participant.tag()
    join("p1", "STUDY_ID=b&SESSION_ID=2", participant)
    assert not has_code(participant)
    assert participant.tag()["done"] == 0
    assert payments(
        admin, "participant_id", "study_id", "session_id", "unreviewed", "completed"
    ) == [
        ("p1", "a", "1", "3", "yes"),
        ("p1", "b", "2", "1", "no"),
    ]
    assert has_code(join("p1", "STUDY_ID=a&SESSION_ID=1", participant))


def test_the_crowd_link_asks_for_the_ids_and_ignores_their_placeholders(study, admin):
    query = "STUDY_ID={{%STUDY_ID%}}&amp;SESSION_ID={{%SESSION_ID%}}"
    assert query in admin.get("/campaigns/study/people/").text
    join("p1", query.replace("&amp;", "&"))
    assert payments(admin, "study_id", "session_id") == [("", "")]


def test_removing_a_participant_forgets_their_sessions(study, admin):
    join("p1", "STUDY_ID=a&SESSION_ID=telling").tag()
    admin.post(f"/campaigns/study/people/{study.annotators().get().pk}/remove/")
    assert "telling" not in body(admin.get("/campaigns/study/people.csv"))


def test_one_rejection_shuts_nobody_out_by_default(study, person):
    for annotator in (person(), join("p1")):
        verdicts.reject([annotator.tag()["assignment"]], "Careless.", None)
        assert annotator.next().status_code == 200


def test_a_barred_participant_learns_why_and_what_to_do(study):
    Campaign.objects.update(min_reviewed=2)
    participant = join("p1")
    verdicts.reject([participant.tag()["assignment"]], "Careless.", None)
    verdicts.reject([participant.tag()["assignment"]], "These are verbs.", None)
    for message in (
        participant.next().json()["detail"],
        participant.get("/campaigns/study/done/").text,
    ):
        assert "“These are verbs.”" in message
        assert "return the study" in message


def test_the_migration_gives_earlier_participants_their_completions(study, admin):
    finished, halfway = join("p1"), join("p2")
    finished.tag(), finished.tag(), finished.tag(), halfway.tag()
    Participation.objects.all().delete()
    migration = "annotation.migrations.0005_earlier_participations"
    import_string(f"{migration}.add_participations")(apps, None)
    assert payments(admin, "unreviewed", "completed") == [("3", "yes"), ("1", "no")]
    assert halfway.next().json()["done"] == 1
    assert Campaign.named("study").min_reviewed == 1


def test_downloading_the_payment_file_completes_nobody(study, admin, person):
    join("p1").tag()
    for _ in range(4):
        person().next()
    assert payments(admin, "participant_id", "completed")[0] == ("p1", "no")
