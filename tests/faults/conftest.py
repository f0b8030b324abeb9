"""An installation to break. With DATABASE_URL set, it has a PostgreSQL and a Redis of its own."""

import os
import signal
import threading
from collections import Counter
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import pytest
import requests

from benchmarks import services
from benchmarks.installation import wait_for
from tests.helpers import row, spans, write_source
from tests.installations import installation
from tests.servers import web_server

ON_SERVERS = "DATABASE_URL" in os.environ
needs_servers = pytest.mark.skipif(not ON_SERVERS, reason="run it by .ci/with-servers")

SILENCE = 6
ITEMS, FOLDS = 60, 10
# A cross-validated run also trains a model on all items.
MODELS = FOLDS + 1
WORDS = ["engine", "bridge", "river", "station", "harbour", "winter", "snow", "valley"]


class Gate:
    """A web server that can hold one call until the test lets it go."""

    def __init__(self, server):
        self.server, self.calls = server, Counter()
        self._held, self._reached, self._open = None, threading.Event(), threading.Event()

    def serve(self, path, content=b"ok"):
        def answer(request):
            self.calls[path] += 1
            if self._held == (path, self.calls[path]):
                self._reached.set()
                self._open.wait(300)
            return content

        self.server.routes[path] = answer
        return self.server.url + path

    @contextmanager
    def holding(self, path, call=1):
        """Gives a function that waits until that call has come."""
        self.calls.clear()
        self._held, self._reached, self._open = (path, call), threading.Event(), threading.Event()
        try:
            yield lambda: wait_for(self._reached.is_set)
        finally:
            self._open.set()


class Study:
    def __init__(self, site, gate, postgres, redis):
        self.site, self.gate, self.postgres, self.redis = site, gate, postgres, redis
        source = write_source(site.folder / "source", [row(number) for number in range(ITEMS)])
        site.run("import", source, "--dataset", "sample")
        [self._token] = site.tokens("admin", role="admin")
        self._workers = []

    def call(self, method, path, token=None, **options):
        headers = {"Authorization": f"Bearer {token or self._token}"}
        address = f"{self.site.url}/api/v1/{path}"
        return requests.request(method, address, headers=headers, timeout=30, **options)

    def queue(self, path, **options):
        response = self.call("POST", f"datasets/{path}", **options)
        assert response.status_code == 202, response.text
        return response.json()

    def queue_run(self, system, **parameters):
        return self.queue("sample/runs", json={"system": system, "parameters": parameters})["job"]

    def state(self, job):
        return self.call("GET", f"jobs/{job}").json().get("state")

    def finish(self, job):
        wait_for(lambda: self.state(job) in ("done", "failed"))
        assert self.state(job) == "done", self.call("GET", f"jobs/{job}").text

    def start_worker(self, *options):
        self._workers.append(self.site.start("worker", *options))

    def kill_workers(self):
        while self._workers:
            worker = self._workers.pop()
            with suppress(ProcessLookupError):
                os.killpg(worker.pid, signal.SIGKILL)
            worker.wait()


class Crowd:
    """People who tag without a pause, and send an answer again until it is acknowledged."""

    def __init__(self, study, campaign, size=4):
        study.site.run(
            "campaign", "create", campaign, "--dataset=sample", "--annotators-per-item", size
        )
        self._study, self._campaign = study, campaign
        names = [f"{campaign}-{number}" for number in range(size)]
        self._tokens = dict(zip(names, study.site.tokens(*names), strict=True))
        self.acknowledged, self.statuses = Counter(), Counter()
        self._may_finish, self._is_over = threading.Event(), threading.Event()
        self._threads = [threading.Thread(target=self._work, args=[name]) for name in names]

    def __enter__(self):
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, failure, *details):
        (self._is_over if failure else self._may_finish).set()
        for thread in self._threads:
            thread.join(180)
        self._is_over.set()

    def wait_for_answers(self, count=8):
        enough = self.acknowledged.total() + count
        wait_for(lambda: self.acknowledged.total() >= enough)

    def stored(self, site):
        options = ["--dataset", "sample", "--campaign", self._campaign]
        return Counter(
            (answer["id"], answer["annotator"], *(tag["text"] for tag in answer["tags"]))
            for answer in site.export("annotations", *options)
        )

    def assert_nothing_is_lost_or_doubled(self):
        assert self.statuses.keys() <= {200, 204, 503, "unreachable"}
        assert self.acknowledged.total() == ITEMS * len(self._threads)
        assert self.stored(self._study.site) == self.acknowledged

    def _work(self, name):
        while (claimed := self._post(name, f"campaigns/{self._campaign}/next")).status_code == 200:
            work = claimed.json()
            words = WORDS[work["assignment"] % 4 :][:5]
            tags = {"tags": spans(work["text"], words)}
            if self._post(name, f"assignments/{work['assignment']}/submit", json=tags).ok:
                self.acknowledged[f"item-{work['title'].split()[-1]}", name, *words] += 1
            # Slowly at the end, so that there is work left when the fault strikes.
            self._may_finish.wait(0 if work["done"] < ITEMS / 2 else 2)

    def _post(self, name, path, **options):
        while not self._is_over.is_set():
            try:
                response = self._study.call("POST", path, self._tokens[name], **options)
            except requests.RequestException:
                self.statuses["unreachable"] += 1
            else:
                self.statuses[response.status_code] += 1
                if response.status_code != 503:
                    return response
            self._is_over.wait(0.2)
        raise SystemExit


@contextmanager
def study_on(disk=None):
    """`disk` is a folder to keep the home and the database in."""
    with ExitStack() as stack:
        gate = Gate(stack.enter_context(web_server()))
        gate.serve("/train"), gate.serve("/tag")
        environment = {
            "GATE": gate.server.url,
            "PYTHONPATH": str(Path(__file__).with_name("plugin")),
            "PICTURABLE_CRAWL_PAUSE": "0",
            "PICTURABLE_PRIVATE_HOSTS": gate.server.host,
            "PICTURABLE_PROCESSES": "1",
            "PICTURABLE_SILENCE": str(SILENCE),
        } | ({"PICTURABLE_HOME": str(disk / "home")} if disk else {})
        postgres = redis = None
        if ON_SERVERS:
            postgres = stack.enter_context(services.running(services.Postgres, disk))
            redis = stack.enter_context(services.running(services.Redis))
            environment |= postgres.environment | redis.environment
        site = stack.enter_context(installation(environment=environment))
        study = Study(site, gate, postgres, redis)
        stack.callback(study.kill_workers)
        yield study


@pytest.fixture(scope="module")
def served():
    with study_on() as study:
        study.site.serve("--no-worker")
        yield study


@pytest.fixture
def study(served):
    yield served
    served.kill_workers()
