import os
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
import requests

from benchmarks.installation import wait_for
from tests.faults.conftest import Crowd, study_on
from tests.helpers import picture, row, write_source, zipped
from tests.system.conftest import sign_in_link

PICTURES = 40


@pytest.fixture
def disk():
    with TemporaryDirectory() as folder:
        mount = ["mount", "-t", "tmpfs", "-o", "size=200m", "tmpfs", folder]
        if not shutil.which("mount") or subprocess.run(mount, capture_output=True).returncode:
            pytest.skip("only root can mount a small disk")
        try:
            yield Path(folder)
        finally:
            subprocess.run(["umount", "--lazy", folder], check=True)


def fill(disk, leaving=0):
    with suppress(OSError), (disk / "ballast").open("ab", buffering=0) as file:
        while True:
            file.write(bytes(2**16))
    os.truncate(disk / "ballast", (disk / "ballast").stat().st_size - leaving)


def make_room(disk, study):
    (disk / "ballast").unlink()
    if study.postgres:  # It stops by itself if its log cannot grow.
        study.postgres.kill()
        study.postgres.start()


def test_a_full_disk_costs_time_and_no_work(disk, tmp_path):
    write_source(tmp_path, [row(number) for number in range(PICTURES)])
    originals = [picture(100 + number, (700, 700), compress_level=1) for number in range(PICTURES)]
    for number, content in enumerate(originals):
        (tmp_path / f"images/{number}.png").write_bytes(content)

    with study_on(disk) as study:
        study.site.serve()
        with Crowd(study, "full") as crowd:
            crowd.wait_for_answers()
            fill(disk)
            wait_for(lambda: crowd.statuses[503])
            upload = {"file": zipped(tmp_path)}
            assert study.call("POST", "datasets/late/imports", files=upload).status_code == 503
            with pytest.raises(RuntimeError, match=r"(?i)no space left|disk is full|database"):
                study.site.run("backup", disk / "backup.zip")
            assert not list(disk.glob("*backup*"))
            make_room(disk, study)
        crowd.assert_nothing_is_lost_or_doubled()

        # Room for the upload and the front's reserve, but for only some of its pictures.
        fill(disk, leaving=len(zipped(tmp_path).getvalue()) + 3 * 2**20)
        started = study.queue("late/imports", files={"file": zipped(tmp_path)})
        wait_for(lambda: f"Job {started['job']} is held up" in study.site.log)
        make_room(disk, study)
        wait_for(lambda: study.state(started["job"]) in ("done", "failed"))
        admin = requests.Session()
        admin.get(sign_in_link(study.site))
        token = {"X-CSRFToken": admin.cookies["picturable_csrf"]}
        admin.post(f"{study.site.url}/jobs/{started['job']}/resume/", headers=token)
        study.finish(started["job"])
        items = study.site.export("items", "--dataset", "late")
        assert [Path(item["image"]).read_bytes() for item in items] == originals
