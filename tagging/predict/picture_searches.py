"""The job that finds a dataset's pictures for a text."""

from django.urls import reverse

from accounts.models import User
from corpus.models import Dataset, Item
from jobs import lifecycle
from jobs.kinds import JobKind, Stage
from jobs.models import Job
from tagging.predict.pictures import illustrate


def start_search(dataset: Dataset, text: str, system: str, owner: User) -> Job:
    """A person's new search replaces their finished ones, so that the list of jobs stays short."""
    dataset.jobs.filter(kind=SEARCH.name, owner=owner).exclude(finished_at=None).delete()
    job = lifecycle.start(
        SEARCH,
        title=f"Find pictures in {dataset}",
        subject=dataset.job_subject,
        arguments={"text": text, "system": system},
        owner=owner,
    )
    job.result_url = reverse("illustrate", args=[dataset.name], query={"search": job.pk})
    job.save(update_fields=["result_url"])
    return job


def found_by(job: Job) -> list[Item] | None:
    """Returns the best pictures first, or None if the search has not ended well."""
    if job.state != Job.State.DONE:
        return None
    ids = job.arguments["found"]
    items = Dataset.of_job(job).items.select_related("picture").in_bulk(ids)
    return [items[pk] for pk in ids if pk in items]


def _search(job: Job, chunk: None) -> None:
    matches = illustrate(Dataset.of_job(job), job.arguments["text"], job.arguments["system"])
    found = [match.item.pk for match in matches]
    Job.objects.filter(pk=job.pk).update(arguments=job.arguments | {"found": found})


SEARCH = JobKind("illustrate", (Stage("search", "Looking", _search),), blocks_changes=False)
