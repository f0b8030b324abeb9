"""Whom to look at, and leaving them out of the gold."""

import json
from collections import Counter
from itertools import combinations
from random import Random

import pytest
from django.core.management import CommandError

from annotation.models import Annotator, Assignment, Campaign, Task
from annotation.review import exclusions, verdicts
from annotation.work import curation, drawing
from tests.annotation.test_payment import join
from tests.annotation.test_review import OTHER_WORDS, review
from tests.helpers import WORDS, command, exported, json_command, row

NOUNS = """
anchor badger candle desert eagle forest glacier hammer island jacket kettle ladder meadow needle
orchard pebble quarry rabbit saddle temple umbrella village walnut yacht zebra barn castle dolphin
engine fountain garden helmet insect jungle kitchen lantern mirror nest oyster parrot
""".split()


def authors():
    return [answer["annotator"] for answer in exported("annotations", "--dataset=sample")]


@pytest.fixture
def crowd(make_dataset, tmp_path):
    """Eight pictures, each with eight good words, and a scripted crowd that tags them all."""
    random = Random(0)
    orders = [random.sample(NOUNS, len(NOUNS)) for _ in range(8)]
    make_dataset([row(n, text=f"The {', the '.join(nouns)}.") for n, nouns in enumerate(orders)])
    command("campaign", "create", "study", "--dataset=sample")
    command("run", "lead", "--dataset=sample")
    lines = []
    for number, nouns in enumerate(orders):
        shared = random.sample(nouns, 5)
        answers = {f"honest{n}": random.sample(nouns[20:30], 5) for n in range(5)}
        answers |= {"clicker": random.sample(nouns, 5), "machine": nouns[:5]}
        answers |= {
            f"ring{n}": [*shared[:4], random.choice([shared[4], nouns[-1]])] for n in range(3)
        }
        lines += [
            {"id": f"item-{number}", "annotator": name, "tags": tags}
            for name, tags in answers.items()
        ]
    (tmp_path / "tags.jsonl").write_text("\n".join(map(json.dumps, lines)))
    command("campaign", "import", "study", tmp_path / "tags.jsonl")
    Assignment.objects.filter(annotator__label="honest0").update(seconds=900)
    Assignment.objects.filter(annotator__label="clicker").update(seconds=2, has_pasted=True)
    return Campaign.named("study")


def test_cheats_come_first_with_their_reasons_and_review_follows(crowd, admin):
    people = json_command("campaign", "people", "study")
    signs = {person["annotator"]: set(person["signs"]) for person in people}
    assert people[0]["annotator"] == "clicker"
    assert signs["clicker"] == {"speed", "chance", "paste"}
    assert "machine" in signs["machine"]
    assert all("copy" in signs[f"ring{n}"] for n in range(3))
    assert [person["reasons"] for person in people[5:]] == [[]] * 5
    assert min(p["competence"] for p in people[5:]) > max(p["competence"] for p in people[:5])
    assert len(authors()) == 80

    page = admin.get("/campaigns/study/people/").text
    assert (
        page.index("5 people need a look")
        < page.index("See ring1, ring2.")
        < page.index("Everyone")
    )

    def shown(query):
        rows = admin.get(f"/campaigns/study/review/?{query}").context["rows"]
        return [str(assignment.annotator) for assignment, *_ in rows]

    assert set(shown("sign=copy")) == {"ring0", "ring1", "ring2"}
    assert {name[:-1] for name in shown("sign=none")} == {"honest"}
    assert shown("order=doubt")[:8] == shown("order=speed")[:8] == ["clicker"] * 8

    command("campaign", "exclude", "study", "ring0", "ring1")
    kept = Annotator.objects.get(label="machine").pk
    admin.post(f"/campaigns/study/people/{kept}/keep/", {"sign": signs["machine"]})
    doubtful = admin.get("/campaigns/study/people/").context["doubtful"]
    assert [str(person.annotator) for person in doubtful] == ["clicker", "ring2"]
    with pytest.raises(CommandError, match="nobody named “ghost”"):
        command("campaign", "exclude", "study", "clicker", "ghost")
    assert len(authors()) == 64


