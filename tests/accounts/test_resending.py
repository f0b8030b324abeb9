"""A form that is sent twice takes effect once."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from accounts import credentials
from accounts.models import ApiToken
from tests.conftest import Person


def form_on(browser, address, **fields):
    token = re.search(r'csrfmiddlewaretoken" value="(\w+)"', browser.get(address).text)[1]
    return {"csrfmiddlewaretoken": token, **fields}


def secret_in(response):
    return re.search(r'data-copy="([^"]+)"', response.text)[1]


@pytest.mark.django_db(transaction=True)
def test_two_clicks_at_once_start_one_run(dataset, admin):
    address = "/datasets/sample/runs/"
    form = form_on(admin, address, systems="tf", gold="captions@1")

    def click(browser):
        try:
            return browser.post(address, form)["Location"]
        finally:
            connection.close()

    with ThreadPoolExecutor() as clicks:
        assert len(set(clicks.map(click, [Person(admin.user), Person(admin.user)]))) == 1
    assert dataset.runs.count() == 1
    admin.post(address, form_on(admin, address, systems="tf", gold="captions@1"))
    assert dataset.runs.count() == 2


def test_an_action_can_be_repeated_after_another(campaign, admin):
    form = form_on(admin, "/campaigns/study/")
    for action in ("pause", "resume", "pause"):
        admin.post(f"/campaigns/study/{action}/", form)
    campaign.refresh_from_db()
    assert campaign.is_paused


def test_a_reload_shows_the_same_token_until_it_is_revoked(admin):
    form = form_on(admin, "/account/", label="script")
    [token] = {secret_in(admin.post("/account/", form)) for _ in range(2)}
    assert (credentials.owner_of_token(token), ApiToken.objects.count()) == (admin.user, 1)
    credentials.revoke_tokens(admin.user)
    assert "has been revoked" in admin.post("/account/", form).text
    assert not ApiToken.objects.exists()


def test_a_reload_shows_the_same_password_link(admin, person):
    renewal = f"/people/{person().user.pk}/link/"
    for address, fields in [("/people/", {"name": "new", "role": "annotator"}), (renewal, {})]:
        form = form_on(admin, "/people/", **fields)
        [link] = {secret_in(admin.post(address, form)) for _ in range(2)}
        assert Person().get(link).status_code == 200
