"""Consent, questions, practice, withdrawal and the preview."""

import csv

import pytest
from django.apps import apps
from django.core.management import CommandError

from annotation.campaigns import actions, freezing
from annotation.models import Campaign, Enrolment, Tag
from annotation.review import verdicts
from annotation.study import practice, withdrawal
from corpus.models import Gold
from tests.helpers import TEXT, WORDS, body, command, exported, finish_jobs, spans

HOSTILE = "=1+1 <img src=x onerror=alert(1)>"
OTHER_WORDS = ["winter", "snow", "valley", "stone", "steam"]


def change(campaign, **settings):
    vars(campaign).update(settings)
    actions.save_settings(campaign, settings)


@pytest.fixture
def study(make_campaign):
    campaign = make_campaign(annotators_per_item=2, crowd_secret="open", completion_code="C0DE")
    change(campaign, consent_text="We **store** your tags.", decline_url="https://example.org/no")
    return campaign


def decide(who, decision="agree", version=1):
    form = {"decision": decision, "version": version}
    return who.post("/campaigns/study/consent/", form, follow=True)


@pytest.fixture
def agreeing(study, join_crowd):
    def join(name="p1"):
        decide(who := join_crowd(study, name))
        return who

    return join


def step_of(who, start="tag"):
    return who.get(f"/campaigns/study/{start}/", follow=True).resolver_match.url_name


def answer_questions(who, when, **answers):
    address = f"/campaigns/study/questions/{when}/"
    asked = who.get(address).context["form"]["asked"].value()
    return who.post(address, {"asked": asked, **answers}, follow=True)


def table(admin, name):
    return list(csv.DictReader(body(admin.get(f"/campaigns/study/{name}.csv")).splitlines(True)))


class TestConsent:
    def test_no_picture_comes_before_it_and_each_version_is_recorded(
        self, study, join_crowd, admin
    ):
        who = join_crowd(study, "p1")
        assert (step_of(who), who.next().status_code) == ("consent", 403)
        assert "<strong>store</strong>" in who.get("/campaigns/study/consent/").text
        for _ in range(2):
            decide(who)
        who.tag()

        change(study, consent_text="We publish your tags.")
        assert (step_of(who), who.next().status_code) == ("consent", 403)
        assert "changed while you had it open" in decide(who, version=1).text
        decide(who, version=2)
        who.tag()
        record = table(admin, "consents")
        assert [(line["annotator"], line["version"], line["text"]) for line in record] == [
            ("crowd:p1", "1", "We **store** your tags."),
            ("crowd:p1", "2", "We publish your tags."),
        ]
        assert all(line["time"].endswith("+00:00") for line in record)
        assert freezing.freeze(study).protocol["consent_version"] == 2

    def test_declining_ends_politely_with_no_code(self, study, join_crowd, admin):
        who = join_crowd(study, "p1")
        assert 'href="https://example.org/no"' in decide(who, "decline").text
        assert who.next().status_code == 403
        assert "C0DE" not in who.get("/campaigns/study/done/").text
        assert ">declined<" in admin.get("/campaigns/study/people/").text
        assert "Start tagging" not in who.get("/work/").text
        decide(who)
        assert "Start tagging" in who.get("/work/").text
        assert who.next().status_code == 200

    def test_nobody_is_asked_if_the_study_is_full(self, study, agreeing, join_crowd):
        for who in (agreeing("p1"), agreeing("p2")):
            for _ in range(3):
                who.tag()
        assert (
            "study is full"
            in join_crowd(study, "p3").get("/campaigns/study/tag/", follow=True).text
        )


