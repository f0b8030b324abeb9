"""The job that computes scores which would take too long in a request."""

from collections.abc import Sequence
from typing import Any, Literal

from django.urls import reverse

from corpus.models import Dataset
from evaluation.scores import comparisons, diagnosis, differences
from evaluation.scores import summaries as scoring
from evaluation.scores.scopes import Choices, ScoreScope, find_scope
from evaluation.scores.series import Series
from jobs import kinds, lifecycle
from jobs.kinds import JobKind, Stage
from jobs.models import Job
from jobs.waiting import Pending
from picturable.measures.matching import Match
from picturable.measures.references import TEXT_CEILING
from tagging.models import Run

# These costs are in answers, as the limit is. Semantic matching is never done in a request, because
# it loads a model and may have to download it.
COST_BY_MATCH = {
    Match.EXACT: 1,
    Match.PARTIAL: 4,
    Match.SEMANTIC: kinds.MAX_ANSWERS_IN_A_REQUEST + 1,
}
COST_PER_TEXT = 8
COST_PER_TESTED_RUN = 0.3

Extra = Literal["references", "diagnosis", "differences"]


def start_if_slow(
    scope: ScoreScope, rows: Sequence[Series], measure: str, extra: Extra | None, *, result_url: str
) -> Job | None:
    """The job that computes these scores, or None if they are stored or quick to compute."""
    cost = _cost_per_item(scope, rows, measure, extra)
    if (
        not cost
        or measure not in scope.measures
        or cost * scope.dataset.count(scope.items) <= kinds.MAX_ANSWERS_IN_A_REQUEST
    ):
        return None
    runs = [run for series in rows for run in series.runs]
    arguments = {
        "choices": scope.choices._asdict(),
        "key": scope.cache_key,
        "runs": sorted(run.pk for run in runs),
        "rows": [[run.pk for run in series.runs] for series in rows],
        "measure": measure,
        "extra": extra,
    }
    noun = "run" if len(runs) == 1 else "runs"
    title = f"Score {len(runs)} {noun} on {scope.dataset}"
    return lifecycle.start_once(
        SCORE, scope.dataset.job_subject, arguments, title=title, result_url=result_url
    )


def wait_if_slow(
    scope: ScoreScope, rows: Sequence[Series], measure: str, extra: Extra | None = None
) -> None:
    """Lets a worker compute the scores, for a request that must answer with them."""
    address = reverse("leaderboard", args=[scope.dataset.name])
    if job := start_if_slow(scope, rows, measure, extra, result_url=address):
        raise Pending(job)


def _cost_per_item(
    scope: ScoreScope, rows: Sequence[Series], measure: str, extra: Extra | None
) -> float:
    scores = scoring.stored_scores(scope)
    stored = set(scores.values_list("subject", flat=True))
    unscored = sum(len(series.runs) for series in rows if series.subject not in stored)
    cost: float = unscored * COST_BY_MATCH[scope.scoring.match]
    if len(rows) > 1 and not comparisons.are_stored(scope, rows, measure):
        cost += COST_PER_TESTED_RUN * len(rows)
    if extra == "references" and TEXT_CEILING in scope.references().keys() - stored:
        cost += COST_PER_TEXT
    if extra == "diagnosis":
        diagnosed = scores.filter(subject=rows[0].subject, diagnosis__has_key=scope.headline)
        if not diagnosed.exists():
            cost += COST_PER_TEXT + len(rows[0].runs) * COST_BY_MATCH[scope.scoring.match]
    if extra == "differences" and not differences.are_stored(scope, rows, measure):
        cost += COST_PER_TESTED_RUN * len(rows)
    return cost


def _scope_and_rows(job: Job) -> tuple[ScoreScope, list[Series]]:
    arguments, runs = job.arguments, Run.objects.in_bulk(job.arguments["runs"])
    choices, rows = Choices(**arguments["choices"]), arguments["rows"]
    series = [Series(tuple(map(runs.__getitem__, ids))) for ids in rows if runs.keys() >= set(ids)]
    return find_scope(Dataset.of_job(job), choices), series


def _subjects(job: Job) -> list[Any]:
    """Lists what to score. The references or the diagnosis go first, as they take longest."""
    extra, run_ids = job.arguments["extra"], job.arguments["runs"]
    return [extra, *run_ids] if extra in ("references", "diagnosis") else list(run_ids)


def _score(job: Job, subject: Extra | int) -> None:
    scope, rows = _scope_and_rows(job)
    runs = [run for series in rows for run in series.runs]
    if subject == "references":
        scoring.reference_summaries(scope)
    elif subject == "diagnosis":
        for series in rows:
            diagnosis.diagnosis_of(scope, series)
    else:
        scoring.summaries(scope, [Series.of(run) for run in runs if run.pk == subject])


def _test(job: Job, chunk: None) -> None:
    scope, rows = _scope_and_rows(job)
    measure = job.arguments["measure"]
    scoring.summaries(scope, rows)
    comparisons.tests_between(scope, rows, measure)
    if job.arguments["extra"] == "differences" and len(rows) == 2:
        differences.between(scope, rows, measure)


SCORE = JobKind(
    "score",
    (
        Stage("score", "Scoring", _score, _subjects, weight=4),
        Stage("test", "Testing", _test),
    ),
    blocks_changes=False,
)
