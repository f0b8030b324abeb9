"""Counting a gold's votes, and how far its voters agree."""

from collections import Counter
from collections.abc import Iterable, Sequence
from random import Random
from statistics import fmean

from django.db.models import F
from django.db.models.functions import StrIndex

from corpus.golds.contents import Entry
from corpus.models import Item
from picturable.batches import batched
from picturable.formats.releases.study import VoteFacts
from picturable.measures import agreement
from picturable.text.keys import Key
from picturable.text.profiles import Profile

ITEMS_PER_QUERY = 500
MAX_ITEMS_FOR_CHANCE, MAX_DRAWS = 200, 10


def vote_facts(entries: Iterable[Entry]) -> VoteFacts:
    alpha, overlaps, items_by_voters = agreement.Alpha(), list[float](), Counter[int]()
    voters, are_voters_known, captions_in_text = set[str](), True, 0
    sizes_by_item: dict[int, list[int]] = {}
    for batch in batched(entries, ITEMS_PER_QUERY):
        items = Item.objects.filter(pk__in=[entry.item for entry in batch])
        languages = dict(items.values_list("pk", "language"))
        with_captions = items.exclude(caption="").annotate(place=StrIndex("text", F("caption")))
        captions_in_text += with_captions.filter(place__gt=0).count()
        for entry in batch:
            key = Key(languages[entry.item])
            answers = [frozenset(key.distinct(tags)) for tags in entry.raw_votes]
            items_by_voters[len(answers)] += 1
            voters.update(voter["id"] for voter in entry.voters or ())
            are_voters_known &= bool(entry.voters)
            if (overlap := agreement.pairwise(answers)) is not None:
                overlaps.append(100 * overlap)
                alpha.add(answers)
                sizes_by_item[entry.item] = list(map(len, answers))
    return VoteFacts(
        voters=len(voters) if are_voters_known else None,
        items_by_voters=items_by_voters,
        captions_in_text=captions_in_text,
        pairwise=fmean(overlaps) if overlaps else None,
        alpha=alpha.value(),
        alpha_interval=alpha.interval(),
        alpha_by_chance=_alpha_by_chance(sizes_by_item),
    )


def _alpha_by_chance(sizes_by_item: dict[int, list[int]]) -> float | None:
    """The alpha of voters who each pick as many content words of the text as they did, at random.

    It is above 0 because alpha takes its chance level from answers to different items.
    """
    random = Random(0)
    ids = random.sample(list(sizes_by_item), min(len(sizes_by_item), MAX_ITEMS_FOR_CHANCE))
    items = Item.objects.filter(pk__in=ids).exclude(analysis=None).select_related("analysis")
    words = {
        item.pk: list(item.key.distinct(Profile.CONTENT_WORDS.spellings(item.analysis.text)))
        for item in items.order_by("pk")
    }

    def answers_to(item: int) -> Sequence[agreement.Answer]:
        sizes = (min(size, len(words[item])) for size in sizes_by_item[item])
        return [frozenset(random.sample(words[item], size)) for size in sizes]

    draws = range(min(MAX_ITEMS_FOR_CHANCE // max(len(words), 1), MAX_DRAWS))
    alphas = [agreement.krippendorff_alpha(map(answers_to, words)) for _ in draws]
    defined = [alpha for alpha in alphas if alpha is not None]
    return fmean(defined) if defined else None
