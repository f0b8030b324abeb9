"""Adding tags that were collected elsewhere to a campaign."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import unquote

from django.db import transaction

from accounts.models import User
from annotation.models import ANSWERED, Annotator, Assignment, Campaign, Exclusion, State, Tag
from annotation.people import admission
from annotation.review import verdicts
from annotation.study.withdrawal import digest_of_name
from annotation.tag_files import repeats
from annotation.work import seats
from corpus.models import Item
from picturable.errors import Refusal, Rejection
from picturable.formats.tag_files.answer import COUNTS_PREFIX, MODEL_PREFIX, Answer, Pick
from picturable.text.keys import Key

VERDICTS = {"approved": State.APPROVED, "rejected": State.REJECTED}
UNSTATED_REASON = "Rejected in an imported file."

Row = tuple[str, Answer] | Rejection


class TagImporter:
    """Adds answers to a campaign, each atomically. A stored answer can only get a new verdict."""

    def __init__(
        self, campaign: Campaign, rows: Iterable[Row], *, model_labelled: bool = False
    ) -> None:
        """`rows` is the whole file, which `add` then takes in parts."""
        self._campaign = campaign
        self._model_labelled = model_labelled
        self._task_of = dict(campaign.tasks.values_list("item__external_id", "pk"))
        self._annotators = {str(annotator): annotator for annotator in campaign.annotators()}
        withdrawn = campaign.enrolments.withdrawn()
        self._withdrawn = set(withdrawn.values_list("name_digest", flat=True))
        self._excluded = set(campaign.enrolments.excluded().values_list("annotator", flat=True))
        self._anonymous_answers = defaultdict(list)
        for _, answer in (row for row in rows if not isinstance(row, Rejection)):
            if repeats.is_anonymous(answer):
                self._anonymous_answers[answer.id].append(answer)
        self._has_votes: dict[str, bool] = {}
        self._matched_ids: set[int] = set()
        self._outcomes: Counter[str] = Counter()
        self._rejected: list[Rejection] = []

    def add(self, rows: Iterable[Row]) -> None:
        for row in rows:
            if isinstance(row, Rejection):
                self._rejected.append(row)
                continue
            where, answer = row
            try:
                self._outcomes[self._add(answer)] += 1
            except Refusal as refusal:
                self._rejected.append(Rejection.of(where, refusal))

    def report(self) -> dict[str, Any]:
        report = {
            "added": self._outcomes["added"],
            "unchanged": self._outcomes["unchanged"],
            # One line of SemEval gold yields several answers, which fail for the same reason.
            "rejected": [row.as_json() for row in dict.fromkeys(self._rejected)],
        }
        reviewed = self._outcomes["reviewed"]
        return report | {"reviewed": reviewed} if reviewed else report

    @transaction.atomic
    def _add(self, answer: Answer) -> str:
        task_id = self._task(answer.id)
        item = Item.objects.only("text", "language").get(tasks=task_id)
        picks = self._campaign.kind.imported_picks(answer.tags, task_id, item)
        if repeats.is_anonymous(answer) and self._has_votes_of(answer.id, task_id, item.key):
            return "unchanged"
        name = self._name_of(answer)
        if digest_of_name(answer.annotator) in self._withdrawn:
            raise Refusal(f"{answer.annotator} has withdrawn from this study.")
        if not self._has_answered(name, task_id) and (
            own := self._of_removed_author(task_id, picks, answer)
        ):
            return _apply_verdict(own, answer)
        state = VERDICTS.get(answer.verdict, State.SUBMITTED)
        annotator = self._annotator(name)
        is_excluded = annotator.pk in self._excluded
        assignment, is_new = Assignment.objects.get_or_create(
            task_id=task_id,
            annotator=annotator,
            defaults={
                "campaign": self._campaign,
                "state": state,
                "reason": answer.reason,
                "imported_verdict": VERDICTS.get(answer.verdict, ""),
                "seconds": answer.seconds,
                "exclusion": Exclusion.PERSON if is_excluded else "",
                "is_extra": is_excluded,
            },
        )
        if not is_new:
            if assignment.state not in ANSWERED or not repeats.has_tags(assignment, picks):
                raise Refusal(
                    f"{answer.annotator} has already answered otherwise for “{answer.id}”."
                )
            return _apply_verdict(assignment, answer)
        Tag.objects.bulk_create(
            Tag(assignment=assignment, rank=rank, **pick._asdict())
            for rank, pick in enumerate(picks)
        )
        if state != State.REJECTED and not is_excluded:
            seats.take_or_add(task_id)
        return "added"

    def _task(self, reference: str) -> int:
        """Returns the id of the task for an item id or a picture's URL.

        A Mechanical Turk batch often has only the URL, whose file may be named after the item id.
        """
        candidates = [reference]
        if "://" in reference:
            file = PurePosixPath(unquote(reference.partition("?")[0]))
            candidates += [file.name, file.stem]
        for candidate in candidates:
            if candidate in self._task_of:
                return self._task_of[candidate]
        raise Refusal(f"{self._campaign} has no item with the id “{reference}”.")

    def _has_votes_of(self, item: str, task_id: int, key: Key) -> bool:
        # The answer is kept, because adding the item's first voter must not change it.
        if item not in self._has_votes:
            self._has_votes[item] = repeats.are_stored(task_id, self._anonymous_answers[item], key)
        return self._has_votes[item]

    def _has_answered(self, name: str, task_id: int) -> bool:
        annotator = self._annotators.get(name)
        return annotator is not None and annotator.assignments.filter(task=task_id).exists()

    def _of_removed_author(
        self, task_id: int, picks: Sequence[Pick], answer: Answer
    ) -> Assignment | None:
        for assignment in repeats.by_removed_authors(task_id, picks, answer.seconds):
            if assignment.pk not in self._matched_ids:
                self._matched_ids.add(assignment.pk)
                return assignment
        return None

    def _name_of(self, answer: Answer) -> str:
        if self._model_labelled and not answer.annotator.startswith(MODEL_PREFIX):
            return (MODEL_PREFIX + answer.annotator)[
                : Annotator._meta.get_field("label").max_length
            ]
        return answer.annotator

    def _annotator(self, name: str) -> Annotator:
        # A name that matches an account is taken to be that person, who must not be offered these
        # items again.
        if name not in self._annotators and (user := User.objects.filter(username=name).first()):
            self._annotators[name] = admission.annotator_of(user)
        if name not in self._annotators:
            if name.startswith(MODEL_PREFIX):
                kind = Annotator.Kind.MODEL
            elif name.startswith(COUNTS_PREFIX):
                kind = Annotator.Kind.COUNTS
            else:
                kind = Annotator.Kind.IMPORTED
            self._annotators[name] = Annotator.objects.create(kind=kind, label=name)
        return self._annotators[name]


def _apply_verdict(stored: Assignment, answer: Answer) -> str:
    """Applies a verdict that no earlier file gave, and returns the row's outcome.

    Files come in any order, and Mechanical Turk approves unreviewed work by itself. So only an
    admin can undo a rejection.
    """
    verdict = VERDICTS.get(answer.verdict)
    if verdict is None or stored.imported_verdict in (verdict, State.REJECTED):
        return "unchanged"
    Assignment.objects.filter(pk=stored.pk).update(imported_verdict=verdict)
    if verdict == State.REJECTED:
        changed = verdicts.reject([stored.pk], answer.reason or UNSTATED_REASON, None)
    else:
        changed = 0 if stored.state == State.REJECTED else verdicts.approve([stored.pk], None)
    return "reviewed" if changed else "unchanged"
