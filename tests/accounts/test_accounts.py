import re
from datetime import timedelta

import pytest
from django.core.management import CommandError
from django.test import Client
from django.utils import timezone

from accounts import credentials, people
from accounts.models import ApiToken, OneTimeLink, Role, SignInAttempt, User
from tests.helpers import command, json_command

pytestmark = pytest.mark.django_db

PASSWORD = {"new_password1": "plum-harbour-41", "new_password2": "plum-harbour-41"}


def is_signed_in(client):
    return client.get("/account/").status_code == 200


def call_api(token):
    return Client(enforce_csrf_checks=True).get(
        "/api/v1/jobs/1", headers={"Authorization": f"Bearer {token}"}
    )


def test_the_first_admins_link_signs_in_once():
    admin = people.admin_without_password()
    link = credentials.issue_link(admin, OneTimeLink.Purpose.SIGN_IN)
    first, second = Client(), Client()
    assert first.head(link).status_code == 405
    first.get(link)
    assert "has been used" in second.get(link).text
    assert (is_signed_in(first), is_signed_in(second)) == (True, False)
    assert admin.is_admin
    assert not admin.has_usable_password()


def test_no_link_is_due_once_an_admin_has_a_password(admin):
    assert people.admin_without_password() == admin.user
    admin.post("/account/", PASSWORD)
    assert people.admin_without_password() is None
    assert is_signed_in(admin)


def test_an_annotator_named_admin_is_not_made_the_first_admin():
    annotator = people.add_user("Admin", Role.ANNOTATOR)
    assert people.admin_without_password() != annotator


def test_an_added_person_chooses_a_password_and_signs_in(admin):
    page = admin.post("/people/", {"name": "reader", "role": "researcher"}).text
    link = re.search(r"/password/[\w-]+/", page)[0]
    Client().get(link)  # A chat program's preview.
    assert Client().post(link, PASSWORD).status_code == 302
    assert Client().post(link, PASSWORD).status_code == 404

    browser = Client()
    browser.post("/sign-in/", {"username": "Reader", "password": PASSWORD["new_password1"]})
    assert is_signed_in(browser)


def test_a_password_link_neither_signs_in_nor_outlives_its_week():
    link = credentials.issue_link(
        people.add_user("a", "admin"), OneTimeLink.Purpose.CHOOSE_PASSWORD
    )
    assert Client().get(link.replace("password", "sign-in")).status_code == 404
    OneTimeLink.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    assert Client().get(link).status_code == 404


def test_changing_a_password_needs_the_old_one(admin):
    admin.post("/account/", PASSWORD)
    admin.post("/account/", {"new_password1": "other-pass-77", "new_password2": "other-pass-77"})
    assert User.objects.get().check_password(PASSWORD["new_password1"])


def test_tokens_are_stored_hashed_and_can_be_revoked(researcher):
    token = re.search(r"pct_[\w-]+", researcher.post("/account/", {"label": "laptop"}).text)[0]
    stored = ApiToken.objects.get()
    assert token not in stored.digest
    assert call_api(token).status_code == 404
    researcher.post(f"/account/tokens/{stored.pk}/revoke/")
    assert call_api(token).status_code == 401


def test_an_admin_revokes_all_of_someones_tokens(admin):
    tokens = [user["token"] for user in json_command("user", "add", "a", "b", "c")]
    assert command("user", "revoke", "a") == "Revoked 1 token of a.\n"
    admin.post(f"/people/{people.find_user('b').pk}/revoke/")
    assert [call_api(token).status_code for token in tokens] == [401, 401, 403]


def guess(name, password="wrong", **request):
    return Client().post("/sign-in/", {"username": name, "password": password}, **request)


def test_guessing_at_one_name_is_stopped_for_a_while(admin):
    admin.post("/account/", PASSWORD)
    right = PASSWORD["new_password1"]
    assert [guess("admin").status_code for _ in range(9)] == [200] * 9
    assert guess("admin", right).status_code == 302
    for number in range(10):
        assert guess(" ADMIN", REMOTE_ADDR=f"127.0.1.{number}").status_code == 200
    refused = guess("admin", right)
    assert (refused.status_code, "Try again in 15 minutes" in refused.text) == (429, True)
    assert guess("other").status_code == 200
    SignInAttempt.objects.update(at=timezone.now() - timedelta(minutes=16))
    assert guess("admin", right).status_code == 302


@pytest.mark.parametrize("is_behind_proxy", [False, True])
def test_guessing_from_one_address_is_stopped_whatever_it_claims(settings, is_behind_proxy):
    settings.SECURE_SSL_REDIRECT = is_behind_proxy

    def status(name, forwarded):
        return guess(name, headers={"X-Forwarded-For": forwarded}, secure=True).status_code

    statuses = [status(f"name{n}", f"127.0.1.{n}, 127.0.2.1") for n in range(51)]
    assert statuses == [200] * 50 + [429]
    assert status("other", "127.0.2.2") == (200 if is_behind_proxy else 429)


def test_a_browser_session_needs_its_csrf_token_for_the_api(researcher):
    browser = Client(enforce_csrf_checks=True)
    browser.force_login(researcher.user)
    assert "CSRF" in browser.post("/api/v1/campaigns/any/next").text
    assert Client(enforce_csrf_checks=True).post("/api/v1/campaigns/any/next").status_code == 401


def test_user_add_prints_working_tokens():
    added = json_command("user", "add", "one", "two", "--role", "researcher")
    assert [user["name"] for user in added] == ["one", "two"]
    assert credentials.owner_of_token(added[1]["token"]).username == "two"


@pytest.mark.parametrize("bad", ["ONE", "two words", "crowd:7"])
def test_one_bad_name_adds_nobody(bad):
    with pytest.raises(CommandError, match=f"Cannot add “{bad}”"):
        command("user", "add", "one", bad)
    assert not User.objects.exists()


def test_the_last_admin_stays(admin):
    address = f"/people/{admin.user.pk}"
    assert "only admin" in admin.post(f"{address}/remove/").text
    assert "only admin" in admin.post(f"{address}/role/", {"role": "annotator"}).text
    assert User.objects.get().is_admin


def test_a_name_is_one_name_in_any_case_of_any_alphabet():
    user = people.add_user("Özlem", Role.ANNOTATOR)
    assert User.objects.get_by_natural_key("özlem") == user
    with pytest.raises(CommandError, match="already has this name"):
        command("user", "add", "ÖZLEM")
