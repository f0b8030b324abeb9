"""The set-ups of docs/deployment.md, without Docker."""

import json
import secrets
import signal
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import urlsplit

import pytest
import requests
import yaml

from benchmarks import services
from benchmarks.installation import wait_for
from tests.faults.conftest import needs_servers
from tests.helpers import TEXT, picture, require, row, write_source, zipped
from tests.installations import installation
from tests.system.conftest import sign_in_link

COMPOSE = yaml.safe_load((Path(__file__).parents[2] / "compose.yaml").read_bytes())["services"]
PRODUCTION = {"PICTURABLE_URL": "https://tags.example.org", "PICTURABLE_PROCESSES": "1"}


def finish(api, url, job):
    def status():
        return api.get(f"{url}/api/v1/jobs/{job}").json()

    wait_for(lambda: status()["state"] in ("done", "failed"))
    assert status() == {"state": "done", "progress": 100, "error": None}


def admins_api(site):
    api = requests.Session()
    api.headers["Authorization"] = f"Bearer {site.tokens('someone', role='admin')[0]}"
    return api


def test_django_finds_nothing_amiss_in_production():
    with installation(environment=PRODUCTION) as site:
        assert "no issues (0 silenced)" in site.run("check", "--deploy", "--fail-level=DEBUG")


@needs_servers
def test_the_commands_of_the_compose_file_work_together(tmp_path):
    assert COMPOSE["web"]["environment"].keys() == {"DATABASE_URL", "CELERY_BROKER_URL"}
    with services.running(services.Redis) as redis, ExitStack() as stack:
        site = stack.enter_context(installation(PRODUCTION | redis.environment, is_forked=False))
        # Both meet an empty database at once.
        worker = site.start(*COMPOSE["worker"]["command"])
        stack.callback(worker.kill)
        serve, *options = COMPOSE["web"]["command"]
        site.serve(*(part.replace("0.0.0.0", "127.0.0.1") for part in options))
        assert (serve, "https://tags.example.org/sign-in/" in site.log) == ("serve", True)

        _, _, *probe = COMPOSE["web"]["healthcheck"]["test"]
        probe = [part.replace("8000", str(urlsplit(site.url).port)) for part in probe]
        subprocess.run([sys.executable, *probe], check=True)

        proxied = {"Host": "tags.example.org", "X-Forwarded-Proto": "https"}
        page = requests.get(f"{site.url}/sign-in/", headers=proxied)
        assert "Secure" in page.headers["Set-Cookie"]
        assert "max-age" in page.headers["Strict-Transport-Security"]
        plain = proxied | {"X-Forwarded-Proto": "http"}
        moved = requests.get(f"{site.url}/sign-in/", headers=plain, allow_redirects=False)
        assert moved.headers["Location"] == "https://tags.example.org/sign-in/"

        api = admins_api(site)
        write_source(tmp_path, [row(0)])
        started = api.post(
            f"{site.url}/api/v1/datasets/d/imports", files={"file": zipped(tmp_path)}
        )
        finish(api, site.url, started.json()["job"])
        worker.terminate()
        site.stop(signal.SIGTERM)
        assert (worker.wait(35), site.server.returncode) == (0, 0)


@needs_servers
def test_hosts_that_share_only_postgresql_redis_and_a_bucket(tmp_path):
    require(services.MINIO, "MinIO")
    splits = ["train"] * 30 + ["test"] * 10
    write_source(tmp_path / "source", [row(n, split=split) for n, split in enumerate(splits)])
    (tmp_path / "phrases.txt").write_text("steam engine\nstone bridge\n")
    with ExitStack() as stack:
        shared = {"PICTURABLE_PROCESSES": "1", "PICTURABLE_SECRET_KEY": secrets.token_hex()}
        for kind in (services.Postgres, services.Redis, services.Minio):
            shared |= stack.enter_context(services.running(kind)).environment
        web, one, other = (stack.enter_context(installation(environment=shared)) for _ in range(3))
        one.server = one.start("worker", "--queue=short")
        other.server = other.start("worker")
        web.serve("--no-worker", "--no-tour")
        api, root = admins_api(web), f"{web.url}/api/v1"

        started = api.post(
            f"{root}/datasets/d/imports", files={"file": zipped(tmp_path / "source")}
        )
        finish(api, web.url, started.json()["job"])
        one.run("knowledge", "add", "phrases", tmp_path / "phrases.txt")
        web.run("campaign", "create", "c", "--dataset", "d")
        work = api.post(f"{root}/campaigns/c/next").json()
        phrases = {TEXT[part["start"] : part["end"]] for part in work["phrases"]}
        assert phrases == {"steam engine", "stone bridge"}
        browser = requests.Session()
        browser.get(sign_in_link(web))
        assert browser.get(web.url + work["picture"]).content.startswith(b"\xff\xd8")

        for system in ("lavrenko", "ranker"):
            run = api.post(f"{root}/datasets/d/runs", json={"system": system})
            finish(api, web.url, run.json()["job"])
            assert len(web.export("run", system, "--dataset", "d")) == 10
        # The web server has trained nothing, and so must fetch the model.
        form = {"text": TEXT, "system": "ranker"}
        tagged = api.post(f"{root}/tag", form, files={"image": picture()}).json()
        assert (tagged["system"], tagged["tags"][0]["confidence"] > 0) == ("ranker", True)
        assert not any((host.folder / "home/files").exists() for host in (web, one, other))
        [first, *_] = web.export("items", "--dataset", "d")
        assert first["image"].startswith("s3://bucket/study/pictures/")

        web.run("backup", tmp_path / "backup.zip")
        board = json.loads(web.run("leaderboard", "--dataset", "d", "--format", "json"))
        lost = installation(environment=shared | {"PICTURABLE_STORAGE": "s3://absent"})
        with pytest.raises(RuntimeError, match=r"^The file storage cannot be used.*bucket does"):
            stack.enter_context(lost).run("worker")

    with installation({"DATABASE_URL": ""}, migrated=False) as laptop:
        laptop.run("restore", tmp_path / "backup.zip")
        assert Path(laptop.export("items", "--dataset", "d")[0]["image"]).read_bytes() == picture(0)
        assert json.loads(laptop.run("leaderboard", "--dataset=d", "--format=json")) == board
