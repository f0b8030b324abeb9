"""The job that computes scores which would take too long in a request."""

from collections.abc import Sequence
from typing import Any, Literal

from corpus.models import Dataset
from evaluation.scores import comparisons, diagnosis
from evaluation.scores import summaries as scoring
from evaluation.scores.scopes import ScoreScope, find_scope
from jobs import lifecycle
from jobs.kinds import JobKind, Stage
from jobs.models import Job
from picturable.measures.references import TEXT_CEILING
from tagging.models import Run

# The unit of these costs is the time that it takes to score one run on one item.
MAX_COST_IN_REQUEST = 6_000
COST_PER_TEXT = 8
COST_PER_TESTED_RUN = 0.3

Extra = Literal["references", "diagnosis"]


def start_if_slow(
    scope: ScoreScope, runs: Sequence[Run], measure: str, extra: Extra | None, *, result_url: str
) -> Job | None:
    """The job that computes these scores, or None if they are stored or quick to compute."""
    cost = _cost_per_item(scope, runs, measure, extra)
    if (
        not cost
        or measure not in scope.measures
        or cost * scope.items.count() <= MAX_COST_IN_REQUEST
    ):
        return None
    arguments = {
        # Queued jobs of earlier releases have this key, so it keeps its name.
        "basis": [scope.task, scope.gold and str(scope.gold), scope.split, scope.averaging],
        "key_version": scope.key_version,
        "key": scope.cache_key,
        "runs": sorted(run.pk for run in runs),
        "measure": measure,
        "extra": extra,
    }
    # A measure that applies to no item stores no tests, so a finished job must not be started
    # again.
    if scope.dataset.jobs.filter(
        kind=SCORE.name, arguments=arguments, state=Job.State.DONE
    ).exists():
        return None
    noun = "run" if len(runs) == 1 else "runs"
    title = f"Score {len(runs)} {noun} on {scope.dataset}"
    return lifecycle.start_once(
        SCORE, scope.dataset.job_subject, arguments, title=title, result_url=result_url
    )


def _cost_per_item(
    scope: ScoreScope, runs: Sequence[Run], measure: str, extra: Extra | None
) -> float:
    scores = scoring.stored_scores(scope)
    stored = set(scores.values_list("subject", flat=True))
    cost: float = sum(scoring.subject_of(run) not in stored for run in runs)
    if len(runs) > 1 and not comparisons.are_stored(scope, runs, measure):
        cost += COST_PER_TESTED_RUN * len(runs)
    if extra == "references" and TEXT_CEILING in scope.references().keys() - stored:
        cost += COST_PER_TEXT
    if extra == "diagnosis":
        diagnosed = scores.filter(subject=scoring.subject_of(runs[0]), diagnosis__isnull=False)
        if not diagnosed.exists():
            cost += COST_PER_TEXT
    return cost


def _scope_and_runs(job: Job) -> tuple[ScoreScope, list[Run]]:
    runs = list(Run.objects.filter(pk__in=job.arguments["runs"]))
    task, gold, split, averaging = job.arguments["basis"]
    key_version = job.arguments.get("key_version")
    return find_scope(Dataset.of_job(job), task, gold, split, averaging, key_version), runs


def _subjects(job: Job) -> list[Any]:
    """Lists what to score. The references or the diagnosis go first, as they take longest."""
    extra, run_ids = job.arguments["extra"], job.arguments["runs"]
    return [extra, *run_ids] if extra else list(run_ids)


def _score(job: Job, subject: Extra | int) -> None:
    scope, runs = _scope_and_runs(job)
    if subject == "references":
        scoring.reference_summaries(scope)
    elif subject == "diagnosis":
        diagnosis.diagnosis_of(scope, scoring.score_of(scope, runs[0]), runs[0])
    else:
        scoring.summaries(scope, [run for run in runs if run.pk == subject])


def _test(job: Job, chunk: None) -> None:
    scope, runs = _scope_and_runs(job)
    measure = job.arguments["measure"]
    if all(measure in summary["scores"] for summary in scoring.summaries(scope, runs).values()):
        comparisons.tests_between(scope, runs, measure)


SCORE = JobKind(
    "score",
    (
        Stage("score", "Scoring", _score, _subjects, weight=4),
        Stage("test", "Testing", _test),
    ),
    blocks_changes=False,
)
