"""On macOS the processes of `serve` are spawned, and so inherit nothing from their parent."""

import pytest
import requests

from benchmarks.installation import wait_for
from tests.helpers import row, write_source, zipped
from tests.installations import installation

pytestmark = pytest.mark.any_database

FORCE_SPAWN = """
import multiprocessing

spawning = multiprocessing.get_context("spawn")
multiprocessing.get_context = lambda method=None: spawning
"""


def test_a_spawned_worker_calls_the_next_step_itself(tmp_path):
    (tmp_path / "sitecustomize.py").write_text(FORCE_SPAWN)
    write_source(tmp_path / "source", [row(0)])
    # A job whose message was lost is otherwise found again after this long a silence.
    with installation(
        {"PYTHONPATH": str(tmp_path), "PICTURABLE_SILENCE": "3600"}, is_forked=False
    ) as site:
        headers = {"Authorization": f"Bearer {site.tokens('admin', role='admin')[0]}"}
        site.serve("--no-tour")
        api, files = f"{site.url}/api/v1", {"file": zipped(tmp_path / "source")}
        job = requests.post(f"{api}/datasets/d/imports", files=files, headers=headers).json()["job"]
        wait_for(
            lambda: requests.get(f"{api}/jobs/{job}", headers=headers).json()["state"] == "done"
        )
        assert "waits until the broker" not in site.log
