"""Keeping the keys of stored tags in step with their items' languages."""

from typing import Any

from corpus.models import Dataset
from tagging.corrections.rows import replay_items
from tagging.models import Output, joined_keys


def update_keys(dataset: Dataset, item_ids: list[int], **signal: Any) -> None:
    outputs = list(Output.objects.filter(item__in=item_ids).select_related("item"))
    for output in outputs:
        output.keys = joined_keys(output.tags, output.item.key)
    Output.objects.bulk_update(outputs, ["keys"], batch_size=500)
    replay_items(dataset, item_ids)
