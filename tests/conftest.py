import gc
import os
import shutil
from collections import Counter, defaultdict
from itertools import count
from pathlib import Path
from random import Random

import pytest
from django.db import connection
from django.test import Client
from hypothesis import settings

from accounts import people
from accounts.models import Role, User
from annotation.models import Campaign
from corpus.models import Dataset
from picturable.errors import NoModel
from picturable.images import siglip
from picturable.images.siglip import towers
from picturable.tickets import TICKET_HEADER
from tests.helpers import SHARED, WORDS, command, finish_jobs, require, row, spans, write_source
from tests.installations import empty_database
from tests.settings import TEST_HOME

# While the first file waits for the database that most tests copy, the second needs none.
FIRST_FILES = ("test_quality.py", "system/test_releases.py", "test_api_schema.py")

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("quick")


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config, items):
    # Of tests that share an id, xdist runs one and reports success.
    shared = [name for name, uses in Counter(item.nodeid for item in items).items() if uses > 1]
    if shared:
        raise pytest.UsageError(f"Several tests share an id: {', '.join(shared)}")
    if os.environ.get("DATABASE_URL"):
        items[:] = [item for item in items if _depends_on_the_database(item)]
    if not config.option.markexpr:
        items[:] = [item for item in items if not item.get_closest_marker("vision")]
    # The slow files start first, so that no process is left with one of them at the end.
    items.sort(key=_place_in_the_run)


def pytest_collection_finish():
    # The loaded modules last to the end, and every full collection of garbage would walk them.
    gc.freeze()


def _place_in_the_run(item):
    file = item.path.relative_to(Path(__file__).parent).as_posix()
    place = FIRST_FILES.index(file) if file in FIRST_FILES else len(FIRST_FILES)
    # The tests of faults mostly wait, so the order of names spreads them among those of the system.
    return place, not _starts_an_installation(item), item.path.name, file


def _starts_an_installation(item):
    return item.path.parent.name in ("system", "faults")


def _depends_on_the_database(item):
    if item.get_closest_marker("any_database") or item.get_closest_marker("vision"):
        return False
    has_fixture = not {"db", "transactional_db"}.isdisjoint(item.fixturenames)
    return has_fixture or item.get_closest_marker("django_db") or _starts_an_installation(item)


@pytest.fixture(scope="session")
def django_db_keepdb(django_db_modify_db_settings):
    """On SQLite, the tests' database starts as a copy of one that has its tables."""
    if connection.vendor == "sqlite":
        Path(connection.settings_dict["TEST"]["NAME"]).write_bytes(empty_database())
    return connection.vendor == "sqlite"


@pytest.fixture(scope="session")
def real_data():
    require(SHARED.exists(), "../shared/data")


@pytest.fixture(autouse=True)
def without_vision(request, monkeypatch):
    """SigLIP is a large download, so only the tests that ask for it have it."""
    # Some tests load the web application, which turns the waiting off for the whole process.
    monkeypatch.setattr(towers, "waits_for_downloads", True)
    if request.node.get_closest_marker("vision"):
        monkeypatch.delenv(siglip.SWITCH)


@pytest.fixture(autouse=True)
def empty_storage():
    """A test's rows are rolled back and their ids are used again, so its files must go too."""
    yield
    shutil.rmtree(Path(TEST_HOME, "files"), ignore_errors=True)


@pytest.fixture(autouse=True)
def same_draws(monkeypatch):
    """The seeds of a campaign's draws hold ids, which depend on the tests that ran before."""
    numbers = defaultdict(count().__next__)
    monkeypatch.setattr("annotation.work.drawing.Random", lambda seed: Random(numbers[seed]))


def fail_to_load(*arguments):
    raise NoModel("The model could not be loaded.")


@pytest.fixture
def offline(monkeypatch):
    """Sight is on, but its model cannot be had and no vector is stored."""
    monkeypatch.delenv(siglip.SWITCH)
    monkeypatch.setattr(siglip, "stored_vector", fail_to_load)
    monkeypatch.setattr(siglip, "_tower", fail_to_load)


class Person(Client):
    """A signed-in browser."""

    def __init__(self, user=None):
        super().__init__()
        self.user, self.while_waiting = user, finish_jobs
        if user:
            self.force_login(user)

    def generic(self, *arguments, headers=None, **options):
        """Where a request has to wait for a job, does what a worker, the front and a page do."""
        response = super().generic(*arguments, headers=headers, **options)
        if self.while_waiting and response.get("Location", "").endswith("?wait=1"):
            self.while_waiting()
            return self.get(response.url)
        if TICKET_HEADER not in response:
            return response
        self.while_waiting()
        ticket = {TICKET_HEADER: response[TICKET_HEADER]}
        return self.generic(*arguments, headers=(headers or {}) | ticket, **options)

    def illustrate(self, text):
        """Returns the page with the pictures that a worker has found for the text."""
        address = self.post("/datasets/sample/illustrate/", {"text": text}).url
        finish_jobs()
        return self.get(address)

    def api(self, path, payload=None):
        return self.post(f"/api/v1/{path}", payload or {}, content_type="application/json")

    def next(self, campaign="study"):
        return self.api(f"campaigns/{campaign}/next")

    def submit(self, work, words=WORDS):
        tags = spans(work["text"], words)
        return self.api(f"assignments/{work['assignment']}/submit", {"tags": tags})

    def tag(self, words=WORDS, campaign="study"):
        """Claims the next item and answers it."""
        work = self.next(campaign).json()
        response = self.submit(work, words)
        assert response.status_code == 200, response.content
        return work


@pytest.fixture
def person(db):
    numbers = count(1)

    def sign_in(role=Role.ANNOTATOR, name=None):
        return Person(people.add_user(name or f"{role}{next(numbers)}", role))

    return sign_in


@pytest.fixture
def admin(person):
    return person(Role.ADMIN, "admin")


@pytest.fixture
def researcher(person):
    return person(Role.RESEARCHER, "researcher")


@pytest.fixture
def make_dataset(db, tmp_path):
    def make(rows, name="sample"):
        command("import", write_source(tmp_path / name, rows), "--dataset", name)
        return Dataset.named(name)

    return make


@pytest.fixture
def dataset(make_dataset):
    return make_dataset([row(number) for number in range(3)])


@pytest.fixture
def make_campaign(dataset):
    def make(name="study", annotators_per_item=5, **changes):
        arguments = ["--dataset", dataset, "--annotators-per-item", annotators_per_item]
        command("campaign", "create", name, *arguments)
        Campaign.objects.filter(name=name).update(**changes)
        return Campaign.named(name)

    return make


@pytest.fixture
def campaign(make_campaign):
    return make_campaign()


@pytest.fixture
def check_first(monkeypatch):
    """A check's place is otherwise drawn at random."""
    monkeypatch.setattr("annotation.work.drawing.pictures_until_check", lambda seen, *_: -seen)


@pytest.fixture
def join_crowd(db):
    def join(campaign, participant_id, browser=None):
        browser = browser or Person()
        address = f"/crowd/{campaign.crowd_secret}/"
        browser.joined = browser.post(address, {"participant": participant_id})
        browser.user = User.objects.filter(pk=browser.session.get("_auth_user_id")).first()
        return browser

    return join
