"""An installation with key 3 opens whole. `tests/releases/6` is never changed.

`installation.zip` is its backup, and `outputs.json` has what its release printed for each command.
Texts, pictures and tags are all scripted. It has no key, token or password.

The dataset `sample` has a campaign, of which one annotator is left out. Its gold was frozen with
two votes a tag and a group of synonyms. Three systems have run. An approval of all answers and a
second freezing are queued. The dataset `photos` is a synced folder with a check and a renaming.
"""

import json
from pathlib import Path

import requests

from benchmarks.installation import wait_for
from tests.installations import installation

RELEASE = Path(__file__).parents[1] / "releases/6"


def test_it_prints_the_same_and_its_jobs_go_on():
    with installation() as site:
        site.run("restore", RELEASE / "installation.zip")
        for arguments, output in json.loads((RELEASE / "outputs.json").read_bytes()).items():
            assert site.run(*arguments.split()) == output, arguments

        headers = {"Authorization": f"Bearer {site.tokens('newcomer', role='admin')[0]}"}
        site.serve("--no-tour")
        for job in json.loads((RELEASE / "queued.json").read_bytes()):
            address = f"{site.url}/api/v1/jobs/{job}"
            wait_for(
                lambda url=address: requests.get(url, headers=headers).json()["state"] == "done"
            )
        refrozen = site.export("gold", "--dataset=sample", "--gold=study@2")
    assert "snow" in {tag["text"] for answer in refrozen for tag in answer["tags"]}
