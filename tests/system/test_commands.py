import json
import os
import re
import signal
import subprocess
import sys
from urllib.parse import urlsplit

import psutil
import pytest
import requests
from django.core.management import get_commands

from benchmarks.installation import installation, wait_for
from picturable_server.urls import APPS
from tests.helpers import SHARED, is_gone, needs_shared, row, write_source
from tests.system.conftest import sign_in_link


@pytest.fixture
def site():
    with installation() as made:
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


def test_an_interrupted_import_on_several_cores_completes_when_run_again(site):
    source = write_source(site.folder, [row(number) for number in range(450)])
    first = site.start("import", source, "--dataset", "sample", stderr=subprocess.PIPE)
    progress = b""
    while b"Analysing text" not in progress:
        progress += first.stderr.read1() or pytest.fail(progress.decode())
    os.killpg(first.pid, signal.SIGINT)
    assert b"Traceback" not in first.communicate()[1]
    assert first.returncode == 130

    report = json.loads(site.run("import", source, "--dataset", "sample", "--format", "json"))
    assert report == {"added": 0, "unchanged": 450, "rejected": []}
    ids = [each["id"] for each in site.export("gold", "--dataset", "sample")]
    assert ids == [f"item-{number}" for number in range(450)]


def test_a_failure_is_one_line_and_a_non_zero_exit(site):
    with pytest.raises(RuntimeError) as failure:
        site.run("leaderboard", "--dataset", "absent")
    assert str(failure.value) == "There is no dataset named “absent”. There are none yet.\n"


def test_the_overview_lists_every_command_and_needs_no_home(site):
    listed = re.findall(r"^  (\w+)  ", site.run("--help"), re.MULTILINE)
    ours = [
        name for name, app in get_commands().items() if app in APPS or app == "picturable_server"
    ]
    assert sorted(listed) == sorted(ours)
    assert not (site.folder / "home").exists()


@pytest.mark.parametrize(
    ("module", "unwanted"),
    [
        ("picturable.wsgi", {"spacy", "gensim", "torch"}),
        ("picturable", {"django", "spacy"}),
        ("picturable.cli", {"django.conf", "celery", "scipy", "spacy"}),
    ],
)
def test_heavy_libraries_load_only_where_they_are_needed(module, unwanted):
    code = f"import sys, {module}; print(*sys.modules)"
    environment = os.environ | {"DJANGO_SETTINGS_MODULE": "picturable.settings"}
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True, env=environment)
    assert module in loaded.split()
    assert unwanted.isdisjoint(loaded.split())


@needs_shared
def test_term_frequency_leads_the_baselines_on_real_textbooks(site):
    site.run("import", SHARED / "textbooks-300/items.jsonl", "--dataset", "textbooks")
    site.run("run", "tf", "lead", "random", "--dataset", "textbooks")
    board = json.loads(site.run("leaderboard", "--dataset", "textbooks", "--format", "json"))
    f1 = {each["system"]: each["scores"]["f1@10"] for each in board["rows"]}
    assert 14 < f1["tf"] < 20
    assert max(f1["lead"], f1["random"]) < 11
