"""Making and finding gold standards."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from itertools import chain
from typing import Any, NotRequired, TypedDict

from django.db import transaction
from django.db.models import Q

from corpus.golds.secrecy import EVERYTHING
from corpus.models import Dataset, Gold, GoldEntry, ItemAnalysis, PhotoMetadata
from picturable import names
from picturable.errors import NotFound, Refusal
from picturable.formats.datasets.records import captions_in
from picturable.formats.tag_files.answer import MODEL_PREFIX, VOTER_PREFIX, Answer, Pick
from picturable.formats.tag_files.writers import write
from picturable.measures.votes import Votes
from picturable.text.analysis import Analysis
from picturable.text.profiles import Profile

CAPTIONS, KEYWORDS = "captions", "photo-keywords"
VOTER_PREFIXES: dict[str, str] = {
    Gold.Origin.MODEL: MODEL_PREFIX,
    Gold.Origin.ASSISTED: f"{VOTER_PREFIX}assisted-",
}


class Voter(TypedDict):
    """Who gave one list of a gold's tags, and where each tag stands in the text."""

    id: str
    """This is the same for all of one person's votes. No export shows it."""
    spans: list[tuple[int | None, int | None]]
    marks: NotRequired[list[str]]
    """For each tag, "shows", "about" or nothing. This is absent if no tag has a mark."""


def voter_with(name: str, spans: list[tuple[int | None, int | None]], marks: list[str]) -> Voter:
    return Voter(id=name, spans=spans, marks=marks) if any(marks) else Voter(id=name, spans=spans)


@transaction.atomic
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
    """Stores `votes`, which are keyed by item id, as a new version of the gold `name`.

    If the newest version has the same content, that version is returned instead.
    """
    voters = voters or {}
    marks = {
        item: [voter.get("marks", []) for voter in own]
        for item, own in voters.items()
        if any("marks" in voter for voter in own)
    }
    content = json.dumps([origin, profile, sorted(votes.items()), *sorted(marks.items())])
    digest = hashlib.sha256(content.encode()).hexdigest()
    dataset.lock()
    newest = dataset.golds.filter(name=name).first()
    if newest and newest.digest == digest and not newest.holds_withdrawn:
        return newest
    undone = dataset.last_undone_version if origin in Gold.IMPORTED else 0
    gold = dataset.golds.create(
        name=name,
        version=max(newest.version if newest else 0, undone) + 1,
        origin=origin,
        profile=profile,
        size=len(votes),
        sampled=sampled,
        protocol=protocol or {},
        has_marks=bool(marks),
        digest=digest,
    )
    GoldEntry.objects.bulk_create(
        (
            GoldEntry(
                gold=gold,
                item_id=item_id,
                votes=item_votes,
                voters=voters.get(item_id),
                marks=" ".join(sorted({*chain(*marks.get(item_id, ()))} - {""})),
            )
            for item_id, item_votes in votes.items()
        ),
        batch_size=1000,
    )
    return gold


def make_caption_gold(dataset: Dataset) -> Gold | None:
    """Makes a gold from the dataset's captions (Leong et al., section 7).

    Each caption counts as one voter, whose tags are the caption's content words. Excluded items are
    in the gold too, ready for when they are brought back.
    """
    captions = ItemAnalysis.objects.filter(item__dataset=dataset).values_list(
        "item_id", "item__caption", "item__extra", "item__language", "caption_tokens"
    )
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
    rows = PhotoMetadata.objects.filter(item__dataset=dataset).values_list("item", "keywords")
    votes: dict[int, Votes] = {item: [keywords] for item, keywords in rows.iterator() if keywords}
    if not votes:
        return None
    return make_gold(dataset, KEYWORDS, votes, Gold.Origin.KEYWORDS, Profile.NOUNS_AND_PHRASES)


def answers_of(gold: Gold, shown: Q = EVERYTHING) -> Iterator[Answer]:
    """Yields a gold's votes as answers.

    Voters are numbered afresh for each item, so a published gold identifies nobody.
    """
    prefix = VOTER_PREFIXES.get(gold.origin, VOTER_PREFIX)
    entries = gold.entries.filter(shown, item__is_excluded=False).order_by("item__position")
    rows = entries.values_list("item__external_id", "item__language", "votes", "voters")
    for external_id, language, votes, voters in rows.iterator():
        for number, picks in enumerate(marked_votes(votes, voters), start=1):
            yield Answer(external_id, f"{prefix}{number}", picks, language=language)


def marked_votes(votes: Votes, voters: list[Voter] | None) -> Iterator[list[Pick]]:
    for place, tags in enumerate(votes):
        marks = (voters and voters[place].get("marks")) or [""] * len(tags)
        yield [Pick(tag, mark=mark) for tag, mark in zip(tags, marks, strict=True)]


def tag_file(gold: Gold, file_format: str, shown: Q = EVERYTHING) -> Iterator[str]:
    check_none_withdrew(gold)
    return write(answers_of(gold, shown), file_format, has_marks=gold.has_marks)


def check_none_withdrew(gold: Gold) -> None:
    if gold.holds_withdrawn:
        raise Refusal(
            f"{gold} holds answers of someone who has withdrawn from the study. "
            "Freeze the campaign again, and use the new version."
        )


def find_gold(dataset: Dataset, reference: str | None) -> Gold | None:
    """Finds a gold by `NAME@VERSION`, or the newest version of `NAME`.

    With no reference, the result is the dataset's newest gold, or None if it has none.
    """
    golds = list(dataset.golds.all())
    if not reference:
        return golds[0] if golds else None
    for gold in golds:
        if reference in (gold.name, str(gold)):
            return gold
    raise names.not_found(f"gold of {dataset}", reference, map(str, golds))


def require_gold(dataset: Dataset, reference: str | None) -> Gold:
    gold = find_gold(dataset, reference)
    if gold is None:
        raise NotFound(f"{dataset} has no gold yet. Import captions, or freeze a campaign.")
    return gold
