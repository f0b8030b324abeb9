"""The sync that an admin starts from the page. It needs a worker that can see the folder."""

from django.db import transaction
from django.urls import reverse

from accounts.models import User
from corpus.models import Dataset, SyncedFolder
from jobs import lifecycle
from jobs.kinds import JobKind, Stage
from jobs.models import Job
from jobs.queues import LONG_QUEUE
from jobs.runners import Runner
from picturable.errors import Conflict, Refusal
from tagging.syncing.sync import sync


def _sync(job: Job, chunk: None) -> None:
    folder = SyncedFolder.objects.get(dataset=Dataset.of_job(job))
    sync(folder, folder.dataset.name, Runner(job), writes=job.arguments["writes"])


SYNC = JobKind("sync", (Stage("sync", "Syncing", _sync),), quotes_files=True)


@transaction.atomic
def start_sync(dataset: Dataset, owner: User, *, writes: bool) -> Job:
    dataset.lock()
    if not SyncedFolder.objects.filter(dataset=dataset).exists():
        raise Refusal(f"{dataset} has no folder. Run “picturable sync” once, to give it one.")
    earlier = dataset.jobs.filter(kind=SYNC.name)
    if earlier.under_way().exists():
        raise Conflict(f"A sync of {dataset} is under way.")
    earlier.delete()
    return lifecycle.start(
        SYNC,
        title=f"Sync {dataset}",
        subject=dataset.job_subject,
        arguments={"writes": writes},
        result_url=reverse("dataset", args=[dataset.name]),
        queue=LONG_QUEUE,
        owner=owner,
    )