class TestWithdrawal:
    def test_it_deletes_the_answers_and_names_the_golds(self, study, agreeing, admin, tmp_path):
        change(study, questions_after="Any remarks?", pay_rate=1)
        staying, leaving = agreeing("p1"), agreeing("p2")
        staying.tag()
        freezing.freeze(study)
        leaving.tag(OTHER_WORDS)
        answer_questions(leaving, "after", question_1="Private.")
        freezing.freeze(study)
        (earlier := tmp_path / "earlier.jsonl").write_text(
            command("export", "annotations", "--dataset", "sample")
        )
        still_open = leaving.next().json()
        for _ in range(2):
            assert "You have withdrawn" in leaving.post("/campaigns/study/withdraw/").text
        finish_jobs()

        assert leaving.submit(still_open).status_code == 404
        assert (step_of(leaving), leaving.next().status_code) == ("ended", 403)
        assert "has withdrawn" in command("campaign", "import", "study", earlier)
        assert [one["annotator"] for one in exported("annotations", "--dataset=sample")] == [
            "crowd:p1"
        ]
        assert (Tag.objects.count(), table(admin, "questionnaires")) == (5, [])
        assert list(study.tasks.values_list("taken", flat=True)) == [1, 0, 0]
        assert "out of use: study@2." in admin.get("/campaigns/study/").text
        assert table(admin, "consents")[-1]["decision"] == "withdrew"
        assert [(line["withdrawn"], line["amount"]) for line in table(admin, "people")] == [
            ("0", "1.00"),
            ("1", "2.00"),
        ]
        release = ["export", "release", tmp_path / "release", "--dataset", "sample"]
        with pytest.raises(CommandError, match=r"study@2 holds answers .* Use study@3"):
            command(*release, "--gold", "study@2")
        command(*release)
        assert str(gold := freezing.freeze(study)) == "study@3"
        assert gold.entries.get().votes == [WORDS]

    def test_a_rejected_answer_does_not_come_back_empty(self, study, agreeing, admin):
        who = agreeing()
        rejected = who.tag()["assignment"]
        verdicts.reject([rejected], "Careless.", None)
        admin.post(f"/campaigns/study/people/{who.user.annotator.pk}/withdraw/")
        verdicts.approve([rejected], None)
        assert (exported("annotations", "--dataset=sample"), study.tasks.first().taken) == ([], 0)

    def test_a_gold_that_is_frozen_meanwhile_is_without_them(self, study, agreeing, monkeypatch):
        agreeing("p1").tag()
        (leaving := agreeing("p2")).tag(OTHER_WORDS)
        read = freezing._entries

        def read_and_then_withdraw(campaign):
            votes = list(read(campaign))
            withdrawal.withdraw(campaign, leaving.user.annotator)
            return votes

        monkeypatch.setattr(freezing, "_entries", read_and_then_withdraw)
        assert freezing.freeze(study).entries.get().votes == [WORDS]


class TestQuestions:
    def test_they_come_before_the_work_and_before_the_code(self, study, agreeing, admin):
        change(study, questions_before="Age? | under 30 | older", questions_after="Remarks?", cap=1)
        who = agreeing()
        assert (step_of(who), who.next().status_code) == ("questions-before", 403)
        assert "valid choice" in answer_questions(who, "before", question_1="12").text
        answer_questions(who, "before", question_1="older")
        who.tag()
        assert step_of(who, "done") == "questions-after"
        assert "at most 1000" in answer_questions(who, "after", question_1="x" * 1001).text
        assert "C0DE" in answer_questions(who, "after", question_1=HOSTILE).text
        assert [list(line.values()) for line in table(admin, "questionnaires")] == [
            ["crowd:p1", "before", "Age?", "older"],
            ["crowd:p1", "after", "Remarks?", f"'{HOSTILE}"],
        ]
        file = command("export", "questionnaires", "--dataset=sample", "--campaign=study")
        assert file == body(admin.get("/campaigns/study/questionnaires.csv"))
        assert "older" not in command("export", "annotations", "--dataset=sample")

    def test_an_answer_never_lands_under_another_question(self, study, agreeing):
        change(study, questions_before="Age?")
        who, address = agreeing(), "/campaigns/study/questions/before/"
        form = {"asked": who.get(address).context["form"]["asked"].value(), "question_1": "30"}
        change(study, questions_before="Height?")
        assert "questions changed" in who.post(address, form).text
        assert Enrolment.objects.get().answers_before is None

    def test_the_page_and_not_the_form_leads_to_the_other_site(self, study, agreeing):
        change(
            study, questions_after="Remarks?", cap=1, completion_url="https://example.org/done?cc=1"
        )
        (who := agreeing()).tag()
        assert answer_questions(who, "after")["Refresh"] == "0; url=https://example.org/done?cc=1"
        assert who.get("/campaigns/study/done/").url == "https://example.org/done?cc=1"


