import json
import os
import signal
import time

import psutil
from celery import Celery
from redis import Redis

from benchmarks.installation import wait_for
from jobs.broker import TASK_NAME
from jobs.queues import LONG_QUEUE
from tests.faults.conftest import FOLDS, ITEMS, MODELS, SILENCE
from tests.helpers import is_gone, picture, row
from tests.pages import article, figure

# One kill is followed by a real silence. After the others, it passes at once.
PASS_THE_SILENCE = """
from django.db.models import F
from jobs.lifecycle import SILENCE
from jobs.models import Step
Step.objects.update(heartbeat_at=F("heartbeat_at") - SILENCE)
"""


def kill_and_replace(study, job, queue, *, at_once=True):
    study.kill_workers()
    if at_once:
        study.site.run("shell", "--command", PASS_THE_SILENCE)
    # The web server notices, though no worker is left to.
    wait_for(lambda: study.state(job) == "queued")
    study.start_worker(f"--queue={queue}")


def test_a_run_that_is_killed_twice_equals_an_undisturbed_one(study, tmp_path):
    study.start_worker("--queue=long")
    with study.gate.holding("/train", call=3) as wait_there:
        job = study.queue_run("gated")
        wait_there()
        study.kill_workers()
    with study.gate.holding("/tag", call=ITEMS // 2) as wait_there:
        kill_and_replace(study, job, "long", at_once=False)
        wait_there()
        kill_and_replace(study, job, "long")
    study.finish(job)
    assert study.gate.calls["/train"] == MODELS - 2
    assert ITEMS < study.gate.calls["/tag"] <= ITEMS + ITEMS // FOLDS
    resumed = study.site.export("run", "gated", "--dataset", "sample")

    study.site.run("import", "source/items.jsonl", "--dataset", "twin")
    study.site.run("run", "gated", "--dataset", "twin")
    assert study.site.export("run", "gated", "--dataset", "twin") == resumed
    assert len(resumed) == ITEMS


def test_an_import_that_is_killed_adds_each_item_once(study):
    rows = [row(n, image=study.gate.serve(f"/{n}.png", picture(n))) for n in range(30)]
    listing = "\n".join(map(json.dumps, rows))
    study.start_worker("--queue=short")
    with study.gate.holding("/14.png") as wait_there:
        started = study.queue("imported/imports", files={"file": ("items.jsonl", listing)})
        wait_there()
        kill_and_replace(study, started["job"], "short")
    study.finish(started["job"])
    report = study.call("GET", f"imports/{started['report']}").json()
    assert (report["added"], report["unchanged"], report["rejected"]) == (30, 0, [])
    items = study.site.export("items", "--dataset", "imported")
    assert [item["id"] for item in items] == [entry["id"] for entry in rows]
    assert study.gate.calls["/9.png"] == 1


def test_a_crawl_that_is_killed_fetches_only_one_page_again(study):
    pages = []
    for n in range(12):
        study.gate.serve(f"/tower-{n}.png", picture(n, (300, 280)))
        pages.append(study.gate.serve(f"/{n}.html", article(figure(f"/tower-{n}.png"), f"T {n}")))
    study.start_worker("--queue=short")
    with study.gate.holding("/7.html") as wait_there:
        started = study.queue("crawled/crawls", json={"addresses": pages})
        wait_there()
        kill_and_replace(study, started["job"], "short")
    study.finish(started["job"])
    assert [
        entry["source_url"] for entry in study.site.export("items", "--dataset=crawled")
    ] == pages
    assert [path for path, count in study.gate.calls.items() if count > 1] == ["/7.html"]


def test_long_training_starves_nothing_and_is_done_once(study):
    study.start_worker()
    with study.gate.holding("/train") as wait_there:
        long = study.queue_run("gated", seed=1)
        wait_there()
        study.finish(study.queue_run("tf"))
        assert study.state(long) == "running"
        if study.redis:  # The busy worker has left the call for the next fold to others.
            assert Redis.from_url(study.site.broker_url).hlen("unacked") == 0

        # A second worker, past the visibility timeout, and with the message delivered again.
        study.start_worker("--queue=long")
        wait_for(lambda: study.gate.calls["/train"] == FOLDS)
        with Celery(broker=study.site.broker_url, set_as_current=False) as sender:
            sender.send_task(TASK_NAME, [long], queue=LONG_QUEUE)
        time.sleep(2 * SILENCE)
        assert study.gate.calls["/tag"] == 0
    study.finish(long)
    assert study.gate.calls == {"/train": MODELS, "/tag": ITEMS}


def test_serve_replaces_a_dead_worker_and_leaves_no_orphans(study):
    study.site.stop()
    study.site.serve()
    server = psutil.Process(study.site.server.pid)
    [worker] = study.site.children("short")
    worker.kill()
    study.finish(study.queue_run("lead"))

    family = server.children(recursive=True)
    os.kill(server.pid, signal.SIGKILL)
    wait_for(lambda: all(map(is_gone, family)))
    study.site.serve("--no-worker")
