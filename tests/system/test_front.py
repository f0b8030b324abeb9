"""The web server's front, against clients that are slow, large or many."""

import asyncio
import json
import signal
import socket
import sqlite3
from concurrent.futures import ThreadPoolExecutor, as_completed, wait
from contextlib import ExitStack, closing, contextmanager
from http.client import HTTPConnection
from io import BytesIO
from urllib.parse import urlsplit
from zipfile import ZipFile

import aiohttp
import psutil
import pytest
import requests
from kombu import Connection

from benchmarks.installation import wait_for
from common.lanes import Lane
from jobs.queues import QUEUES
from picturable_server.web import limits, servers
from picturable_server.web.backlog import Backlog
from tests.helpers import is_gone, picture, row, write_source
from tests.installations import installation
from tests.system.conftest import sign_in_link

pytestmark = pytest.mark.any_database


@pytest.fixture(scope="module")
def site():
    with installation() as site:
        site.run("import", write_source(site.folder / "in", [row(0), row(1)]), "--dataset", "d")
        site.run("campaign", "create", "study", "--dataset", "d")
        site.headers = {"Authorization": f"Bearer {site.tokens('admin', role='admin')[0]}"}
        site.serve("--no-tour", "--no-worker")
        yield site


def call(site, method, path, **options):
    address = f"{site.url}/api/v1/{path}"
    return requests.request(method, address, headers=site.headers, timeout=120, **options)


@contextmanager
def begun(site, path, length):
    """Sends a request's head, and none of its body."""
    with closing(HTTPConnection(urlsplit(site.url).netloc, timeout=60)) as connection:
        connection.request(
            "POST", f"/api/v1/{path}", headers=site.headers | {"Content-Length": length}
        )
        yield connection


@contextmanager
def stopped(site, name):
    [worker] = site.children(name)
    worker.suspend()
    try:
        yield
    finally:
        worker.resume()


def test_stalled_uploads_hold_up_nobody(site):
    with ExitStack() as stack:
        for path in ["datasets/d/imports", "tag", "assignments/1/submit"] * 15:
            stack.enter_context(begun(site, path, 1000))
        assert call(site, "POST", "campaigns/study/next").status_code == 200
        assert call(site, "GET", "datasets").json()[0]["name"] == "d"


@pytest.mark.parametrize(
    ("path", "length", "limit"),
    [
        ("datasets/d/imports", 11 * 10**9, "10 GB"),
        ("tag", 10**8, "63 MB"),
        ("campaigns/study/next", 10**7, "2.5 MB"),
    ],
)
def test_a_request_past_its_limit_is_refused_before_it_arrives(site, path, length, limit):
    with begun(site, path, length) as connection:
        reply = connection.getresponse()
        assert (reply.status, json.load(reply)) == (
            413,
            {"detail": f"This request is over {limit}."},
        )


def test_a_body_of_unstated_length_is_counted(site):
    blocks = (bytes(10**6) for _ in range(3))
    assert call(site, "POST", "campaigns/study/next", data=blocks).status_code == 413


def test_the_longest_text_fits_in_a_form(site):
    reply = call(site, "POST", "tag", data={"text": "鷺" * 900_000})
    assert "Send a form with a file called image" in reply.json()["detail"]


def test_while_the_models_are_taken_annotators_work_and_the_queue_is_bounded(site):
    def tag(number):
        return call(
            site,
            "POST",
            "tag",
            data={"system": "lead", "text": row(0)["text"]},
            files={"image": picture()},
        )

    count = servers.SERVERS[Lane.MODELS].most_waiting + 1
    with ThreadPoolExecutor(count) as pool:
        with stopped(site, "models"):
            replies = as_completed([pool.submit(tag, number) for number in range(count)])
            busy = next(replies).result()
            assert (busy.status_code, busy.headers["Retry-After"]) == (503, "5")
            assert "busy" in busy.json()["detail"]
            assert call(site, "POST", "campaigns/study/next").status_code == 200
        assert {reply.result().status_code for reply in replies} == {200}


def test_clients_that_have_left_take_no_place(site):
    address = f"{site.url}/api/v1/tag"
    with ThreadPoolExecutor(1) as pool:
        with stopped(site, "models"):
            for _ in range(servers.SERVERS[Lane.MODELS].most_waiting):
                with pytest.raises(requests.Timeout):
                    requests.post(address, timeout=(60, 0.05))
            waiting = pool.submit(requests.post, address, timeout=120)
            assert not wait([waiting], timeout=0.5).done
        assert waiting.result().status_code == 401


def test_a_refusal_is_heard_over_a_large_upload(site):
    address = f"{site.url}/api/v1/datasets/d/imports"
    replies = [requests.post(address, data=bytes(2 * 10**7), timeout=120) for _ in range(10)]
    assert {reply.status_code for reply in replies} == {401}


@pytest.mark.parametrize(("length", "status"), [(10, b"100"), (10**8, b"413")])
def test_only_a_body_within_the_limit_is_invited(site, length, status):
    head = f"POST /api/v1/tag HTTP/1.1\r\nHost: localhost\r\nContent-Length: {length}\r\n"
    with socket.create_connection(("127.0.0.1", urlsplit(site.url).port), 60) as connection:
        connection.sendall(f"{head}Expect: 100-continue\r\n\r\n".encode())
        assert connection.recv(100).split()[1] == status


def test_a_download_arrives_whole_through_the_front(site):
    archive = ZipFile(BytesIO(call(site, "GET", "datasets/d/inputs/all").content))
    assert (archive.testzip(), len(archive.namelist())) == (None, 3)


