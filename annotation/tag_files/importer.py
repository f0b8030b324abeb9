"""Adding tags that were collected elsewhere to a campaign."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import unquote

from django.db import transaction

from accounts.models import User
from annotation.models import ANSWERED, MAX_TAGS, Annotator, Assignment, Campaign, State, Tag
from annotation.people import admission
from annotation.work import seats
from annotation.work.spans import locate
from corpus.models import Item
from picturable.errors import Refusal, Rejection
from picturable.formats.tag_files.answer import COUNTS_PREFIX, MODEL_PREFIX, Answer, Pick

VERDICTS = {"approved": State.APPROVED, "rejected": State.REJECTED}


class TagImporter:
    """Adds answers to a campaign, each atomically. An answer that is already stored is skipped."""

    def __init__(self, campaign: Campaign, *, model_labelled: bool = False) -> None:
        self._campaign = campaign
        self._model_labelled = model_labelled
        self._task_of = dict(campaign.tasks.values_list("item__external_id", "pk"))
        self._annotators = {str(annotator): annotator for annotator in campaign.annotators()}
        self._outcomes: Counter[str] = Counter()
        self._rejected: list[Rejection] = []

    def add(self, rows: Iterable[tuple[str, Answer] | Rejection]) -> None:
        for row in rows:
            if isinstance(row, Rejection):
                self._rejected.append(row)
                continue
            where, answer = row
            try:
                self._outcomes[self._add(answer)] += 1
            except Refusal as refusal:
                self._rejected.append(Rejection(where, str(refusal)))

    def report(self) -> dict[str, Any]:
        return {
            "added": self._outcomes["added"],
            "unchanged": self._outcomes["unchanged"],
            # One line of SemEval gold yields several answers, which fail for the same reason.
            "rejected": [row._asdict() for row in dict.fromkeys(self._rejected)],
        }

    @transaction.atomic
    def _add(self, answer: Answer) -> str:
        task_id = self._task(answer.id)
        picks = locate(Item.objects.only("text").get(tasks=task_id).text, answer.tags)
        if not 1 <= len(picks) <= MAX_TAGS:
            raise Refusal(f"An answer needs from 1 to {MAX_TAGS} tags, and this has {len(picks)}.")
        annotator = self._annotator(answer.annotator)
        state = VERDICTS.get(answer.verdict, State.SUBMITTED)
        assignment, is_new = Assignment.objects.get_or_create(
            task_id=task_id,
            annotator=annotator,
            defaults={"campaign": self._campaign, "state": state, "seconds": answer.seconds},
        )
        if not is_new:
            _check_same(assignment, answer, picks)
            return "unchanged"
        Tag.objects.bulk_create(
            Tag(assignment=assignment, rank=rank, **pick._asdict())
            for rank, pick in enumerate(picks)
        )
        if state != State.REJECTED:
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

    def _annotator(self, name: str) -> Annotator:
        if self._model_labelled and not name.startswith(MODEL_PREFIX):
            name = (MODEL_PREFIX + name)[: Annotator._meta.get_field("label").max_length]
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


def _check_same(stored: Assignment, answer: Answer, picks: Sequence[Pick]) -> None:
    texts = list(stored.tags.values_list("text", flat=True))
    if stored.state not in ANSWERED or texts != [pick.text for pick in picks]:
        raise Refusal(f"{answer.annotator} has already answered otherwise for “{answer.id}”.")
