"""What each release stored still opens. A folder of `tests/releases` is never changed.

Each has a campaign with two golds and some runs, a run that has been trained but has not tagged
yet, and an upload that waits to be imported. Its tags are scripted. Release 1 (commit 0f6250f) is a
home folder. From release 2 on it is a backup, with knowledge and a model of every system.
"""

import json
import os
import sqlite3
import zipfile
from contextlib import ExitStack, closing
from pathlib import Path

import pytest
import requests

from benchmarks.installation import installation, wait_for
from tests.helpers import TEXT, picture

RELEASES = sorted((Path(__file__).parents[1] / "releases").iterdir())
ONE_PROCESS = {"PICTURABLE_PROCESSES": "1"}


def unpack(release, site):
    home = site.folder / "home"
    zipfile.ZipFile(release / "home.zip").extractall(home)
    with closing(sqlite3.connect(home / "picturable.sqlite3")) as database:
        database.executescript((home / "database.sql").read_text("utf-8"))


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def release(request):
    return request.param


@pytest.fixture
def site(release):
    """A home is opened where it lies or, on PostgreSQL, moved there from SQLite."""
    with ExitStack() as stack:
        site = stack.enter_context(installation(environment=ONE_PROCESS))
        if (release / "backup.zip").exists():
            site.run("restore", release / "backup.zip")
        elif "DATABASE_URL" in os.environ:
            laptop = stack.enter_context(installation(environment={"DATABASE_URL": ""}))
            unpack(release, laptop)
            laptop.run("backup", site.folder / "moved.zip")
            # Its tables are then newer than the backup's.
            site.run("migrate")
            site.run("restore", site.folder / "moved.zip")
        else:
            unpack(release, site)
        yield site


def test_an_earlier_installation_opens_whole_and_its_jobs_go_on(release, site):
    expected = json.loads((release / "expected.json").read_bytes())
    for arguments, output in expected["exports"].items():
        assert site.run(*arguments.split(), "--dataset", "sample") == output
    for gold, scores in expected["scores"].items():
        board = site.run("leaderboard", "--dataset=sample", f"--gold={gold}", "--format=json")
        assert {row["system"]: row["scores"] for row in json.loads(board)["rows"]} == scores

    site.serve("--no-tour")
    api, root = requests.Session(), f"{site.url}/api/v1"
    token = expected.get("token") or site.tokens("someone", role="admin")[0]
    api.headers["Authorization"] = f"Bearer {token}"
    for system in expected.get("taggers", ()):
        asked = {"text": TEXT, "title": "A bridge", "system": system, "dataset": "sample"}
        tagged = api.post(f"{root}/tag", asked, files={"image": picture()}).json()
        assert tagged.get("tags"), (system, tagged)
    (site.folder / "story.txt").write_text("A falcon flew over the bridge.")
    for system in expected.get("illustrators", ()):
        found = site.run("illustrate", "story.txt", "--dataset=sample", f"--system={system}")
        assert "5. item-" in found

    def states():
        return {api.get(f"{root}/jobs/{job}").json().get("state") for job in range(1, 50)}

    wait_for(lambda: not states() & {"queued", "running"})
    assert "failed" not in states()
    tagged = site.export("run", "tfidf", "--dataset", "sample")
    assert len(tagged) == expected.get("items_of_the_waiting_run", 2)
    items = site.export("items", "--dataset", "waiting")
    assert [(item["note"], Path(item["image"]).exists()) for item in items] == [
        (number, True) for number in range(4)
    ]
