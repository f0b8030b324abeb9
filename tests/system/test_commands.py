import re
import signal
from urllib.parse import urlsplit

import psutil
import pytest
import requests
from django.core.management import get_commands

from benchmarks import installation as real
from benchmarks.installation import wait_for
from picturable_server.urls import APPS
from tests.helpers import is_gone, row, write_source
from tests.installations import installation
from tests.system.conftest import sign_in_link


@pytest.fixture
def site():
    with installation(is_forked=False) as made:
        yield made


def test_serve_starts_and_stops_as_one_and_takes_up_waiting_jobs(site):
    site.run("import", write_source(site.folder, [row(0)]), "--dataset", "sample")
    site.serve("--no-worker")
    first_link = sign_in_link(site)
    assert site.url.startswith("http://127.0.0.1:")
    assert (site.folder / "home/secret_key").stat().st_mode & 0o077 == 0
    with pytest.raises(RuntimeError, match="Choose another port"):
        site.run("serve", "--port", urlsplit(site.url).port)

    api = requests.Session()
    api.headers["Authorization"] = f"Bearer {site.tokens('someone', role='researcher')[0]}"
    job = api.post(f"{site.url}/api/v1/datasets/sample/runs", json={"system": "tf"}).json()["job"]
    site.stop()

    site.serve()
    assert requests.get(first_link).status_code == 404
    wait_for(lambda: api.get(f"{site.url}/api/v1/jobs/{job}").json()["state"] == "done")
    assert site.export("run", "tf", "--dataset", "sample")[0]["tags"][0] == "Trains"

    family = psutil.Process(site.server.pid).children(recursive=True)
    site.stop(signal.SIGINT)
    assert len(family) >= 4
    wait_for(lambda: all(map(is_gone, family)), seconds=10)
    assert site.server.returncode == 0
    assert site.log.endswith("Stopped.\n")
    assert "Traceback" not in site.log


def test_a_failure_is_one_line_and_a_non_zero_exit():
    with real.installation() as site, pytest.raises(RuntimeError) as failure:
        site.run("leaderboard", "--dataset", "absent")
    assert str(failure.value) == "There is no dataset named “absent”. There are none yet.\n"


def test_the_overview_lists_every_command_and_needs_no_home():
    with real.installation() as site:
        listed = re.findall(r"^  (\w+)  ", site.run("--help"), re.MULTILINE)
        assert not (site.folder / "home").exists()
    ours = [
        name for name, app in get_commands().items() if app in APPS or app == "picturable_server"
    ]
    assert sorted(listed) == sorted(ours)


def test_an_old_sqlite_is_refused_at_the_start(tmp_path):
    (tmp_path / "sitecustomize.py").write_text(
        "import sqlite3\nsqlite3.sqlite_version_info = (3, 34, 1)\n"
    )
    environment = {"PYTHONPATH": str(tmp_path), "DATABASE_URL": ""}
    with (
        real.installation(environment=environment) as site,
        pytest.raises(RuntimeError, match=r"Picturable needs 3\.35"),
    ):
        site.run("serve")


@pytest.mark.any_database
def test_a_second_signal_does_not_cut_the_stopping_short():
    with installation() as site:
        site.serve("--no-tour")
        [worker], [front] = site.children("short"), site.children("front")
        worker.suspend()
        site.server.terminate()
        wait_for(lambda: is_gone(front))
        site.server.terminate()
        assert (site.server.wait(1), "Stopped." in site.log) == (None, False)
        worker.resume()
        assert site.server.wait(60) == 0
