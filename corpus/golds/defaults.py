"""Which gold a dataset uses when none is named, and the few things that may change that."""

from django.db import transaction

from corpus.models import Dataset, Gold, Import


def set_default_gold(gold: Gold) -> None:
    """The caller holds the dataset's lock, or accepts that the last writer wins."""
    gold.dataset.default_gold = gold
    gold.dataset.save(update_fields=["default_gold"])


@transaction.atomic
def adopt_imported(batch: Import) -> None:
    """Gives a dataset that has no default the last gold that the import made.

    An import makes a release's gold after that of the keywords, and that after the captions'.
    """
    dataset = batch.dataset
    dataset.lock()
    made = dataset.golds.filter(created_at__gte=batch.created_at)
    if dataset.default_gold is None and (gold := made.first()):
        set_default_gold(gold)


def replace_deleted_default(dataset: Dataset, default: Gold | None) -> None:
    """If the gold that was the default is gone, the newest version of its name takes its place."""
    if default and not dataset.golds.filter(pk=default.pk).exists():
        dataset.default_gold = dataset.golds.filter(name=default.name).first()
        dataset.save(update_fields=["default_gold"])
