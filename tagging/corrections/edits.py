"""Making, undoing and redoing corrections."""

from collections.abc import Collection, Sequence
from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet

from accounts.models import User
from corpus.golds import secrecy
from corpus.models import Dataset, Item
from picturable.batches import batched
from picturable.errors import Conflict, Refusal
from picturable.formats.photos.keywords import folded
from picturable.formats.photos.xmp import NOT_IN_XML
from picturable.text.keys import Key
from tagging.corrections.history import tag_filter_for
from tagging.corrections.rows import apply_newest, replay, replay_items, with_items
from tagging.models import CorrectedItem, Correction, ItemTags, joined_keys

MAX_TAGS, MAX_TAG_LENGTH = 200, 300
# Annotators wait while the database is written to, so one change is bounded.
MAX_PICTURES_AT_ONCE, PICTURES_PER_TRANSACTION = 2000, 200

HAS_BEEN_RETIRED = "That picture has since been edited or deleted in its folder."

Kind = Correction.Kind


def version_of(item: Item) -> int:
    """Returns a number that changes whenever the picture is corrected."""
    return item.corrections.values_list("pk", flat=True).last() or 0


def having(tag: str, dataset: Dataset) -> Q:
    """Selects the rows that have a tag, in any of its forms."""
    has_tag = Q(pk__in=[])
    for code in dataset.languages:
        has_tag |= Q(item__language=code, keys__contains=joined_keys([tag], Key(code)))
    return has_tag


def check(
    item: Item, tags: Sequence[str], suggested: Sequence[str], version: int, author: User | None
) -> None:
    """Records all of a picture's tags. `suggested` and `version` are what its author was shown."""
    row = ItemTags.objects.get(item=item)
    tags = _as_tags(tags, item.dataset, item.language, trusted=[*row.tags, *suggested])
    with transaction.atomic():
        item.dataset.lock()
        row.refresh_from_db()
        if row.item.is_retired:
            raise Conflict(HAS_BEEN_RETIRED)
        if version != version_of(item):
            if row.is_checked and row.tags == tags:
                return  # The reply to an earlier try was lost.
            raise Conflict(
                f"This picture was corrected after you opened it, and now has: "
                f"{', '.join(row.tags) or 'no tags'}. Save again to replace those."
            )
        offered = set() if row.is_checked else set(map(folded, suggested))
        kept = offered.intersection(map(folded, tags))
        counts = {"suggested_count": len(offered), "kept_count": len(kept)}
        _record(item.dataset, author, kind=Kind.CHECK, tags=tags, **counts).items.add(item)
        replay(item.dataset, [row])


def change_many(
    dataset: Dataset, rows: QuerySet[ItemTags], kind: str, tag: str, author: User
) -> tuple[str, int]:
    """Adds one tag to many pictures, or removes it. That does not count as checking them.

    Returns the tag as it is stored, and the number of pictures whose tags changed.
    """
    is_removal = kind == Kind.REMOVE
    tag = _one_tag(tag, dataset, is_trusted=is_removal)
    with transaction.atomic():
        dataset.lock()
        chosen = list(with_items(rows)[: MAX_PICTURES_AT_ONCE + 1])
        if not chosen:
            raise Refusal("Tick some pictures first.")
        if len(chosen) > MAX_PICTURES_AT_ONCE:
            raise Refusal(f"At most {MAX_PICTURES_AT_ONCE:,} pictures can be changed at once.")
        # The owner's own keyword stays, whatever is done to a tag of that name.
        own = [row for row in chosen if folded(tag) in map(folded, row.own_keywords)]
        chosen = [row for row in chosen if row not in own] if own else chosen
        if is_removal:
            chosen = _without_namesakes(chosen, tag)
        shown = {row.pk: row.tags_beside_own for row in chosen}
        correction = _record(dataset, author, kind=kind, tags=[tag])
        CorrectedItem.objects.bulk_create(
            CorrectedItem(correction=correction, item_id=row.pk) for row in chosen
        )
        changed = sum(
            row.tags_beside_own != shown[row.pk] for row in apply_newest(correction, chosen)
        )
        if not changed and is_removal and own:
            raise Refusal(f"“{tag}” is your own keyword here. Remove it in your photo software.")
        if not changed:
            raise Refusal(f"{'None' if is_removal else 'Each'} of these pictures has “{tag}”.")
    return tag, changed


