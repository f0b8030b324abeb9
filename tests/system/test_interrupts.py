"""Ctrl-C during a command that works on several cores."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from benchmarks import installation as real
from benchmarks.interrupts import interrupt_import
from tests.helpers import row, write_source
from tests.installations import installation

ITEMS = 210
# Sends the signal at the worst moment: `submit` has just taken the lock of the pool's queue, and
# has not yet entered the block that would release it.
INTERRUPTED_INSIDE_SUBMIT = """
import os, queue, signal, sys
from concurrent.futures import ProcessPoolExecutor
from picturable.cli import main

submit = ProcessPoolExecutor.submit

def interrupt(frame, event, argument):
    if event == "c_return" and frame.f_back.f_code is queue.Queue.put.__code__:
        sys.setprofile(None)
        os.killpg(0, signal.SIGINT)

def submit_and_interrupt_the_next(*arguments):
    ProcessPoolExecutor.submit = submit
    future = submit(*arguments)
    sys.setprofile(interrupt)
    return future

ProcessPoolExecutor.submit = submit_and_interrupt_the_next
main()
"""


@pytest.fixture
def source(tmp_path):
    return write_source(tmp_path, [row(n, text="A steam engine.") for n in range(ITEMS)])


def test_an_interrupted_import_on_several_cores_completes_when_run_again(source):
    with installation({"PICTURABLE_PROCESSES": "2"}, is_forked=False) as site:
        assert interrupt_import(site, source, "sample") == "clean"
        site.environment["PICTURABLE_PROCESSES"] = "1"
        report = json.loads(site.run("import", source, "--dataset", "sample", "--format", "json"))
        assert report == {"added": 0, "unchanged": ITEMS, "rejected": []}
        ids = [entry["id"] for entry in site.export("gold", "--dataset", "sample")]
    assert ids == [f"item-{number}" for number in range(ITEMS)]


@pytest.mark.any_database
def test_an_interrupt_inside_the_pool_and_while_its_processes_load_ends_the_command(source):
    with installation({"PICTURABLE_PROCESSES": "2"}) as site:
        python = real.Installation(site.folder, site.environment, Path(sys.executable))
        command = python.start(
            "-c", INTERRUPTED_INSIDE_SUBMIT, "import", source, "--dataset=d", stderr=subprocess.PIPE
        )
        site.server = command
        _, errors = command.communicate(timeout=60)
    assert "Traceback" not in errors.decode()
    assert command.returncode == 130
