import csv
from datetime import timedelta

import pytest
from django.core.management import CommandError
from django.utils import timezone

from annotation.models import Assignment, Task
from corpus.models import Gold
from tests.helpers import WORDS, body, command, exported, spans

OTHER_WORDS = ["snow", "valley", "winter", "steam", "stone"]


def review(admin, action, query="", **form):
    address = f"/campaigns/study/review/{query}"
    shown_at = admin.get(address).context["form"]["shown_at"].value()
    return admin.post(address, {"action": action, "shown_at": shown_at, **form})


def states():
    return list(Assignment.objects.order_by("pk").values_list("state", flat=True))


def payments(admin):
    rows = csv.DictReader(body(admin.get("/campaigns/study/people.csv")).splitlines())
    return {person["annotator"]: person for person in rows}


def test_rejected_work_returns_to_the_pool_and_bars_its_author(make_campaign, person, admin):
    make_campaign(annotators_per_item=1, min_reviewed=1)
    careless = person()
    work = careless.tag()
    action = f"reject:{work['assignment']}"
    assert "Give a reason" in review(admin, action).text
    review(admin, action, reason="These are not in the picture.")
    assert "gets no more work here" in admin.get("/campaigns/study/review/").text
    assert "needs 98% approval" in careless.get("/work/").text

    assert exported("annotations", "--dataset", "sample") == []
    assert "needs an approval rate of 98%, and yours is 0%" in careless.next().json()["detail"]
    assert "These are not in the picture." in careless.get("/work/").text
    assert person().tag()["title"] == work["title"]


@pytest.mark.parametrize(("threshold", "status"), [(50, 200), (50.1, 403)])
def test_the_approval_rate_follows_a_person_across_campaigns(
    campaign, make_campaign, person, admin, threshold, status
):
    annotator = person()
    good, bad, _ = (annotator.tag()["assignment"] for _ in range(3))
    review(admin, f"approve:{good}")
    review(admin, f"reject:{bad}", reason="Careless.")
    make_campaign("later", min_approval=threshold, min_reviewed=2)
    assert annotator.next("later").status_code == status


def test_bulk_verdicts_touch_only_what_was_ticked_or_shown(campaign, person, admin):
    one, other = person(), person()
    first, _, _ = one.tag(), one.tag(), other.tag()
    review(admin, "reject:ticked", ticked=[first["assignment"]], reason="No.")
    shown_at = admin.get("/campaigns/study/review/").context["form"]["shown_at"].value()
    other.tag()
    only_other = f"?annotator={other.user.annotator.pk}"
    admin.post(
        f"/campaigns/study/review/{only_other}", {"action": "approve:all", "shown_at": shown_at}
    )
    review(admin, "approve:all", "?annotator=nonsense")
    assert states() == ["rejected", "submitted", "approved", "submitted"]
    review(admin, "approve:all", "?state=any")
    assert states() == ["rejected", "approved", "approved", "approved"]


def test_undoing_a_rejection_never_overfills_an_item(make_campaign, person, admin):
    make_campaign(annotators_per_item=1)
    wronged = person().tag()["assignment"]
    review(admin, f"reject:{wronged}", reason="A slip.")
    person().tag()
    review(admin, f"approve:{wronged}", "?state=rejected")
    assert states() == ["approved", "submitted"]
    assert len(exported("annotations", "--dataset", "sample")) == 1


def test_a_check_item_goes_to_everyone_and_is_graded(check_first, make_campaign, person, admin):
    # Someone who gets only one picture gets the check.
    make_campaign(annotators_per_item=1)
    known = {"item": "item-2", "known_tags": "Engines, bridge; Trains"}
    refused = admin.post("/campaigns/study/items/", known | {"known_tags": "bridge, zebra"})
    assert "Nobody can pick “zebra”" in refused.text
    admin.post("/campaigns/study/items/", known)
    careful, careless = person(name="careful"), person(name="careless")
    first_check, second_check = careful.tag(WORDS), careless.tag(OTHER_WORDS)
    assert first_check["title"] == second_check["title"] == "Railway journey 2"
    assert "Engines" not in str(second_check)

    checks = {
        name: (row["checks_passed"], row["checks_seen"]) for name, row in payments(admin).items()
    }
    assert checks == {"careful": ("1", "1"), "careless": ("0", "1")}
    assert "failed a check" in admin.get("/campaigns/study/review/").text
    assert exported("annotations", "--dataset", "sample")[0]["annotator"] == "careful"

    review(admin, f"reject:{first_check['assignment']}", reason="Copied.")
    assert exported("annotations", "--dataset", "sample")[0]["annotator"] == "careless"
    assert Task.objects.last().taken == 1


