"""Scoring that is too slow for a request goes to the workers, and the page waits for them."""

from collections.abc import Sequence
from typing import Any, Literal

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from corpus.models import Dataset
from evaluation import comparing, diagnosis, scoring
from evaluation.basis import Basis
from jobs import lifecycle
from jobs.kinds import JobKind, Stage
from jobs.models import Job
from picturable.measures.references import TEXT_CEILING
from tagging.models import Run

# In the time that it takes to score one run on one item.
AFFORDABLE = 6_000
READING_A_TEXT = 8
TESTING_A_RUN = 0.3

Extra = Literal["references", "diagnosis"]


def waiting_page(
    request: HttpRequest,
    basis: Basis,
    runs: Sequence[Run],
    measure: str,
    extra: Extra | None = None,
) -> HttpResponse | None:
    """None if the runs' scores and tests, and the extra, are stored or quick to compute."""
    cost = _cost_of_an_item(basis, runs, measure, extra)
    if not cost or measure not in basis.measures or cost * basis.items.count() <= AFFORDABLE:
        return None
    arguments = {
        "basis": [basis.task, basis.gold and str(basis.gold), basis.split, basis.averaging],
        "key": basis.cache_key,
        "runs": sorted(run.pk for run in runs),
        "measure": measure,
        "extra": extra,
    }
    # A measure that applies to no item leaves no tests behind.
    if basis.dataset.jobs.filter(
        kind=SCORE.name, arguments=arguments, state=Job.State.DONE
    ).exists():
        return None
    title = f"Score {len(runs)} run{'s' * (len(runs) != 1)} on {basis.dataset}"
    job = lifecycle.start_once(
        SCORE, basis.dataset.job_subject, arguments, title=title, result_url=request.get_full_path()
    )
    return render(request, "evaluation/scoring.html", {"dataset": basis.dataset, "job": job})


def _cost_of_an_item(basis: Basis, runs: Sequence[Run], measure: str, extra: Extra | None) -> float:
    scores = scoring.stored_scores(basis)
    stored = set(scores.values_list("subject", flat=True))
    cost: float = sum(scoring.subject_of(run) not in stored for run in runs)
    if len(runs) > 1 and not comparing.are_stored(basis, runs, measure):
        cost += TESTING_A_RUN * len(runs)
    if extra == "references" and basis.gold and TEXT_CEILING not in stored:
        cost += READING_A_TEXT
    if extra == "diagnosis":
        diagnosed = scores.filter(subject=scoring.subject_of(runs[0]), diagnosis__isnull=False)
        cost += 0 if diagnosed.exists() else READING_A_TEXT
    return cost


def _asked(job: Job) -> tuple[Basis, list[Run]]:
    runs = list(Run.objects.filter(pk__in=job.arguments["runs"]))
    return Basis.of(Dataset.of_job(job), *job.arguments["basis"]), runs


def _subjects(job: Job) -> list[Any]:
    """The extra goes first, as it takes longest."""
    return list(filter(None, [job.arguments["extra"], *job.arguments["runs"]]))


def _score(job: Job, subject: Extra | int) -> None:
    basis, runs = _asked(job)
    if subject == "references":
        scoring.reference_summaries(basis)
    elif subject == "diagnosis":
        diagnosis.diagnosis_of(basis, scoring.score_of(basis, runs[0]), runs[0])
    else:
        scoring.summaries(basis, [run for run in runs if run.pk == subject])


def _test(job: Job, chunk: None) -> None:
    (basis, runs), measure = _asked(job), job.arguments["measure"]
    if all(measure in summary["scores"] for summary in scoring.summaries(basis, runs).values()):
        comparing.tests_between(basis, runs, measure)


SCORE = JobKind(
    "score",
    (
        Stage("score", "Scoring", _score, _subjects, weight=4),
        Stage("test", "Testing", _test),
    ),
    blocks_changes=False,
)
