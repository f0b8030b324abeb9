from datetime import timedelta

import pytest
from django.db import OperationalError, connection
from django.utils import timezone

from jobs import broker, lifecycle
from jobs.execution import report_progress, run_next_step, stop_if_ended
from jobs.foreground import complete
from jobs.kinds import JOB_KINDS, JobKind, Stage
from jobs.models import Job, Step
from jobs.status import progress_of
from picturable.errors import Refusal
from tests.helpers import command, finish_jobs

pytestmark = pytest.mark.django_db


@pytest.fixture
def done():
    return []


@pytest.fixture
def start(monkeypatch, done):
    def start(work=None, **fields):
        record = work or (lambda job, chunk: done.append(chunk))
        stages = (
            Stage("first", "First", record, lambda job: ["a", "b", "c"], weight=3),
            Stage("nothing", "Nothing to do", record, lambda job: [], weight=0),
            Stage("last", "Last", record, lambda job: ["z"]),
        )
        kind = JobKind("test", stages)
        monkeypatch.setitem(JOB_KINDS._entries, kind.name, kind)
        return lifecycle.start(kind, title="A test", **fields)

    return start


@pytest.fixture
def calls(monkeypatch):
    called = []
    monkeypatch.setattr(broker, "call_worker", lambda job: called.append(job.pk))
    return called


def fresh(job):
    return Job.objects.get(pk=job.pk)


def fall_silent():
    long_ago = timezone.now() - timedelta(minutes=5)
    Step.objects.exclude(holder=None).update(heartbeat_at=long_ago)
    Job.objects.update(touched_at=long_ago)


def test_steps_run_in_order_and_move_the_bar(start, done):
    job = start()
    seen = [(job.state, progress_of(job))]
    while run_next_step(job.pk):
        seen.append((fresh(job).state, progress_of(fresh(job))))
    assert done == ["a", "b", "c", "z"]
    assert seen == [("queued", 0), ("running", 25), ("running", 50), ("running", 75), ("done", 100)]


def test_a_stage_waits_for_all_steps_of_the_one_before(start):
    job = start()
    steps = [lifecycle.claim(job.pk) for _ in range(3)]
    lifecycle.finish(steps[0])
    lifecycle.finish(steps[2])
    assert lifecycle.claim(job.pk) is None
    lifecycle.finish(steps[1])
    assert lifecycle.claim(job.pk).chunk == "z"


def test_a_cancelled_job_resumes_without_repeating_a_step(start, done, admin):
    job = start()
    run_next_step(job.pk)
    assert admin.api(f"jobs/{job.pk}/cancel").json()["state"] == "cancelled"
    assert not run_next_step(job.pk)
    admin.post(f"/jobs/{job.pk}/resume/")
    finish_jobs()
    assert (done, fresh(job).state) == (["a", "b", "c", "z"], "done")


def test_cancelling_stops_a_long_step(start, done):
    def long_step(job, chunk):
        lifecycle.cancel(job.pk)
        report_progress(job, 0.5)
        done.append(chunk)

    job = start(long_step)
    finish_jobs()
    assert (done, fresh(job).state) == ([], "cancelled")


def test_only_its_owner_or_an_admin_cancels_a_job(start, researcher, person):
    job = start(owner=researcher.user)
    assert person("researcher").post(f"/jobs/{job.pk}/cancel/").status_code == 403
    assert fresh(job).is_active
    researcher.post(f"/jobs/{job.pk}/cancel/")
    assert fresh(job).state == "cancelled"


@pytest.mark.parametrize(
    ("error", "message"),
    [
        (Refusal("The file is gone."), "The file is gone."),
        (OSError("No space left"), "First failed. OSError: No space left"),
    ],
)
def test_a_failure_is_readable_everywhere(start, researcher, error, message):
    def fail(job, chunk):
        raise error

    job = start(fail, foreground=True)
    with pytest.raises(Refusal, match=message):
        complete(job)
    status = researcher.get(f"/api/v1/jobs/{job.pk}").json()
    assert status == {"state": "failed", "progress": 0, "error": message}
    page = researcher.get(job.get_absolute_url()).text
    assert message in page
    assert "Traceback" not in page


def test_a_dead_workers_step_is_done_again_and_counted_once(start, done):
    job = start()
    lost = lifecycle.claim(job.pk)
    lifecycle.recover()
    assert Step.objects.get(pk=lost.pk).holder == lost.holder
    fall_silent()
    lifecycle.recover()
    again = lifecycle.claim(job.pk)
    lifecycle.finish(lost)
    assert (again.chunk, fresh(job).steps_done) == ("a", 0)
    lifecycle.finish(again)
    finish_jobs()
    assert fresh(job).state == "done"


def test_a_step_that_keeps_killing_its_worker_fails_the_job(start):
    job = start()
    while lifecycle.claim(job.pk):
        fall_silent()
        lifecycle.recover()
    assert fresh(job).error.startswith("Gave up after 3 attempts")


def test_a_lost_message_is_sent_again(start, calls):
    job = start()
    lifecycle.recover()
    assert calls == [job.pk]
    fall_silent()
    lifecycle.recover()
    assert calls == [job.pk, job.pk]


def test_a_killed_commands_job_does_not_stay_running(start):
    job = start(foreground=True)
    step = lifecycle.claim(job.pk)
    fall_silent()
    lifecycle.beat(step)
    lifecycle.recover()
    assert fresh(job).state == "running"
    fall_silent()
    lifecycle.recover()
    assert fresh(job).state == "failed"


def test_any_command_notices_a_killed_one(start):
    job = start(foreground=True)
    lifecycle.claim(job.pk)
    fall_silent()
    command("user", "add", "someone")
    assert fresh(job).state == "failed"


def test_a_worker_that_was_taken_for_dead_stops_at_its_next_checkpoint(start, done):
    def work(job, chunk):
        fall_silent()
        lifecycle.recover()
        stop_if_ended(job)
        done.append(chunk)

    job = start(work)
    run_next_step(job.pk)
    assert (done, fresh(job).state) == ([], "queued")


@pytest.mark.skipif(connection.vendor != "postgresql", reason="SQLite has no connection to lose")
@pytest.mark.django_db(transaction=True)
def test_a_long_step_goes_on_over_a_new_connection(start, done, calls):
    def work(job, chunk):
        with pytest.raises(OperationalError), connection.cursor() as cursor:
            cursor.execute("SELECT pg_terminate_backend(pg_backend_pid())")
        stop_if_ended(job)
        done.append(chunk)

    job = start(work)
    run_next_step(job.pk)
    assert (done, fresh(job).steps_done) == (["a"], 1)


def test_a_step_that_starves_the_heartbeats_thread_beats_at_its_checkpoints(start, monkeypatch):
    def work(job, chunk):
        later = timezone.now() + 2 * lifecycle.SILENCE
        monkeypatch.setattr(timezone, "now", lambda: later)
        stop_if_ended(job)
        lifecycle.recover()

    job = start(work, foreground=True)
    run_next_step(job.pk)
    assert (fresh(job).state, fresh(job).steps_done) == ("running", 1)
