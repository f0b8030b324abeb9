"""Costs, pilots and checks."""

import csv
from decimal import Decimal

import pytest

from annotation.models import Assignment, Campaign
from annotation.review import verdicts
from annotation.study import practice
from annotation.work import curation
from picturable.measures.saturation import stages
from tests.helpers import WORDS, body, command, exported, finish_jobs, row


def payment_file(admin):
    return list(csv.DictReader(body(admin.get("/campaigns/study/people.csv")).splitlines()))


@pytest.mark.parametrize(
    ("rate", "unit", "amounts", "costs"),
    [
        ("0.25", "picture", ["0.50", "0.25"], ("0.75", "0.75", "10")),
        ("12", "hour", ["0.40", "0.60"], ("1", "1", "12")),
    ],
)
def test_costs_leave_out_rejected_work(make_campaign, person, admin, rate, unit, amounts, costs):
    make_campaign(annotators_per_item=2, pay_rate=rate, pay_unit=unit)
    for who, seconds in [(person(), 60), (person(), 180)]:
        answers = [who.tag()["assignment"] for _ in range(2)]
        Assignment.objects.filter(pk__in=answers).update(seconds=seconds)
    verdicts.reject(answers[:1], "Careless.", None)
    assert [line["amount"] for line in payment_file(admin)] == amounts
    assert admin.get("/campaigns/study/").context["costs"][:3] == tuple(map(Decimal, costs))


def test_a_copy_has_the_settings_checks_and_practice_but_no_secret(make_campaign, admin):
    pilot = make_campaign("pilot", 3, own_words=True, crowd_secret="open", completion_code="C0DE")
    Campaign.objects.update(consent_text="We store tags.", pay_rate=2, is_markdown=False)
    curation.set_check(curation.task_for(pilot, "item-1"), ["snow"])
    practice.add(Campaign.named("pilot"), "item-2", ["travel"], "It is a journey.")

    command("campaign", "create", "one", "--dataset", "sample", "--copy", "pilot", "--cap", 9)
    address = "/datasets/sample/campaigns/new/?copy=pilot"
    shown = {field.name: field.value() for field in admin.get(address).context["form"]}
    sent = {name: value for name, value in shown.items() if value not in (None, False)}
    admin.post(address, sent | {"name": "two", "cap": 9})
    admin.api("datasets/sample/campaigns", {"name": "three", "copy_of": "pilot", "cap": 9})
    finish_jobs()
    expected = Campaign.named("pilot").protocol | {"cap": 9, "consent_version": 1}
    for copy in map(Campaign.named, ["one", "two", "three"]):
        assert copy.protocol == expected
        assert (copy.crowd_secret, copy.completion_code, copy.is_markdown) == ("", "", False)
        assert curation.task_for(copy, "item-1").known_tags == ["snow"]
        assert copy.practices.get().explanation == "It is a journey."


def test_a_pilot_is_copied_to_another_split_with_its_practice_and_checks(
    make_dataset, person, admin
):
    splits = ["dev"] * 3 + ["test"] * 2
    make_dataset([row(number, split=split) for number, split in enumerate(splits)])
    command(
        "campaign", "create", "pilot", "--dataset=sample", "--split=dev", "--limit=2", "--own-words"
    )
    for address, item, known in [
        ("practice-pictures", 2, "river"),
        ("items", 0, "snow"),
        ("items", 1, "zebra"),
    ]:
        form = {"item": f"item-{item}", "known_tags": known}
        assert admin.post(f"/campaigns/pilot/{address}/", form).status_code == 302
    options = ["--dataset=sample", "--split=test", "--copy=pilot", "--no-own-words"]
    assert "with 2 items" in command("campaign", "create", "study", *options)
    study = Campaign.named("study")
    assert (study.practices.get().known_tags, study.not_copied) == (["river"], ["item-1"])
    assert "allow their tags: item-1" in admin.get("/campaigns/study/").text

    command("dataset", "exclude", "sample", "item-2")
    who = person()
    assert {who.tag()["title"][-1] for _ in range(3)} == {"0", "3", "4"}
    assert [answer["id"] for answer in exported("annotations", "--dataset=sample")] == [
        "item-3",
        "item-4",
    ]


def test_the_cost_to_finish_is_what_is_then_spent(make_dataset, person, admin):
    make_dataset([row(number) for number in range(4)])
    options = ["--annotators-per-item=1", "--cap=2", "--pay-rate=1"]
    command("campaign", "create", "study", "--dataset=sample", *options)
    curation.add_check(Campaign.named("study"), "item-3", ["bridge"])
    assert admin.get("/campaigns/study/").context["costs"].to_finish == 6
    for who in [person() for _ in range(4)]:
        while (claimed := who.next()).status_code == 200:
            who.submit(claimed.json())
    assert admin.get("/campaigns/study/").context["costs"][:2] == (6, 0)


def test_the_form_has_presets_and_opens_the_part_with_an_error(dataset, admin):
    address = "/datasets/sample/campaigns/new/"
    assert not admin.get(address).context["form"]["own_words"].value()
    page = admin.get(f"{address}?preset=open")
    assert page.context["form"]["own_words"].value()
    assert '<details class="card" open>' not in page.text
    assert "open><summary>Consent and" in admin.post(address, {"questions_after": "|"}).text


def test_the_gold_is_shown_as_it_grows():
    answers = [frozenset("ab"), frozenset("ac"), frozenset("ad")]
    one, two, three = stages([answers])
    assert [(stage.tags, stage.found) for stage in (one, two, three)] == [
        (2, 50),
        (3, 75),
        (4, 100),
    ]
    assert [stage.same_mode for stage in (one, two, three)] == [0, 100, 100]
    assert [stage.next_agrees for stage in (one, two, three)] == [50, 50, None]


def test_a_pilots_dashboard_goes_from_one_annotator_to_five(campaign, person, admin):
    for extra in ["winter", "snow", "valley", "stone", "steam"]:
        person().tag([*WORDS, extra])
    page = admin.get("/campaigns/study/")
    assert [stage.tags for stage in page.context["figures"].growth] == [6, 7, 8, 9, 10]
    assert "How many annotators" in page.text


def test_a_skipped_check_is_a_failed_check_and_flags_do_not_remove_it(
    check_first, campaign, person, admin
):
    curation.set_check(check := curation.task_for(campaign, "item-2"), ["bridge", "river"])
    for who in (person(), person()):
        work = who.next().json()
        assert work["title"] == "Railway journey 2"
        who.api(f"assignments/{work['assignment']}/skip", {"reason": "Broken.", "flag": True})
    check.refresh_from_db()
    assert not check.is_withdrawn
    assert [(line["checks_passed"], line["checks_seen"]) for line in payment_file(admin)] == [
        ("0", "1")
    ] * 2
    assert "0 of 1" in admin.get("/campaigns/study/people/").text
    curation.set_withdrawn(check, True)
    assert payment_file(admin)[0]["checks_seen"] == "0"
