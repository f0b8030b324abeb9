from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import IntegrityError, connection
from django.utils import timezone

from annotation.models import Assignment, Tag, Task
from tests.conftest import Person
from tests.helpers import command, exported, row, write_source


def let_leases_run_out():
    Assignment.objects.update(expires_at=timezone.now() - timedelta(seconds=1))


def why_no_work(annotator):
    response = annotator.next()
    assert response.status_code == 204
    return response["Picturable-Reason"], "Retry-After" in response


def in_threads(*actions):
    def run(action):
        try:
            return action()
        finally:
            connection.close()

    with ThreadPoolExecutor(len(actions)) as pool:
        return list(pool.map(run, actions))


def test_the_defaults_are_the_papers(dataset):
    command("campaign", "create", "plain", "--dataset", dataset)
    campaign = dataset.campaigns.get()
    assert (campaign.annotators_per_item, campaign.min_tags, campaign.min_approval) == (5, 5, 98)
    assert (campaign.cap, campaign.open_to_all) == (None, True)


def test_items_finish_one_after_another_and_each_person_answers_once(make_campaign, person):
    make_campaign(annotators_per_item=2)
    first, second, third = person(), person(), person()
    titles = [
        annotator.tag()["title"][-1] for annotator in (first, first, second, third, third, second)
    ]
    assert titles == ["0", "1", "0", "1", "2", "2"]
    assert why_no_work(first) == ("finished", False)


def test_asking_again_gives_the_same_assignment(campaign, person):
    annotator = person()
    assert annotator.next().json() == annotator.next().json()
    assert Task.objects.first().taken == 1


def test_items_held_by_others_mean_try_again_and_return_when_abandoned(make_campaign, person):
    make_campaign(annotators_per_item=1)
    leaver, stayer = person(), person()
    abandoned = leaver.next().json()
    stayer.tag()
    stayer.tag()
    assert why_no_work(stayer) == ("held-by-others", True)

    let_leases_run_out()
    assert stayer.tag()["title"] == abandoned["title"]
    late = leaver.submit(abandoned)
    assert (late.status_code, "someone else" in late.json()["detail"]) == (409, True)
    assert len(exported("annotations", "--dataset", "sample")) == 3


def test_late_work_is_taken_while_there_is_room(campaign, person):
    slow = person()
    work = slow.next().json()
    let_leases_run_out()
    person().next()
    assert Assignment.objects.get(pk=work["assignment"]).state == "expired"
    assert slow.submit(work).status_code == 200
    assert Task.objects.first().taken == 2


def test_an_expired_item_comes_back_under_its_old_id(campaign, person):
    slow = person()
    work = slow.next().json()
    let_leases_run_out()
    person().next()
    assert slow.next().json() == work
    assert slow.submit(work).status_code == 200


def test_a_cap_holds_even_against_late_work(make_campaign, person):
    make_campaign(annotators_per_item=1, cap=1)
    slow, other = person(), person()
    stale = slow.next().json()
    let_leases_run_out()
    taken_over = other.next().json()
    slow.tag()
    other.api(f"assignments/{taken_over['assignment']}/skip", {"reason": "No idea."})
    assert slow.submit(stale).status_code == 409
    assert why_no_work(slow) == ("capped", False)


def test_a_pause_hands_out_nothing_but_takes_work_in_hand(campaign, person, admin):
    annotator = person()
    work = annotator.next().json()
    admin.post("/campaigns/study/pause/")
    assert annotator.submit(work).status_code == 200
    assert why_no_work(annotator) == ("paused", True)
    command("campaign", "resume", "study")
    assert annotator.next().status_code == 200


def test_more_annotators_per_item_reopens_finished_items(make_campaign, person, admin):
    make_campaign(annotators_per_item=1)
    first = person().tag()
    form = admin.get("/campaigns/study/settings/").context["form"].initial
    filled = {name: value for name, value in form.items() if value is not None}
    admin.post("/campaigns/study/settings/", filled | {"annotators_per_item": 2})
    assert person().tag()["title"] == first["title"]


def test_the_database_itself_refuses_an_overfilled_item(campaign):
    with pytest.raises(IntegrityError):
        Task.objects.update(taken=6)


@pytest.mark.django_db(transaction=True)
class TestAtOnce:
    def test_claims_and_answers_never_pass_the_target(self, campaign, person):
        def work_until_done(annotator):
            while (response := annotator.next()).status_code == 200:
                assert annotator.submit(response.json()).status_code == 200

        annotators = [person() for _ in range(12)]
        in_threads(
            *(lambda annotator=annotator: work_until_done(annotator) for annotator in annotators)
        )
        answers = Counter(answer["id"] for answer in exported("annotations", "--dataset", "sample"))
        assert answers == {"item-0": 5, "item-1": 5, "item-2": 5}

    def test_one_person_in_many_tabs_holds_and_answers_one_item(self, campaign, person):
        user = person().user
        tabs = [Person(user) for _ in range(6)]
        claimed = in_threads(*(lambda tab=tab: tab.next().json() for tab in tabs))
        assert len({work["assignment"] for work in claimed}) == 1
        sent = in_threads(*(lambda tab=tab: tab.submit(claimed[0]).status_code for tab in tabs))
        assert (set(sent), Tag.objects.count(), Task.objects.first().taken) == ({200}, 5, 1)

    def test_annotating_during_an_import_loses_nothing(self, campaign, person, tmp_path):
        source = write_source(tmp_path / "more", [row(number) for number in range(150)])

        def annotate(annotator):
            for _ in range(3):
                annotator.tag()

        annotators = [person() for _ in range(5)]
        in_threads(
            lambda: command("import", source, "--dataset", "more"),
            *(lambda annotator=annotator: annotate(annotator) for annotator in annotators),
        )
        assert len(exported("annotations", "--dataset", "sample")) == 15
        assert len(exported("items", "--dataset", "more")) == 150
