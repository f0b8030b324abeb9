"""Making and undoing corrections.

A picture's tags are its suggestions with all its corrections applied in order. So the corrections
outlast any new suggestions, and undoing one is deleting it.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

from django.db import transaction
from django.db.models import QuerySet

from accounts.models import User
from corpus.models import Dataset, Item
from picturable.errors import Conflict, Refusal
from picturable.formats.photos.xmp import NOT_IN_XML
from picturable.text.keys import Key
from tagging.models import CorrectedItem, Correction, ItemTags, Suggester, joined_keys

MAX_TAGS, MAX_TAG_LENGTH = 200, 300
# Annotators wait while the database is written to, so one change is bounded.
MAX_PICTURES_AT_ONCE = 2000


def corrections_by_item(item_ids: Collection[int]) -> dict[int, list[Correction]]:
    found = defaultdict(list)
    targets = CorrectedItem.objects.filter(item__in=item_ids).select_related("correction")
    for target in targets.order_by("correction"):
        found[target.item_id].append(target.correction)
    return found


def corrected(tags: Sequence[str], corrections: Iterable[Correction], key: Key) -> list[str]:
    for correction in corrections:
        tags = correction.applied_to(tags, key)
    return list(tags)


def save_with_corrections(rows: Sequence[ItemTags]) -> None:
    """Works out the rows' tags and stores them. The caller must hold the dataset's lock."""
    ids = [row.pk for row in rows]
    corrections = corrections_by_item(ids)
    languages = dict(Item.objects.filter(pk__in=ids).values_list("pk", "language"))
    for row in rows:
        own, key = corrections[row.pk], Key(languages[row.pk])
        row.tags = corrected([text for text, *_ in row.suggestions], own, key)
        row.keys = joined_keys(row.tags, key)
        row.is_checked = any(correction.kind == Correction.Kind.CHECK for correction in own)
    ItemTags.objects.bulk_create(
        rows,
        update_conflicts=True,
        unique_fields=["item"],
        update_fields=["system", "suggestions", "certainty", "tags", "keys", "is_checked"],
    )


def version_of(item: Item) -> int:
    """Returns a number that changes whenever the picture is corrected."""
    return item.corrections.values_list("pk", flat=True).last() or 0


def check(
    item: Item, tags: Sequence[str], suggested: Sequence[str], version: int, author: User | None
) -> Correction:
    """Records all of a picture's tags. `suggested` and `version` are what its author was shown."""
    row = ItemTags.objects.get(item=item)
    tags = _as_tags(tags, item.dataset, item.language, trusted=[*row.tags, *suggested])
    with transaction.atomic():
        item.dataset.lock()
        row.refresh_from_db()
        if version != version_of(item):
            raise Conflict(
                f"This picture was corrected after you opened it, and now has: "
                f"{', '.join(row.tags) or 'no tags'}. Save again to replace those."
            )
        offered = set() if row.is_checked else set(map(item.key, suggested))
        correction = item.dataset.corrections.create(
            author=author,
            kind=Correction.Kind.CHECK,
            tags=tags,
            suggested_count=len(offered),
            kept_count=len(offered.intersection(map(item.key, tags))),
        )
        correction.items.add(item)
        save_with_corrections([row])
    return correction


def change_many(
    dataset: Dataset, rows: QuerySet[ItemTags], kind: str, tag: str, author: User
) -> tuple[str, int]:
    """Adds one tag to many pictures, or removes it. That does not count as checking them.

    Returns the tag as it is stored, and the number of pictures whose tags changed.
    """
    is_removal = kind == Correction.Kind.REMOVE
    tags = _as_tags([tag], dataset, dataset.main_language, trusted=[tag] if is_removal else [])
    if not tags:
        raise Refusal("Type the tag first.")
    with transaction.atomic():
        dataset.lock()
        chosen = list(rows[: MAX_PICTURES_AT_ONCE + 1])
        if not chosen:
            raise Refusal("Tick some pictures first.")
        if len(chosen) > MAX_PICTURES_AT_ONCE:
            raise Refusal(f"At most {MAX_PICTURES_AT_ONCE:,} pictures can be changed at once.")
        correction = dataset.corrections.create(author=author, kind=kind, tags=tags)
        correction.items.add(*(row.pk for row in chosen))
        before = [row.tags for row in chosen]
        save_with_corrections(chosen)
        changed = sum(row.tags != tags for row, tags in zip(chosen, before, strict=True))
        if not changed:
            raise Refusal(f"{'None' if is_removal else 'Each'} of these pictures has “{tags[0]}”.")
    return tags[0], changed


@transaction.atomic
def undo(dataset: Dataset, correction_id: int, author: User) -> list[ItemTags]:
    """Deletes one of the author's corrections, and returns the pictures that it had changed."""
    dataset.lock()
    correction = dataset.corrections.filter(pk=correction_id, author=author).first()
    if correction is None:
        raise Conflict("That correction is already undone.")
    rows = list(ItemTags.objects.filter(item__corrections=correction))
    correction.delete()
    save_with_corrections(rows)
    return rows


def _as_tags(
    typed: Sequence[str], dataset: Dataset, language: str, trusted: Collection[str]
) -> list[str]:
    """Turns typed tags into the vocabulary's labels. The `trusted` tags stay as they are."""
    if len(typed) > MAX_TAGS or any(len(tag) > MAX_TAG_LENGTH for tag in typed):
        raise Refusal(f"A picture can have {MAX_TAGS} tags, each of {MAX_TAG_LENGTH} characters.")
    tag_filter, tags = Suggester.objects.get(dataset=dataset).tag_filter, []
    terms = tag_filter.terms(language)
    for given in typed:
        tag = NOT_IN_XML.sub("", " ".join(given.split()))
        if terms and tag and given not in trusted:
            if tag_filter.is_strict and not terms.label_for(tag):
                raise Refusal(f"“{tag}” is not in the vocabulary, which is strict.")
            tag = terms.label_for(tag) or tag
        tags.append(tag)
    return list(Key(language).distinct(tags).values())
