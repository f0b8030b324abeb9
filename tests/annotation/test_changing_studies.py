"""What stays true when a study's rules, consent or people change while it runs."""

from contextlib import suppress

import pytest
from django.core.management import CommandError

from annotation.campaigns import freezing
from annotation.models import Assignment, Campaign
from annotation.people import admission
from annotation.review import verdicts
from annotation.study import practice, withdrawal
from corpus.models import Gold
from picturable.errors import Refusal
from tagging.models import Run
from tests.annotation.test_study import change, decide
from tests.helpers import body, command


def send(who, tags, **more):
    work = who.next().json()
    return who.api(f"assignments/{work['assignment']}/submit", {"tags": tags, **more})


def test_declining_a_new_form_stops_the_work_and_the_gold_names_the_agreed_one(campaign, person):
    change(campaign, consent_text="We store your tags.")
    decide(who := person())
    who.tag()
    held = who.next().json()
    change(campaign, consent_text="We publish your tags.")
    page = decide(who, "decline", 2).text
    assert ("are kept" in page, "Withdraw from the study" in page) == (True, True)
    assert who.submit(held).status_code == 409
    assert freezing.freeze(campaign).protocol["consent_version"] == 1


def test_a_gold_and_an_export_remember_rules_that_were_turned_off(make_campaign, person, admin):
    campaign = make_campaign(own_words=True, asks_marks=True, min_tags=1)
    send(person(), [{"text": "zebra", "mark": "about"}])
    change(campaign, own_words=False, asks_marks=False)
    assert freezing.freeze(campaign).protocol["earlier_own_words"] == "True"
    assert "about" in body(admin.get("/campaigns/study/tags.csv"))


def test_a_rule_that_would_make_the_practice_impossible_is_refused(make_campaign):
    campaign = make_campaign(own_words=True)
    practice.add(campaign, "item-0", ["zebra"], "")
    with pytest.raises(Refusal, match="known tags of “item-0”"):
        change(campaign, own_words=False)
    assert Campaign.named("study").own_words


def test_own_words_that_repeat_a_tag_are_not_dropped_unseen(make_campaign, person):
    make_campaign(own_words=True, min_tags=1)
    reply = send(person(), [{"text": "boat"}, {"text": "boats"}])
    assert reply.json()["detail"] == "“boat” and “boats” count as one. Drop one of them."


def test_a_withdrawal_outlasts_removal_and_an_old_export(
    make_campaign, join_crowd, admin, tmp_path
):
    campaign = make_campaign(crowd_secret="open", pay_rate=1, cap=3)
    who = join_crowd(campaign, "p2")
    who.tag()
    (tmp_path / "a.jsonl").write_text(command("export", "annotations", "--dataset", "sample"))
    gold, annotator = freezing.freeze(campaign), who.user.annotator
    withdrawal.withdraw(campaign, annotator)
    assert who.get("/campaigns/study/done/").url.endswith("/ended/")
    [due] = admin.get("/campaigns/study/payment/").context["page"]
    assert (due.annotator.label, due.state, due.rest) == ("p2", "withdrew", 1)
    assert admin.get(f"/golds/{gold.pk}/tags.jsonl").status_code == 422
    admin.post(f"/campaigns/study/people/{annotator.pk}/remove/")
    with pytest.raises(CommandError):
        command("campaign", "import", "study", tmp_path / "a.jsonl")
    assert not campaign.assignments.counted().exists()


def test_a_withdrawal_does_not_lower_the_approval_rate(campaign, person):
    who = person()
    who.tag()
    who.tag()
    good, bad = Assignment.objects.values_list("pk", flat=True)
    verdicts.approve([good], None)
    verdicts.reject([bad], "No.", None)
    annotator = who.user.annotator
    withdrawal.withdraw(campaign, annotator)
    assert admission.records_of([annotator])[annotator.pk].reviewed == 0


def test_a_release_does_not_replace_the_gold_and_runs_that_it_came_from(campaign, person, tmp_path):
    person().tag()
    freezing.freeze(campaign)
    command("run", "lead", "--dataset", "sample")
    command("export", "release", tmp_path / "release", "--dataset", "sample")
    with suppress(CommandError):
        command("import", tmp_path / "release", "--dataset", "sample")
    assert (Gold.objects.filter(name="study").count(), Run.objects.count()) == (1, 1)


def test_a_copy_heeds_a_preset_and_texts_are_stored_as_the_form_would(make_campaign, admin):
    make_campaign(own_words=True)
    command(
        "campaign", "create", "next", "--dataset", "sample", "--copy", "study", "--preset", "paper"
    )
    assert not Campaign.named("next").own_words
    admin.api("datasets/sample/campaigns", {"name": "third", "consent_text": "One.\r\nTwo.\n"})
    assert Campaign.named("third").consent_text == "One.\nTwo."
