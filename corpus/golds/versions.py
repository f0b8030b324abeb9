"""Making and finding gold standards."""

from collections.abc import Iterator, Mapping
from itertools import chain
from typing import Any

from django.db import transaction
from django.db.models import Q

from corpus.golds.contents import Contents, Entry, Voter, contents_of
from corpus.golds.defaults import set_default_gold
from corpus.golds.secrecy import EVERYTHING
from corpus.models import Dataset, Gold, GoldEntry, ItemAnalysis, PhotoMetadata
from picturable import names
from picturable.batches import batched
from picturable.errors import NotFound
from picturable.formats.datasets.records import captions_in
from picturable.formats.tag_files.answer import MODEL_PREFIX, VOTER_PREFIX, Answer, Pick
from picturable.formats.tag_files.writers import write
from picturable.measures.votes import Votes
from picturable.text.analysis import Analysis
from picturable.text.profiles import Profile

CAPTIONS, KEYWORDS = "captions", "photo-keywords"
# The name is part of every score's signature, so the warning goes wherever a score does.
ASSISTED = "assisted"
RESERVED_NAMES = (CAPTIONS, KEYWORDS, ASSISTED)
ENTRIES_PER_INSERT = 1000
VOTER_PREFIXES: dict[str, str] = {
    Gold.Origin.MODEL: MODEL_PREFIX,
    Gold.Origin.ASSISTED: f"{VOTER_PREFIX}assisted-",
}


def make_gold(
    dataset: Dataset,
    name: str,
    votes: Mapping[int, Votes],
    origin: Gold.Origin,
    profile: Profile,
    sampled: str = "",
    *,
    voters: Mapping[int, list[Voter]] | None = None,
    protocol: Mapping[str, Any] | None = None,
) -> Gold:
    """Calls `store_gold` with `votes`, which are keyed by item id."""
    entries = (Entry(item, votes[item], (voters or {}).get(item)) for item in sorted(votes))
    with contents_of(entries, origin, profile) as contents:
        return store_gold(dataset, name, contents, sampled, protocol or {})


@transaction.atomic
def store_gold(
    dataset: Dataset, name: str, contents: Contents, sampled: str, protocol: Mapping[str, Any]
) -> Gold:
    """Stores a new version of the gold `name`, or returns the newest if it has these contents."""
    dataset.lock()
    newest = dataset.golds.filter(name=name).first()
    if newest and newest.digest == contents.digest and not newest.holds_withdrawn:
        return newest
    gold = dataset.golds.create(
        name=name,
        version=Gold.next_number(dataset, name),
        origin=contents.origin,
        profile=contents.profile,
        size=contents.size,
        sampled=sampled,
        protocol=protocol,
        has_marks=contents.has_marks,
        digest=contents.digest,
    )
    for entries in batched(contents, ENTRIES_PER_INSERT):
        GoldEntry.objects.bulk_create(
            GoldEntry(
                gold=gold,
                item_id=entry.item,
                votes=entry.votes,
                voters=entry.voters,
                marks=" ".join(sorted({*chain(*entry.marks)} - {""})),
            )
            for entry in entries
        )
    # Otherwise the items of a later import would silently go unscored.
    if gold.origin in Gold.IMPORTED and newest and newest == dataset.default_gold:
        set_default_gold(gold)
    return gold


def make_caption_gold(dataset: Dataset) -> Gold | None:
    """Makes a gold from the dataset's captions (Leong et al., section 7).

    Each caption counts as one voter, whose tags are the caption's content words. Excluded items are
    in the gold too, ready for when they are brought back.
    """
    captions = ItemAnalysis.objects.filter(
        item__dataset=dataset, item__is_retired=False
    ).values_list("item_id", "item__caption", "item__extra", "item__language", "caption_tokens")
    votes: dict[int, Votes] = {}
    for item_id, text, extra, language, tokens in captions.iterator():
        analysis = Analysis.from_json(text, tokens, language)
        if voters := list(filter(None, _content_words(analysis, captions_in(text, extra)))):
            votes[item_id] = voters
    if not votes:
        return None
    return make_gold(dataset, CAPTIONS, votes, Gold.Origin.CAPTIONS, Profile.CONTENT_WORDS)