class TestPractice:
    @pytest.fixture(autouse=True)
    def picture(self, study, admin):
        form = {"item": "item-0", "known_tags": "bridge, rivers, train", "explanation": HOSTILE}
        admin.post("/campaigns/study/practice-pictures/", form)
        return study.practices.get()

    def practise(self, who, picture, words):
        address = f"campaigns/study/practice/{picture.pk}"
        assert who.api(address, {"tags": spans(TEXT, words)}).status_code == 204
        return who.get(f"/campaigns/study/practice/{picture.pk}/")

    def test_it_gives_feedback_and_enters_no_gold(self, study, picture, agreeing):
        who = agreeing()
        assert (step_of(who), who.next().status_code) == ("practice", 403)
        assert "rivers" not in who.get("/campaigns/study/practice/").text
        assert who.get(f"/campaigns/study/practice/{picture.pk}/").status_code == 404
        page = self.practise(who, picture, WORDS)
        assert page.context["feedback"][:3] == (True, ["bridge", "river"], ["train"])
        assert "<img src=x" not in page.text
        assert who.tag()["title"] == "Railway journey 1"
        assert freezing.freeze(study).entries.get().item.external_id == "item-1"

    def test_a_second_try_comes_before_the_known_tags(self, study, picture, agreeing):
        change(study, pass_mark=100)
        who, address = agreeing(), f"campaigns/study/practice/{picture.pk}?attempt=1"
        for _ in range(2):
            who.api(address, {"tags": spans(TEXT, OTHER_WORDS)})
        page = who.get(f"/campaigns/study/practice/{picture.pk}/").text
        assert ("one more try" in page, "rivers" in page) == (True, False)
        assert "attempt=2" in who.get("/campaigns/study/practice/").text
        assert "Well done" in self.practise(who, picture, WORDS).text
        who.tag()
        assert Enrolment.objects.get().paid_steps == 1

    def test_only_two_tries_count_and_the_verdict_stays(self, study, picture, agreeing, admin):
        change(study, pass_mark=100)
        who = agreeing()
        for words in (OTHER_WORDS, OTHER_WORDS, WORDS):
            assert "Not quite" in self.practise(who, picture, words).text
        change(study, pass_mark=None)
        assert (step_of(who), who.next().status_code) == ("ended", 403)
        admin.post(f"/campaigns/study/people/{who.user.annotator.pk}/practise-again/")
        self.practise(who, picture, WORDS)
        who.tag()

    def test_it_cannot_be_done_before_consent(self, study, picture, join_crowd):
        answer = {"tags": spans(TEXT, WORDS)}
        address = f"campaigns/study/practice/{picture.pk}"
        assert join_crowd(study, "p1").api(address, answer).status_code == 409

    def test_removing_a_picture_strands_nobody(self, study, picture, agreeing, admin):
        practice.add(study, "item-1", ["snow"], "")
        self.practise(who := agreeing(), picture, WORDS)
        admin.post("/campaigns/study/practice-pictures/", {"remove": study.practices.last().pk})
        assert who.tag()["title"] == "Railway journey 2"
        form = {"item": "item-2", "known_tags": "snow"}
        assert "tagged this picture" in admin.post("/campaigns/study/practice-pictures/", form).text
        restore = admin.post(f"/campaigns/study/items/{picture.task_id}/", {"restore": ""})
        assert restore.status_code == 409


def test_a_preview_shows_every_page_and_leaves_no_trace(study, admin):
    change(study, questions_before="Age?", questions_after="Remarks?")
    practice.add(study, "item-0", ["bridge", "river"], "")

    def everything():
        models = apps.get_app_config("annotation").get_models()
        return {model: list(model.objects.values()) for model in models}, Gold.objects.count()

    before = everything()
    pages = [admin.get(f"/campaigns/study/preview/?page={n}&tag=river") for n in range(9)]
    assert [page.templates[0].name.split("/")[1].removesuffix(".html") for page in pages] == [
        *("crowd", "consent", "questions", "tag", "feedback", "tag", "tag", "questions", "complete")
    ]
    check = pages[5].context["submit_address"].removeprefix("/api/v1/")
    assert admin.api(check, {"tags": spans(TEXT, WORDS)}).status_code == 204
    assert admin.api(check, {"tags": []}).status_code == 422
    consent = "/campaigns/study/preview/?page=1"
    assert admin.post(consent, {"decision": "agree"}).url.endswith("?page=2")
    assert "chosen not to take part" in admin.post(consent, {"decision": "decline"}).text
    assert everything() == before


class TestInstructions:
    def test_markdown_is_sanitised_and_shows_the_datasets_pictures(self, campaign, person):
        text = f"# Hi\n\n{HOSTILE} [a](javascript:alert(1)) ![Heron](item:item-1) ![Gone](item:x)"
        change(campaign, instructions=text)
        page = person().get("/campaigns/study/tag/").text
        shown = campaign.dataset.items.get(external_id="item-1").picture.display_url
        assert ("<h2>Hi</h2>" in page, f'<img src="{shown}" alt="Heron">' in page) == (True, True)
        assert ("<img src=x" in page, 'href="javascript' in page, "item:x" in page) == (False,) * 3

    def test_plain_text_stays_plain(self, campaign, person):
        Campaign.objects.update(instructions="*Look* closely\n1. now", is_markdown=False)
        assert "<p>*Look* closely<br>1. now</p>" in person().get("/campaigns/study/tag/").text

    @pytest.mark.parametrize(
        ("option", "text", "cause"),
        [
            ("--instructions", "![x](https://example.org/a.png)", "is no picture of sample"),
            ("--consent-text", "![x](item:item-0)", "no picture before they agree"),
            ("--questions-after", "Age?\n| young | old", "has no question"),
            ("--questions-before", "Age?\r\nAge?", "asked twice"),
        ],
    )
    @pytest.mark.any_database
    def test_a_text_that_cannot_be_shown_is_refused(self, dataset, tmp_path, option, text, cause):
        (file := tmp_path / "text.md").write_text(text)
        with pytest.raises(CommandError, match=cause):
            command("campaign", "create", "study", "--dataset", dataset, option, file)
