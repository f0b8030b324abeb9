"""Measures the share of suggestions that a simulated corrector keeps, as it checks more pictures.

python -m benchmarks.simulated_corrector DATASET

The corrector keeps a suggestion if the caption has all its words, and adds the caption's other noun
phrases and names. It checks random train items, and the shares are measured on dev. Nothing is
left in the installation in PICTURABLE_HOME.
"""

import random
import sys
from collections.abc import Sequence

import benchmarks.loaded  # noqa: F401  # isort: skip
from django.db import transaction

from corpus.models import Dataset, Item
from picturable.systems.auto.candidates import candidates_of
from picturable.systems.auto.spelling import spelling_of
from picturable.systems.base import Document
from picturable.systems.store import Store
from picturable.systems.tag_filter import NO_FILTER
from tagging.corrections import edits
from tagging.corrections.learning import PROFILE, Learner, system_names
from tagging.models import ItemTags, Suggester

CHECKED_COUNTS = (0, 10, 50, 200)


def kept_of(suggested: Sequence[str], item: Item) -> list[str]:
    caption = item.analysis.caption
    words = {part for word in caption.words() for part in item.key(caption.spelling(word)).split()}
    return [tag for tag in suggested if words.issuperset(item.key(tag).split())]


def added_for(item: Item, document: Document) -> list[str]:
    caption = item.analysis.caption
    candidates = candidates_of(Document(caption, caption, None, document.picture), PROFILE)
    return [spelling_of(one) for one in candidates if any(use.is_whole for use in one.in_text)]


def suggested_for(learner: Learner, ids: Sequence[int]) -> list[tuple[Item, Document, list[str]]]:
    return [
        (item, document, [tag.text for tag in learner.tagger.tag(document).tags])
        for items, documents in learner.loader.documents(ids)
        for item, document in zip(items, documents, strict=True)
    ]


@transaction.atomic
def main(dataset: Dataset) -> None:
    Suggester.objects.create(dataset=dataset)
    ids = dataset.items.exclude(caption="").values_list("pk", flat=True)
    train = random.Random(0).sample(list(ids.filter(split="train")), CHECKED_COUNTS[-1])
    for count, next_count in zip(CHECKED_COUNTS, [*CHECKED_COUNTS[1:], 0], strict=True):
        learner = Learner(dataset, system_names(count), NO_FILTER, Store(), "corrections")
        on_dev = suggested_for(learner, list(ids.filter(split="dev")))
        kept = sum(len(kept_of(tags, item)) for item, _, tags in on_dev)
        offered = sum(len(tags) for _, _, tags in on_dev)
        print(f"After {count}: {kept:,} of {offered:,} kept, {kept / offered:.1%}", flush=True)
        for item, document, tags in suggested_for(learner, train[count:next_count]):
            edits.save_with_corrections([ItemTags(item=item, suggestions=[], certainty=0)])
            edits.check(item, kept_of(tags, item) + added_for(item, document), tags, 0, None)
    transaction.set_rollback(True)


if __name__ == "__main__":
    main(Dataset.named(sys.argv[1]))
