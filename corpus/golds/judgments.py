"""Making and finding the frozen results of judging campaigns."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Mapping, Sequence

from django.db import transaction
from django.db.models import Q

from corpus.models import Dataset, JudgedItem, JudgmentSet
from picturable import names
from picturable.measures.judged import Judgment

NO_SETS = "none"


@transaction.atomic
def make_judgment_set(
    dataset: Dataset, name: str, judgments: Mapping[int, list[Judgment]], *, by_model: bool
) -> JudgmentSet:
    """Stores judgments, which are keyed by item id, unless the newest version has the same."""
    content = json.dumps([by_model, sorted(judgments.items())])
    digest = hashlib.sha256(content.encode()).hexdigest()
    dataset.lock()
    newest = dataset.judgment_sets.filter(name=name).last()
    if newest and newest.digest == digest and not newest.holds_withdrawn:
        return newest
    made = dataset.judgment_sets.create(
        name=name,
        version=newest.version + 1 if newest else 1,
        is_model_labelled=by_model,
        digest=digest,
    )
    entries = (
        JudgedItem(judgment_set=made, item_id=item, judgments=of_item)
        for item, of_item in judgments.items()
    )
    JudgedItem.objects.bulk_create(entries, batch_size=1000)
    return made


def find_judgment_sets(dataset: Dataset, references: str | None) -> tuple[JudgmentSet, ...]:
    """Finds sets by `NAME` or `NAME@VERSION`, with commas between, or else each name's newest."""
    stored = list(dataset.judgment_sets.all())
    newest = {one.name: one for one in stored}
    known = {NO_SETS: None, **newest, **{str(one): one for one in stored}}
    wanted = references.split(",") if references else list(newest)
    for reference in wanted:
        if reference not in known:
            raise names.not_found(f"set of judgments of {dataset}", reference, map(str, stored))
    return tuple(one for one in stored if one in map(known.get, wanted))


def judgments_by_item(sets: Sequence[JudgmentSet], items: Q) -> dict[int, list[Judgment]]:
    entries = JudgedItem.objects.filter(items, judgment_set__in=sets).order_by("pk")
    by_item: dict[int, list[Judgment]] = defaultdict(list)
    for item, judgments in entries.values_list("item", "judgments"):
        by_item[item] += map(Judgment._make, judgments)
    return by_item
