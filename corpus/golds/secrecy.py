"""Hiding the test gold, so that only admins see anything that describes a test item's picture.

An item with no split counts as a test item, because a dataset without splits is scored on all of
its items.
"""

from django.contrib.auth.models import AnonymousUser
from django.db.models import Q, QuerySet

from accounts.models import User
from corpus.models import Dataset, Item, Split

OPEN_SPLITS = (Split.TRAIN, Split.DEV)
EVERYTHING = Q()


def applies(dataset: Dataset, user: User | AnonymousUser) -> bool:
    return dataset.hides_test and not (isinstance(user, User) and user.is_admin)


def is_hidden(item: Item, dataset: Dataset) -> bool:
    return dataset.hides_test and item.split not in OPEN_SPLITS


def hidden_items(dataset: Dataset) -> QuerySet[Item]:
    included = dataset.all_items.filter(is_excluded=False)
    return included.exclude(split__in=OPEN_SPLITS) if dataset.hides_test else Item.objects.none()


def shown(dataset: Dataset, user: User, path: str = "item") -> Q:
    """Returns a filter for the rows that the user may see.

    `path` is the lookup from a row to its item.
    """
    return Q(**{f"{path}__split__in": OPEN_SPLITS}) if applies(dataset, user) else EVERYTHING


def mask(item: Item, user: User) -> bool:
    """Blanks, in memory only, the item's fields that the user may not see.

    Returns whether the item was masked.
    """
    is_masked = applies(item.dataset, user) and is_hidden(item, item.dataset)
    if is_masked:
        item.caption = item.alt = item.credit = item.source_url = ""
        item.extra = {}
    return is_masked