def _content_words(joined: Analysis, captions: list[str]) -> Iterator[list[str]]:
    words, start = Profile.CONTENT_WORDS.candidates(joined), 0
    for caption in captions:
        own = (word for word in words if start <= word.start < start + len(caption))
        yield list(joined.key.distinct(map(joined.spelling, own)).values())
        start += len(caption) + 1


def make_keyword_gold(dataset: Dataset) -> Gold | None:
    """Makes a gold from the keywords that pictures came with. Each picture's count as one voter."""
    photos = PhotoMetadata.objects.filter(item__dataset=dataset, item__is_retired=False)
    rows = photos.values_list("item", "keywords")
    votes: dict[int, Votes] = {item: [keywords] for item, keywords in rows.iterator() if keywords}
    if not votes:
        return None
    return make_gold(dataset, KEYWORDS, votes, Gold.Origin.KEYWORDS, Profile.NOUNS_AND_PHRASES)


def answers_of(gold: Gold, shown: Q = EVERYTHING) -> Iterator[Answer]:
    """Yields a gold's votes as answers.

    Voters are numbered afresh for each item, so a published gold identifies nobody.
    """
    prefix = VOTER_PREFIXES.get(gold.origin, VOTER_PREFIX)
    entries = gold.dataset.in_order(gold.entries.filter(shown))
    rows = entries.values_list("item__external_id", "item__language", "votes", "voters")
    for external_id, language, votes, voters in rows.iterator():
        for number, picks in enumerate(filter(None, marked_votes(votes, voters)), start=1):
            yield Answer(external_id, f"{prefix}{number}", picks, language=language)


def marked_votes(votes: Votes, voters: list[Voter] | None) -> Iterator[list[Pick]]:
    for place, tags in enumerate(votes):
        marks = (voters and voters[place].get("marks")) or [""] * len(tags)
        yield [Pick(tag, mark=mark) for tag, mark in zip(tags, marks, strict=True)]


def tag_file(gold: Gold, file_format: str, shown: Q = EVERYTHING) -> Iterator[str]:
    gold.check_usable()
    return write(answers_of(gold, shown), file_format, has_marks=gold.has_marks)


def usable_golds(dataset: Dataset) -> list[Gold]:
    """Lists the golds that a form may offer: the default, and then the others, newest first."""
    golds = dataset.golds.filter(holds_withdrawn=False)
    default = _default_gold(dataset)
    return sorted(golds, key=lambda gold: gold != default)


def _default_gold(dataset: Dataset) -> Gold | None:
    """Reads the default afresh, because a job may have changed it since `dataset` was read."""
    default = Dataset.objects.filter(pk=dataset.pk).values("default_gold")
    return dataset.golds.filter(pk__in=default).first()


def find_gold(dataset: Dataset, reference: str | None) -> Gold | None:
    """Finds a gold by `NAME@VERSION`, or the newest version of `NAME`.

    With no reference, the result is the dataset's default gold, or None if it has none. A gold
    that holds withdrawn answers is refused.
    """
    if reference:
        golds = list(dataset.golds.all())
        gold = next((gold for gold in golds if reference in (gold.name, str(gold))), None)
        if gold is None:
            raise names.not_found(f"gold of {dataset}", reference, map(str, golds))
    else:
        gold = _default_gold(dataset)
    if gold:
        gold.check_usable()
    return gold


def require_gold(dataset: Dataset, reference: str | None) -> Gold:
    if gold := find_gold(dataset, reference):
        return gold
    if golds := ", ".join(map(str, usable_golds(dataset))):
        raise NotFound(f"{dataset} has no default gold. Name one of these: {golds}.")
    raise NotFound(f"{dataset} has no gold yet. Import captions, or freeze a campaign.")
