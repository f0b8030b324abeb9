import signal

import requests

from benchmarks.installation import wait_for
from tests.faults.conftest import ITEMS, MODELS, Crowd, needs_servers


def test_no_answer_is_lost_when_the_web_server_is_killed(study):
    with Crowd(study, "killed") as crowd:
        for _ in range(3):
            crowd.wait_for_answers()
            study.site.stop(signal.SIGKILL)
            study.site.serve("--no-worker")
    assert crowd.statuses["unreachable"]
    crowd.assert_nothing_is_lost_or_doubled()


@needs_servers
def test_jobs_outlive_redis_starting_empty(study):
    study.start_worker()
    with study.gate.holding("/train", call=2) as wait_there:
        under_way = study.queue_run("gated")
        wait_there()
        waiting = study.queue_run("gated", seed=1)
        study.redis.kill()
        never_sent = study.queue_run("tf")
        study.redis.start()
    for job in (under_way, waiting, never_sent):
        study.finish(job)
    assert study.gate.calls == {"/train": 2 * MODELS, "/tag": 2 * ITEMS}


@needs_servers
def test_answers_and_jobs_outlive_a_crash_of_postgresql(study):
    study.start_worker("--queue=long")
    with Crowd(study, "crashed") as crowd:
        with study.gate.holding("/tag", call=ITEMS // 2) as wait_there:
            job = study.queue_run("gated", seed=2)
            wait_there()
            crowd.wait_for_answers(2)
            study.postgres.kill()
        wait_for(lambda: crowd.statuses[503])
        assert requests.get(f"{study.site.url}/healthz").status_code == 503
        page = requests.get(f"{study.site.url}/datasets/sample/leaderboard/")
        assert (page.status_code, "What was saved is safe" in page.text) == (503, True)
        study.postgres.start()
    crowd.assert_nothing_is_lost_or_doubled()
    study.finish(job)
    resumed = study.site.export("run", "gated", "--dataset", "sample")
    study.finish(study.queue_run("gated", seed=2))
    assert study.site.export("run", "gated", "--dataset", "sample") == resumed
    assert len(resumed) == ITEMS
