"""A campaign's answers in memory, each with its agreement and its check result."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime

from django.db.models import QuerySet

from annotation.models import ANSWERED, STANDING, Annotator, Assignment, Campaign, Tag
from annotation.work import review
from picturable.measures.agreement import Answer, with_others
from picturable.text.keys import key


@dataclass
class ScoredAnswer:
    """An answered assignment."""

    pk: int
    task: int
    annotator: int
    kind: str
    state: str
    is_extra: bool
    is_withdrawn: bool
    seconds: float | None
    answered_at: datetime | None
    tags: list[str] = field(default_factory=list)
    agreement: float | None = None
    """The mean overlap with the others who answered the item, from 0 to 1."""
    passes_check: bool | None = None

    @property
    def keys(self) -> Answer:
        return frozenset(map(key, self.tags))

    @property
    def counts(self) -> bool:
        """As `Assignment.objects.counted`."""
        return self.state in STANDING and not self.is_extra and not self.is_withdrawn

    @property
    def is_someones(self) -> bool:
        """Answers made up from counts say nothing of how people agree."""
        return self.kind != Annotator.Kind.COUNTS


def load_answers(campaign: Campaign, tasks: Iterable[int] | None = None) -> list[ScoredAnswer]:
    """All answers of the campaign, or those to some of its tasks, in three queries."""
    answered: QuerySet[Assignment] = campaign.assignments.filter(state__in=ANSWERED)
    if tasks is not None:
        answered = answered.filter(task__in=list(tasks))
    rows = answered.order_by("pk").values_list(
        *("pk", "task", "annotator", "annotator__kind", "state", "is_extra"),
        *("task__is_withdrawn", "seconds", "answered_at"),
    )
    work = {row[0]: ScoredAnswer(*row) for row in rows}
    tags = Tag.objects.filter(assignment__in=answered).values_list("assignment", "text")
    for pk, text in tags.iterator():
        if pk in work:  # It may have arrived between the two queries.
            work[pk].tags.append(text)

    known = dict(campaign.tasks.filter(known_tags__isnull=False).values_list("pk", "known_tags"))
    for task, answers in by_task(each for each in work.values() if each.is_someones).items():
        peers = {each.pk: each.keys for each in answers if each.counts}
        for each in answers:
            others = [keys for pk, keys in peers.items() if pk != each.pk]
            each.agreement = with_others(each.keys, others)
            if known_tags := known.get(task):
                each.passes_check = review.passes_check(each.keys, known_tags)
    return list(work.values())


def by_task(work: Iterable[ScoredAnswer]) -> dict[int, list[ScoredAnswer]]:
    groups = defaultdict(list)
    for each in work:
        groups[each.task].append(each)
    return groups
