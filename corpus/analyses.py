"""Text analyses and phrases, which are computed once for each item and then shared."""

from collections.abc import Iterator, Sequence

from django.db.models.functions import Length

from corpus.models import Dataset, Item, ItemAnalysis, ItemPhrases
from jobs.kinds import Stage
from jobs.models import Job
from knowledge.models import Knowledge
from knowledge.stored import phrase_finder
from picturable.text.analyser import analyse
from picturable.text.analysis import Span

# A step is about two seconds of work, so that the progress bar moves and cancelling is prompt.
CHARACTERS_PER_STEP = 120_000
ITEMS_PER_STEP = 200


def unanalysed_items(job: Job) -> Iterator[list[int]]:
    items = Dataset.of_job(job).all_items.filter(analysis=None)
    chunk: list[int] = []
    characters = 0
    for pk, length in items.values_list("pk", Length("text")):
        chunk.append(pk)
        characters += length
        if characters >= CHARACTERS_PER_STEP or len(chunk) == ITEMS_PER_STEP:
            yield chunk
            chunk, characters = [], 0
    if chunk:
        yield chunk


def analyse_items(job: Job, item_ids: list[int]) -> None:
    # Another job on this dataset may have analysed these items since the chunk was made.
    items = list(Item.objects.filter(pk__in=item_ids, analysis=None))
    if not items:
        return
    texts = analyse([item.text for item in items])
    titles = analyse([item.title for item in items])
    captions = analyse([item.caption for item in items])
    ItemAnalysis.objects.bulk_create(
        (
            ItemAnalysis(
                item=item,
                text_tokens=text.to_json(),
                title_tokens=title.to_json(),
                caption_tokens=caption.to_json(),
            )
            for item, text, title, caption in zip(items, texts, titles, captions, strict=True)
        ),
        ignore_conflicts=True,
    )


def analysis_stage(weight: int) -> Stage:
    """Returns the stage that analyses any items which have no analysis yet.

    Every job that reads text starts with this stage, because an import may have been cancelled
    halfway.
    """
    return Stage("analyse", "Analysing text", analyse_items, unanalysed_items, weight)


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
