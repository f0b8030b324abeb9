"""Installs Picturable into a clean environment away from the checkout, and uses it.

python .ci/check_install.py wheel|git PYTHON

`git` installs the last commit. Dependencies are resolved afresh, as they are for a user.
"""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import requests

from benchmarks.installation import Installation, installation, wait_for


def install(source: str, python: str, scratch: Path) -> Path:
    uv = [sys.executable, "-m", "uv", "--quiet"]
    requirement = f"picturable @ git+{Path.cwd().as_uri()}"
    if source == "wheel":
        subprocess.run([*uv, "build", "--out-dir", scratch], check=True)
        [requirement] = map(str, scratch.glob("*.whl"))
    subprocess.run([python, "-m", "venv", "--without-pip", scratch / "venv"], check=True)
    target = ["--python", str(scratch / "venv/bin/python")]
    subprocess.run([*uv, "pip", "install", *target, requirement], cwd=scratch, check=True)
    return scratch / "venv/bin/picturable"


def check_pages(site: Installation) -> None:
    browser = requests.Session()
    page = browser.get(re.findall(r"http\S+/sign-in/\S+", site.log)[0]).text
    assets = {
        address: browser.get(site.url + address)
        for address in re.findall(r'"(/(?:static|pictures)/[^"]+)"', page)
    }
    assert "<mark>astronaut</mark>" in page, "The tour is missing."
    assert "--accent:" in assets["/static/css/tokens.css"].text
    assert all(response.ok for response in assets.values()), assets


def check_runs(site: Installation) -> None:
    """Between them, these systems load each of the compiled libraries."""
    systems = {"ranker": {}, "mixlda": {"topics": 5}, "combined-svr": {}, "lavrenko": {}}
    api, root = requests.Session(), f"{site.url}/api/v1"
    api.headers["Authorization"] = f"Bearer {site.tokens('someone', role='researcher')[0]}"
    site.run("dataset", "split", "tour", "--shares", 70, 0, 30)
    for system, parameters in systems.items():
        request: dict[str, Any] = {"system": system, "parameters": parameters}
        job = api.post(f"{root}/datasets/tour/runs", json=request).json()["job"]
        ending = wait_for(lambda job=job: _ending(api, f"{root}/jobs/{job}"), 600)  # type: ignore[misc]
        assert ending == "done", ending
    rows = json.loads(site.run("leaderboard", "--dataset", "tour", "--format", "json"))["rows"]
    scores = {row["system"]: row["scores"]["oot_r"] for row in rows}
    assert scores.keys() >= systems.keys(), scores
    assert scores["ranker"] > 0, scores


def check_folder(site: Installation) -> None:
    (folder := site.folder / "photos").mkdir()
    for name in ("rocket.webp", "rocket.txt"):
        shutil.copy(Path("docs", name), folder)
    site.run("tag", folder, "--write")
    [sidecar] = folder.glob("*.xmp")
    assert "launch pad" in sidecar.read_text()


def _ending(api: requests.Session, address: str) -> str | None:
    job = api.get(address).json()
    return None if job["state"] in ("queued", "running") else str(job["error"] or job["state"])


def main(source: str, python: str) -> None:
    with TemporaryDirectory() as scratch:
        with installation(install(source, python, Path(scratch))) as site:
            site.serve()
            check_pages(site)
            check_runs(site)
            check_folder(site)
        version = subprocess.check_output([python, "--version"], text=True).strip()
        print(f"From {source} on {version}: styled pages, runs on a worker, and a tagged folder.")


main(*sys.argv[1:])
