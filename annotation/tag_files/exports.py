"""A campaign's answers, in the form that the writers of tag files take."""

from collections import defaultdict
from collections.abc import Iterator

from django.db.models import Q, QuerySet

from annotation.models import Annotator, Assignment, Campaign, Tag
from corpus.golds.secrecy import EVERYTHING
from picturable.batches import batched
from picturable.formats.tag_files.answer import Answer, Pick
from picturable.formats.tag_files.writers import write

ANSWERS_PER_BATCH = 500


def tag_file(
    campaigns: QuerySet[Campaign], file_format: str, shown: Q = EVERYTHING
) -> Iterator[str]:
    has_marks = any(campaign.kind.has_marks for campaign in campaigns)
    return write(answers_of(campaigns, shown), file_format, has_marks=has_marks)


def answers_of(campaigns: QuerySet[Campaign], shown: Q = EVERYTHING) -> Iterator[Answer]:
    """Yields the answers that would go into a gold, in the order of their items."""
    work = (
        Assignment.objects.counted()
        .filter(shown, campaign__in=campaigns)
        .order_by("task__item__position", "pk")
        .values_list("pk", "task__item__external_id", "task__item__language", "annotator")
    )
    for batch in batched(work.iterator(), ANSWERS_PER_BATCH):
        assignments, _, _, annotators = zip(*batch, strict=True)
        people = Annotator.objects.select_related("user").in_bulk(set(annotators))
        tags = Tag.objects.filter(assignment__in=assignments)
        picks = defaultdict(list)
        for assignment, *fields in tags.values_list("assignment", *Pick._fields):
            picks[assignment].append(Pick(*fields))
        for assignment, item, language, annotator in batch:
            yield Answer(item, str(people[annotator]), picks[assignment], language=language)
