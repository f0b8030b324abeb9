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
    dataset: Dataset,
    name: str,
    judgments: Mapping[int, list[Judgment]],
    *,
    by_model: bool,
    judges: Mapping[int, dict[str, list[str]]] | None = None,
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
        version=JudgmentSet.next_number(dataset, name),
        is_model_labelled=by_model,
        digest=digest,
    )
    entries = (
        JudgedItem(
            judgment_set=made, item_id=item, judgments=of_item, judges=(judges or {}).get(item)
        )
        for item, of_item in judgments.items()
    )
    JudgedItem.objects.bulk_create(entries, batch_size=1000)
    return made


def find_judgment_sets(dataset: Dataset, references: str | None) -> tuple[JudgmentSet, ...]:
    """Finds sets by `NAME` or `NAME@VERSION`, with commas between, or else the chosen ones."""
    if not references:
        return tuple(dataset.judgment_sets.filter(is_chosen=True, holds_withdrawn=False))
    stored = list(dataset.judgment_sets.all())
    known = {name: judgments for judgments in stored for name in (judgments.name, str(judgments))}
    wanted = set()
    for reference in references.split(","):
        if reference in known:
            known[reference].check_usable()
            wanted.add(known[reference])
        elif reference != NO_SETS:
            raise names.not_found(f"set of judgments of {dataset}", reference, map(str, stored))
    return tuple(judgments for judgments in stored if judgments in wanted)


def judgments_by_item(sets: Sequence[JudgmentSet], items: Q) -> dict[int, list[Judgment]]:
    entries = JudgedItem.objects.filter(items, judgment_set__in=sets).order_by("pk")
    by_item: dict[int, list[Judgment]] = defaultdict(list)
    for item, judgments in entries.values_list("item", "judgments"):
        by_item[item] += map(Judgment._make, judgments)
    return by_item
