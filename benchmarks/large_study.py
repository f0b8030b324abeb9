"""Makes the dataset and campaign `study`, of any size, in an empty installation.

python -m benchmarks.large_study ITEMS.jsonl SIZE

The first 500 items of the listing are cut to 60 words and imported. Each gets five scripted answers
of five tags, from a crowd in which everyone tags fifty pictures, and five systems run. The database
then repeats these rows, with new ids, up to SIZE items.
"""

import json
import random
import sys
from collections.abc import Sequence
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from django.core.management import call_command
from django.core.management.color import no_style
from django.db import connection, transaction
from django.db.models import F, Field, Max, Model
from django.utils import timezone

import benchmarks.loaded  # noqa: F401
from annotation.models import Annotator, Assignment, Campaign, Offer, State, Tag, Task
from corpus.models import Dataset, Gold, GoldEntry, Item, ItemAnalysis, ItemWords
from jobs.foreground import complete
from picturable.batches import batched
from tagging.corrections import suggestions
from tagging.models import ItemTags, Output, Suggester, TagWords

NAME = "study"
FIRST_ITEMS, WORDS = 500, 60
PICTURES_PER_PERSON = 50
SYSTEMS = ("random", "title", "lead", "tf", "tfidf")
REPEATED: list[type[Model]] = [
    *(Item, ItemAnalysis, ItemWords, GoldEntry, Output, ItemTags, TagWords),
    *(Task, Offer, Annotator, Assignment, Tag),
]


def import_first_items(listing: Path) -> None:
    every_row = [json.loads(line) for line in listing.read_bytes().splitlines()]
    with TemporaryDirectory() as folder, Path(folder, "items.jsonl").open("w") as short:
        for number, row in enumerate(every_row[:: len(every_row) // FIRST_ITEMS][:FIRST_ITEMS]):
            picture = Path(folder, f"{number}{Path(row['image']).suffix}")
            picture.write_bytes((listing.parent / row["image"]).read_bytes())
            text = " ".join(row["text"].split()[:WORDS])
            kept = {name: row[name] for name in ("id", "title", "caption", "split")}
            print(json.dumps(kept | {"image": picture.name, "text": text}), file=short, flush=True)
        call_command("import", short.name, "--dataset", NAME, stdout=sys.stderr)


@transaction.atomic
def answer(tasks: list[Task], rng: random.Random) -> None:
    campaign, tags = tasks[0].campaign, list[Tag]()
    for _ in range(campaign.annotators_per_item):
        label = f"model:script-{Annotator.objects.count()}"
        annotator = Annotator.objects.create(kind=Annotator.Kind.MODEL, label=label)
        assignments = Assignment.objects.bulk_create(
            Assignment(
                campaign=campaign,
                task=task,
                annotator=annotator,
                state=State.SUBMITTED,
                answered_at=timezone.now() - timedelta(days=rng.uniform(0, 14)),
                seconds=rng.uniform(20, 90),
            )
            for task in tasks
        )
        for assignment in assignments:
            words, text = assignment.task.offer.words, assignment.task.item.text
            picked = rng.sample(words, min(campaign.min_tags, len(words)))
            tags += [
                Tag(assignment=assignment, rank=rank, text=text[start:end], start=start, end=end)
                for rank, (start, end, _) in enumerate(picked)
            ]
    Tag.objects.bulk_create(tags)
    Task.objects.filter(pk__in=[task.pk for task in tasks]).update(taken=F("seats"))


def repeat_rows(copies: int, models: Sequence[type[Model]]) -> None:
    """In copy k, each id is k times its table's last id higher. The ORM would take an hour."""
    last = {model: model._base_manager.aggregate(last=Max("pk"))["last"] for model in models}
    positions = Item.objects.aggregate(last=Max("position"))["last"] + 1

    def copied(field: Field) -> str:
        column = connection.ops.quote_name(str(field.column))
        if (table := field.related_model or (field.primary_key and field.model)) in last:
            return f"{column} + k * {last[table]}"
        if field.name == "position":
            return f"{column} + k * {positions}"
        return (
            f"{column} || '-' || (k * {last[Item]})"
            if field.name in ("external_id", "label")
            else column
        )

    with connection.cursor() as cursor:
        for model in models:
            table, fields = model._meta.db_table, model._meta.concrete_fields
            columns = ", ".join(connection.ops.quote_name(str(field.column)) for field in fields)
            insert = f"""INSERT INTO {table} ({columns})
                SELECT {", ".join(map(copied, fields))} FROM {table}, (SELECT %s AS k) copy
                WHERE {model._meta.pk.column} <= {last[model]}"""
            for k in range(1, copies):
                cursor.execute(insert, [k])
        for statement in connection.ops.sequence_reset_sql(no_style(), models):
            cursor.execute(statement)
        cursor.execute("VACUUM ANALYZE" if connection.vendor == "postgresql" else "ANALYZE")
    Gold.objects.update(size=F("size") * copies)


def make_first_items(listing: Path) -> None:
    call_command("migrate", verbosity=0)
    import_first_items(listing)
    call_command("campaign", "create", NAME, "--dataset", NAME, stdout=sys.stderr)
    tasks, rng = Campaign.named(NAME).tasks.all(), random.Random(0)
    for ids in batched(list(tasks.values_list("pk", flat=True)), PICTURES_PER_PERSON):
        answer(list(tasks.filter(pk__in=ids).select_related("item", "offer")), rng)
    call_command("campaign", "freeze", NAME, stdout=sys.stderr)
    call_command("run", *SYSTEMS, "--dataset", NAME, stdout=sys.stderr)


def main(listing: Path, size: int) -> None:
    make_first_items(listing)
    dataset = Dataset.named(NAME)
    suggester = Suggester(dataset=dataset, run=dataset.runs.get(system="tf"))
    if job := suggestions.configure(suggester, foreground=True):
        complete(job)
    repeat_rows(size // FIRST_ITEMS, REPEATED)
    if job := suggestions.keep_fresh(dataset, foreground=True):
        complete(job)
    print(json.dumps({"items": Item.objects.count(), "answers": Assignment.objects.count()}))


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
