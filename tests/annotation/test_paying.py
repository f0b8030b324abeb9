"""Prolific's lists and codes, and the record of what was paid."""

from random import Random

import pytest

from annotation.models import Assignment, Campaign, Payment
from annotation.people import payment
from annotation.review import verdicts
from annotation.study import practice
from tests.annotation.migrating import migrate_rows
from tests.annotation.test_payment import join, payments
from tests.annotation.test_study import OTHER_WORDS, answer_questions, change, decide
from tests.helpers import TEXT, WORDS, spans

ADDRESS = "/campaigns/study/payment/"
A, B, C = (letter * 24 for letter in "abc")


@pytest.fixture
def study(make_campaign):
    return make_campaign(crowd_secret="s", cap=2, pay_rate="0.75")


def work(name, count, query=""):
    who = join(name, query)
    words = Random(name).sample([*WORDS, *OTHER_WORDS[:2]], 5)
    answers = [who.tag(words)["assignment"] for _ in range(count)]
    Assignment.objects.update(seconds=60)
    return answers


def lists(admin, query=""):
    [study] = admin.get(ADDRESS + query).context["studies"]
    return study.approvals, [bonuses.text for bonuses in study.bonuses]


def test_the_lists_have_those_who_finished_with_some_good_work(study, admin):
    counts = {"good": 2, "half": 2, "bad": 2, "unfinished": 1}
    answers = {name: work(name, count) for name, count in counts.items()}
    verdicts.reject([*answers["bad"], answers["half"][0]], "Careless.", None)
    assert lists(admin, "?reward=0") == ("good\nhalf", ["good,1.50\nhalf,0.75"])
    assert lists(admin, "?reward=1") == ("good\nhalf", ["good,0.50"])
    assert "in no list: may yet finish" in admin.get(ADDRESS).text


def test_a_second_list_holds_only_the_rest(study, admin):
    work("p1", 2)
    [shown] = admin.get(f"{ADDRESS}?reward=1").context["studies"][0].bonuses
    # The rate rises between the admin's copying of the list and their pressing the button.
    Campaign.objects.update(pay_rate=2)
    sent = [admin.post(f"{ADDRESS}?reward=1", {"receipt": shown.receipt}) for _ in range(2)]
    assert [response.status_code for response in sent] == [302, 409]
    assert lists(admin) == ("p1", ["p1,2.50"])
    assert payments(admin, "amount", "paid") == [("4.00", "0.50")]
    admin.post(ADDRESS, {"undo": Payment.objects.get().pk})
    assert lists(admin, "?reward=1") == ("p1", ["p1,3.00"])
    assert admin.post(ADDRESS, {"receipt": "forged"}).status_code == 422


def test_a_bad_id_spoils_no_list_and_no_list_is_too_long(study, admin, monkeypatch):
    monkeypatch.setattr(payment, "MAX_PEOPLE_PER_LIST", 1)
    for name in (A, "me@example.org", B, C):
        work(name, 2, "STUDY_ID=1")
    admin.post(ADDRESS, {"unlist": study.participations.get(annotator__label=C).pk})
    assert lists(admin, "?reward=1") == (f"{A}\n{B}", [f"{A},0.50", f"{B},0.50"])
    assert "in no list: not a Prolific id" in admin.get(ADDRESS).text


def test_each_way_of_leaving_has_its_code_and_its_pay(study, admin):
    codes = {"declined_code": "NO", "failed_practice_code": "FAIL", "withdrawn_code": "GONE"}
    address = "https://crowd.example/complete?cc="
    rules = {"consent_text": "One.", "questions_before": "Age?", "pass_mark": 100}
    change(study, **codes, **rules, completion_url=f"{address}DONE")
    practice.add(study, "item-0", ["bridge", "river"], "")
    people = {code: join(code) for code in codes.values()}
    for code, who in people.items():
        decide(who)
        answer_questions(who, "before")
        words = OTHER_WORDS if code == "FAIL" else ["bridge", "river", *OTHER_WORDS[:3]]
        for _ in range(2):
            tags = {"tags": spans(TEXT, words)}
            who.api(f"campaigns/study/practice/{study.practices.get().pk}", tags)
    people["NO"].tag(), people["GONE"].tag()
    change(study, consent_text="Two.")
    decide(people["NO"], "decline", 2)
    people["GONE"].post("/campaigns/study/withdraw/")
    for code, who in people.items():
        page = who.get("/campaigns/study/done/", follow=True).text
        assert (f'href="{address}{code}"' in page, "DONE" in page) == (True, False)
    Assignment.objects.update(seconds=60)
    assert lists(admin, "?reward=1") == ("", ["NO,2.25\nFAIL,1.50\nGONE,2.25"])


def test_work_that_was_not_timed_is_paid_at_the_persons_mean(study, admin):
    Campaign.objects.update(pay_rate=60, pay_unit="hour", questions_after="Remarks?")
    who = join("p1")
    first, _ = who.tag(), who.tag()
    answer_questions(who, "after")
    Assignment.objects.update(seconds=None)
    Assignment.objects.filter(pk=first["assignment"]).update(seconds=30)
    assert payments(admin, "steps", "amount") == [("1", "1.50")]

    study.enrolments.update(paid_steps=0)
    Campaign.objects.update(size=0)
    migrate_rows("annotation", "0019_earlier_sizes_and_steps")
    assert (study.enrolments.get().paid_steps, Campaign.named("study").size) == (1, 3)


def test_each_study_keeps_its_own_reward(study, admin):
    work("a", 2, "STUDY_ID=one"), work("b", 2, "STUDY_ID=two")
    [shown] = admin.get(f"{ADDRESS}?study=one&reward=1").context["studies"][0].bonuses
    admin.post(ADDRESS, {"receipt": shown.receipt})
    one, two = admin.get(f"{ADDRESS}?study=two&reward=0.5").context["studies"]
    assert (one.reward, one.bonuses, two.bonuses[0].text) == (1, [], "b,1.00")


def test_someone_who_found_no_picture_is_listed_and_never_paid_twice(make_campaign, admin):
    study = make_campaign(crowd_secret="s", cap=2, pay_rate=1, annotators_per_item=1)
    early = join("early")
    early.tag()
    Assignment.objects.update(seconds=60)
    for name in ("b", "c"):
        join(name).next()
    assert early.get("/campaigns/study/done/").status_code == 403
    [shown] = admin.get(f"{ADDRESS}?reward=2").context["studies"][0].bonuses
    assert shown.text == "early,1.00"
    admin.post(ADDRESS, {"receipt": shown.receipt})
    Assignment.objects.filter(state="open").update(expires_at="2000-01-01T00:00Z")
    early.tag([*OTHER_WORDS[:2], *WORDS[:3]])
    Assignment.objects.update(seconds=60)
    assert lists(admin) == ("", [])
    admin.post(ADDRESS, {"list": study.participations.get(annotator__label="early").pk})
    assert lists(admin) == ("early", [])


def test_rejecting_a_finishers_work_makes_no_bonus(study, admin):
    answers = work("a", 2)
    study.enrolments.update_or_create(
        annotator=study.annotators().get(), defaults={"paid_steps": 1}
    )
    verdicts.reject(answers, "Careless.", None)
    assert lists(admin, "?reward=2.25") == ("", [])
