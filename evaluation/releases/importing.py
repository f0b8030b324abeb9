"""The gold, runs and judgments of a release, once an import has added its items."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any
from uuid import uuid4

from django.db import transaction
from django.utils import timezone

from corpus.golds.contents import voter_with
from corpus.golds.judgments import make_judgment_set
from corpus.golds.versions import make_gold
from corpus.ingest import sources
from corpus.models import Dataset, Gold, GoldEntry, Import, Item
from corpus.pictures import files as picture_files
from evaluation.models import Submission
from picturable.batches import batched
from picturable.errors import Refusal
from picturable.formats.releases import tables
from picturable.formats.releases.manifest import (
    GoldFacts,
    JudgmentFacts,
    Manifest,
    RunFacts,
    folder_of_release,
    read_manifest,
)
from picturable.formats.tag_files.answer import MARKS, MAX_TAGS
from picturable.images import near_duplicates
from picturable.measures.judged import Judgment
from picturable.systems.base import MAX_TAGS as MAX_KEPT_GUESSES
from picturable.systems.store import fingerprint
from picturable.text.keys import Key
from tagging.models import Output, Run, Task
from tagging.runs.rows import labelled, numbered_labels

ITEMS_PER_QUERY = 100
# Scaling and recompressing a picture change at most this many bits of its perceptual hash.
MAX_BITS_OF_A_COPY = 24

Rows = list[dict[str, Any]]


def import_results(batch: Import, **signal: Any) -> None:
    """Does nothing if the source is no release. Importing a release again adds nothing."""
    if "crawl" in batch.options or batch.reading.is_plain_folder:
        return
    with sources.opened(batch.location, is_stored=batch.is_upload) as tree:
        if (folder := folder_of_release(tree)) is None:
            return
        manifest, dataset = read_manifest(tree, folder), batch.dataset
        if clash := _made_here(dataset, manifest):
            batch.warn(
                f"The release's gold and runs were left out, as {dataset} has its own {clash}."
            )
            return
        read = partial(tables.read_rows, tree, folder)
        items = _matching_items(batch, read(tables.items_table(manifest), ["id", "text", "image"]))
        # Every table is read before anything is stored, so that a bad one leaves nothing behind.
        rows = {
            table.name: [row | items[row["id"]] for row in read(table) if row["id"] in items]
            for table in tables.tables_of(manifest)[1:]
        }
    if manifest.gold:
        _import_gold(dataset, manifest.gold, rows["votes"])
    judgments, answers = (
        _by(rows.get("judgments", []), "campaign"),
        _by(rows.get("runs", []), "name"),
    )
    for judged in manifest.judgments:
        _import_judgments(dataset, judged, judgments[judged.name])
    for run in manifest.runs:
        _import_run(batch, run, answers[run.name])


def _by(rows: Rows, column: str) -> defaultdict[Any, Rows]:
    groups = defaultdict(list)
    for row in rows:
        groups[row[column]].append(row)
    return groups


def _made_here(dataset: Dataset, manifest: Manifest) -> str | None:
    """Names a gold or a run that the release's would hide, as when it comes from this dataset."""
    if manifest.gold and manifest.gold.origin not in Gold.IMPORTED:
        entries = GoldEntry.objects.filter(gold__dataset=dataset, gold__name=manifest.gold.name)
        voters = entries.exclude(voters=None).values_list("voters", flat=True).first()
        if voters and not voters[0]["id"].startswith(tables.VOTER_PREFIX):
            return f"gold {manifest.gold.name}"
    own = {run.label for run in dataset.runs.exclude(training=Run.Training.UPLOAD)}
    return next((f"run {run.name}" for run in manifest.runs if run.name in own), None)


def _matching_items(batch: Import, rows: Iterable[dict[str, Any]]) -> dict[str, dict[str, Any]]:
    """Returns the facts of each item that has the release's text and picture, by id."""
    records = batch.rejected.values_list("record", flat=True)
    rejected = {record["id"] for record in records if record}
    matching, total = {}, 0
    for some in batched(rows, ITEMS_PER_QUERY):
        total += len(some)
        by_id = {row["id"]: row for row in some}
        for item in batch.dataset.all_items.filter(external_id__in=by_id).select_related("picture"):
            row = by_id[item.external_id]
            is_taken = row["image"] and row["id"] not in rejected
            if item.text == (row["text"] or "") and (is_taken or _has_picture(item, row["image"])):
                facts = {"item": item.pk, "language": item.language, "length": len(item.text)}
                matching[item.external_id] = facts
    if count := total - len(matching):
        batch.warn(
            f"The release's tags were left out for {count:,} of its {total:,} items, which "
            f"{batch.dataset} lacks, or does not have with the release's text and picture."
        )
    return matching


