"""One sync: compare, update the items, suggest tags, and write them."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import astuple
from pathlib import Path
from typing import Any, NamedTuple

from django.utils import timezone

from common import locks
from corpus.models import Dataset, SyncedFolder
from corpus.photos.comparison import Listing
from corpus.photos.metadata import Stamps
from corpus.photos.updating import differences_of, options_of, update
from jobs.runners import Runner
from picturable.errors import Conflict, Rejection
from picturable.formats.photos.writing import KeywordWriter
from picturable.names import checked_name
from tagging.corrections import suggestions
from tagging.models import Suggester
from tagging.syncing.writing import write_tags

NO_SIGHT = "The model that sees pictures could not be downloaded, so the tags are the texts' alone."
MAX_PROBLEMS_KEPT = 100


class Report(NamedTuple):
    counts: dict[str, int]
    passed_over: list[Rejection]
    failures: list[str]

    def summary(self) -> str:
        return ", ".join(f"{count:,} {name}" for name, count in self.counts.items()) + "."


def sync(
    folder: SyncedFolder,
    dataset_name: str,
    runner: Runner,
    *,
    writes: bool,
    is_dry_run: bool = False,
    say: Callable[[str], None] = lambda note: None,
) -> Report:
    """`folder` has the settings, and is tied to the dataset unless this is a dry run."""
    with _only_sync_of(checked_name(dataset_name, "dataset")):
        listing = Listing(Path(folder.path))
        dataset = Dataset.objects.filter(name=dataset_name).first()
        differences = differences_of(listing, dataset, options_of(folder), runner)
        if not is_dry_run:
            dataset = folder.dataset = Dataset.objects.get_or_create(name=dataset_name)[0]
            _save(folder, in_step_with="")
            update(folder, differences, runner)
            suggestions.bring_up_to_date(dataset, runner)
            _say_how_it_tags(dataset, say)
        counts = differences.counts | {"written": 0}
        writer = KeywordWriter(
            listing.folder, embeds=folder.embeds, is_dry_run=is_dry_run, encoding=folder.encoding
        )
        stamps: Stamps = {}
        if writes and dataset:
            counts["written"], stamps = write_tags(dataset, folder, listing, writer, runner)
        if writes and is_dry_run:
            counts["written"] += len(differences.new) + len(differences.known)
        report = Report(counts, differences.passed_over, writer.failures)
        if dataset and not is_dry_run:
            listing.update(stamps)
            is_in_step = not differences.has_unread
            photographs = sum(counts[name] for name in ("added", "moved", "changed", "unchanged"))
            _save(
                folder,
                in_step_with=listing.digest_with(dataset.state) if is_in_step else "",
                synced_at=timezone.now(),
                report={
                    "photographs": photographs,
                    "summary": report.summary(),
                    "passed_over": list(map(astuple, report.passed_over[:MAX_PROBLEMS_KEPT])),
                    "failures": report.failures[:MAX_PROBLEMS_KEPT],
                },
            )
        return report


@contextmanager
def _only_sync_of(dataset_name: str) -> Iterator[None]:
    with ExitStack() as stack:
        try:
            stack.enter_context(locks.exclusive(f"sync of {dataset_name}", seconds=0))
        except TimeoutError:
            raise Conflict(f"Another sync of {dataset_name} is under way.") from None
        yield


def _save(folder: SyncedFolder, **state: Any) -> None:
    settings = {name: getattr(folder, name) for name in ("path", "encoding", "language", "embeds")}
    SyncedFolder.objects.update_or_create(dataset=folder.dataset, defaults=settings | state)


def _say_how_it_tags(dataset: Dataset, say: Callable[[str], None]) -> None:
    if trial := Suggester.objects.get(dataset=dataset).trial:
        say(trial)
    if suggestions.lacked_sight(dataset):
        say(NO_SIGHT)
