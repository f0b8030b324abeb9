"""The manual's own example of a package that adds a system, installed with pip."""

import json
import re
import shutil
import subprocess
import sys
import tomllib
import zipfile
from importlib.metadata import version
from pathlib import Path

import pytest

from tests.helpers import row, write_source
from tests.installations import installation

MANUAL = (Path(__file__).parents[2] / "docs" / "systems.md").read_text("utf-8")
RELEASED_PLUGIN = Path(__file__).parents[1] / "releases" / "3" / "plugin"

pytestmark = pytest.mark.any_database


def build_wheel(folder):
    """By hand, as a build backend would have to be downloaded."""
    [code], [settings] = (
        re.findall(f"```{kind}\n(.*?)```", MANUAL, re.DOTALL) for kind in ("python", "toml")
    )
    assert len((code + settings).splitlines()) <= 20
    [(group, entries)] = tomllib.loads(settings)["project"]["entry-points"].items()
    lines = [f"[{group}]", "broken = absent:System", *map(" = ".join, entries.items())]
    wheel = folder / "nearby-1-py3-none-any.whl"
    with zipfile.ZipFile(wheel, "w") as archive:
        archive.writestr("nearby.py", code)
        for name, content in {
            "METADATA": "Metadata-Version: 2.1\nName: nearby\nVersion: 1\n",
            "WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
            "RECORD": "",
            "entry_points.txt": "\n".join(lines),
        }.items():
            archive.writestr(f"nearby-1.dist-info/{name}", content)
    return wheel


def test_it_reaches_the_leaderboard_and_a_broken_one_does_no_harm(tmp_path, monkeypatch):
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-index", "--no-deps"]
    subprocess.run([*pip, "--target", tmp_path / "site", build_wheel(tmp_path)], check=True)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))
    with installation() as made:
        made.run("import", write_source(tmp_path, [row(0, image_offset=33)]), "--dataset", "d")
        made.run("run", "nearby", "--dataset", "d", "--set", "k=1")
        [scored] = json.loads(made.run("leaderboard", "--dataset", "d", "--format", "json"))["rows"]
    assert (scored["system"], scored["scores"]["p@10"]) == ("nearby", 100)


def test_a_changed_plugin_never_reuses_its_old_model(tmp_path):
    source = shutil.copytree(RELEASED_PLUGIN, tmp_path / "plugin")
    [module] = source.glob("*.py")
    module.write_text(module.read_text().replace("Offer", "PoolImage"))
    rows = [row(0, split="train"), row(1, split="test", image_offset=0)]
    with installation({"PYTHONPATH": str(source), "PYTHONDONTWRITEBYTECODE": "1"}) as made:
        made.run("import", write_source(tmp_path, rows), "--dataset", "d")

        def first_tag():
            made.run("run", "nearby", "--dataset", "d", "--set", "bonus=1000")
            return made.export("run", "nearby", "--dataset", "d")[0]["tags"][0]

        assert first_tag() in ("crossed", "bridge")
        module.write_text(module.read_text().replace("dumps(counts)", "dumps({'snow': 1})"))
        assert first_tag() == "snow"
        runs = json.loads(made.run("runs", "list", "--dataset", "d", "--format", "json"))
    assert len({run["plugin_version"] for run in runs}) == 2
    assert {run["version"] for run in runs} == {version("picturable")}