def test_downloads_that_take_every_thread_hold_up_no_page(site):
    with ThreadPoolExecutor(6) as pool:
        with stopped(site, "files"):
            downloads = [pool.submit(call, site, "GET", "datasets/d/inputs/all") for _ in range(6)]
            assert not wait(downloads, timeout=0.3).done
            assert call(site, "GET", "datasets").status_code == 200
        assert {reply.result().status_code for reply in downloads} == {200}


def test_a_backlog_takes_all_that_nobody_reads_and_tells_a_broken_end():
    async def blocks():
        for number in range(40):
            yield bytes([number]) * 10**5
        raise aiohttp.ClientPayloadError

    async def fill_and_then_read():
        with Backlog() as backlog:
            await backlog.fill(blocks())
            content = b""
            while block := await backlog.take():
                content += block
            return content, backlog.is_whole

    expected = b"".join(bytes([number]) * 10**5 for number in range(40))
    assert asyncio.run(fill_and_then_read()) == (expected, False)


def test_on_a_full_disk_a_backlog_waits_for_its_reader(monkeypatch):
    monkeypatch.setattr(limits, "has_room_for", lambda size: False)
    made = []

    async def blocks():
        for _ in range(40):
            made.append(10**5)
            yield bytes(10**5)

    async def read_slowly():
        with Backlog() as backlog:
            filling = asyncio.create_task(backlog.fill(blocks()))
            await asyncio.wait([filling], timeout=0.05)
            ahead, size = sum(made), 0
            while block := await backlog.take():
                size += len(block)
            return ahead, size

    ahead, size = asyncio.run(read_slowly())
    assert (ahead <= limits.BYTES_IN_MEMORY, size) == (True, 40 * 10**5)


def test_the_embedded_broker_keeps_no_delivered_message(site):
    with Connection(site.broker_url) as broker, broker.SimpleQueue("probe") as queue:
        queue.put("delivered")
        queue.put("waiting")
        queue.get_nowait().ack()
    with closing(sqlite3.connect(site.folder / "home/broker.sqlite3")) as database:
        assert database.execute(
            "SELECT SUM(visible), SUM(NOT visible) FROM kombu_message"
        ).fetchone() == (1, 0)


def test_the_embedded_broker_has_every_queue_before_workers_can_race_to_make_it():
    with installation({"CELERY_BROKER_URL": ""}) as site:
        worker = site.start("worker", "--queue", "short")
        try:
            wait_for(psutil.Process(worker.pid).children)
            with closing(sqlite3.connect(site.folder / "home/broker.sqlite3")) as broker:
                made = {name for (name,) in broker.execute("SELECT name FROM kombu_queue")}
        finally:
            worker.terminate()
            worker.wait()
    assert made == set(QUEUES.values())


def in_database(site, statement):
    path = site.folder / "home/picturable.sqlite3"
    with closing(sqlite3.connect(path, timeout=60)) as database, database:
        return database.execute(statement).fetchall()


def test_requests_that_wait_for_a_job_hold_no_thread(site):
    site.run("run", "tf", "--dataset", "d")
    address = "datasets/d/leaderboard?match=semantic"
    with ThreadPoolExecutor(5) as pool:
        waiting = [pool.submit(call, site, "GET", address) for _ in range(5)]
        wait_for(lambda: in_database(site, "SELECT id FROM jobs_job WHERE kind = 'score'"))
        tagged = call(
            site,
            "POST",
            "tag",
            data={"system": "lead", "text": "A heron."},
            files={"image": picture()},
        )
        assert (tagged.status_code, wait(waiting, timeout=0).done) == (200, set())

        def cancel_until_all_are_answered():
            # A request that reaches the view only after a cancellation starts a job of its own.
            in_database(site, "UPDATE jobs_job SET state = 'cancelled' WHERE kind = 'score'")
            return all(reply.done() for reply in waiting)

        wait_for(cancel_until_all_are_answered)
        assert {reply.result().status_code for reply in waiting} == {409}


def test_the_log_has_each_request_and_refusal_and_no_secret(site):
    requests.get(f"{site.url}/sign-in/{'s3cret' * 7}/?PROLIFIC_PID=s3cret", timeout=60)
    call(site, "POST", "campaigns/study/next", data=(bytes(10**6) for _ in range(3)))
    unknown = requests.get(site.url, headers={"Host": "lab.example.org"}, timeout=60)
    assert (unknown.status_code, "PICTURABLE_URL" in unknown.text) == (400, True)
    wait_for(lambda: "GET / 400" in site.log)
    assert "GET /sign-in/…/ " in site.log
    assert "Refused POST /api/v1/campaigns/study/next with 413." in site.log
    assert "s3cret" not in site.log
    assert "ALLOWED_HOSTS" not in site.log


def test_the_full_health_check_misses_a_server_until_it_is_started_again(site):
    def health():
        return requests.get(f"{site.url}/healthz/all", timeout=60)

    assert health().text == "ok\n"
    [server] = site.children("models")
    site.server.send_signal(signal.SIGSTOP)
    try:
        server.kill()
        wait_for(lambda: is_gone(server), 20)
        assert (
            wait_for(lambda: not health().ok and health().text)
            == "The server of models is not running.\n"
        )
    finally:
        site.server.send_signal(signal.SIGCONT)
    wait_for(lambda: health().ok)


def test_it_serves_on_an_ipv6_address():
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        pytest.skip("This machine has no IPv6.")
    with installation() as site:
        site.serve("--host", "::1", "--no-tour", "--no-worker")
        link = sign_in_link(site)
        assert link.startswith("http://[::1]:")
        assert urlsplit(requests.get(link, timeout=60).url).path == "/try/"
