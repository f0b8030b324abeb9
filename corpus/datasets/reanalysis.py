"""The job that gives a dataset from an earlier release today's analysis."""

from typing import Any

from django.db import transaction

from corpus.analyses import analysis_stage
from corpus.golds.versions import make_caption_gold
from corpus.models import Dataset
from jobs import lifecycle, usage
from jobs.kinds import JobKind, Stage
from jobs.models import Job
from picturable.text.analysis import ANALYSIS_VERSION


def complete_analysis(job: Job, chunk: None = None) -> None:
    """Makes the gold of the captions, once every item has today's analysis."""
    dataset = Dataset.of_job(job)
    make_caption_gold(dataset)
    Dataset.objects.filter(pk=dataset.pk).update(analysis_version=ANALYSIS_VERSION)


REANALYSIS = JobKind(
    "analysis",
    (
        analysis_stage(weight=19),
        Stage("gold", "Making a gold from the captions", complete_analysis),
    ),
)


@transaction.atomic
def start_reanalysis(dataset: Dataset, **job_fields: Any) -> Job:
    dataset.lock()
    usage.refuse_if_any(dataset.jobs.active().filter(kind=REANALYSIS.name), dataset)
    return lifecycle.start(
        REANALYSIS,
        title=f"Analyse {dataset} again",
        subject=dataset.job_subject,
        result_url=dataset.get_absolute_url(),
        **job_fields,
    )
