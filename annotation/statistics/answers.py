"""A campaign's answers in memory, each with its agreement and its check result."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property

from annotation.models import ANSWERED, STANDING, Annotator, Assignment, Campaign, Tag
from picturable.batches import batched
from picturable.formats.tag_files.answer import WRONG
from picturable.measures.agreement import Answer, with_others
from picturable.measures.votes import Tally
from picturable.text.keys import Key

TASKS_PER_BATCH = 300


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
    participation: int | None
    nothing_more_fits: bool
    has_pasted: bool
    exclusion: str
    language: str
    tags: list[str] = field(default_factory=list)
    wrong_tags: list[str] = field(default_factory=list)
    """The tags that a judge marked wrong. Those marked right count as the judge's own."""
    agreement: float | None = None
    """The mean overlap with the item's other answers, from 0 to 1."""
    passes_check: bool | None = None

    @property
    def key(self) -> Key:
        return Key(self.language)

    @cached_property
    def keys(self) -> Answer:
        # Two judges who mark every tag wrong agree, unlike two people who give no tags.
        return frozenset(map(self.key, self.tags) if self.tags or not self.wrong_tags else [""])

    @property
    def counts(self) -> bool:
        """Whether the answer goes into exports and golds, as in `Assignment.objects.counted`."""
        return self.state in STANDING and not self.is_extra and not self.is_withdrawn

    @property
    def has_known_author(self) -> bool:
        """False for an answer made up from vote counts, which says nothing about agreement."""
        return self.kind != Annotator.Kind.COUNTS


def load_answers(campaign: Campaign, tasks: Iterable[int]) -> list[ScoredAnswer]:
    """Loads the answers to some of the campaign's tasks, in three queries."""
    answered = Assignment.objects.filter(task__in=list(tasks), state__in=ANSWERED)
    rows = answered.order_by("pk").values_list(
        "pk",
        "task",
        "annotator",
        "annotator__kind",
        "state",
        "is_extra",
        "task__is_withdrawn",
        "seconds",
        "answered_at",
        "participation",
        "nothing_more_fits",
        "has_pasted",
        "exclusion",
        "task__item__language",
    )
    by_id = {row[0]: ScoredAnswer(*row) for row in rows}
    tags = Tag.objects.filter(assignment__in=list(by_id)).values_list("assignment", "text", "mark")
    for pk, text, mark in tags:
        (by_id[pk].wrong_tags if mark == WRONG else by_id[pk].tags).append(text)

    checks, kind = campaign.tasks.checks_in_use(), campaign.kind
    known = dict(checks.values_list("pk", "known_tags"))
    with_authors = (answer for answer in by_id.values() if answer.has_known_author)
    for task, answers in by_task(with_authors).items():
        peers = {answer.pk: answer.keys for answer in answers if answer.counts}
        for answer in answers:
            others = [keys for pk, keys in peers.items() if pk != answer.pk]
            answer.agreement = with_others(answer.keys, others)
            if known_tags := known.get(task):
                answer.passes_check = kind.passes_check(
                    answer.tags, answer.wrong_tags, known_tags, answer.key
                )
    return list(by_id.values())


def answers_in_batches(campaign: Campaign) -> Iterator[list[ScoredAnswer]]:
    """Yields all answers. Those to one task are in one batch."""
    answered = campaign.assignments.filter(state__in=ANSWERED).order_by("task_id")
    task_ids = list(answered.values_list("task", flat=True).distinct())
    for tasks in batched(task_ids, TASKS_PER_BATCH):
        yield load_answers(campaign, tasks)


def by_task(answers: Iterable[ScoredAnswer]) -> dict[int, list[ScoredAnswer]]:
    groups = defaultdict(list)
    for answer in answers:
        groups[answer.task].append(answer)
    return groups


def tally_of(answers: Sequence[ScoredAnswer]) -> Tally:
    """Adds up one item's answers, of which there must be at least one."""
    return Tally([answer.tags for answer in answers], answers[0].key)
