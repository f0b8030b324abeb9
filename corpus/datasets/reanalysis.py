"""The job that analyses a dataset again, after an upgrade or a change of language."""

from corpus.analyses import analysis_stage
from corpus.golds.versions import make_caption_gold
from corpus.models import Dataset
from jobs.foreground import complete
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
    # The job also analyses excluded items and ignores splits, so neither change can harm it.
    blocks_changes=False,
)


def finish_reanalysis(dataset: Dataset) -> None:
    """Lets a command do the queued job, because an installation may never start a worker."""
    for job in dataset.jobs.active().filter(kind=REANALYSIS.name):
        complete(job)
        dataset.refresh_from_db()
