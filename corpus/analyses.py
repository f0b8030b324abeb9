"""Text analyses and phrases, which are computed once for each item and then shared."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import attrgetter, itemgetter

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.db.models.functions import Length

from corpus.models import Dataset, Item, ItemAnalysis, ItemPhrases
from corpus.models.fields import TokensField
from jobs.kinds import Stage
from jobs.models import Job
from knowledge.models import Knowledge
from knowledge.stored import phrase_finder
from picturable.text.analyser import analyse
from picturable.text.analysis import ANALYSIS_VERSION, Span

# A step is about two seconds of work, so that the progress bar moves and cancelling is prompt.
CHARACTERS_PER_STEP = 120_000
ITEMS_PER_STEP = 200


def items_to_analyse(job: Job) -> Iterator[list[int]]:
    """Yields chunks of one language each, so that a process seldom has to load another model."""
    items = _without_analysis(Dataset.of_job(job).all_items).order_by("language", "position")
    for _, rows in groupby(items.values_list("language", "pk", Length("text")), itemgetter(0)):
        chunk: list[int] = []
        characters = 0
        for _, pk, length in rows:
            chunk.append(pk)
            characters += length
            if characters >= CHARACTERS_PER_STEP or len(chunk) == ITEMS_PER_STEP:
                yield chunk
                chunk, characters = [], 0
        if chunk:
            yield chunk


def analyse_items(job: Job | None, item_ids: list[int]) -> None:
    # Another job on this dataset may have analysed these items since the chunk was made.
    items = _without_analysis(Item.objects.filter(pk__in=item_ids)).order_by("language", "pk")
    for language, group in groupby(items, attrgetter("language")):
        _store(list(_analyses_of(list(group), language)))


def _without_analysis(items: QuerySet[Item]) -> QuerySet[Item]:
    """An analysis of an earlier version counts as none."""
    current = ItemAnalysis.objects.filter(item=OuterRef("pk"), version=ANALYSIS_VERSION)
    return items.filter(~Exists(current))


def _analyses_of(items: Sequence[Item], language: str) -> Iterator[ItemAnalysis]:
    texts = analyse([item.text for item in items], language)
    titles = analyse([item.title for item in items], language)
    captions = analyse([item.caption for item in items], language)
    for item, text, title, caption in zip(items, texts, titles, captions, strict=True):
        yield ItemAnalysis(
            item=item,
            text_tokens=TokensField.pack(text.to_json()),
            title_tokens=TokensField.pack(title.to_json()),
            caption_tokens=TokensField.pack(caption.to_json()),
        )


@transaction.atomic
def _store(analyses: list[ItemAnalysis]) -> None:
    """Replaces any earlier analyses. Campaigns keep their own copies of the spans on offer."""
    ItemAnalysis.objects.bulk_create(
        analyses,
        update_conflicts=True,
        unique_fields=["item"],
        update_fields=["text_tokens", "title_tokens", "caption_tokens", "version"],
    )
    ItemPhrases.objects.filter(item__in=[analysis.item for analysis in analyses]).delete()


def analysis_stage(weight: int) -> Stage:
    """Returns the stage that analyses any items which have no analysis, or an old one.

    Every job that reads text starts with this stage, because an import may have been cancelled
    halfway.
    """
    return Stage("analyse", "Analysing text", analyse_items, items_to_analyse, weight)


def phrases_of(items: Sequence[Item], knowledge: Knowledge | None) -> dict[int, list[Span]]:
    """Returns the collocation candidates of analysed items, by item id.

    Candidates that are not stored yet are found and stored now.
    """
    stored = ItemPhrases.objects.filter(item__in=items, knowledge=knowledge)
    phrases = {
        item_id: [Span(*span) for span in spans]
        for item_id, spans in stored.values_list("item_id", "spans")
    }
    if missing := [item for item in items if item.pk not in phrases]:
        find = phrase_finder(knowledge)
        phrases |= {item.pk: find(item.analysis.text) for item in missing}
        ItemPhrases.objects.bulk_create(
            (
                ItemPhrases(item=item, knowledge=knowledge, spans=phrases[item.pk])
                for item in missing
            ),
            ignore_conflicts=True,
        )
    return phrases
