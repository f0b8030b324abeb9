"""The gold, runs and judgments of a release, once an import has added its items."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any
from uuid import uuid4

from django.db import transaction
from django.utils import timezone

from corpus.golds.contents import voter_with
from corpus.golds.judgments import make_judgment_set
from corpus.golds.versions import make_gold
from corpus.ingest import sources
from corpus.models import Dataset, Gold, GoldEntry, Import
from evaluation.models import Submission
from picturable.formats.releases import tables
from picturable.formats.releases.manifest import (
    GoldFacts,
    JudgmentFacts,
    Manifest,
    RunFacts,
    folder_of_release,
    read_manifest,
)
from picturable.measures.judged import Judgment
from picturable.systems.store import fingerprint
from picturable.text.keys import Key
from tagging.models import Output, Run, Task
from tagging.runs.rows import labelled, numbered_labels

Rows = Iterator[dict[str, Any]]


def import_results(batch: Import, **signal: Any) -> None:
    """Does nothing if the source is no release. Importing a release again adds nothing."""
    if "crawl" in batch.options or batch.reading.is_plain_folder:
        return
    with sources.opened(batch.location, is_stored=batch.is_upload) as tree:
        if (folder := folder_of_release(tree)) is None:
            return
        manifest, dataset = read_manifest(tree, folder), batch.dataset
        if clash := _made_here(dataset, manifest):
            warning = (
                f"The release's gold and runs were left out, as {dataset} has its own {clash}."
            )
            batch.warnings = list(dict.fromkeys([*batch.warnings, warning]))
            batch.save(update_fields=["warnings"])
            return
        read = partial(_rows_of_items, dataset, partial(tables.read_rows, tree, folder))
        if manifest.gold:
            _import_gold(dataset, manifest.gold, read(tables.VOTES))
        for judged in manifest.judgments:
            _import_judgments(dataset, judged, read(tables.JUDGMENTS))
        for run in manifest.runs:
            _import_run(batch, run, read(tables.RUNS))


def _made_here(dataset: Dataset, manifest: Manifest) -> str | None:
    """Names a gold or a run that the release's would hide, as when it comes from this dataset."""
    if manifest.gold and manifest.gold.origin not in Gold.IMPORTED:
        entries = GoldEntry.objects.filter(gold__dataset=dataset, gold__name=manifest.gold.name)
        voters = entries.exclude(voters=None).values_list("voters", flat=True).first()
        if voters and not voters[0]["id"].startswith(tables.VOTER_PREFIX):
            return f"gold {manifest.gold.name}"
    own = {run.label for run in dataset.runs.exclude(training=Run.Training.UPLOAD)}
    return next((f"run {run.name}" for run in manifest.runs if run.name in own), None)


def _rows_of_items(
    dataset: Dataset, read: Callable[[tables.Table], Rows], table: tables.Table
) -> Rows:
    """Adds each row's item and language. The rows of an item that was rejected are left out."""
    items = dataset.all_items.values_list("external_id", "pk", "language")
    known = {name: {"item": pk, "language": language} for name, pk, language in items}
    return (row | known[row["id"]] for row in read(table) if row["id"] in known)


def _import_gold(dataset: Dataset, facts: GoldFacts, rows: Rows) -> None:
    votes, voters = defaultdict(list), defaultdict(list)
    for row in rows:
        votes[row["item"]].append(row["tags"])
        if row["voter"]:
            ends = zip(row["starts"], row["ends"], strict=True)
            spans = [(None, None) if start < 0 else (start, end) for start, end in ends]
            voter = voter_with(row["voter"], spans, row["marks"])
            if row.get("raw_tags") not in (None, row["tags"]):
                voter["raw"] = row["raw_tags"]
            voters[row["item"]].append(voter)
    if votes:
        described = Gold.Origin(facts.origin), facts.profile, facts.sampled
        make_gold(dataset, facts.name, votes, *described, voters=voters, protocol=facts.protocol)


def _import_judgments(dataset: Dataset, facts: JudgmentFacts, rows: Rows) -> None:
    judgments = defaultdict(list)
    for row in rows:
        if row["campaign"] == facts.name:
            judgments[row["item"]].append(Judgment(row["tag"], row["right"], row["wrong"]))
    if judgments:
        make_judgment_set(dataset, facts.name, judgments, by_model=facts.is_model_labelled)


def _import_run(batch: Import, facts: RunFacts, rows: Rows) -> None:
    """A run comes back as an upload, because its model and its training are not in the release."""
    own = [row for row in rows if row["name"] == facts.name]
    content = fingerprint(facts.name, [(row["seed"], row["id"], row["tags"]) for row in own])
    file_name, series = f"a release ({content[:12]})", uuid4().hex if facts.seeds[1:] else ""
    with transaction.atomic():
        batch.dataset.lock()
        earlier = Submission.objects.filter(run__dataset=batch.dataset, file_name=file_name)
        if not own or earlier.exists():
            return
        name = next(
            label
            for label in numbered_labels(facts.name)
            if not labelled(batch.dataset, label).filter(task=Task.TAGGING).exists()
        )
        for seed in facts.seeds:
            run = batch.dataset.runs.create(
                system=name,
                series=series,
                seed_count=len(facts.seeds),
                parameters=facts.parameters | {"seed": seed},
                revision=batch.dataset.revision,
                training=Run.Training.UPLOAD,
                finished_at=timezone.now(),
            )
            outputs = (_output(run, row) for row in own if row["seed"] == seed)
            Output.objects.bulk_create(outputs, batch_size=1000, ignore_conflicts=True)
            Submission.objects.create(run=run, file_name=file_name, warnings=[])


def _output(run: Run, row: Mapping[str, Any]) -> Output:
    return Output.of(run, row["item"], row["tags"], Key(row["language"]))