def _without_namesakes(rows: list[ItemTags], tag: str) -> list[ItemTags]:
    """If some pictures have "glasses", then removing that leaves the others their "glass"."""
    exact = {row.pk for row in rows if folded(tag) in map(folded, row.tags)}
    return [
        row
        for row in rows
        if not exact or row.pk in exact or joined_keys([tag], row.item.key) not in row.keys
    ]


def rename(dataset: Dataset, old: str, new: str, author: User) -> tuple[str, int]:
    """Renames a tag on all pictures, those to come too. A known name merges the two tags.

    Returns the new name as it is stored, and the number of pictures whose tags changed.
    """
    old, new = _one_tag(old, dataset, is_trusted=True), _one_tag(new, dataset)
    with transaction.atomic():
        dataset.lock()
        if not dataset.in_order(ItemTags.objects.filter(having(old, dataset))).exists():
            raise Refusal(
                f"No picture has the tag “{old}”. Rename your own keywords in your photo software."
            )
        if old == new:
            raise Refusal(f"The tag is already called “{new}”.")
        correction = _record(dataset, author, kind=Kind.RENAME, tags=[new], removed=[old])
    return new, len(_replay_pictures_of(correction))


def last_correction(dataset: Dataset, author: User) -> Correction | None:
    return dataset.corrections.filter(author=author).last()


def last_undone(dataset: Dataset, author: User) -> Correction | None:
    """Corrections are undone from the newest back, so the oldest was undone last."""
    return Correction.with_undone.filter(dataset=dataset, author=author, is_undone=True).first()


def set_undone(dataset: Dataset, pk: int, author: User, *, is_undone: bool) -> list[ItemTags]:
    """Undoes or redoes one of the author's corrections, or an edit in a file, which has no author.

    Returns the pictures that this changed.
    """
    may_undo = Q(author=author)
    if not secrecy.applies(dataset, author):
        may_undo |= Q(kind=Kind.IN_FILE)
    corrections = Correction.with_undone.filter(may_undo, pk=pk, dataset=dataset)
    with transaction.atomic():
        dataset.lock()
        correction = corrections.filter(is_undone=not is_undone).first()
        if correction is None:
            raise Conflict(
                "That correction is already undone." if is_undone else "There is nothing to redo."
            )
        corrections.update(is_undone=is_undone)
    return _replay_pictures_of(correction)


def _replay_pictures_of(correction: Correction) -> list[ItemTags]:
    dataset, changed = correction.dataset, []
    item_ids = list(correction.targets.values_list("item", flat=True))
    if correction.kind == Kind.RENAME:
        names = having(correction.tags[0], dataset) | having(correction.removed[0], dataset)
        # A later correction may have removed or renamed the new name in its turn.
        rows = ItemTags.objects.filter(item__dataset=dataset)
        is_newest = not dataset.corrections.filter(pk__gt=correction.pk).exists()
        item_ids = list((rows.filter(names) if is_newest else rows).values_list("item", flat=True))
    for ids in batched(item_ids, PICTURES_PER_TRANSACTION):
        with transaction.atomic():
            dataset.lock()
            changed += replay_items(dataset, ids)
    return [row for row in changed if not (row.item.is_retired or row.item.is_excluded)]


def _record(dataset: Dataset, author: User | None, **fields: Any) -> Correction:
    Correction.with_undone.filter(dataset=dataset, author=author, is_undone=True).delete()
    return dataset.corrections.create(author=author, **fields)


def _one_tag(typed: str, dataset: Dataset, *, is_trusted: bool = False) -> str:
    tags = _as_tags([typed], dataset, dataset.main_language, [typed] if is_trusted else [])
    if not tags:
        raise Refusal("Type the tag first.")
    return tags[0]


def _as_tags(
    typed: Sequence[str], dataset: Dataset, language: str, trusted: Collection[str]
) -> list[str]:
    """Turns typed tags into the vocabulary's labels. The `trusted` tags stay as they are."""
    if len(typed) > MAX_TAGS or any(len(tag) > MAX_TAG_LENGTH for tag in typed):
        raise Refusal(f"A picture can have {MAX_TAGS} tags, each of {MAX_TAG_LENGTH} characters.")
    tag_filter, tags = tag_filter_for(dataset), dict[str, str]()
    terms = tag_filter.terms(language)
    for given in typed:
        tag = NOT_IN_XML.sub("", " ".join(given.split()))
        if terms and tag and given not in trusted:
            if tag_filter.is_strict and not terms.label_for(tag):
                raise Refusal(f"“{tag}” is not in the vocabulary, which is strict.")
            tag = terms.label_for(tag) or tag
        if Key(language)(tag):
            tags.setdefault(folded(tag), tag)
    return list(tags.values())