def test_someone_doubtful_is_in_no_list_until_an_admin_decides(make_campaign, admin):
    make_campaign(crowd_secret="s", cap=1, completion_code="C0DE", stopped_code="STOP")
    (hasty := join("hasty")).tag()

    def approvals():
        return [
            study.approvals for study in admin.get("/campaigns/study/payment/").context["studies"]
        ]

    assert approvals() == []
    command("campaign", "exclude", "study", "hasty")
    assert (approvals(), authors()) == (["hasty"], [])
    assert "C0DE" in hasty.get("/campaigns/study/tag/", follow=True).text
    assert (
        json_command("campaign", "people", "study")[0]["exclusion_reason"]
        == "too fast to have read"
    )


def test_a_person_is_paid_but_left_out_and_their_pictures_go_to_others(
    make_campaign, person, admin
):
    campaign = make_campaign(annotators_per_item=1, pay_rate=1)
    left_out = person(name="left")
    left_out.tag(), left_out.tag()
    still_open = left_out.next().json()
    for _ in range(2):
        command("campaign", "exclude", "study", "left")
    assert left_out.submit(still_open).status_code == 200
    assert (left_out.next().status_code, authors()) == (403, [])
    assert admin.get("/campaigns/study/").context["costs"].so_far == 3
    assert person(name="other").tag()["title"] == "Railway journey 0"

    assert "2 answers are back in the gold. 1 stays out" in command(
        "campaign", "include", "study", "left"
    )
    assert authors() == ["other", "left", "left"]
    assert list(campaign.tasks.values_list("taken", flat=True)) == [1, 1, 1]


def test_an_answer_stays_out_through_every_other_change(make_campaign, person, admin):
    campaign = make_campaign(annotators_per_item=1)
    who = person(name="who")
    first, second = who.tag()["assignment"], who.tag()["assignment"]
    review(admin, f"exclude:{first}", reason="Off the subject.")
    verdicts.reject([first], "A slip.", None)
    verdicts.approve([first], None)
    exclusions.exclude_person(campaign, who.user.annotator, "")
    exclusions.include_answers([second])
    assert authors() == []
    exclusions.include_person(campaign, who.user.annotator)
    assert list(campaign.assignments.counted().values_list("pk", flat=True)) == [second]
    review(admin, f"include:{first}", "?state=left-out")
    assert (authors(), [task.taken for task in Task.objects.all()]) == (["who"] * 2, [1, 1, 0])


def test_a_rule_stops_someone_after_failed_checks_with_their_pay(make_campaign, admin):
    rules = {"max_failed_checks": 2, "stopped_code": "STOP", "cap": 3, "pay_rate": 1}
    campaign = make_campaign(crowd_secret="s", **rules)
    for number in range(3):
        curation.add_check(campaign, f"item-{number}", ["bridge", "river"])
    careful, careless = join("careful"), join("careless")
    for _ in range(2):
        careful.tag(WORDS), careless.tag(OTHER_WORDS)
    assert (careful.next().status_code, careless.next().status_code) == (200, 403)
    assert "STOP" in careless.get("/campaigns/study/tag/", follow=True).text
    due = {
        due.annotator.label: due for due in admin.get("/campaigns/study/payment/").context["page"]
    }
    assert (due["careless"].state, due["careless"].rest) == ("stopped", 2)
    admin.post(f"/campaigns/study/people/{due['careless'].annotator.pk}/go-on/")
    careless.tag(WORDS)


def test_annotators_are_mixed_and_a_half_done_campaign_has_finished_pictures(make_dataset, person):
    make_dataset([row(number) for number in range(30)])
    options = ["--annotators-per-item=3", "--cap=6"]
    command("campaign", "create", "study", "--dataset=sample", *options)
    pictures = [{who.tag()["title"] for _ in range(6)} for who in [person() for _ in range(8)]]
    answers = Counter(title for own in pictures for title in own)
    assert list(answers.values()).count(3) >= 6
    assert sum(one == other for one, other in combinations(pictures, 2)) <= 1


def test_a_checks_place_is_drawn_for_each_person_and_stretch():
    def places(seed):
        return [seen for seen in range(20) if drawing.pictures_until_check(seen, 10, seed) == 0]

    drawn = [places(str(person)) for person in range(200)]
    assert all(first < 10 <= second for first, second in drawn)
    assert {first for first, _ in drawn} == set(range(10))


def test_with_a_cap_of_one_the_check_is_not_everyones_picture(make_campaign):
    campaign = make_campaign(crowd_secret="s", cap=1, annotators_per_item=1)
    curation.add_check(campaign, "item-0", ["bridge", "river"])
    for name in "abc":
        join(name).tag()
    assert campaign.assignments.values("task").distinct().count() == 3
