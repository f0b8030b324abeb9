"""Schemathesis makes requests from the OpenAPI schema, both fitting and not."""

import pytest
import schemathesis
from django.core import signals
from django.core.handlers.wsgi import WSGIHandler
from django.db import close_old_connections, transaction
from hypothesis import HealthCheck, settings

from accounts import credentials
from corpus.crawling.web import Web
from corpus.models import Import
from jobs.models import Job
from picturable.errors import Refusal
from picturable_server.api import api
from tests.helpers import command

schema = schemathesis.openapi.from_dict(api.get_openapi_schema())
APPLICATION = WSGIHandler()


@pytest.fixture
def known(campaign, admin, monkeypatch):
    """Values that exist, without which nearly every request would end at a 404."""

    def stay_here(self, address, *arguments, **options):
        raise Refusal("No made-up address is ever fetched.")

    monkeypatch.setattr(Web, "get", stay_here)
    command("run", "tf", "--dataset", "sample")
    assignment = admin.next().json()["assignment"]
    # As Django's own test client does, to keep the test's transaction.
    for signal in (signals.request_started, signals.request_finished):
        signal.disconnect(close_old_connections)
    yield {
        "token": credentials.issue_token(admin.user, "tests"),
        "name": "sample",
        "split": "all",
        "system": "tfidf",
        "trained_on": "sample",
        "job_id": Job.objects.first().pk,
        "import_id": Import.objects.get().pk,
        "assignment_id": assignment,
    }
    for signal in (signals.request_started, signals.request_finished):
        signal.connect(close_old_connections)


# pytest 9.2 keeps the operation in a test's id only if the test has a parameter of pytest's own.
@pytest.mark.parametrize("scheme", ["Bearer"])
@schema.parametrize()
@settings(max_examples=30, suppress_health_check=list(HealthCheck))
def test_no_request_is_a_server_error(case, known, scheme):
    real = known | ({"name": "study"} if "/campaigns/" in case.path else {})

    def send():
        with transaction.atomic():
            headers = {"Authorization": f"{scheme} {known['token']}"}
            response = case.call(app=APPLICATION, headers=headers)
            transaction.set_rollback(True)
        case.validate_response(response, checks=[schemathesis.checks.not_a_server_error])

    send()
    # Then again with a real address, and then with real names in the body too.
    for part in (case.path_parameters, case.body):
        if isinstance(part, dict) and (names := part.keys() & real.keys()):
            part.update({name: real[name] for name in names})
            send()
