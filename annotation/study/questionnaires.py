"""The questions before and after the work. Their answers are kept apart from the tags."""

from collections.abc import Iterator, Mapping
from typing import Literal, NamedTuple

from django.db import transaction

from annotation.models import Campaign
from annotation.study import steps
from picturable.errors import Refusal
from picturable.formats.csv_files import Cell

When = Literal["before", "after"]

MAX_QUESTIONS, MAX_LINE_LENGTH, MAX_ANSWER_LENGTH = 20, 1000, 1000


class Question(NamedTuple):
    text: str
    choices: list[str]
    """Without choices, the answer is free text."""


def questions_in(lines: str) -> list[Question]:
    questions: dict[str, Question] = {}
    for line in filter(str.strip, lines.splitlines()):
        text, *choices = map(str.strip, line.split("|"))
        if len(line) > MAX_LINE_LENGTH:
            raise Refusal(
                f"A question and its choices have at most {MAX_LINE_LENGTH:,} characters."
            )
        if not text:
            raise Refusal(f"“{line[:80]}” has no question. Keep a question's choices on its line.")
        if text in questions:
            raise Refusal(f"“{text[:80]}” is asked twice.")
        questions[text] = Question(text, list(dict.fromkeys(filter(None, choices))))
    if len(questions) > MAX_QUESTIONS:
        raise Refusal(f"Ask at most {MAX_QUESTIONS} questions.")
    return list(questions.values())


def questions_of(campaign: Campaign, when: When) -> list[Question]:
    return questions_in(getattr(campaign, f"questions_{when}"))


def is_due_after(campaign: Campaign, annotator: int) -> bool:
    if not campaign.questions_after:
        return False
    enrolment = steps.enrolment_of(campaign, annotator)
    return enrolment.answers_after is None and enrolment.ending is None


@transaction.atomic
def save(campaign: Campaign, annotator: int, when: When, answers: Mapping[str, str]) -> None:
    """Each answer is stored with its question, which an admin may reword later."""
    enrolment = steps.locked_enrolment(campaign, annotator)
    if getattr(enrolment, f"answers_{when}") is None:
        setattr(enrolment, f"answers_{when}", list(answers.items()))
        enrolment.paid_steps += 1
        enrolment.save()


def answer_rows(campaign: Campaign) -> Iterator[list[Cell]]:
    yield ["annotator", "when", "question", "answer"]
    for enrolment in campaign.enrolments.select_related("annotator__user").order_by("pk"):
        for when in ("before", "after"):
            for question, answer in getattr(enrolment, f"answers_{when}") or ():
                yield [str(enrolment.annotator), when, question, answer]
