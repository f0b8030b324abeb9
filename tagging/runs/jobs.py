"""The job that carries out a run."""

from collections.abc import Iterable
from importlib.metadata import version
from typing import Any

from django.db import transaction

from corpus.analyses import analysis_stage
from jobs import lifecycle
from jobs.kinds import JobKind, Stage
from jobs.models import Job
from jobs.queues import LONG_QUEUE, SHORT_QUEUE
from picturable.errors import Conflict
from picturable.systems.catalogue import plugin_version
from tagging.models import Run
from tagging.runs import hidden_test, steps
from tagging.runs.rows import give_row

PREPARING = (
    analysis_stage(weight=4),
    Stage(
        "features",
        "Looking at pictures",
        steps.compute_features,
        steps.pictures_without_features,
        weight=10,
    ),
)
ANSWERING = (
    Stage("train", "Training", steps.train, steps.parts_to_train, weight=45),
    Stage("answer", "Answering", steps.answer, steps.batches_to_answer, weight=35),
    Stage("topics", "Describing topics", steps.describe_topics, steps.topic_batches, weight=5),
    Stage("finish", "Finishing", steps.finish),
)
RUN = JobKind("run", (*PREPARING, *ANSWERING))


@transaction.atomic
def start_run(run: Run, kind: JobKind = RUN, *, replace: bool = False, **job_fields: Any) -> Job:
    """With `replace`, the run takes the place of its owner's row of that name."""
    uses = _lock_inputs(run)
    run.owner = job_fields.get("owner")
    give_row(run, replace=replace, is_tuned=kind is not RUN)
    hidden_test.admit(run)
    run.revision = run.dataset.revision
    run.version, run.plugin_version = version("picturable"), plugin_version(run.system)
    run.save()
    seed = f", seed {run.parameters['seed']}" if run.series else ""
    defaults = {
        "title": f"Run {run.label} on {run.dataset}{seed}",
        "result_url": run.get_absolute_url(),
    }
    run.job = lifecycle.start(
        kind,
        subject=run.dataset.job_subject,
        uses=uses,
        arguments={"run": run.pk},
        queue=SHORT_QUEUE if run.training == Run.Training.NONE else LONG_QUEUE,
        **defaults | job_fields,
    )
    run.save(update_fields=["job"])
    return run.job


@transaction.atomic
def start_runs(runs: Iterable[Run], **options: Any) -> list[Job]:
    """Starts all of the runs or, if one is refused, none."""
    return [start_run(run, **options) for run in runs]


def _lock_inputs(run: Run) -> list[str]:
    """Keeps the run's datasets and knowledge from being deleted, and returns them as subjects."""
    datasets = sorted(filter(None, (run.dataset, run.trained_on)), key=lambda dataset: dataset.pk)
    for dataset in datasets:
        dataset.lock()
    sources = run.knowledge_sources().select_for_update(no_key=True)
    if len(sources) < len(run.knowledge_ids):
        raise Conflict(f"Some knowledge that {run.system} needs has been deleted.")
    return [dataset.job_subject for dataset in datasets] + [
        source.job_subject for source in sources
    ]
