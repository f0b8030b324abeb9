"""The library as a user's own script meets it."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import picturable
from tests.helpers import TEXT, picture

SCRIPT = f"""
import sys
import picturable

assert "steam engine" in [tag.text for tag in picturable.tag("bridge.png", {TEXT!r}).tags]
assert picturable.best([["dog"], ["dog", "pet"]], ["dogs"]) == 2 / 3
assert picturable.systems.Parameters().k == 20
print(*sys.modules)
"""
APPS = ["accounts", "annotation", "common", "corpus", "evaluation", "jobs", "knowledge", "tagging"]


@pytest.fixture
def users_folder(tmp_path):
    """A folder whose own modules have the names of Picturable's apps."""
    for name in [*APPS, "language"]:
        (tmp_path / f"{name}.py").touch()
    return tmp_path


def test_it_works_beside_a_users_modules_and_without_django(users_folder):
    (users_folder / "bridge.png").write_bytes(picture())
    (users_folder / "script.py").write_text(SCRIPT)
    output = subprocess.check_output([sys.executable, "script.py"], text=True, cwd=users_folder)
    assert {"django", "celery", *APPS}.isdisjoint(output.split())


def test_the_command_works_beside_a_users_modules(users_folder):
    command = [sys.executable, "-m", "picturable", "score", "--help"]
    assert "GOLD" in subprocess.check_output(command, text=True, cwd=users_folder)


def test_the_api_page_lists_exactly_the_public_names():
    page = (Path(__file__).parents[2] / "docs" / "api.md").read_text("utf-8")
    entry_modules = {"settings", "wsgi", "celery", "cli"}
    rows = "\n".join(line for line in page.splitlines() if line.startswith("| `picturable."))
    listed = set(re.findall(r"`picturable\.([\w.]+)", rows)) - entry_modules - {"systems"}
    assert listed == {
        *picturable.__all__,
        *(f"systems.{name}" for name in picturable.systems.__all__),
    }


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