def test_a_flagged_picture_can_be_withdrawn(campaign, person, admin):
    person().tag()
    flagger = person()
    address = f"assignments/{flagger.next().json()['assignment']}/skip"
    flagger.api(address, {"reason": "It is blank.", "flag": True})
    assert "1 flag on" in admin.get("/campaigns/study/").text
    assert "It is blank." in admin.get("/campaigns/study/items/").text
    admin.post(f"/campaigns/study/items/{Task.objects.first().pk}/", {"withdraw": ""})
    assert person().next().json()["title"] == "Railway journey 1"
    assert exported("annotations", "--dataset", "sample") == []


def test_two_flags_hold_a_picture_back_until_an_admin_has_looked(campaign, person, admin):
    holder = person()
    holder.next()
    for flagger in (person(), person()):
        address = f"assignments/{flagger.next().json()['assignment']}/skip"
        flagger.api(address, {"reason": "Unsuitable.", "flag": True})
    assert holder.next().json()["title"] == "Railway journey 1"
    admin.post(f"/campaigns/study/items/{Task.objects.first().pk}/", {"restore": ""})
    assert person().next().json()["title"] == "Railway journey 0"
    assert "flags on" not in admin.get("/campaigns/study/").text


@pytest.mark.parametrize(
    ("claimed", "shown", "reported", "seconds"),
    [
        (100, 100, None, 100),
        (100, 100, 2, 2),
        (100, 100, 500, 100),
        (9000, 2, None, 2),
        (9000, 9000, 2, 2),
        (9000, 9000, None, None),
    ],
)
@pytest.mark.any_database
def test_time_away_from_a_picture_is_not_counted(
    campaign, person, claimed, shown, reported, seconds
):
    work, now = (annotator := person()).next().json(), timezone.now()
    Assignment.objects.update(
        claimed_at=now - timedelta(seconds=claimed),
        expires_at=now - timedelta(seconds=shown) + campaign.lease,
    )
    answer = {"tags": spans(work["text"], WORDS), "seconds": reported}
    annotator.api(f"assignments/{work['assignment']}/submit", answer)
    assert Assignment.objects.get().seconds == (seconds and pytest.approx(seconds, abs=1.5))


def test_the_payment_file_gives_each_persons_counts_time_and_agreement(campaign, person, admin):
    first = person(name="-first").tag()
    person(name="second").tag([*WORDS[:4], "snow"])
    Assignment.objects.update(seconds=90)
    review(admin, f"approve:{first['assignment']}")
    row = payments(admin)["'-first"]
    assert (row["approved"], row["unreviewed"], row["approval_rate"]) == ("1", "0", "100.0")
    assert (row["minutes"], row["agreement"]) == ("1.5", "66.7")


def test_the_dashboard(make_campaign, person, researcher):
    make_campaign(annotators_per_item=2)
    one, other = person(), person()
    one.tag(WORDS), other.tag(WORDS)
    one.tag(WORDS), other.tag([*OTHER_WORDS[:4], "river"])
    page = researcher.get("/campaigns/study/").context
    figures = page["figures"]
    assert (figures.answers, figures.answers_wanted, figures.complete_items) == (4, 6, 2)
    assert figures.items_by_answers == [("0", 1), ("1", 0), ("2", 2)]
    assert sum(count for _, count in figures.pace) == 4
    assert figures.pairwise == pytest.approx((100 + 100 / 9) / 2)
    assert figures.share_with_mode == 50
    assert [item.external_id for item, _, _ in page["disputed"]] == ["item-1", "item-0"]


def test_a_frozen_gold_never_changes(campaign, person, admin):
    with pytest.raises(CommandError, match="nothing to freeze"):
        command("campaign", "freeze", "study")
    person().tag(WORDS)
    rejected_later = person().tag(["Trains", *WORDS[:4]])
    page = admin.post("/campaigns/study/freeze/", follow=True).text
    assert "engine <b>2</b>" in page
    assert "as study@1" in command("campaign", "freeze", "study")

    review(admin, f"reject:{rejected_later['assignment']}", reason="No.")
    assert "as study@2" in command("campaign", "freeze", "study")
    admin.post("/campaigns/study/delete/", {"name": "study"})
    assert not Assignment.objects.exists()
    second, first = (gold.entries.get().votes for gold in Gold.objects.filter(name="study"))
    assert (first, second) == ([WORDS, ["Trains", *WORDS[:4]]], [WORDS])


def test_removing_a_person_keeps_their_tags_without_their_name(campaign, person, admin):
    leaver = person(name="leaver")
    leaver.tag()
    admin.post(f"/people/{leaver.user.pk}/remove/", follow=True)
    [answer] = exported("annotations", "--dataset", "sample")
    assert answer["annotator"].startswith("removed:")
    assert [tag["text"] for tag in answer["tags"]] == WORDS
    assert "leaver" not in admin.get("/campaigns/study/people/").text
