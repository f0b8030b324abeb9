"""A campaign's answers held in memory, and what they say of each answer, person and item."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from statistics import fmean, median

from django.db.models import Count, QuerySet

from annotation import admission, review
from annotation.models import ANSWERED, STANDING, Annotator, Assignment, Campaign, State, Tag
from picturable.measures.agreement import Answer, with_others
from picturable.text.keys import key


@dataclass
class Work:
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


@dataclass(frozen=True)
class Record:
    """What one person's answers add up to."""

    unreviewed: int
    approved: int
    rejected: int
    minutes: float
    median_seconds: float | None
    agreement: float | None
    """A percentage, as is `approval_rate`."""
    checks_passed: int
    checks_seen: int


@dataclass(frozen=True)
class Person(Record):
    annotator: Annotator
    skipped: int
    approval_rate: float | None


def load_work(campaign: Campaign, tasks: Iterable[int] | None = None) -> list[Work]:
    """All answers of the campaign, or those to some of its tasks, in three queries."""
    answered: QuerySet[Assignment] = campaign.assignments.filter(state__in=ANSWERED)
    if tasks is not None:
        answered = answered.filter(task__in=list(tasks))
    rows = answered.order_by("pk").values_list(
        *("pk", "task", "annotator", "annotator__kind", "state", "is_extra"),
        *("task__is_withdrawn", "seconds", "answered_at"),
    )
    work = {row[0]: Work(*row) for row in rows}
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


def by_task(work: Iterable[Work]) -> dict[int, list[Work]]:
    groups = defaultdict(list)
    for each in work:
        groups[each.task].append(each)
    return groups


def records_of(work: Iterable[Work]) -> dict[int, Record]:
    work_by = defaultdict(list)
    for each in work:
        work_by[each.annotator].append(each)
    return {annotator: _record(theirs) for annotator, theirs in work_by.items()}


def people_of(
    campaign: Campaign, annotators: Sequence[Annotator], records: Mapping[int, Record]
) -> list[Person]:
    rates = admission.approval_rates(annotators)
    passed_over = campaign.assignments.filter(state__in=(State.SKIPPED, State.FLAGGED))
    skipped = dict(passed_over.values_list("annotator").annotate(Count("pk")))
    return [
        Person(
            **vars(records.get(each.pk) or _record([])),
            annotator=each,
            skipped=skipped.get(each.pk, 0),
            approval_rate=rates[each.pk],
        )
        for each in annotators
    ]


def _record(work: Sequence[Work]) -> Record:
    states = Counter(each.state for each in work)
    seconds = [each.seconds for each in work if each.seconds is not None]
    overlaps = [each.agreement for each in work if each.agreement is not None]
    checks = [each.passes_check for each in work if each.passes_check is not None]
    return Record(
        unreviewed=states[State.SUBMITTED],
        approved=states[State.APPROVED],
        rejected=states[State.REJECTED],
        minutes=sum(seconds) / 60,
        median_seconds=median(seconds) if seconds else None,
        agreement=100 * fmean(overlaps) if overlaps else None,
        checks_passed=sum(checks),
        checks_seen=len(checks),
    )
