import copy
import re

import pytest

from accounts.models import User
from annotation.review import verdicts
from tests.conftest import Person
from tests.helpers import body, exported


@pytest.fixture
def crowd_campaign(make_campaign):
    return make_campaign(crowd_secret="secret", cap=2, completion_code="C0DE")


def test_a_closed_campaign_admits_only_its_members(make_campaign, person, admin):
    make_campaign(open_to_all=False)
    annotator = person(name="member")
    assert annotator.next().status_code == 403
    assert "study" not in annotator.get("/work/").text
    assert "nobody named “ghost”" in admin.post("/campaigns/study/people/", {"names": "ghost"}).text
    admin.post("/campaigns/study/people/", {"names": "member"})
    assert annotator.next().status_code == 200


def test_an_invitation_makes_an_annotator_until_it_is_turned_off(make_campaign, admin, person):
    make_campaign(open_to_all=False)
    page = admin.post("/campaigns/study/links/invitation/", {"on": ""}, follow=True).text
    link = re.search(r"/join/[\w-]+/", page)[0]
    guest, colleague = Person(), person()
    assert (
        "already has this name"
        in guest.post(link, {"name": "ADMIN", "password": "fig-9-tree"}).text
    )
    guest.post(link, {"name": "guest", "password": "fig-9-tree", "role": "admin"})
    colleague.post(link)
    assert (guest.next().status_code, colleague.next().status_code) == (200, 200)
    assert User.objects.get(username="guest").role == "annotator"

    admin.post("/campaigns/study/links/invitation/")
    assert Person().get(link).status_code == 404


def test_a_participant_gets_the_code_only_after_their_share(crowd_campaign, join_crowd, admin):
    landing = Person().get("/crowd/secret/?PROLIFIC_PID=5f3a&STUDY_ID=1").text
    assert 'value="5f3a"' in landing
    participant = join_crowd(crowd_campaign, "5f3a")
    participant.tag()
    for address in ("/campaigns/study/done/", "/campaigns/study/tag/", "/work/"):
        assert "C0DE" not in participant.get(address).text
    participant.tag()
    assert "C0DE" in participant.get("/campaigns/study/done/").text
    assert "crowd:5f3a,5f3a,2," in body(admin.get("/campaigns/study/people.csv"))


def test_a_completion_address_is_a_redirect(make_campaign, join_crowd):
    address = "https://crowd.example/complete?cc=C0DE"
    participant = join_crowd(make_campaign(crowd_secret="s", cap=1, completion_url=address), "p1")
    assert participant.get("/campaigns/study/done/").status_code == 403
    participant.tag()
    assert participant.get("/campaigns/study/done/")["Location"] == address


def test_an_id_opens_no_account_and_no_other_campaign(
    crowd_campaign, make_campaign, join_crowd, admin
):
    make_campaign("for-accounts")
    impostor = join_crowd(crowd_campaign, "admin")
    assert impostor.user != admin.user
    assert impostor.get("/account/").status_code == 403
    assert impostor.next("for-accounts").status_code == 403
    assert admin.post(f"/people/{impostor.user.pk}/role/", {"role": "admin"}).status_code == 422


def test_an_id_does_not_open_another_participants_work(crowd_campaign, join_crowd, admin):
    owner = join_crowd(crowd_campaign, "p1")
    first_user = owner.user
    stranger = join_crowd(crowd_campaign, "P1")
    assert "from another browser" in stranger.joined.text
    assert stranger.next().status_code == 401
    assert User.objects.filter(role="participant").count() == 1
    assert join_crowd(crowd_campaign, "p1", owner).user == first_user

    page = admin.post(f"/campaigns/study/people/{first_user.annotator.pk}/link/").text
    link = re.search(r"/come-back/[\w-]+/", page)[0]
    Person().get(link)  # A messenger's preview.
    stranger.post(link)
    assert stranger.next().json() == owner.next().json()


def test_a_returning_participant_brings_their_approval_rate(
    crowd_campaign, make_campaign, join_crowd
):
    verdicts.reject([join_crowd(crowd_campaign, "p1").tag()["assignment"]], "Careless.", None)
    later = make_campaign("later", crowd_secret="other", min_reviewed=1)
    assert join_crowd(later, "p1").next("later").status_code == 403
    assert join_crowd(later, "p2").next("later").status_code == 200


def test_removing_a_participant_forgets_their_id(crowd_campaign, join_crowd, admin):
    participant = join_crowd(crowd_campaign, "p1")
    participant.tag()
    admin.post(f"/campaigns/study/people/{participant.user.annotator.pk}/remove/")
    assert exported("annotations", "--dataset", "sample")[0]["annotator"].startswith("removed:")
    assert participant.next().status_code == 401


def test_a_lost_reply_to_joining_does_not_lock_a_participant_out(crowd_campaign, join_crowd):
    browser = Person()
    browser.get("/crowd/secret/")
    before_joining = copy.deepcopy(browser.cookies)
    first = join_crowd(crowd_campaign, "p1", browser).user
    browser.cookies = before_joining
    assert join_crowd(crowd_campaign, "p1", browser).user == first is not None


def test_a_pause_does_not_hand_out_the_code(crowd_campaign, join_crowd, admin):
    participant = join_crowd(crowd_campaign, "p1")
    participant.tag()
    admin.post("/campaigns/study/pause/")
    assert "Not finished yet" in participant.get("/campaigns/study/done/").text
    assert ",no," in body(admin.get("/campaigns/study/people.csv"))


def test_a_latecomer_is_told_that_the_study_is_full(make_campaign, join_crowd, person):
    campaign, quick = make_campaign(crowd_secret="s", annotators_per_item=1), person()
    for _ in range(3):
        quick.tag()
    assert "This study is full" in join_crowd(campaign, "p1").get("/campaigns/study/done/").text
