"""Recognising a campaign's own answers in a file that does not name their authors as it does."""

from collections import Counter
from collections.abc import Iterable, Sequence

from annotation.models import ANSWERED, Assignment
from picturable.formats.tag_files.answer import COUNTS_PREFIX, VOTER_PREFIX, Answer, Pick
from picturable.text.keys import Key


def is_anonymous(answer: Answer) -> bool:
    """SemEval gold and exported golds number each item's voters afresh."""
    return answer.annotator.startswith((COUNTS_PREFIX, VOTER_PREFIX))


def are_stored(task_id: int, answers: Iterable[Answer], key: Key) -> bool:
    """Whether some of the task's stored answers, each taken whole, give all of these votes."""
    votes = Counter[str]()
    for answer in answers:
        votes.update(key.distinct(tag.text for tag in answer.tags).keys())
    stored_votes = Counter[str]()
    stored = Assignment.objects.filter(task=task_id, state__in=ANSWERED).prefetch_related("tags")
    for assignment in stored:
        keys = key.distinct(tag.text for tag in assignment.tags.all()).keys()
        if keys <= votes.keys():
            stored_votes.update(keys)
    return bool(votes) and votes <= stored_votes


def by_removed_authors(
    task_id: int, picks: Sequence[Pick], seconds: float | None
) -> list[Assignment]:
    """Returns the task's stored answers that have these tags and have lost their author's name."""
    nameless = Assignment.objects.filter(
        task=task_id, state__in=ANSWERED, annotator__user=None, annotator__label=""
    )
    return [
        assignment
        for assignment in nameless.order_by("pk")
        if has_tags(assignment, picks)
        and (seconds is None or assignment.seconds in (None, seconds))
    ]


def has_tags(assignment: Assignment, picks: Sequence[Pick]) -> bool:
    stored = assignment.tags.values_list("text", "mark")
    # An import respells a person's own words as the text has them.
    given = [(pick.text.casefold(), pick.mark) for pick in picks]
    return [(text.casefold(), mark) for text, mark in stored] == given
