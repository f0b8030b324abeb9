"""The gold and the judgments that a dataset uses when none is named."""

from collections.abc import Iterable

from django.db import transaction

from corpus.models import Dataset, Gold, Import, JudgmentSet


@transaction.atomic
def set_default_gold(gold: Gold) -> None:
    gold.dataset.lock()
    gold.check_usable()
    gold.dataset.default_gold = gold
    gold.dataset.save(update_fields=["default_gold"])


@transaction.atomic
def choose_judgments(judgments: JudgmentSet) -> None:
    """Counts the set in judged precision, in place of any other version of its name."""
    judgments.dataset.lock()
    judgments.check_usable()
    versions = judgments.dataset.judgment_sets.filter(name=judgments.name)
    versions.update(is_chosen=False)
    versions.filter(pk=judgments.pk).update(is_chosen=True)


@transaction.atomic
def choose_only(dataset: Dataset, sets: Iterable[JudgmentSet]) -> None:
    dataset.lock()
    dataset.judgment_sets.update(is_chosen=False)
    for judgments in sets:
        choose_judgments(judgments)


@transaction.atomic
def adopt_imported(batch: Import) -> None:
    """Lets an import's gold and judgments be the default where the dataset had none.

    The last gold made wins, so a release's gold beats the keywords, which beat the captions.
    """
    dataset = batch.dataset
    dataset.lock()
    made = dataset.golds.filter(created_at__gte=batch.created_at)
    if dataset.default_gold is None and (gold := made.exclude(origin=Gold.Origin.ASSISTED).first()):
        set_default_gold(gold)
    if not dataset.judgment_sets.filter(created_at__lt=batch.created_at).exists():
        for judgments in dataset.judgment_sets.exclude(name__in=dataset.campaigns.values("name")):
            choose_judgments(judgments)


def replace_deleted_default(dataset: Dataset, default: Gold | None) -> None:
    """If the gold that was the default is gone, the newest version of its name takes its place."""
    if default and not dataset.golds.filter(pk=default.pk).exists():
        dataset.default_gold = dataset.golds.filter(name=default.name).first()
        dataset.save(update_fields=["default_gold"])
