"""When a dataset's pictures need new suggestions, and starting the job that makes them."""

from datetime import timedelta
from typing import Any

from django.db import transaction
from django.urls import reverse
from django.utils.timezone import now

from accounts.models import User
from corpus.golds import secrecy
from corpus.models import Dataset, Import
from jobs import lifecycle
from jobs.models import Job
from jobs.queues import LONG_QUEUE
from jobs.runners import Runner
from picturable.systems.auto.tagger import Auto
from picturable.systems.auto.vision import AutoVision
from picturable.systems.ranker import owners
from picturable.systems.store import fingerprint
from picturable.systems.tagging import default_systems
from tagging.corrections.learning import corrected_items, lesson_items
from tagging.corrections.rounds import SUGGEST, Round
from tagging.models import ItemTags, Suggester

# The tagger learns again after this many lessons and corrections, or this share more of them.
MIN_NEW_LESSONS, MIN_GROWTH = 5, 0.2
BEFORE_RETRYING_SIGHT = timedelta(minutes=15)


def _next_round(suggester: Suggester, *, retries_sight: bool) -> Round | None:
    """Returns None if the suggestions are fresh."""
    dataset, run, last = suggester.dataset, suggester.run, suggester.made_from or {}
    source = None if run and run.learnt_withdrawn_answers else suggester.run_id
    settings = source, suggester.vocabulary_id, suggester.is_strict, suggester.blocked
    examples = 0 if run else dataset.count(lesson_items(dataset), *_changes(dataset))
    learners = [owners.ranker_class().name] if examples >= owners.MIN_LESSONS else []
    systems = [run.system] if run else [*learners, default_systems()[0].name]
    corrections = dataset.count(corrected_items(dataset), *_changes(dataset)) if learners else 0
    wanted = Round(
        systems=systems,
        settings=fingerprint(dataset.analysis_version, settings),
        hiding=_hiding_of(dataset),
        lessons=max(examples, corrections) if learners else 0,
        items=_items_of(dataset),
        model=fingerprint(_items_of(dataset), _changes(dataset), systems, settings),
        scope="all",
    )
    if retries_sight or any(last.get(name) != wanted[name] for name in ("settings", "hiding")):
        return wanted
    enough = max(MIN_NEW_LESSONS, MIN_GROWTH * last["lessons"])
    if last["systems"] != systems or abs(wanted["lessons"] - last["lessons"]) >= enough:
        wanted["scope"] = "unchecked"
    elif last["items"] != wanted["items"]:
        wanted.update({"lessons": last["lessons"], "model": last["model"], "scope": "new"})
    else:
        return None
    return wanted


def _changes(dataset: Dataset) -> tuple[int, int]:
    """Returns a value that changes with the corrections."""
    corrections = dataset.corrections
    return corrections.count(), corrections.values_list("pk", flat=True).last() or 0


def _hiding_of(dataset: Dataset) -> list[int]:
    return [dataset.split_revision] if dataset.hides_test else []


def may_show_hidden_tags(suggester: Suggester, user: User) -> bool:
    """Whether the suggestions were learnt before the items that are now hidden were hidden."""
    dataset, made_from = suggester.dataset, suggester.made_from or {}
    return secrecy.applies(dataset, user) and made_from.get("hiding") != _hiding_of(dataset)


def lacked_sight(dataset: Dataset) -> bool:
    """Whether `auto` stood in for a system that looks at pictures, as it does with no network."""
    made_from = (
        Suggester.objects.filter(dataset=dataset).values_list("made_from", flat=True).first()
    )
    if not (made_from and AutoVision.name in made_from["systems"]):
        return False
    rows = ItemTags.objects.filter(item__in=dataset.items.all(), system=Auto.name)
    last_job = dataset.jobs.filter(kind=SUGGEST.name).values_list("pk", "state").last()
    return bool(dataset.count(rows, last_job))


def keep_fresh(dataset: Dataset, **job_fields: Any) -> Job | None:
    """Starts a job if the suggestions are stale. Returns that job, or one that is under way."""
    jobs = dataset.jobs.filter(kind=SUGGEST.name)
    suggester = Suggester.objects.filter(dataset=dataset).first()
    if job := jobs.active().first():
        return job
    if suggester is None:
        return None
    lately = jobs.filter(created_at__gt=now() - BEFORE_RETRYING_SIGHT)
    may_retry = job_fields.get("foreground") or not lately.exists()
    wanted = _next_round(suggester, retries_sight=may_retry and lacked_sight(dataset))
    if wanted is None:
        return None
    with transaction.atomic():
        dataset.lock()
        jobs.filter(state=Job.State.DONE).delete()
        # Until this job ends, some suggestions were made under one hiding and some under another.
        if suggester.made_from and suggester.made_from["hiding"] != wanted["hiding"]:
            Suggester.objects.filter(dataset=dataset).update(made_from=None)
        return jobs.active().first() or lifecycle.start_once(
            SUGGEST,
            dataset.job_subject,
            dict(wanted),
            title=f"Suggest tags for {dataset}",
            result_url=reverse("dataset", args=[dataset.name]),
            queue=LONG_QUEUE,
            **job_fields,
        )


def lacks_any(dataset: Dataset) -> bool:
    """Whether some pictures may have no suggestions, and so be missing from the index."""
    last = Suggester.objects.filter(dataset=dataset).values_list("made_from", flat=True).first()
    return (last or {}).get("items") != _items_of(dataset)


def _items_of(dataset: Dataset) -> str:
    return fingerprint(repr(dataset.state))


def bring_up_to_date(dataset: Dataset, runner: Runner) -> None:
    """Makes fresh suggestions now.

    A job that seems under way may have begun before a change, or have lost its process.
    """
    Suggester.objects.get_or_create(dataset=dataset)
    dataset.jobs.filter(kind=SUGGEST.name).exclude(state=Job.State.DONE).delete()
    if job := keep_fresh(dataset, foreground=True):
        runner.complete(job)


@transaction.atomic
def configure(suggester: Suggester, **job_fields: Any) -> Job | None:
    """Saves new settings, and stops any job that works with the old ones."""
    dataset = suggester.dataset
    dataset.lock()
    stopped, _ = dataset.jobs.filter(kind=SUGGEST.name).exclude(state=Job.State.DONE).delete()
    if stopped:
        suggester.made_from = None
    suggester.save()
    return keep_fresh(dataset, **job_fields)


def suggest_for_uploaded_photographs(batch: Import, **signal: Any) -> None:
    """Whoever uploads photographs wants their tags. The gallery starts the job when it is open."""
    if batch.job and batch.job.owner and batch.dataset.is_collection:
        Suggester.objects.get_or_create(dataset=batch.dataset)