def _has_picture(item: Item, image: str | dict[str, Any] | None) -> bool:
    """A release has its own JPEG of a picture, or its address. With neither, nothing matches."""
    if not isinstance(image, dict):
        return bool(image) and image == item.picture_url
    try:
        with picture_files.open_rendition(item.picture, "display") as file:
            if file.read() == image.get("bytes"):
                return True
        likeness = picture_files.described(image.get("bytes") or b"").likeness
    except Refusal:
        return False
    own = item.picture.likeness
    return bool(own) and near_duplicates.distance(own, likeness) <= MAX_BITS_OF_A_COPY


def _import_gold(dataset: Dataset, facts: GoldFacts, rows: Rows) -> None:
    votes, voters = defaultdict(list), defaultdict(list)
    for row in rows:
        votes[row["item"]].append(row["tags"])
        _check_vote(row, facts)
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


def _check_vote(row: dict[str, Any], facts: GoldFacts) -> None:
    where = f"votes.parquet, id “{row['id']}”"
    # A caption or a photograph's keywords may give more tags than an annotator can.
    if len(row["tags"]) > MAX_TAGS and facts.origin not in Gold.IMPORTED:
        raise Refusal(f"{where}: An answer has more than {MAX_TAGS} tags.")
    if len({len(row[name]) for name in ("tags", "starts", "ends", "marks")}) > 1:
        raise Refusal(f"{where}: The tags, starts, ends and marks differ in number.")
    spans = zip(row["starts"], row["ends"], strict=True)
    if any(start >= 0 and not start <= end <= row["length"] for start, end in spans):
        raise Refusal(f"{where}: A tag's offsets lie outside the text.")
    if not set(row["marks"]) <= {"", *MARKS}:
        raise Refusal(f"{where}: A mark is none of {', '.join(MARKS)}.")


def _import_judgments(dataset: Dataset, facts: JudgmentFacts, rows: Rows) -> None:
    judgments = defaultdict(list)
    for row in rows:
        judgments[row["item"]].append(Judgment(row["tag"], row["right"], row["wrong"]))
    if judgments:
        make_judgment_set(dataset, facts.name, judgments, by_model=facts.is_model_labelled)


def _import_run(batch: Import, facts: RunFacts, rows: Rows) -> None:
    """A run comes back as an upload, because its model and its training are not in the release."""
    content = fingerprint(facts.name, [(row["seed"], row["id"], row["tags"]) for row in rows])
    file_name, series = f"a release ({content[:12]})", uuid4().hex if facts.seeds[1:] else ""
    with transaction.atomic():
        batch.dataset.lock()
        earlier = Submission.objects.filter(run__dataset=batch.dataset, file_name=file_name)
        if not rows or earlier.exists():
            return
        name = next(
            label
            for label in numbered_labels(facts.name)
            if not labelled(batch.dataset, label).filter(task=Task.TAGGING).exists()
        )
        by_seed = _by(rows, "seed")
        for seed in dict.fromkeys(facts.seeds):
            run = batch.dataset.runs.create(
                # The leaderboard says how the rows of one system differ.
                system=facts.system,
                name="" if name == facts.system else name,
                series=series,
                seed_count=len(facts.seeds),
                parameters=facts.parameters | facts.setup | {"seed": seed},
                revision=batch.dataset.revision,
                training=Run.Training.UPLOAD,
                finished_at=timezone.now(),
            )
            outputs = (_output(run, row) for row in by_seed[seed])
            Output.objects.bulk_create(outputs, batch_size=1000, ignore_conflicts=True)
            Submission.objects.create(run=run, file_name=file_name, warnings=[])


def _output(run: Run, row: Mapping[str, Any]) -> Output:
    return Output.of(run, row["item"], row["tags"][:MAX_KEPT_GUESSES], Key(row["language"]))
